// How agents reach cells. src/field/cpu works in the same order, for the same bits.
#include "grid.cuh"

constexpr u32 SETS = 1u << 31;
constexpr u32 CHANGE_WARPS = 4;
enum Question : u32 { MAXIMUM, MINIMUM, SOBEL, VALUE = ~0u };

struct alignas(8) Change {
    u32 cell;
    float value;
};

// Applies a change for each of the first `count` lanes. The first lane with a cell makes all of that cell's, in order.
__device__ void apply_in_order(const Grid& grid, const Change* changes, u32 count, float* cells) {
    const u32 lane = threadIdx.x % 32, cell = lane < count ? changes[lane].cell & ~SETS : SETS;
    u32 same = __match_any_sync(ALL_LANES, cell);
    if (lane < count && __ffs(same) - 1 == lane) {
        float held = __ldcg(cells + cell);
        for (; same != 0; same &= same - 1) {
            const Change change = changes[__ffs(same) - 1];
            held = change.cell & SETS ? change.value : held == grid.wall ? held : add(held, change.value);
        }
        __stcg(cells + cell, held);
    }
    __syncwarp();
}

// Each cell belongs to one warp, which looks through all changes for its own. The warps are a power of two.
extern "C" __global__ void apply_changes(Grid grid, const Change* changes, u32 count, float* cells) {
    constexpr u32 AHEAD = 16;
    __shared__ Change trays[CHANGE_WARPS][64];
    Change* const tray = trays[threadIdx.x / 32];
    const u32 lane = threadIdx.x % 32, warp = blockIdx.x * CHANGE_WARPS + threadIdx.x / 32;
    u32 waiting = 0;
    Change coming[AHEAD];
#pragma unroll
    for (u32 turn = 0; turn < AHEAD; ++turn) coming[turn] = changes[min(lane + 32 * turn, count - 1)];
    for (u32 start = lane; start - lane < count; start += 32 * AHEAD) {
        Change seen[AHEAD];
        u32 ballots[AHEAD], any = 0;
#pragma unroll
        for (u32 turn = 0; turn < AHEAD; ++turn) {
            seen[turn] = coming[turn], coming[turn] = changes[min(start + 32 * (AHEAD + turn), count - 1)];
            // Doubling the factor drops the flag.
            const u32 owner = __umulhi(seen[turn].cell * (2 * 0x9E3779B1u), gridDim.x * CHANGE_WARPS);
            any |= ballots[turn] = __ballot_sync(ALL_LANES, owner == warp && start + 32 * turn < count);
        }
        if (any == 0) continue;
#pragma unroll
        for (u32 turn = 0; turn < AHEAD; ++turn) {
            const u32 ballot = ballots[turn];
            if (ballot == 0) continue;
            if (ballot >> lane & 1) tray[waiting + __popc(ballot & ((1u << lane) - 1))] = seen[turn];
            waiting += __popc(ballot);
            if (waiting < 32) continue;
            __syncwarp();
            apply_in_order(grid, tray, 32, cells);
            waiting -= 32;
            if (lane < waiting) tray[lane] = tray[32 + lane];
            __syncwarp();
        }
    }
    __syncwarp();
    apply_in_order(grid, tray, waiting, cells);
}

// The line that is `step` from `line`, or -1 outside a grid that does not wrap.
__device__ int shifted(const Grid& grid, int line, int step, int size) {
    return grid.edges == TORUS ? wrapped(line + step, size) : u32(line + step) < u32(size) ? line + step : -1;
}

__device__ int direction(const Grid& grid, const float* cells, Question kind, int x, int y) {
    double around[8];
    float best = -INFINITY;
    int angle = 0;
#pragma unroll
    for (int k = 0; k < 8; ++k) {
        const int to_x = shifted(grid, x, step_x(k), grid.width), to_y = shifted(grid, y, step_y(k), grid.height);
        const bool outside = to_x < 0 || to_y < 0, own = outside && grid.edges != CLAMP;
        const float value = cells[(own || to_y < 0 ? y : to_y) * grid.width + (own || to_x < 0 ? x : to_x)];
        around[k] = value == grid.wall || (outside && grid.edges == SINK) ? 0 : value;
        const float merit = kind == MAXIMUM ? value : -value;
        if (!outside && value != grid.wall && merit > best) best = merit, angle = 45 * k;
    }
    if (kind != SOBEL) return angle;
    const double across = (around[1] + 2 * around[0] + around[7]) - (around[3] + 2 * around[4] + around[5]);
    const double up = (around[3] + 2 * around[2] + around[1]) - (around[5] + 2 * around[6] + around[7]);
    return int(float(atan2(up, across) * 57.29577951308232));
}

// `places` is null for all cells, and may be `answers`.
extern "C" __global__ void look_up(Grid grid, const float* cells, Question kind, const u32* places, u32 count, int* answers) {
    const u32 at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at >= count) return;
    const u32 cell = places ? places[at] : at;
    answers[at] = kind == VALUE ? __float_as_int(cells[cell]) : direction(grid, cells, kind, cell % grid.width, cell / grid.width);
}

// Gives each cell the count and the sum, or the sums of sines and cosines, along its row of the window.
extern "C" __global__ void sum_rows(Grid grid, const float* cells, int radius, u32 circular, double3* sums) {
    const u32 cell = blockIdx.x * blockDim.x + threadIdx.x, x = cell % grid.width;
    if (cell >= u32(grid.width * grid.height)) return;
    double3 sum = {0, 0, 0};
    for (int dx = -radius; dx <= radius; ++dx) {
        const int to_x = shifted(grid, x, dx, grid.width);
        double first = to_x < 0 ? -1 : cells[cell - x + to_x], second = 0;
        if (first == -1) continue;
        if (circular) sincospi(first * 0.3183098861837907, &first, &second);
        sum = {sum.x + 1, sum.y + first, sum.z + second};
    }
    sums[cell] = sum;
}

extern "C" __global__ void average_columns(Grid grid, const double3* sums, int radius, u32 circular, float* means) {
    const u32 cell = blockIdx.x * blockDim.x + threadIdx.x;
    if (cell >= u32(grid.width * grid.height)) return;
    double3 sum = {0, 0, 0};
    for (int dy = -radius; dy <= radius; ++dy) {
        const int y = shifted(grid, cell / grid.width, dy, grid.height);
        if (y < 0) continue;
        const double3 term = sums[y * grid.width + cell % grid.width];
        sum = {sum.x + term.x, sum.y + term.y, sum.z + term.z};
    }
    if (circular) means[cell] = sum.x == 0 ? -1 : atan2(sum.y, sum.z);
    else if (sum.x > 0) means[cell] = sum.y / sum.x;
}

struct Statistics {
    double sum;
    float minimum, maximum;
};

extern "C" __global__ void statistics(Grid grid, const float* cells, u32 lanes, Statistics* out) {
    const u32 lane = blockIdx.x * blockDim.x + threadIdx.x;
    if (lane >= lanes) return;
    Statistics found = {0, INFINITY, -INFINITY};
#pragma unroll 16
    for (u32 cell = lane; cell < u32(grid.width * grid.height); cell += lanes) {
        const float value = __ldg(cells + cell);
        if (value == grid.wall) continue;
        found = {found.sum + value, value < found.minimum ? value : found.minimum, value > found.maximum ? value : found.maximum};
    }
    out[lane] = found;
}
