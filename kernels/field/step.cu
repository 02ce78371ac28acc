// Diffusion and evaporation. A warp walks down a strip of the grid with four cells in each lane. Each step keeps its
// last rows in registers and hands every finished row to the next, so several steps cost one pass over memory.
#include "grid.cuh"

// The first and the last lane only feed the others, which allows four steps.
constexpr int STRIP = 120;

struct Rates {
    float diffusion, evaporation;
};

struct Row {
    float cells[4];
};

struct Stage {
    // The shares of the last two rows, with the neighbouring lanes' at each end.
    float above[6], level[6];
    // What the last row's cells keep, or NaN for a wall.
    float kept[4];

    // Takes the row after `y`, and returns row `y` one step later.
    template <bool AT_EDGE> __device__ Row advance(const Grid& grid, const Rates& rates, Row next, int x, int y) {
        float below[6];
#pragma unroll
        for (int at = 0; at < 4; ++at) {
            const float value = next.cells[at], given = multiply(value, rates.diffusion);
            below[at + 1] = value == grid.wall ? 0 : multiply(given, grid.share);
            next.cells[at] = value == grid.wall ? __int_as_float(0x7FFFFFFF) : add(value, -given);
        }
        below[0] = __shfl_up_sync(ALL_LANES, below[4], 1), below[5] = __shfl_down_sync(ALL_LANES, below[1], 1);
        Row out;
#pragma unroll
        for (int at = 0; at < 4; ++at) {
            const auto share = [&](int dx, int dy) { return (dy < 0 ? above : dy > 0 ? below : level)[at + 1 + dx]; };
            float received = 0;
#pragma unroll
            for (int k = 0; k < 8; ++k) {
                const int dx = step_x(k), dy = step_y(k);
                float term = share(dx, dy);
                if (AT_EDGE) {
                    const bool off_x = dx != 0 && x + at == (dx < 0 ? 0 : grid.width - 1);
                    const bool off_y = dy != 0 && y == (dy < 0 ? 0 : grid.height - 1);
                    const float nearest = off_x && off_y ? share(0, 0) : off_x ? share(0, dy) : share(dx, 0);
                    if (off_x || off_y) term = grid.edges == CLAMP ? nearest : grid.edges == KEEP ? share(0, 0) : 0;
                }
                received = k == 0 ? term : k % 2 == 0 ? add(received, term) : multiply_add(term, grid.corners, received);
            }
            const float total = add(kept[at], received);
            out.cells[at] = kept[at] != kept[at] ? grid.wall : multiply_add(-total, rates.evaporation, total);
            kept[at] = next.cells[at];
        }
#pragma unroll
        for (int at = 0; at < 6; ++at) above[at] = level[at], level[at] = below[at];
        return out;
    }
};

// Rows are loaded AHEAD of their use. Cells outside the grid are loaded as on a torus; other rules never use them.
template <int STEPS, int AHEAD, bool AT_EDGE>
__device__ void walk(const Grid& grid, const Rates& rates, int x, int first, int end, const float* from, float* to) {
    const bool aligned = grid.width % 4 == 0, writes = threadIdx.x % 32 - 1 < 30 && x < grid.width;
    int columns[4], loaded = wrapped(first - STEPS, grid.height), left = end - first + 2 * STEPS;
#pragma unroll
    for (int at = 0; at < 4; ++at) columns[at] = wrapped(x + at, grid.width);
    const auto load = [&](Row& row) {
        if (left-- <= 0) return;
        const float* const line = from + loaded * grid.width;
        loaded = loaded + 1 == grid.height ? 0 : loaded + 1;
        if (aligned) {
            const float4 four = __ldg(reinterpret_cast<const float4*>(line + columns[0]));
            row = {four.x, four.y, four.z, four.w};
        } else {
            row = {__ldg(line + columns[0]), __ldg(line + columns[1]), __ldg(line + columns[2]), __ldg(line + columns[3])};
        }
    };
    Row coming[AHEAD] = {};
    Stage stages[STEPS] = {};
#pragma unroll
    for (Row& row : coming) load(row);
#pragma unroll 1
    for (int start = first - 2 * STEPS; start < end; start += AHEAD) {
#pragma unroll
        for (int turn = 0; turn < AHEAD; ++turn) {
            const int y = start + turn;
            Row row = coming[turn];
            load(coming[turn]);
#pragma unroll
            for (int step = 0; step < STEPS; ++step) {
                row = stages[step].template advance<AT_EDGE>(grid, rates, row, x, y + STEPS - 1 - step);
            }
            if (!writes || y < first || y >= end) continue;
            float* const out = to + (y * grid.width + x);
            if (aligned) {
                *reinterpret_cast<float4*>(out) = {row.cells[0], row.cells[1], row.cells[2], row.cells[3]};
                continue;
            }
#pragma unroll
            for (int at = 0; at < 4; ++at) {
                if (x + at < grid.width) out[at] = row.cells[at];
            }
        }
    }
}

template <int STEPS, int AHEAD>
__device__ void step_tile(const Grid& grid, const Rates& rates, int rows, const float* from, float* to) {
    const u32 strips = (grid.width + STRIP - 1) / STRIP, tile = blockIdx.x * (blockDim.x / 32) + threadIdx.x / 32;
    const int left = tile % strips * STRIP, first = tile / strips * rows, end = min(first + rows, grid.height);
    const int x = left - 4 + threadIdx.x % 32 * 4;
    const bool inside = left > 0 && left + STRIP + STEPS < grid.width && first > STEPS && end + STEPS < grid.height;
    if (first >= end) return;
    if (grid.edges == TORUS || inside) return walk<STEPS, AHEAD, false>(grid, rates, x, first, end, from, to);
    walk<STEPS, 1, true>(grid, rates, x, first, end, from, to);
}

extern "C" __global__ void __launch_bounds__(128) one_step(Grid grid, Rates rates, int rows, const float* from, float* to) {
    step_tile<1, 6>(grid, rates, rows, from, to);
}

extern "C" __global__ void __launch_bounds__(128, 4) several_steps(Grid grid, Rates rates, int rows, const float* from, float* to) {
    step_tile<4, 3>(grid, rates, rows, from, to);
}
