// Squared Euclidean distances from many points to many centres, tiled like a matrix product.
//
// Every distance is one f32 sum in coordinate order, so it has the bits that the CPU back end gives.
#pragma once

/// Threads in a warp.
constexpr int WARP_SIZE = 32;
constexpr int HALF_WARP = WARP_SIZE / 2;
constexpr unsigned FULL_WARP = 0xffffffffu;
constexpr unsigned NO_LABEL = 0xffffffffu;

// A block's threads form a square. Each half-warp is a row of it, whose threads share their points.
constexpr int TILE_SIDE = HALF_WARP;
/// Threads in a block of a tiled kernel.
constexpr int TILE_THREADS = TILE_SIDE * TILE_SIDE;
/// Points in a block's tile.
constexpr int TILE_POINTS = 128;
/// Centres in a block's tile.
constexpr int TILE_CENTRES = 64;
// Coordinates that are staged in shared memory at a time.
constexpr int TILE_DEPTH = 16;
// Each thread computes THREAD_POINTS x THREAD_CENTRES distances of the tile.
constexpr int THREAD_POINTS = TILE_POINTS / TILE_SIDE;
constexpr int THREAD_CENTRES = TILE_CENTRES / TILE_SIDE;

// Row-major coordinates.
struct Matrix {
    const float* values;
    unsigned rows;
    unsigned dim;

    __device__ const float* row(unsigned index) const { return values + size_t(index) * dim; }
};

// Rounds the square and the sum separately, as the original streamcluster does.
struct Unfused {
    static __device__ float add_square(float sum, float difference) {
        return __fadd_rn(sum, __fmul_rn(difference, difference));
    }
};

// Rounds once.
struct Fused {
    static __device__ float add_square(float sum, float difference) { return __fmaf_rn(difference, difference, sum); }
};

// A centre and what it costs. Ties go to the lowest label, as in a scan from the first centre.
struct Match {
    float cost;
    unsigned label;

    __device__ bool beats(const Match& other) const {
        return cost < other.cost || (cost == other.cost && label < other.label);
    }
};

__device__ inline float infinity() { return __int_as_float(0x7f800000); }

// Gives every lane the best match of its half-warp. The whole warp must call it.
__device__ inline Match best_of_half_warp(Match best) {
    for (int step = HALF_WARP / 2; step > 0; step /= 2) {
        const float cost = __shfl_xor_sync(FULL_WARP, best.cost, step);
        const unsigned label = __shfl_xor_sync(FULL_WARP, best.label, step);
        const Match other{cost, label};
        if (other.beats(best)) best = other;
    }
    return best;
}

// TILE_DEPTH coordinates of ROWS rows in shared memory, transposed.
template <int ROWS>
struct alignas(16) SharedTile {
    // Keeps each line aligned for float4 loads, and spreads the transposing stores over the banks.
    static constexpr int PADDING = 4;
    static constexpr int ROWS_PER_PASS = TILE_THREADS / TILE_DEPTH;

    float values[TILE_DEPTH][ROWS + PADDING];

    // What lies outside the matrix reads as zero, which adds nothing to a distance. The whole block must call it.
    template <class Rows>
    __device__ void load(const Rows& matrix, unsigned first_row, unsigned first_column) {
        const unsigned depth = threadIdx.x % TILE_DEPTH;
        const unsigned column = first_column + depth;
#pragma unroll
        for (int pass = 0; pass < ROWS / ROWS_PER_PASS; ++pass) {
            const unsigned offset = pass * ROWS_PER_PASS + threadIdx.x / TILE_DEPTH;
            const unsigned row = first_row + offset;
            const bool inside = row < matrix.rows && column < matrix.dim;
            values[depth][offset] = inside ? matrix.row(row)[column] : 0.0f;
        }
    }
};

// The distances of a tile that one thread keeps in its registers.
struct ThreadTile {
    float distance[THREAD_POINTS][THREAD_CENTRES];

    // Where its first point and its first centre lie in the block's tile.
    static __device__ unsigned point_offset() { return threadIdx.x / TILE_SIDE * THREAD_POINTS; }
    static __device__ unsigned centre_offset() { return threadIdx.x % TILE_SIDE * THREAD_CENTRES; }
};

// Distances from this block's points to TILE_CENTRES centres from `first_centre` on. The whole block must call it.
template <class Rounding, class Rows = Matrix>
__device__ ThreadTile tile_distances(const Rows& points, const Matrix& centres, unsigned first_centre) {
    __shared__ SharedTile<TILE_POINTS> shared_points;
    __shared__ SharedTile<TILE_CENTRES> shared_centres;

    ThreadTile tile{};
    for (unsigned column = 0; column < points.dim; column += TILE_DEPTH) {
        __syncthreads();
        shared_points.load(points, blockIdx.x * TILE_POINTS, column);
        shared_centres.load(centres, first_centre, column);
        __syncthreads();

        const unsigned depth = min(points.dim - column, unsigned(TILE_DEPTH));
#pragma unroll 4
        for (unsigned k = 0; k < depth; ++k) {
            // Coordinate k of this thread's points and centres, in three vector loads.
            const auto* from = reinterpret_cast<const float4*>(&shared_points.values[k][ThreadTile::point_offset()]);
            const float4 low = from[0];
            const float4 high = from[1];
            const float4 to = *reinterpret_cast<const float4*>(&shared_centres.values[k][ThreadTile::centre_offset()]);
            const float point[THREAD_POINTS] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
            const float centre[THREAD_CENTRES] = {to.x, to.y, to.z, to.w};
#pragma unroll
            for (int p = 0; p < THREAD_POINTS; ++p) {
#pragma unroll
                for (int c = 0; c < THREAD_CENTRES; ++c) {
                    tile.distance[p][c] = Rounding::add_square(tile.distance[p][c], __fsub_rn(point[p], centre[c]));
                }
            }
        }
    }
    return tile;
}

// Null weights are all 1.
__device__ inline float weight_of(const float* weights, unsigned row, unsigned rows) {
    return weights != nullptr && row < rows ? weights[row] : 1.0f;
}

// Calls `store(row, match)` for each of this block's points, with the first centre that has the least
// weight x distance. The whole block must call it.
template <class Rounding, class Rows, class Store>
__device__ void find_nearest(const Rows& points, const float* weights, const Matrix& centres, Store store) {
    const unsigned first_row = blockIdx.x * TILE_POINTS + ThreadTile::point_offset();
    Match best[THREAD_POINTS];
#pragma unroll
    for (int p = 0; p < THREAD_POINTS; ++p) best[p] = {infinity(), 0};

    // Each thread finds the best among its own centres of every tile.
    for (unsigned first_centre = 0; first_centre < centres.rows; first_centre += TILE_CENTRES) {
        const ThreadTile tile = tile_distances<Rounding>(points, centres, first_centre);
#pragma unroll
        for (int p = 0; p < THREAD_POINTS; ++p) {
            const float weight = weight_of(weights, first_row + p, points.rows);
#pragma unroll
            for (int c = 0; c < THREAD_CENTRES; ++c) {
                const float cost = __fmul_rn(tile.distance[p][c], weight);
                const Match match{cost, first_centre + ThreadTile::centre_offset() + c};
                if (match.label < centres.rows && match.cost < best[p].cost) best[p] = match;
            }
        }
    }

    // The threads that share a point compare their results.
#pragma unroll
    for (int p = 0; p < THREAD_POINTS; ++p) {
        const Match match = best_of_half_warp(best[p]);
        if (threadIdx.x % TILE_SIDE == 0 && first_row + p < points.rows) store(first_row + p, match);
    }
}
