// Counts a board's solutions without backtracking: see src/nqueens/halves.rs for units, halves and keys.
#include "pairs.cuh"

constexpr u32 MOST_THREADS = 512;

// A warp tries every order of one subset of the columns in one quarter's rows. Grid: (subsets / 8, quarters).
extern "C" __global__ void fill_tables(const __grid_constant__ Squares squares, const __grid_constant__ Sizes sizes,
                                       const __grid_constant__ Tables tables) {
    const u32 quarter = blockIdx.y, rows = sizes.quarter_rows[quarter], subset = blockIdx.x * warps() + warp();
    if (subset >= BINOMIALS.of[sizes.columns][rows]) return;
    u32 first_line = 0, orders = 1, count = 0;
    for (u32 before = 0; before < quarter; ++before) first_line += sizes.quarter_rows[before];
    for (u32 row = 2; row <= rows; ++row) orders *= row;
    const u32 columns = unrank(subset, rows, sizes.columns);
    for (u32 start = 0; start < orders; start += 32) {
        u32 order = start + lane(), left = columns;
        u64 key = 0, rising = 0, falling = 0;
        bool valid = order < orders;
        for (u32 line = first_line; line < first_line + rows; ++line) {
            const u32 choices = __popc(left);
            u32 rest = left;
            for (u32 skipped = order % choices; skipped > 0; --skipped) rest &= rest - 1;
            const u32 at = __ffs(rest) - 1, row = squares.row_at[line], column = squares.column_at[at];
            const u64 up = 1ull << (column + row), down = 1ull << (column + 32 - row);
            valid = valid && (squares.allowed[line] >> at & 1) && !(rising & up) && !(falling & down);
            key |= squares.keys[line][at], rising |= up, falling |= down;
            order /= choices, left ^= 1u << at;
        }
        const u32 ballot = __ballot_sync(ALL_LANES, valid);
        if (valid) tables.keys[tables.first_key[quarter] + subset * tables.room[quarter] + count + lanes_before(ballot)] = key;
        count += __popc(ballot);
    }
    if (lane() == 0) tables.counts[quarter][subset] = count;
}

// Each block takes one unit after another. Its dynamic shared memory holds the table of a tile, and then the trays.
extern "C" __global__ void __launch_bounds__(MOST_THREADS, 2)
    count_units(const __grid_constant__ Shape shape, const __grid_constant__ Chunks chunks,
                const __grid_constant__ Tables tables, const Work work) {
    extern __shared__ uint4 table[];
    __shared__ ListState lists;
    __shared__ TileState tile;
    __shared__ u32 units[2];

    u64* const probing = work.lists + 2ull * work.capacity * blockIdx.x;
    u64* const tiled = probing + work.capacity;
    Tray& tray = reinterpret_cast<Tray*>(table + 8 * chunks.entries)[warp()];
    const u32 rows = shape.quarter_rows[0] + shape.quarter_rows[1], all = (1u << shape.columns) - 1;
    const u32 splits[2] = {BINOMIALS.of[rows][shape.quarter_rows[0]], BINOMIALS.of[shape.columns - rows][shape.quarter_rows[2]]};
    u64 found = 0;
    // The last thread finds the next unit whose columns both halves can reach. No unit has all bits set.
    const auto take = [&](u32& taken) {
        while (threadIdx.x == blockDim.x - 1) {
            const u64 unit = atomicAdd(work.counters, 1);
            const u32 first = unit < work.count ? unrank(work.first + unit * work.stride, rows, shape.columns) : ~0u;
            taken = first;
            if (first == ~0u || ((first & ~shape.reach[0]) | ((all ^ first) & ~shape.reach[1])) == 0) break;
        }
    };
    take(units[0]);
    __syncthreads();
    for (u32 turn = 0; units[turn] != ~0u; turn ^= 1) {
        const u32 columns[2] = {units[turn], all ^ units[turn]};
        take(units[turn ^ 1]);
        // A list that does not fit is taken in parts.
        for (u32 first = 0; first < splits[0];) {
            const u32 tiled_size = make_list(shape, tables, 0, columns[0], first, splits[0], probing, work.capacity, lists, tray);
            if (tiled_size == 0) continue;
            group_alike(shape, columns, probing, tiled_size, tiled, TILE, lists);
            for (u32 second = 0; second < splits[1];) {
                const u32 size = make_list(shape, tables, 1, columns[1], second, splits[1], probing, work.capacity, lists, tray);
                if (size > 0) found += count_pairs(tiled, tiled_size, probing, size, chunks, tile, table, tray);
            }
        }
    }
    for (u32 step = 16; step > 0; step /= 2) found += __shfl_xor_sync(ALL_LANES, found, step);
    if (lane() == 0) atomicAdd(work.counters + 1, found);
}
