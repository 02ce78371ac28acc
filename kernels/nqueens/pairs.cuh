// Counts the pairs of keys that share no bit, a tile of keys at a time.
#pragma once
#include "lists.cuh"

constexpr u32 TILE = 1024;

struct TileState {
    // For each bit, and then for padding, the tile's keys that have it. The extra word keeps columns off one bank.
    u32 planes[MOST_SHARED_BITS + 1][33];
    // The bits that all its keys have, for this tile and the next.
    u32 common[2][2];
};

// Lane i gets bit i of every lane's word.
__device__ u32 transpose(u32 word) {
#pragma unroll
    for (u32 size = 16; size > 0; size /= 2) {
        const u32 low = ~0u / ((1u << size) + 1), other = __shfl_xor_sync(ALL_LANES, word, size);
        const u32 kept = lane() & size ? ~low : low;
        word = (word & kept) | (__funnelshift_l(other, other, lane() & size ? 32 - size : size) & ~kept);
    }
    return word;
}

__device__ void make_planes(const u64* keys, u32 size, TileState& state, u32* common) {
    for (u32 word = warp(); word < 32; word += warps()) {
        const u32 at = 32 * word + lane();
        const u64 key = at < size ? keys[at] : ~0ull;
        const u32 low = transpose(u32(key)), high = transpose(u32(key >> 32));
        state.planes[lane()][word] = low;
        if (lane() <= MOST_SHARED_BITS - 32) state.planes[32 + lane()][word] = high;
        const u32 full_low = __ballot_sync(ALL_LANES, low == ~0u), full_high = __ballot_sync(ALL_LANES, high == ~0u);
        if (lane() < 2) atomicAnd(common + lane(), lane() == 0 ? full_low : full_high);
    }
}

// A warp writes eight entries at a time, a word in each lane.
__device__ void make_table(const Chunks& chunks, const TileState& state, u32* table) {
    for (u32 chunk = 0, turn = warp(); chunk < chunks.count; ++chunk) {
        const u32 bits = chunks.bits[chunk], groups = ((1u << bits) + 7) / 8;
        const auto plane = [&](u32 bit) { return bit < bits ? state.planes[chunks.first_bit[chunk] + bit][lane()] : 0; };
        if (turn < groups) {
            const u32 one = plane(0), two = plane(1), four = plane(2), padding = state.planes[MOST_SHARED_BITS][lane()];
            for (; turn < groups; turn += warps()) {
                u32 word = padding;
                for (u32 rest = turn; rest != 0; rest &= rest - 1) word |= plane(2 + __ffs(rest));
                u32* const out = table + 32 * (chunks.first_entry[chunk] + 8 * turn) + lane();
#pragma unroll
                for (u32 low = 0; low < 8; ++low) {
                    if (low >> bits == 0) out[32 * low] = word | (low & 1 ? one : 0) | (low & 2 ? two : 0) | (low & 4 ? four : 0);
                }
            }
        }
        turn -= groups;
    }
}

// Eight lanes share a key, and each tests it against 128 of the tile's.
template <u32 CHUNKS> __device__ u32 probe(u64 key, const Chunks& chunks, const uint4* table) {
    uint4 clashes = {0, 0, 0, 0};
#pragma unroll
    for (u32 chunk = 0; chunk < CHUNKS; ++chunk) {
        const u32 value = u32(key >> chunks.first_bit[chunk]) & ((1u << chunks.bits[chunk]) - 1);
        const uint4 entry = (table + 8 * chunks.first_entry[chunk] + lane() % 8)[8 * value];
        clashes = {clashes.x | entry.x, clashes.y | entry.y, clashes.z | entry.z, clashes.w | entry.w};
    }
    return __popc(~clashes.x) + __popc(~clashes.y) + __popc(~clashes.z) + __popc(~clashes.w);
}

// Each warp gathers the keys that have none of the `common` bits on its tray, and probes 32 of them at a time.
template <u32 CHUNKS>
__device__ u32 probe_all(const u64* keys, u32 size, u64 common, const Chunks& chunks, const uint4* table, Tray& tray) {
    const auto key_at = [&](u32 at) { return at + lane() < size ? keys[at + lane()] : PADDING; };
    u32 found = 0, waiting = 0, at = 32 * warp();
    u64 key = key_at(at), next = key_at(at + blockDim.x);
    for (; at < size; at += blockDim.x) {
        const u64 coming = key_at(at + 2 * blockDim.x);
        const bool clear = (key & (common | PADDING)) == 0;
        const u32 ballot = __ballot_sync(ALL_LANES, clear);
        if (clear) tray.keys[waiting + lanes_before(ballot)] = key;
        waiting += __popc(ballot), key = next, next = coming;
        if (waiting < 32) continue;
        waiting -= 32;
        __syncwarp();
#pragma unroll 2
        for (u32 turn = 0; turn < 32; turn += 4) found += probe<CHUNKS>(tray.keys[waiting + turn + lane() / 8], chunks, table);
        __syncwarp();
    }
    __syncwarp();
    for (u32 place = lane() / 8; place < waiting; place += 4) found += probe<CHUNKS>(tray.keys[place], chunks, table);
    return found;
}

// This thread's share of the pairs.
__device__ u64 count_pairs(const u64* tiled, u32 tiled_size, const u64* probing, u32 size, const Chunks& chunks,
                           TileState& state, uint4* table, Tray& tray) {
    u64 found = 0;
    if (threadIdx.x < 2) state.common[0][threadIdx.x] = ~0u;
    __syncthreads();
    for (u32 first = 0, turn = 0; first < tiled_size; first += TILE, turn ^= 1) {
        make_planes(tiled + first, tiled_size - first, state, state.common[turn]);
        // This also waits for the last tile's probes.
        __syncthreads();
        make_table(chunks, state, reinterpret_cast<u32*>(table));
        const u64 common = u64(state.common[turn][1]) << 32 | state.common[turn][0];
        if (threadIdx.x < 2) state.common[turn ^ 1][threadIdx.x] = ~0u;
        __syncthreads();
        switch (chunks.count) {
        case 4: found += probe_all<4>(probing, size, common, chunks, table, tray); break;
        case 5: found += probe_all<5>(probing, size, common, chunks, table, tray); break;
        case 6: found += probe_all<6>(probing, size, common, chunks, table, tray); break;
        case 7: found += probe_all<7>(probing, size, common, chunks, table, tray); break;
        default: found += probe_all<8>(probing, size, common, chunks, table, tray);
        }
    }
    __syncthreads();
    return found;
}
