// Small wrappers around PTX instructions and warp intrinsics.
#pragma once
#include "common/tensor_cores.cuh"
#include "types.cuh"

__device__ inline uint4* dynamic_shared() {
    extern __shared__ uint4 memory[];
    return memory;
}

__device__ inline float fast_exp2(float x) {
    float y;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
    return y;
}

__device__ inline float fast_reciprocal(float x) {
    float y;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
    return y;
}

// About the first 20 bits of 1 / x.
__device__ inline double estimate_reciprocal(double x) {
    double y;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
    return y;
}

// A load that starts where it is written. The compiler delays an ordinary load until its first use.
__device__ inline float4 load_now(const float4* global) {
    float4 loaded;
    asm volatile("ld.relaxed.cta.global.v4.f32 {%0, %1, %2, %3}, [%4];"
                 : "=f"(loaded.x), "=f"(loaded.y), "=f"(loaded.z), "=f"(loaded.w)
                 : "l"(__cvta_generic_to_global(global))
                 : "memory");
    return loaded;
}

// The maximum of a 32-bit integer over the warp, in every lane.
template <typename T>
__device__ T warp_max(T value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(ALL_LANES, value);
#else
    for (u32 offset = WARP / 2; offset > 0; offset /= 2) {
        value = max(value, __shfl_xor_sync(ALL_LANES, value, offset));
    }
    return value;
#endif
}
