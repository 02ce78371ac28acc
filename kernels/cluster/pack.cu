// Makes the screen's operands: vectors less an origin, each scaled by a power of two and rounded to f16.
#include "distances.cuh"
#include "operands.cuh"

/// Threads in a block of this module's kernels.
constexpr unsigned PACK_THREADS = 256;

// The origin is the median of a few rows, which lies among the data even if some rows are far from it.
// A warp owns one column, and a lane one of the rows.
extern "C" __global__ void __launch_bounds__(PACK_THREADS)
    find_origin(const float* points, unsigned rows, unsigned dim, float* origin) {
    const unsigned column = (blockIdx.x * blockDim.x + threadIdx.x) / WARP_SIZE;
    const unsigned lane = threadIdx.x % WARP_SIZE;
    if (column >= dim) return;

    const float value = points[size_t(rows) * lane / WARP_SIZE * dim + column];
    unsigned rank = 0;
#pragma unroll 1
    for (unsigned other_lane = 0; other_lane < WARP_SIZE; ++other_lane) {
        const float other = __shfl_sync(FULL_WARP, value, other_lane);
        rank += other < value || (other == value && other_lane < lane);
    }
    if (rank == HALF_WARP) origin[column] = value;
}

// The power of two by which `magnitude` comes to between 2^13 and 2^14, or less if it is tiny.
__device__ inline float factor_for(float magnitude) {
    constexpr unsigned EXPONENT_BITS = 0x7f800000u;
    return fmaxf(__uint_as_float(__float_as_uint(magnitude) & EXPONENT_BITS) * 0x1p-13f, 0x1p-100f);
}

// Packs `count` vectors. The scales after them, up to `padded_count`, give scores that never lead.
// A warp owns one vector.
extern "C" __global__ void __launch_bounds__(PACK_THREADS)
    pack_operands(const float* __restrict__ vectors, unsigned count, unsigned padded_count, unsigned dim,
                  unsigned stride, const float* __restrict__ origin, Operands packed) {
    // Infinity would become NaN when it is tagged.
    constexpr float FAR_SQUARED_NORM = 1e38f;

    const size_t index = size_t(blockIdx.x) * (PACK_THREADS / WARP_SIZE) + threadIdx.x / WARP_SIZE;
    const unsigned lane = threadIdx.x % WARP_SIZE;
    if (index >= count) {
        if (index < padded_count && lane == 0) packed.scales[index] = {0.0f, FAR_SQUARED_NORM};
        return;
    }

    const float* vector = vectors + index * dim;
    float magnitude = 0.0f;
    float squared_norm = 0.0f;
#pragma unroll 4
    for (unsigned column = lane; column < dim; column += WARP_SIZE) {
        const float value = vector[column] - origin[column];
        magnitude = fmaxf(magnitude, fabsf(value));
        squared_norm = fmaf(value, value, squared_norm);
    }
    for (unsigned step = HALF_WARP; step > 0; step /= 2) {
        magnitude = fmaxf(magnitude, __shfl_xor_sync(FULL_WARP, magnitude, step));
        squared_norm += __shfl_xor_sync(FULL_WARP, squared_norm, step);
    }

    const float factor = factor_for(magnitude);
    const float inverse = 1.0f / factor;
#pragma unroll 4
    for (unsigned column = lane; column < stride; column += WARP_SIZE) {
        const float value = column < dim ? vector[column] - origin[column] : 0.0f;
        packed.halves[index * stride + column] = to_half(value * inverse);
    }
    if (lane == 0) packed.scales[index] = {factor, squared_norm};
}
