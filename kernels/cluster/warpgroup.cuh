// Hopper's matrix product, which the four warps of a warpgroup make together, straight from shared memory.
#pragma once
#include "common/tensor_cores.cuh"

// Describes lines of 128 bytes with the 128-byte swizzle. Line 0 must lie at a multiple of 1024 bytes.
__device__ inline unsigned long long matrix_descriptor(const uint4* first_piece) {
    constexpr unsigned long long ADDRESS_MASK = 0x3ffff;
    constexpr unsigned long long UNUSED_LEADING_STRIDE = 1ull << 16;
    constexpr unsigned long long STRIDE_OF_8_LINES = (1024ull / sizeof(uint4)) << 32;
    constexpr unsigned long long SWIZZLE_128_BYTES = 1ull << 62;
    const unsigned long long address = (shared_address(first_piece) & ADDRESS_MASK) / sizeof(uint4);
    return address | UNUSED_LEADING_STRIDE | STRIDE_OF_8_LINES | SWIZZLE_128_BYTES;
}

// Lets the products see what this thread has written to shared memory. A barrier must follow.
__device__ inline void publish_to_warpgroup() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

__device__ inline void open_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }

__device__ inline void close_products() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

__device__ inline void await_products() { asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory"); }

// Keeps the compiler from moving a use of a sum to before `await_products`.
__device__ inline void pin_register(float& sum) { asm volatile("" : "+f"(sum)::"memory"); }

#define FOUR_SUMS(n) "+f"(sums[n][0]), "+f"(sums[n][1]), "+f"(sums[n][2]), "+f"(sums[n][3])
#define SIXTEEN_SUMS(n) FOUR_SUMS(n), FOUR_SUMS(n + 1), FOUR_SUMS(n + 2), FOUR_SUMS(n + 3)

// Starts sums (64 x 128) = a (64 x 16) times b (128 x 16) transposed, plus the old sums if `accumulates`.
// Warp w has rows 16 w to 16 w + 15. sums[n] has columns 8 n to 8 n + 7, laid out as for `multiply_add`.
__device__ inline void start_product(float (&sums)[16][4], unsigned long long a, unsigned long long b,
                                     bool accumulates) {
    asm volatile(
        "{ .reg .pred accumulates; setp.ne.b32 accumulates, %66, 0;"
        "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
        "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
        "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "
        "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "
        "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
        "}, %64, %65, accumulates, 1, 1, 0, 0; }"
        : SIXTEEN_SUMS(0), SIXTEEN_SUMS(4), SIXTEEN_SUMS(8), SIXTEEN_SUMS(12)
        : "l"(a), "l"(b), "r"(int(accumulates)));
}

#undef SIXTEEN_SUMS
#undef FOUR_SUMS
