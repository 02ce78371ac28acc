#include "support.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <random>
#include <sstream>

namespace {

std::string environment_variable(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

std::string create_temporary_folder() {
    std::string pattern = std::filesystem::temp_directory_path() / "kernwerk-XXXXXX";
    if (!mkdtemp(pattern.data())) throw std::runtime_error("cannot create " + pattern);
    return pattern;
}

const std::string& scratch_folder() {
    static const std::string folder = create_temporary_folder();
    return folder;
}

} // namespace

std::string BackendTest::name_of(const testing::TestParamInfo<std::string>& info) {
    return info.param.substr(0, info.param.find(':'));
}

void BackendTest::SetUp() {
    if (needs_gpu() && kernwerk::gpus().empty()) {
        if (environment_variable("KERNWERK_REQUIRE_GPU") == "1") FAIL() << kernwerk::why_no_gpu();
        GTEST_SKIP() << kernwerk::why_no_gpu();
    }
    setenv("KERNWERK_DEVICE", backend.device.c_str(), 1);
}

void AutoDeviceTest::SetUp() { setenv("KERNWERK_DEVICE", "auto", 1); }

bool has_public_data() { return !environment_variable("KERNWERK_DATA").empty(); }

std::string data_path(const std::string& name) {
    const std::string path = environment_variable("KERNWERK_DATA") + "/" + name;
    if (std::filesystem::exists(path)) return path;

    const std::string unpacked = scratch_path(std::filesystem::path(name).filename());
    // The shell reads the paths from variables, so that no character in them is special.
    setenv("PACKED", (path + ".xz").c_str(), 1);
    setenv("UNPACKED", unpacked.c_str(), 1);
    if (std::system(R"(xz -dc "$PACKED" > "$UNPACKED")") != 0) throw std::runtime_error("cannot unpack " + path);
    return unpacked;
}

std::string scratch_path(const std::string& name) { return scratch_folder() + "/" + name; }

std::string read_file(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    if (!file.is_open()) throw std::runtime_error("cannot read " + path);
    std::ostringstream contents;
    contents << file.rdbuf();
    return contents.str();
}

std::vector<float> noise(std::size_t count) {
    std::minstd_rand draw(1);
    std::vector<float> values(count);
    for (float& value : values) value = draw() % 1000 / 1000.0f;
    return values;
}

int main(int argc, char** argv) {
    testing::InitGoogleTest(&argc, argv);
    const int status = RUN_ALL_TESTS();
    std::filesystem::remove_all(scratch_folder());

    // GoogleTest counts it as success if a filter matches nothing, or if all that it matches is skipped.
    const bool none_passed = testing::UnitTest::GetInstance()->successful_test_count() == 0;
    if (none_passed && !GTEST_FLAG_GET(list_tests)) {
        std::cerr << "no test passed\n";
        return EXIT_FAILURE;
    }
    return status;
}
