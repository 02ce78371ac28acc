// Products of rows and vectors, for the linear solver and for prediction with weights.
#include "job.cuh"
#include "rows_view.cuh"

/// The block size of the kernels that multiply or add up rows.
constexpr u32 LINEAR_THREADS = 256;

// Writes (the dot product of each listed row with `vector`, plus `bias`) times its element of `factors`, if those are
// given. The results lie `out_stride` apart. A team owns a row, and a thread every team_size-th entry of it.
extern "C" __global__ void multiply_rows(RowsView rows, RowList list, const double* __restrict__ vector, double bias,
                                         const double* factors, double* out, u64 out_stride) {
    const u32 item = blockIdx.x * (LINEAR_THREADS / rows.team_size) + threadIdx.x / rows.team_size;
    const u32 row = list.clamped(item);
    const u64 start = rows.start(row);
    const u32 length = rows.length(row);

    double sum = 0;
#pragma unroll 4
    for (u32 entry = threadIdx.x % rows.team_size; entry < length; entry += rows.team_size) {
        sum += rows.value(start, entry) * vector[rows.column(start, entry)];
    }
    for (u32 offset = 1; offset < rows.team_size; offset *= 2) sum += __shfl_xor_sync(ALL_LANES, sum, offset);

    if (threadIdx.x % rows.team_size > 0 || item >= list.count) return;
    out[item * out_stride] = factors ? (sum + bias) * factors[item] : sum + bias;
}

// ---- Sums of rows. Each term is rounded to fixed point, since integers add up to the same in any order.

enum class Power : u32 { VALUES, SQUARES };

struct FixedPointSums {
    // `copies` vectors, among which the blocks spread their atomics. Each has the columns, and then the bias feature.
    u64* sums;
    // What turns a term into fixed point. The host chooses it so that no sum overflows.
    double scale;
    double bias_feature;
    u32 copies;
    Power power;

    __device__ u64 term(double scaled_factor, double value) const {
        return __double2ll_rn(power == Power::VALUES ? scaled_factor * value : scaled_factor * value * value);
    }

    __device__ void add(u64 columns, u64 column, u64 term) const {
        if (term != 0) atomicAdd(sums + blockIdx.x % copies * (columns + 1) + column, term);
    }
};

// Adds each listed sparse row, times its factor. A team owns a row, and a thread every team_size-th entry of it.
extern "C" __global__ void add_sparse_rows(RowsView rows, RowList list, const double* factors, FixedPointSums out) {
    const u32 item = blockIdx.x * (LINEAR_THREADS / rows.team_size) + threadIdx.x / rows.team_size;
    if (item >= list.count) return;
    const u64 start = rows.start(list[item]);
    const u32 length = rows.length(list[item]);
    const double factor = factors[item] * out.scale;

    // The entry after the last is the bias feature.
#pragma unroll 2
    for (u32 entry = threadIdx.x % rows.team_size; entry <= length; entry += rows.team_size) {
        const bool is_bias = entry == length;
        const u64 term = out.term(factor, is_bias ? out.bias_feature : rows.value(start, entry));
        out.add(rows.columns, is_bias ? rows.columns : rows.column(start, entry), term);
    }
}

/// The number of dense rows that a team of `add_dense_rows` adds up before it writes.
constexpr u32 TEAM_ROWS = 16;

// Adds each listed dense row, times its factor. A team owns TEAM_ROWS rows, and a thread every (gridDim.y team_size)-th
// column of them. Grid: (tiles of rows, splits of the columns).
extern "C" __global__ void add_dense_rows(RowsView rows, RowList list, const double* factors, FixedPointSums out) {
    const u32 first = (blockIdx.x * (LINEAR_THREADS / rows.team_size) + threadIdx.x / rows.team_size) * TEAM_ROWS;
    const u32 end = min(first + TEAM_ROWS, list.count);
    const u32 first_column = blockIdx.y * rows.team_size + threadIdx.x % rows.team_size;
#pragma unroll 1
    for (u32 column = first_column; column <= rows.columns; column += gridDim.y * rows.team_size) {
        u64 sum = 0;
#pragma unroll 4
        for (u32 item = first; item < end; ++item) {
            const double value =
                column < rows.columns ? rows.value(list[item] * rows.columns, column) : out.bias_feature;
            sum += out.term(factors[item] * out.scale, value);
        }
        out.add(rows.columns, column, sum);
    }
}

// Writes the totals of the `length` sums, and sets those back to zero. A thread owns one.
extern "C" __global__ void collect_sums(FixedPointSums sums, u64 length, double* out) {
    const u64 element = u64(blockIdx.x) * LINEAR_THREADS + threadIdx.x;
    if (element >= length) return;

    u64 total = 0;
#pragma unroll 4
    for (u32 copy = 0; copy < sums.copies; ++copy) total += sums.sums[copy * length + element];
    for (u32 copy = 0; copy < sums.copies; ++copy) sums.sums[copy * length + element] = 0;
    out[element] = static_cast<long long>(total) / sums.scale;
}

// ---- The weights of many functions. `src/svm/weights/by_feature.rs` explains how they are stored.

constexpr u32 NO_ROW = 0xffffffffu;

struct Posting {
    u32 vector;
    u32 own_class;
    double value;
};

struct FeatureWeightsView {
    const u32* row_of_column;
    const double* weights;
    const u64* posting_starts;
    const Posting* postings;
    const double* coefficients;
    u64 functions;
    u32 coefficients_per_vector;
    // 0 for one class against the rest.
    u32 voting_classes;

    // The function to which a vector of `own_class` adds its coefficient with this index.
    __device__ u64 function_of(u32 own_class, u32 index) const {
        if (voting_classes == 0) return index;
        const u64 positive = min(own_class, index);
        const u64 negative = index < own_class ? own_class : index + 1;
        return positive * (2 * voting_classes - positive - 1) / 2 + negative - positive - 1;
    }
};

// Writes out[query][function]. A block owns a query, and a thread every blockDim.x-th function or coefficient.
extern "C" __global__ void weigh_by_feature(RowsView queries, u32 first_query, FeatureWeightsView table, double* out) {
    const u64 start = queries.start(first_query + blockIdx.x);
    const u32 length = queries.length(first_query + blockIdx.x);
    double* sums = out + blockIdx.x * table.functions;

#pragma unroll 1
    for (u64 function = threadIdx.x; function < table.functions; function += blockDim.x) {
        double sum = 0;
#pragma unroll 4
        for (u32 entry = 0; entry < length; ++entry) {
            const u32 row = table.row_of_column[queries.column(start, entry)];
            if (row != NO_ROW) sum += queries.value(start, entry) * table.weights[row * table.functions + function];
        }
        sums[function] = sum;
    }

#pragma unroll 1
    for (u32 entry = 0; entry < length; ++entry) {
        const u32 column = queries.column(start, entry);
#pragma unroll 1
        for (u64 next = table.posting_starts[column]; next < table.posting_starts[column + 1]; ++next) {
            // Two vectors may add to the same function.
            __syncthreads();
            const Posting posting = table.postings[next];
            const double factor = queries.value(start, entry) * posting.value;
            const double* coefficients = table.coefficients + u64(posting.vector) * table.coefficients_per_vector;
#pragma unroll 1
            for (u32 index = threadIdx.x; index < table.coefficients_per_vector; index += blockDim.x) {
                sums[table.function_of(posting.own_class, index)] += factor * coefficients[index];
            }
        }
    }
}
