// Kernel values of dense rows on the tensor cores, at f32 accuracy. Needs compute capability 8.0.
//
// A value x is held as two f16, high + low, which keep 22 of its bits, and x z is taken as
// high high + high low + low high. A row is a series of 128-byte chunks, each two steps of [16 highs, 16 lows].
// Rows that f16 holds exactly have 32 values in a step instead.
// Architectures: 80
#include "intrinsics.cuh"
#include "job.cuh"
#include "kernel_function.cuh"
#include "matrix.cuh"

/// The block size of `tensor_products`.
constexpr u32 TENSOR_THREADS = 256;
/// The number of targets, and of sources, that a block of `tensor_products` multiplies at a time.
constexpr u32 TENSOR_TILE = 128;
/// The dynamic shared memory of `tensor_products`: two stages, each with a chunk of every target and source of a tile.
constexpr u32 TENSOR_SHARED_BYTES = 2 * 2 * TENSOR_TILE * CHUNK_BYTES;

namespace {

// Chunks are copied and loaded in pieces of 16 bytes.
constexpr u32 CHUNK_PIECES = CHUNK_BYTES / sizeof(uint4);
constexpr u32 STEP_PIECES = CHUNK_PIECES / 2;
// The rows of a tile: first its targets, then its sources.
constexpr u32 TILE_ROWS = 2 * TENSOR_TILE;
constexpr u32 STAGE_PIECES = TILE_ROWS * CHUNK_PIECES;
static_assert(TENSOR_SHARED_BYTES == 2 * STAGE_PIECES * sizeof(uint4));

// A fragment is the result of one tensor core instruction. A thread holds FRAGMENT_PARTS of its values.
constexpr u32 FRAGMENT_TARGETS = 16;
constexpr u32 FRAGMENT_SOURCES = 8;
constexpr u32 FRAGMENT_PARTS = 4;
// A warp's fragments: the targets run down, and the sources across.
constexpr u32 FRAGMENTS_DOWN = 2;
constexpr u32 FRAGMENTS_ACROSS = 8;
constexpr u32 WARP_TARGETS = FRAGMENT_TARGETS * FRAGMENTS_DOWN;
constexpr u32 WARP_SOURCES = FRAGMENT_SOURCES * FRAGMENTS_ACROSS;
// A thread's values belong to two targets and two sources in each fragment.
constexpr u32 THREAD_TARGETS = 2 * FRAGMENTS_DOWN;
constexpr u32 THREAD_SOURCES = 2 * FRAGMENTS_ACROSS;

using Fragments = float[FRAGMENTS_DOWN][FRAGMENTS_ACROSS][FRAGMENT_PARTS];

// What the block knows of the rows of its tile.
struct Tile {
    const uint4* starts[TILE_ROWS];
    float norms[TILE_ROWS];
    float scales[TILE_ROWS];
    // For each source, x + y is its f64 coefficient.
    float2 coefficients[TENSOR_TILE];

    __device__ void set_row(u32 tile_row, const MatrixView& matrix, u32 row) {
        starts[tile_row] = static_cast<const uint4*>(matrix.values) + row * matrix.pitch * CHUNK_PIECES;
        norms[tile_row] = matrix.norms[row];
        scales[tile_row] = matrix.scales[row];
    }
};

__device__ u32 lane() { return threadIdx.x % WARP; }

// This warp's first target, and its first source, within the tile.
__device__ u32 warp_target() { return threadIdx.x / WARP % (TENSOR_TILE / WARP_TARGETS) * WARP_TARGETS; }
__device__ u32 warp_source() { return threadIdx.x / WARP / (TENSOR_TILE / WARP_TARGETS) * WARP_SOURCES; }

// The target and the source, within the tile, of this thread's fragments[down][across][part]; see `multiply_add`.
__device__ u32 target_of(u32 down, u32 part) {
    return warp_target() + FRAGMENT_TARGETS * down + part / 2 * 8 + lane() / 4;
}
__device__ u32 source_of(u32 across, u32 part) {
    return warp_source() + FRAGMENT_SOURCES * across + lane() % 4 * 2 + part % 2;
}

// The index of a piece in a stage. The swizzle puts the same piece of eight rows into eight different banks.
__device__ u32 swizzled(u32 tile_row, u32 piece) { return tile_row * CHUNK_PIECES + (piece ^ tile_row % CHUNK_PIECES); }

// Starts copying one chunk of every row of the tile into `stage`.
__device__ void fetch_chunk(uint4* stage, const Tile& tile, u32 chunk) {
    const u32 piece = threadIdx.x % CHUNK_PIECES;
#pragma unroll
    for (u32 pass = 0; pass < STAGE_PIECES / TENSOR_THREADS; ++pass) {
        const u32 tile_row = pass * (TENSOR_THREADS / CHUNK_PIECES) + threadIdx.x / CHUNK_PIECES;
        copy_async(stage + swizzled(tile_row, piece), tile.starts[tile_row] + chunk * CHUNK_PIECES + piece);
    }
}

// Adds the products of one chunk to this warp's dot products.
template <Halves HALVES>
__device__ void multiply_chunk(Fragments& dots, const uint4* stage) {
#pragma unroll 1
    for (u32 step = 0; step < CHUNK_PIECES; step += STEP_PIECES) {
        uint4 high[FRAGMENTS_DOWN];
        uint4 low[FRAGMENTS_DOWN];
#pragma unroll
        for (u32 down = 0; down < FRAGMENTS_DOWN; ++down) {
            const u32 tile_row = warp_target() + FRAGMENT_TARGETS * down + lane() % FRAGMENT_TARGETS;
            high[down] = load_blocks(stage + swizzled(tile_row, step + lane() / FRAGMENT_TARGETS));
            low[down] = load_blocks(stage + swizzled(tile_row, step + STEP_PIECES / 2 + lane() / FRAGMENT_TARGETS));
        }

#pragma unroll
        for (u32 across = 0; across < FRAGMENTS_ACROSS; ++across) {
            const u32 tile_row = TENSOR_TILE + warp_source() + FRAGMENT_SOURCES * across + lane() % FRAGMENT_SOURCES;
            // x and y are the high halves, and z and w the low ones.
            const uint4 source = load_blocks(stage + swizzled(tile_row, step + lane() / FRAGMENT_SOURCES));
#pragma unroll
            for (u32 down = 0; down < FRAGMENTS_DOWN; ++down) {
                if (HALVES == Halves::ONE) {
                    // In place of the low halves are 16 more columns.
                    multiply_add(dots[down][across], high[down], source.x, source.y);
                    multiply_add(dots[down][across], low[down], source.z, source.w);
                    continue;
                }
                // Tensor cores round towards zero, which would bias a long sum. So each step starts from zero, and
                // the ordinary adder keeps the total.
                float sums[FRAGMENT_PARTS] = {};
                multiply_add(sums, low[down], source.x, source.y);
                multiply_add(sums, high[down], source.z, source.w);
                multiply_add(sums, high[down], source.x, source.y);
#pragma unroll
                for (u32 part = 0; part < FRAGMENT_PARTS; ++part) dots[down][across][part] += sums[part];
            }
        }
    }
}

// Calls visit(value, down, across, part) on each of this thread's values.
template <typename Visit>
__device__ void for_each_value(Fragments& values, Visit visit) {
#pragma unroll
    for (u32 across = 0; across < FRAGMENTS_ACROSS; ++across) {
#pragma unroll
        for (u32 down = 0; down < FRAGMENTS_DOWN; ++down) {
#pragma unroll
            for (u32 part = 0; part < FRAGMENT_PARTS; ++part) visit(values[down][across][part], down, across, part);
        }
    }
}

// Replaces each dot product of scaled rows by function(the true dot product, the sum of the two norms).
template <typename Function>
__device__ void map_dot_products(Fragments& values, const Tile& tile, Function function) {
    for_each_value(values, [&](float& value, u32 down, u32 across, u32 part) {
        const u32 target = target_of(down, part);
        const u32 source = TENSOR_TILE + source_of(across, part);
        value = function(value * tile.scales[source] * tile.scales[target], tile.norms[source] + tile.norms[target]);
    });
}

// Turns the dot products into kernel values. The two most common kernels avoid a call for each value.
__device__ void apply_kernel_to_tile(Fragments& values, const Tile& tile, const KernelFunction& kernel) {
    constexpr double LOG2_E = 1.4426950408889634;
    if (kernel.kind == KernelType::RBF) {
        const float rate = -LOG2_E * kernel.gamma;
        map_dot_products(values, tile, [=](float dot, float norms) {
            const float squared_distance = fmaxf(fmaf(-2, dot, norms), 0);
            return fast_exp2(rate * squared_distance);
        });
    } else {
        const bool is_linear = kernel.kind == KernelType::LINEAR;
        map_dot_products(values, tile,
                         [&](float dot, float) { return is_linear ? dot : apply_kernel<float>(kernel, dot, 0); });
    }
}

__device__ void store_tile(Fragments& values, const Job& job, u32 first_source, u32 first_target) {
#pragma unroll
    for (u32 column = 0; column < THREAD_SOURCES; ++column) {
        const u32 source = first_source + source_of(column / 2, column % 2);
        if (source >= job.sources.count) break;

        float* out = job.output_row<float>(source) + first_target;
#pragma unroll
        for (u32 row = 0; row < THREAD_TARGETS; ++row) {
            const u32 part = row % 2 * 2 + column % 2;
            const u32 target = target_of(row / 2, part);
            if (first_target + target < job.targets.count) out[target] = values[row / 2][column / 2][part];
        }
    }
}

// Adds the tile's kernel values, times their sources' coefficients, to `total`.
__device__ void sum_tile(Fragments& values, const Tile& tile, double& total) {
    // With a large C the terms are far greater than their total, so the sums are compensated. That costs less than
    // f64, which most cards are slow at.
    float sums[THREAD_TARGETS] = {};
    float errors[THREAD_TARGETS] = {};
    for_each_value(values, [&](float value, u32 down, u32 across, u32 part) {
        const float2 coefficient = tile.coefficients[source_of(across, part)];
        const u32 row = 2 * down + part / 2;
        const float before = sums[row];
        sums[row] = fmaf(coefficient.x, value, before);
        errors[row] += fmaf(coefficient.y, value, fmaf(coefficient.x, value, before - sums[row]));
    });

    // Four lanes share four targets. In two exchanges, each lane collects the sum of one of them.
    const bool is_odd_lane = lane() & 1;
    const bool is_second_pair = lane() & 2;
    double pair_sums[FRAGMENTS_DOWN];
#pragma unroll
    for (u32 down = 0; down < FRAGMENTS_DOWN; ++down) {
        const double first = double(sums[2 * down]) + errors[2 * down];
        const double second = double(sums[2 * down + 1]) + errors[2 * down + 1];
        const double kept = is_odd_lane ? second : first;
        pair_sums[down] = kept + __shfl_xor_sync(ALL_LANES, is_odd_lane ? first : second, 1);
    }
    const double kept = is_second_pair ? pair_sums[1] : pair_sums[0];
    total += kept + __shfl_xor_sync(ALL_LANES, is_second_pair ? pair_sums[0] : pair_sums[1], 2);
}

} // namespace

// Sums each job that has coefficients, and stores any other as f32.
//
// A block owns a tile of 128 targets of one job, and every gridDim.y-th tile of 128 sources. A warp owns 32 targets
// and 64 sources of a tile, and a thread the kernel values of 4 of those targets with 16 of those sources.
// Grid: (tiles of targets from `first_tile` on, splits of the sources, jobs).
extern "C" __global__ void __launch_bounds__(TENSOR_THREADS, 2)
    tensor_products(MatrixView sources, MatrixView targets, KernelFunction kernel, Jobs jobs, Halves halves,
                    u32 first_tile) {
    __shared__ Tile tile;
    __shared__ Job job;
    __shared__ double second_warp_totals[TENSOR_TILE];
    uint4* stages = dynamic_shared();
    if (threadIdx.x == 0) job = jobs.of_this_block();
    __syncthreads();

    const u32 first_target = (first_tile + blockIdx.x) * TENSOR_TILE;
    const u32 chunks = targets.pitch;
    if (first_target >= job.targets.count || job.sources.count == 0) return;

    // The first half of the block looks up the targets, and the second half each tile's sources.
    if (threadIdx.x < TENSOR_TILE) tile.set_row(threadIdx.x, targets, job.targets.clamped(first_target + threadIdx.x));
    double total = 0;
    for (u32 first_source = blockIdx.y * TENSOR_TILE; first_source < job.sources.count;
         first_source += gridDim.y * TENSOR_TILE) {
        if (threadIdx.x >= TENSOR_TILE) {
            const u32 source = first_source + threadIdx.x - TENSOR_TILE;
            tile.set_row(threadIdx.x, sources, job.sources.clamped(source));
            const double coefficient = job.coefficients && source < job.sources.count ? job.coefficients[source] : 0;
            const float high = coefficient;
            tile.coefficients[threadIdx.x - TENSOR_TILE] = {high, float(coefficient - high)};
        }
        __syncthreads();

        // One stage is multiplied while the next chunk is copied into the other.
        const bool warp_has_sources = first_source + warp_source() < job.sources.count;
        Fragments values = {};
        fetch_chunk(stages, tile, 0);
#pragma unroll 1
        for (u32 chunk = 0; chunk < chunks; ++chunk) {
            await_copies();
            __syncthreads();
            if (chunk + 1 < chunks) fetch_chunk(stages + (chunk + 1) % 2 * STAGE_PIECES, tile, chunk + 1);
            if (warp_has_sources && halves != Halves::TWO) {
                multiply_chunk<Halves::ONE>(values, stages + chunk % 2 * STAGE_PIECES);
            }
            if (warp_has_sources && halves == Halves::TWO) {
                multiply_chunk<Halves::TWO>(values, stages + chunk % 2 * STAGE_PIECES);
            }
        }

        if (warp_has_sources) {
            apply_kernel_to_tile(values, tile, kernel);
            if (job.coefficients) {
                sum_tile(values, tile, total);
            } else {
                store_tile(values, job, first_source, first_target);
            }
        }
        __syncthreads();
    }
    if (!job.coefficients) return;

    // Two warps have a total for each target, one for each half of a tile's sources.
    const u32 target = target_of(lane() % 4 / 2, lane() % 2 * 2);
    if (warp_source() > 0) second_warp_totals[target] = total;
    __syncthreads();
    if (warp_source() == 0 && first_target + target < job.targets.count) {
        job.output_row<double>(blockIdx.y)[first_target + target] = total + second_warp_totals[target];
    }
}
