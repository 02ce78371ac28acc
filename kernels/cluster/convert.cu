// Checks and converts rows that a caller has on the card, as src/cluster/rows.rs does for those on the host.
#include "common/tensor_cores.cuh"
#include "distances.cuh"
#include "operands.cuh"

/// Threads in a block of this module's kernel.
constexpr unsigned CONVERT_THREADS = 256;

// Rows in f32 or in f16. One of the pointers is null.
struct GivenRows {
    const float* floats;
    const unsigned short* halves;
    unsigned long long dim;

    __device__ float at(size_t row, unsigned column) const {
        return floats != nullptr ? floats[row * dim + column] : from_half(halves[row * dim + column]);
    }
};

// What a check has found. It starts as zeros.
struct Findings {
    // The bits of the greatest magnitude. Without its sign, a float's bits order as its magnitude does, with NaN last.
    unsigned magnitude_bits;
    // The complement of the first position whose row is invalid, so that 0 stands for none.
    unsigned fault_complement;
};

// A row's squared length, in every lane. It has the bits that `normalise` in distance.rs gets.
__device__ inline double squared_length(const GivenRows& given, size_t row, unsigned lane) {
    constexpr unsigned PARTIAL_SUMS = 16;
    const unsigned whole_columns = given.dim / PARTIAL_SUMS * PARTIAL_SUMS;
    // The square of a float is exact in f64, so a fused sum rounds as the host's does.
    const auto add_square = [&](double sum, unsigned column) {
        const double value = given.at(row, column);
        return fma(value, value, sum);
    };

    double partial = 0.0;
    for (unsigned column = lane % PARTIAL_SUMS; column < whole_columns; column += PARTIAL_SUMS) {
        partial = add_square(partial, column);
    }
    double sum = 0.0;
#pragma unroll 1
    for (unsigned other_lane = 0; other_lane < PARTIAL_SUMS; ++other_lane) {
        sum += __shfl_sync(FULL_WARP, partial, other_lane);
    }
#pragma unroll 1
    for (unsigned column = whole_columns; column < given.dim; ++column) sum = add_square(sum, column);
    return sum;
}

// Checks the selected rows and, unless `converted` is null, writes them there in f32. If `is_spherical` they are scaled
// to length 1, and a row of zeros is invalid. A warp owns one row at a time.
extern "C" __global__ void __launch_bounds__(CONVERT_THREADS)
    convert_rows(GivenRows given, Selection selection, float max_magnitude, unsigned is_spherical, float* converted,
                 Findings* findings) {
    // A row that has been scaled before is within this of length 1, and stays as it is.
    constexpr double ROUNDING = 0x1p-22;
    constexpr unsigned WARPS = CONVERT_THREADS / WARP_SIZE;

    const unsigned lane = threadIdx.x % WARP_SIZE;
    unsigned magnitude_bits = 0;
    for (size_t position = blockIdx.x * WARPS + threadIdx.x / WARP_SIZE; position < selection.count;
         position += gridDim.x * WARPS) {
        const size_t row = selection.row(position);
        const double squares = is_spherical ? squared_length(given, row, lane) : 1.0;
        const bool is_scaled = is_spherical && fabs(squares - 1.0) > ROUNDING;
        const double scale = is_scaled ? __drcp_rn(__dsqrt_rn(squares)) : 1.0;

        unsigned row_bits = 0;
#pragma unroll 4
        for (unsigned column = lane; column < given.dim; column += WARP_SIZE) {
            float value = given.at(row, column);
            row_bits = max(row_bits, __float_as_uint(value) << 1 >> 1);
            if (is_scaled) value = float(__dmul_rn(value, scale));
            if (converted != nullptr) converted[position * given.dim + column] = value;
        }
        magnitude_bits = max(magnitude_bits, row_bits);
        if (row_bits > __float_as_uint(max_magnitude) || squares == 0.0) {
            atomicMax(&findings->fault_complement, ~unsigned(position));
        }
    }

    for (unsigned step = HALF_WARP; step > 0; step /= 2) {
        magnitude_bits = max(magnitude_bits, __shfl_xor_sync(FULL_WARP, magnitude_bits, step));
    }
    if (lane == 0) atomicMax(&findings->magnitude_bits, magnitude_bits);
}
