// The fixtures and helpers that the GoogleTest cases share.
#pragma once

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <kernwerk.hpp>
#include <string>

struct Backend {
    std::string device;

    kernwerk::run_options run() const { return kernwerk::run_options(device); }
    bool is_cpu() const { return device == "cpu"; }
    /// Fails unless this thread's last job ran here.
    void expect_ran() const { EXPECT_EQ(kernwerk::last_device(), device); }
};

/// The fixture of a TEST_P that runs on the CPU, and again on the GPU. Without a GPU the second run is skipped, unless
/// KERNWERK_REQUIRE_GPU is 1. It sets KERNWERK_DEVICE too, which the original entry points follow.
class BackendTest : public testing::TestWithParam<std::string> {
public:
    /// "cpu" or "cuda", which ends the test's name.
    static std::string name_of(const testing::TestParamInfo<std::string>& info);

protected:
    void SetUp() override;
    virtual bool needs_gpu() const { return !backend.is_cpu(); }

    const Backend backend{GetParam()};
};

#define BACKEND_TEST_SUITE(Suite) \
    using Suite = BackendTest;    \
    INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values("cpu", "cuda:0"), BackendTest::name_of)

/// The fixture of a TEST_F that runs once, with KERNWERK_DEVICE set to "auto".
class AutoDeviceTest : public testing::Test {
protected:
    void SetUp() override;
};

/// Whether KERNWERK_DATA names the public data.
bool has_public_data();
/// The path of a file of the public data, unpacked if it is stored as NAME.xz.
std::string data_path(const std::string& name);
/// A path in a folder that is removed when the tests end.
std::string scratch_path(const std::string& name);
std::string read_file(const std::string& path);
/// Values from 0 to 1, the same in each call.
std::vector<float> noise(std::size_t count);

inline bool contains(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

/// The kernwerk::error that `body` must throw.
template <class Body>
kernwerk::error error_of(Body&& body) {
    try {
        body();
    } catch (const kernwerk::error& error) {
        return error;
    }
    throw std::logic_error("no kernwerk::error was thrown");
}

/// Calls the CUDA driver, as a host with GPU code of its own does. The call must succeed.
template <class... Arguments>
void call_driver(const char* name, Arguments... arguments) {
    static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
    const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(driver, name));
    if (!function || function(arguments...) != 0) throw std::runtime_error(std::string(name) + " failed");
}
