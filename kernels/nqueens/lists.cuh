// Makes a half's keys from those of its quarters, and groups the keys that are alike.
#pragma once
#include "shapes.cuh"

// The ways to split ten columns between two quarters.
constexpr u32 MOST_SPLITS = 252;
constexpr u32 MOST_CLASS_BITS = 8;

// Each warp's own keys in shared memory.
struct alignas(16) Tray {
    u64 keys[64];
};

struct ListState {
    // Each split's two lists, as their place in the tables times 256 plus their length. The first is spread over a
    // warp's lanes and the second shown to all of them.
    uint2 splits[MOST_SPLITS];
    u32 size;
    u32 class_starts[1 << MOST_CLASS_BITS];
    u32 class_bits[MOST_CLASS_BITS];
};

// One predicated instruction, where the compiler would take two.
__device__ void mark_if_clear(u32& marks, u32 mark, u64 clashes) {
    asm("{ .reg .pred clear; setp.eq.u32 clear, %1, 0; @clear add.u32 %0, %0, %2; }" : "+r"(marks) : "r"(u32(clashes) | u32(clashes >> 32)), "r"(mark));
}

// Appends the joins of each lane's `own` key with those of the first `count` keys on the tray that it does not clash with.
__device__ void append_joins(u64 own, const Tray& tray, u32 count, u64 kept_bits, u64* list, u32 capacity, u32& size) {
    const u64 tested = own | PADDING;
    u32 hits = 0;
#pragma unroll
    for (u32 group = 0; group < 32; group += 4) {
        if (group >= count) break;
#pragma unroll
        for (u32 at = group; at < group + 4; at += 2) {
            const ulonglong2 pair = *reinterpret_cast<const ulonglong2*>(tray.keys + at);
            mark_if_clear(hits, 1u << at, pair.x & tested);
            mark_if_clear(hits, 2u << at, pair.y & tested);
        }
    }
    if (own == PADDING) hits = 0;
    const u32 through = running_sum(__popc(hits));
    u32 start = 0;
    if (lane() == 31 && through > 0) start = atomicAdd(&size, through);
    const u32 end = __shfl_sync(ALL_LANES, start, 31) + through;
    if (end > capacity) return;
#pragma unroll 1
    for (u64* out = list + end; hits != 0;) {
        const u32 at = 31 - __clz(hits);
        hits ^= 1u << at;
        *--out = (own | tray.keys[at]) & kept_bits;
    }
}

// Fills `list` with the keys of a half that has these `columns`, for the splits from `first` on: as many splits as fit.
// Returns the number of keys, and moves `first` past the splits.
__device__ u32 make_list(const Shape& shape, const Tables& tables, u32 half, u32 columns, u32& first, u32 splits,
                         u64* list, u32 capacity, ListState& state, Tray& tray) {
    const u32 outer_rows = shape.quarter_rows[2 * half], rows = outer_rows + shape.quarter_rows[2 * half + 1];
    for (u32 split = first + threadIdx.x; split < splits; split += blockDim.x) {
        u32 pick = unrank(split, outer_rows, rows), outer = 0, inner = 0, outers = 0, inners = 0;
#pragma unroll 1
        for (u32 rest = columns; rest != 0; rest &= rest - 1, pick /= 2) {
            const u32 step = BINOMIALS.of[__ffs(rest) - 1][pick % 2 ? ++outers : ++inners];
            if (pick % 2) outer += step; else inner += step;
        }
        const auto find = [&](u32 quarter, u32 subset) {
            return (tables.first_key[quarter] + subset * tables.room[quarter]) * 256 + tables.counts[quarter][subset];
        };
        outer = find(2 * half, outer), inner = find(2 * half + 1, inner);
        const auto cost = [](u32 spread, u32 shown) { return (spread % 256 + 31) / 32 * (shown % 256 + (shown % 256 + 31) / 32 * 16); };
        const bool empty = outer % 256 == 0 || inner % 256 == 0;
        state.splits[split] = empty ? uint2{0, 0} : cost(outer, inner) < cost(inner, outer) ? uint2{outer, inner} : uint2{inner, outer};
    }
    const u64 kept_bits = (1ull << shape.shared_bits) - 1;
    for (u32 end = splits;; end = (first + end) / 2) {
        if (threadIdx.x == 0) state.size = 0;
        __syncthreads();
        const auto key_at = [&](u32 list, u32 from) {
            return from + lane() < list % 256 ? __ldg(tables.keys + (list / 256 + from + lane())) : PADDING;
        };
        const auto lists_of = [&](u32 split) { return split < end ? state.splits[split] : uint2{0, 0}; };
        // The next split's keys are on their way while this one's are joined.
        uint2 coming = lists_of(first + warp());
        u64 coming_own = key_at(coming.x, 0), coming_shown = key_at(coming.y, 0);
#pragma unroll 1
        for (u32 split = first + warp(); split < end; split += warps()) {
            const u32 spread = coming.x, shown = coming.y;
            const u64 first_own = coming_own;
            u64 key = coming_shown;
            coming = lists_of(split + warps());
            coming_own = key_at(coming.x, 0), coming_shown = key_at(coming.y, 0);
#pragma unroll 1
            for (u32 from = 0; from < shown % 256; from += 32) {
                if (from > 0) key = key_at(shown, from);
                __syncwarp();
                tray.keys[lane()] = key;
                __syncwarp();
                u64 own = first_own;
#pragma unroll 1
                for (u32 next = 32;; own = key_at(spread, next), next += 32) {
                    append_joins(own, tray, shown % 256 - from, kept_bits, list, capacity, state.size);
                    if (next >= spread % 256) break;
                }
            }
        }
        __syncthreads();
        const u32 size = state.size;
        __syncthreads();
        if (size <= capacity) return first = end, size;
    }
}

// Copies the keys, sorted by the bits that clash most often, so that most probes clash with a bit that a whole tile has.
__device__ void group_alike(const Shape& shape, const u32 (&columns)[2], u64* keys, u32 size, u64* sorted, u32 tile,
                            ListState& state) {
    const u32 class_bits = size <= tile ? 0 : min(MOST_CLASS_BITS, 34 - __clz((size - 1) / tile));
    if (class_bits == 0) {
        for (u32 at = threadIdx.x; at < size; at += blockDim.x) sorted[at] = keys[at];
        return __syncthreads();
    }
    for (u32 at = threadIdx.x; at < 1u << MOST_CLASS_BITS; at += blockDim.x) state.class_starts[at] = 0;
    if (warp() == 0) {
        const auto merit = [&](u32 bit) {
            return bit < MOST_SHARED_BITS ? __popc(shape.lines[0][bit] & columns[0]) * __popc(shape.lines[1][bit] & columns[1]) * 64 + bit : 0;
        };
        u32 low = merit(lane()), high = merit(lane() + 32);
        for (u32 place = 0; place < class_bits; ++place) {
            u32 best = max(low, high);
#pragma unroll
            for (u32 step = 16; step > 0; step /= 2) best = max(best, __shfl_xor_sync(ALL_LANES, best, step));
            if (lane() == 0) state.class_bits[place] = best % 64;
            low = low == best ? 0 : low, high = high == best ? 0 : high;
        }
    }
    __syncthreads();
    u32 bits[MOST_CLASS_BITS];
#pragma unroll
    for (u32 place = 0; place < MOST_CLASS_BITS; ++place) bits[place] = place < class_bits ? state.class_bits[place] : 63;
    // In Gray order, neighbouring classes differ in one bit.
    const auto class_of = [&](u64 key) {
        u32 code = 0;
#pragma unroll
        for (u32 place = 0; place < MOST_CLASS_BITS; ++place) code = __funnelshift_r(code, u32(key >> bits[MOST_CLASS_BITS - 1 - place]), 1);
        code ^= code >> 1, code ^= code >> 2, code ^= code >> 4;
        return code >> (32 - class_bits);
    };
#pragma unroll 4
    for (u32 at = threadIdx.x; at < size; at += blockDim.x) atomicAdd(&state.class_starts[class_of(keys[at])], 1);
    __syncthreads();
    if (warp() == 0) {
        for (u32 at = lane(), before = 0; at < max(32, 1u << class_bits); at += 32) {
            const u32 count = state.class_starts[at], through = before + running_sum(count);
            state.class_starts[at] = through - count;
            before = __shfl_sync(ALL_LANES, through, 31);
        }
    }
    __syncthreads();
#pragma unroll 4
    for (u32 at = threadIdx.x; at < size; at += blockDim.x) {
        const u64 key = keys[at];
        sorted[atomicAdd(&state.class_starts[class_of(key)], 1)] = key;
    }
    __syncthreads();
}
