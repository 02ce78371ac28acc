#include "harness.hpp"

TEST(there_is_a_gpu_or_a_reason) {
    CHECK(kernwerk::gpus().empty() != kernwerk::why_no_gpu().empty());
    for (const auto& gpu : kernwerk::gpus()) CHECK(!gpu.name.empty() && gpu.memory_bytes > 0);
}

TEST(a_struct_without_its_size_is_refused) {
    kw_gpu_info info{};
    CHECK(kw_gpu_describe(0, &info) == KW_INVALID_ARGUMENT);
    CHECK(harness::contains(kw_last_error(), "info->size is 0"));
}
