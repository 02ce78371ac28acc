// The update step of Lloyd's iteration, in fixed point. src/cluster/kmeans/sums.rs explains the sums, and has the same
// arithmetic for the CPU.
#include "distances.cuh"
#include "operands.cuh"

/// Threads in a block of this module's kernels, and partial sums in a squared length.
constexpr unsigned LLOYD_THREADS = 128;

// How weighted coordinates become pairs of integers.
struct FixedPoint {
    // What a weight is multiplied by, so that its product with a coordinate counts in units of the high word.
    double weight_scale;
    // The units of the low word in one of the high word.
    double low_scale;
    // The coordinate of an extra column, which sums the weights.
    double weight_column;
    // A smaller sum in that column is too coarse to divide by.
    double min_weight_sum;
};

// words[replica][label][high or low][dim + 1]. Few clusters have several replicas, so that rows do not queue for them.
struct Sums {
    unsigned long long* words;
    unsigned replicas;
    unsigned centre_count;

    __device__ unsigned long long* high_words(unsigned replica, unsigned label, unsigned width) const {
        return words + (size_t(replica) * centre_count + label) * 2 * width;
    }
};

// Adding this rounds a value to an integer, which is then in the last bits.
constexpr double ROUNDER = 0x1.8p52;

__device__ inline long long integer_in(double rounded) {
    return __double_as_longlong(rounded) - __double_as_longlong(ROUNDER);
}

// Moves each row whose label is not its `summed_labels` to the sums of its new cluster. NO_LABEL stands for none.
// Null weights are all 1. A warp owns WARP_SIZE rows, and takes one at a time. A lane owns every WARP_SIZEth column.
extern "C" __global__ void __launch_bounds__(LLOYD_THREADS)
    update_sums(const float* __restrict__ points, unsigned dim, Selection selection, const double* __restrict__ weights,
                const unsigned* __restrict__ labels, unsigned* summed_labels, FixedPoint fixed, Sums sums) {
    const size_t own_position = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    const unsigned lane = threadIdx.x % WARP_SIZE;
    const bool exists = own_position < selection.count;
    const unsigned own_old_label = exists ? summed_labels[own_position] : NO_LABEL;
    const unsigned own_new_label = exists ? labels[own_position] : NO_LABEL;
    const bool has_changed = own_old_label != own_new_label;
    if (has_changed) summed_labels[own_position] = own_new_label;

    const unsigned width = dim + 1;
    const unsigned replica = own_position / WARP_SIZE % sums.replicas;
    for (unsigned changed = __ballot_sync(FULL_WARP, has_changed); changed != 0; changed &= changed - 1) {
        const unsigned owner = __ffs(changed) - 1;
        const unsigned position = own_position - lane + owner;
        const unsigned old_label = __shfl_sync(FULL_WARP, own_old_label, owner);
        const unsigned new_label = __shfl_sync(FULL_WARP, own_new_label, owner);
        const auto move = [&](unsigned index, long long amount) {
            if (amount == 0) return;
            atomicAdd(sums.high_words(replica, new_label, width) + index, amount);
            if (old_label != NO_LABEL) atomicAdd(sums.high_words(replica, old_label, width) + index, -amount);
        };

        const float* point = points + size_t(selection.row(position)) * dim;
        const double weight = __dmul_rn(weights != nullptr ? weights[position] : 1.0, fixed.weight_scale);
#pragma unroll 2
        for (unsigned column = lane; column < width; column += WARP_SIZE) {
            const double value = __dmul_rn(column < dim ? double(point[column]) : fixed.weight_column, weight);
            const double high = __dadd_rn(value, ROUNDER);
            const double rest = __dsub_rn(value, __dsub_rn(high, ROUNDER));
            move(column, integer_in(high));
            move(width + column, integer_in(__dadd_rn(__dmul_rn(rest, fixed.low_scale), ROUNDER)));
        }
    }
}

// The sum of one value from each thread, in a fixed order. The whole block must call it.
__device__ inline double block_sum(double own) {
    __shared__ double partial[LLOYD_THREADS];
    __syncthreads();
    partial[threadIdx.x] = own;
#pragma unroll 1
    for (unsigned half = LLOYD_THREADS / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) partial[threadIdx.x] = __dadd_rn(partial[threadIdx.x], partial[threadIdx.x + half]);
    }
    __syncthreads();
    return partial[0];
}

// What moving a centre to its mean does.
struct Shift {
    // The cluster's weight, or 0 if it has no mean.
    double weight;
    double squared_length;
};

// Replaces `means` by those of the sums, scaled to length 1 if `is_spherical`. Each centre goes past its mean by
// `momentum` times the way from the old mean. One that has no mean goes to its row of `resting_places`, which is one of
// those two arrays. A block owns one centre. A thread owns every LLOYD_THREADSth column.
extern "C" __global__ void __launch_bounds__(LLOYD_THREADS)
    move_centres(Sums sums, unsigned dim, FixedPoint fixed, unsigned is_spherical, float momentum, float* centres,
                 float* means, const float* resting_places, Shift* shifts) {
    const unsigned label = blockIdx.x;
    const unsigned width = dim + 1;
    const auto total = [&](unsigned column) {
        long long high = 0;
        long long low = 0;
#pragma unroll 4
        for (unsigned replica = 0; replica < sums.replicas; ++replica) {
            high += sums.high_words(replica, label, width)[column];
            low += sums.high_words(replica, label, width)[width + column];
        }
        // The scale is a power of two, so its reciprocal is exact.
        return __dadd_rn(double(high), __dmul_rn(double(low), __drcp_rn(fixed.low_scale)));
    };

    const double weight_sum = total(dim);
    double divisor = __ddiv_rn(weight_sum, fixed.weight_column);
    if (is_spherical) {
        double squares = 0.0;
        for (unsigned column = threadIdx.x; column < dim; column += LLOYD_THREADS) {
            const double sum = total(column);
            squares = __dadd_rn(squares, __dmul_rn(sum, sum));
        }
        divisor = __dsqrt_rn(block_sum(squares));
    }

    const bool moves = weight_sum >= fixed.min_weight_sum && divisor > 0.0;
    double squared_length = 0.0;
    for (unsigned column = threadIdx.x; column < dim; column += LLOYD_THREADS) {
        const size_t index = size_t(label) * dim + column;
        const float mean = moves ? float(__ddiv_rn(total(column), divisor)) : resting_places[index];
        const double way = __dsub_rn(mean, centres[index]);
        squared_length = __dadd_rn(squared_length, __dmul_rn(way, way));

        const bool overshoots = moves && momentum > 0.0f;
        centres[index] = overshoots ? __fadd_rn(mean, __fmul_rn(momentum, __fsub_rn(mean, means[index]))) : mean;
        means[index] = mean;
    }

    squared_length = block_sum(squared_length);
    const double weight = __ddiv_rn(weight_sum, __dmul_rn(fixed.weight_column, fixed.weight_scale));
    if (threadIdx.x == 0) shifts[label] = moves ? Shift{weight, squared_length} : Shift{};
}
