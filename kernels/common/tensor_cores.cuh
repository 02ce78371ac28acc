// Small wrappers around the PTX instructions for f16 and for the tensor cores of every card.
#pragma once

// The bits of an f16.
using HalfBits = unsigned short;

// Rounds to the nearest f16.
__device__ inline HalfBits to_half(float x) {
    HalfBits bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    return bits;
}

__device__ inline float from_half(HalfBits bits) {
    float x;
    asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
    return x;
}

__device__ inline unsigned shared_address(const void* pointer) {
    return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

// Loads four 8 x 8 blocks of f16 as tensor core operands. Lane 8b + r points at row r of block b.
__device__ inline uint4 load_blocks(const uint4* row) {
    uint4 blocks;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(blocks.x), "=r"(blocks.y), "=r"(blocks.z), "=r"(blocks.w)
                 : "r"(shared_address(row))
                 : "memory");
    return blocks;
}

#if __CUDA_ARCH__ >= 800
// Starts a 16-byte copy that bypasses the registers. It is complete after `await_copies`.
__device__ inline void copy_async(uint4* shared, const uint4* global) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(shared)),
                 "l"(__cvta_generic_to_global(global))
                 : "memory");
}

__device__ inline void await_copies() { asm volatile("cp.async.wait_all;" ::: "memory"); }

// As `copy_async`, but it writes zeros and reads nothing unless `is_present`.
__device__ inline void copy_async_or_clear(uint4* shared, const uint4* global, bool is_present) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(shared)),
                 "l"(__cvta_generic_to_global(global)), "r"(is_present ? 16 : 0)
                 : "memory");
}

// Makes a group of the copies that this thread has started since the last group.
__device__ inline void close_copy_group() { asm volatile("cp.async.commit_group;" ::: "memory"); }

// Waits for all of this thread's groups of copies but the latest PENDING.
template <int PENDING>
__device__ void await_copy_groups() {
    asm volatile("cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
}

// sums (16 x 8) += a (16 x 16) times b (16 x 8). Lane l holds sums[2h + c] of row l / 4 + 8h
// and column 2 (l % 4) + c.
__device__ inline void multiply_add(float (&sums)[4], uint4 a, unsigned b0, unsigned b1) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));
}
#else
// Turing has no asynchronous copies, so each is complete at once.
__device__ inline void copy_async_or_clear(uint4* shared, const uint4* global, bool is_present) {
    *shared = is_present ? *global : uint4{};
}

__device__ inline void close_copy_group() {}

template <int PENDING>
__device__ void await_copy_groups() {}

// Turing multiplies 8 deep.
__device__ inline void multiply_add_half(float (&sums)[4], unsigned a0, unsigned a1, unsigned b) {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(a0), "r"(a1), "r"(b));
}

__device__ inline void multiply_add(float (&sums)[4], uint4 a, unsigned b0, unsigned b1) {
    multiply_add_half(sums, a.x, a.y, b0);
    multiply_add_half(sums, a.z, a.w, b1);
}
#endif
