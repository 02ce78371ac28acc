// Decision values: the sums of a query's kernel values with the support vectors, times their coefficients.
#include "job.cuh"
#include "matrix.cuh"

/// The block size of `add_partial_sums` and `decision_values`.
constexpr u32 DECISION_THREADS = 128;
/// The number of queries that a block of `decision_values` owns. They share each load of a coefficient.
constexpr u32 DECISION_QUERIES = 4;
/// The number of ranges of support vectors in a decision function: one for each of its two classes.
constexpr u32 RANGES_PER_FUNCTION = 2;

// Adds up the partial sums that a summed job wrote. A block owns DECISION_THREADS targets, and a thread one.
extern "C" __global__ void add_partial_sums(Job job, u32 splits, double* out) {
    const u32 target = blockIdx.x * DECISION_THREADS + threadIdx.x;
    if (target >= job.targets.count) return;

    double total = 0;
#pragma unroll 1
    for (u32 split = 0; split < splits; ++split) total += job.output_row<double>(split)[target];
    out[target] = total;
}

// Consecutive support vectors, and where their coefficients start.
struct VectorRange {
    u64 first_coefficient;
    u32 first_vector;
    u32 count;
};

// `count` decision functions, without their constant terms.
struct FunctionsView {
    const VectorRange* ranges;
    const double* coefficients;
    u64 count;
};

// The stored kernel values of some queries with all support vectors.
struct KernelTable {
    const void* values;
    u64 query_stride;
    u64 vector_stride;
    u32 query_count;
    Precision precision;

    // A query past the end repeats the last one, so that loads need no guard.
    __device__ double at(u32 query, u32 vector) const {
        const u64 index = min(query, query_count - 1) * query_stride + vector * vector_stride;
        return precision != Precision::F32 ? static_cast<const double*>(values)[index]
                                           : static_cast<const float*>(values)[index];
    }
};

// Writes out[query][function]. A block owns one function and DECISION_QUERIES queries, and a thread every
// DECISION_THREADS-th support vector of the function. Grid: (functions, groups of queries).
extern "C" __global__ void decision_values(KernelTable table, FunctionsView functions, double* out) {
    __shared__ double warp_sums[DECISION_QUERIES][DECISION_THREADS / WARP];
    const u32 first_query = blockIdx.y * DECISION_QUERIES;

    double sums[DECISION_QUERIES] = {};
#pragma unroll 1
    for (u32 part = 0; part < RANGES_PER_FUNCTION; ++part) {
        const VectorRange range = functions.ranges[RANGES_PER_FUNCTION * u64(blockIdx.x) + part];
#pragma unroll 1
        for (u32 vector = threadIdx.x; vector < range.count; vector += DECISION_THREADS) {
            const double coefficient = functions.coefficients[range.first_coefficient + vector];
#pragma unroll
            for (u32 i = 0; i < DECISION_QUERIES; ++i) {
                sums[i] += coefficient * table.at(first_query + i, range.first_vector + vector);
            }
        }
    }

    // Add up each warp's sums, and then the warps', in a fixed order.
#pragma unroll
    for (u32 i = 0; i < DECISION_QUERIES; ++i) {
        for (u32 offset = 1; offset < WARP; offset *= 2) sums[i] += __shfl_xor_sync(ALL_LANES, sums[i], offset);
        if (threadIdx.x % WARP == 0) warp_sums[i][threadIdx.x / WARP] = sums[i];
    }
    __syncthreads();
    if (threadIdx.x < DECISION_QUERIES && first_query + threadIdx.x < table.query_count) {
        double total = 0;
        for (const double sum : warp_sums[threadIdx.x]) total += sum;
        out[(first_query + threadIdx.x) * functions.count + blockIdx.x] = total;
    }
}

// ---- Many small classes: a function has too few terms for a block.

/// The number of functions that a block of `short_decision_values` owns.
constexpr u32 SHORT_FUNCTIONS = 8;

// The sum of a range for this lane's query, from a table in f32. Each lane splits one coefficient into two f32 for all,
// and the sum is compensated. That costs less than f64, which most cards are slow at.
__device__ inline double sum_in_f32(const float* values, u64 stride, const double* coefficients, u32 count) {
    float sum = 0;
    float error = 0;
#pragma unroll 1
    for (u32 first = 0; first < count; first += WARP) {
        const double own = coefficients[min(first + threadIdx.x % WARP, count - 1)];
        const float own_high = own;
        const float own_low = own - own_high;
        const u32 terms = min(WARP, count - first);
#pragma unroll 4
        for (u32 term = 0; term < terms; ++term) {
            const float value = values[(first + term) * stride];
            const float high = __shfl_sync(ALL_LANES, own_high, term);
            const float before = sum;
            sum = fmaf(high, value, before);
            error += fmaf(__shfl_sync(ALL_LANES, own_low, term), value, fmaf(high, value, before - sum));
        }
    }
    return double(sum) + error;
}

// Like `decision_values`, for a table whose queries lie side by side. A warp owns one function and WARP queries, and a
// thread one of those. Grid: (groups of functions, groups of queries).
extern "C" __global__ void short_decision_values(KernelTable table, FunctionsView functions, double* out) {
    const u64 function = u64(blockIdx.x) * SHORT_FUNCTIONS + threadIdx.x / WARP;
    const u32 query = blockIdx.y * WARP + threadIdx.x % WARP;
    if (function >= functions.count) return;

    double total = 0;
#pragma unroll 1
    for (u32 part = 0; part < RANGES_PER_FUNCTION; ++part) {
        const VectorRange range = functions.ranges[RANGES_PER_FUNCTION * function + part];
        const double* coefficients = functions.coefficients + range.first_coefficient;
        if (table.precision == Precision::F32) {
            const u64 first = range.first_vector * table.vector_stride + min(query, table.query_count - 1);
            total += sum_in_f32(static_cast<const float*>(table.values) + first, table.vector_stride, coefficients,
                                range.count);
            continue;
        }
#pragma unroll 4
        for (u32 term = 0; term < range.count; ++term)
            total += coefficients[term] * table.at(query, range.first_vector + term);
    }
    if (query < table.query_count) out[query * functions.count + function] = total;
}

// ---- The vote of one class against one.

/// The maximum block size of `count_votes`.
constexpr u32 MAX_VOTE_THREADS = 1024;
constexpr u32 NO_WINNER = 0xffffffffu;

// Writes the first class with the most votes, or NO_WINNER if a sum is not finite. `votes` has a zero for each query
// and class. A block owns a query, a warp the pairs of every (blockDim.x / WARP)-th class with later ones, and a thread
// every WARP-th of those.
extern "C" __global__ void __launch_bounds__(MAX_VOTE_THREADS)
    count_votes(const double* sums, const double* rho, u32 classes, u32* votes, u32* winners) {
    __shared__ u64 best;
    if (threadIdx.x == 0) best = 0;
    sums += blockIdx.x * (u64(classes) * (classes - 1) / 2);
    votes += u64(blockIdx.x) * classes;

    bool is_finite = true;
#pragma unroll 1
    for (u32 positive = threadIdx.x / WARP; positive < classes; positive += blockDim.x / WARP) {
        const u64 first_pair = u64(positive) * (2 * classes - positive - 1) / 2;
        u32 wins = 0;
#pragma unroll 4
        for (u32 negative = positive + 1 + threadIdx.x % WARP; negative < classes; negative += WARP) {
            const u64 pair = first_pair + negative - positive - 1;
            is_finite = is_finite && isfinite(sums[pair]);
            if (sums[pair] > rho[pair]) {
                ++wins;
            } else {
                atomicAdd(votes + negative, 1);
            }
        }
        if (wins > 0) atomicAdd(votes + positive, wins);
    }
    const bool overflows = __syncthreads_or(!is_finite);

    // The maximum of these keys has the most votes and, of equals, the first class.
    u64 key = 0;
    for (u32 own = threadIdx.x; own < classes; own += blockDim.x) key = max(key, u64(votes[own]) << 32 | ~own);
    atomicMax(&best, key);
    __syncthreads();
    if (threadIdx.x == 0) winners[blockIdx.x] = overflows ? NO_WINNER : ~u32(best);
}
