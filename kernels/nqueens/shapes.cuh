// The kernels' arguments, which src/nqueens/halves.rs and cuda.rs explain, and what both kernels use.
#pragma once

using u8 = unsigned char;
using u32 = unsigned;
using u64 = unsigned long long;

constexpr u32 ALL_LANES = ~0u;
constexpr u32 MOST_ROWS = 20;
constexpr u32 MOST_SHARED_BITS = 40;
constexpr u32 MOST_CHUNKS = 8;
// Clashes with every key that is given this bit too.
constexpr u64 PADDING = 1ull << 63;

struct Squares {
    u64 keys[MOST_ROWS][MOST_ROWS];
    u32 allowed[MOST_ROWS];
    u8 row_at[MOST_ROWS], column_at[MOST_ROWS];
};

struct Sizes {
    u32 columns, quarter_rows[4];
};

struct Shape {
    u32 columns, shared_bits, quarter_rows[4], reach[2], lines[2][MOST_SHARED_BITS];
};

struct Chunks {
    u32 count, entries, first_bit[MOST_CHUNKS], bits[MOST_CHUNKS], first_entry[MOST_CHUNKS];
};

struct Tables {
    u64* keys;
    u8* counts[4];
    u32 first_key[4], room[4];
};

struct Work {
    u64* lists;
    u64* counters;
    u32 capacity, first, stride, count;
};

struct Binomials {
    u32 of[MOST_ROWS + 1][MOST_ROWS / 2 + 1];

    constexpr Binomials() : of{} {
        for (u32 n = 0; n <= MOST_ROWS; ++n) {
            of[n][0] = 1;
            for (u32 k = 1; k <= n && k <= MOST_ROWS / 2; ++k) of[n][k] = of[n - 1][k - 1] + of[n - 1][k];
        }
    }
};

__device__ constexpr Binomials BINOMIALS;

// The subset of `things` with so many members that has this number in the order of bit masks.
__device__ u32 unrank(u32 rank, u32 members, u32 things) {
    u32 subset = 0;
#pragma unroll 1
    while (members > 0) {
        const u32 before = BINOMIALS.of[--things][members];
        if (before <= rank) rank -= before, subset |= 1u << things, --members;
    }
    return subset;
}

__device__ u32 lane() { return threadIdx.x % 32; }
__device__ u32 warp() { return threadIdx.x / 32; }
__device__ u32 warps() { return blockDim.x / 32; }
__device__ u32 lanes_before(u32 ballot) { return __popc(ballot & ((1u << lane()) - 1)); }

// The sum over this lane and those before it.
__device__ u32 running_sum(u32 value) {
#pragma unroll
    for (u32 step = 1; step < 32; step *= 2) {
        asm volatile("{ .reg .u32 before; .reg .pred there; shfl.sync.up.b32 before|there, %0, %1, 0, -1; @there add.u32 %0, %0, before; }"
                     : "+r"(value) : "r"(step));
    }
    return value;
}
