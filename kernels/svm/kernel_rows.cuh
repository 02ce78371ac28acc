// Whole rows of the kernel matrix, for a solver on the host. The including file defines `Value`, the type of the
// matrix's values and of the arithmetic.
//
// A block owns a tile of consecutive positions in the solver's order. A team of threads shares the row at each
// position. The block writes its kernel values straight to page-locked host memory and then sets a receipt there, so
// the host copies the first tiles while the later ones are still being computed.
#pragma once
#include "intrinsics.cuh"
#include "kernel_function.cuh"
#include "sparse_query.cuh"

/// The maximum block size of the kernels that compute whole rows.
constexpr u32 MAX_ROW_BLOCK_THREADS = 1024;
// The maximum number of queries in a request.
constexpr u32 MAX_QUERIES = 8;
/// The size in bytes of the widest load. Dense rows are padded with zeros to a multiple of it.
constexpr u32 VECTOR_BYTES = 16;
// The number of loads that a thread has in flight.
constexpr u32 DENSE_LOADS = 2;
constexpr u32 SPARSE_LOADS = 4;

// A row whose kernel values with all other rows are wanted.
struct Query {
    // The index of its first entry in `values`, and the number of its entries.
    u64 start;
    u32 length;
    // Its position in the solver's order.
    u32 position;
    double norm;
    float label;
    // Its kernel value with itself.
    float diagonal;
};

struct RowRequest {
    // The matrix, as CSR. Dense rows have no `indices` and `offsets`.
    const Value* values;
    const u32* indices;
    const u64* offsets;
    const double* norms;
    // For each position, its row of the matrix and its label.
    const u32* order;
    const float* labels;
    // A kernel row for each query, `out_stride` apart, and a receipt for each tile. Rows that stay on the card have
    // no receipts.
    float* out;
    u32* receipts;
    u32 out_stride;
    // The length of a padded dense row, in loads of VECTOR_BYTES.
    u32 vectors_per_row;
    // The number of tiles whose dense rows are to stay in the card's cache.
    u32 cached_tiles;
    // The number of positions that are wanted, from the first on.
    u32 length;
    // The number of threads that share a row, a power of two.
    u32 team_size;
    // The size of a sparse query's hash table.
    u32 table_slots;
    u64 query_count;
    KernelFunction kernel;
    Query queries[MAX_QUERIES];
};

// Adds x z to a sum.
struct DotProduct {
    __device__ static Value add(Value sum, Value x, Value z) { return fma(x, z, sum); }
};

// Adds x z / (x + z) to a sum. The tiny addend in the divisor makes that 0 for two zeros, with no branch.
struct ChiSquare {
    __device__ static float add(float sum, float x, float z) { return fma(x, __fdividef(z, x + z + 0x1p-124f), sum); }

    // Each of the two Newton steps doubles the correct bits of the reciprocal.
    __device__ static double add(double sum, double x, double z) {
        const double divisor = x + z + 0x1p-1020;
        double reciprocal = estimate_reciprocal(divisor);
        reciprocal = fma(fma(-divisor, reciprocal, 1.0), reciprocal, reciprocal);
        reciprocal = fma(fma(-divisor, reciprocal, 1.0), reciprocal, reciprocal);
        return fma(x, z * reciprocal, sum);
    }
};

// The number of positions that a block owns.
__device__ inline u32 tile_size(const RowRequest& request) { return blockDim.x / request.team_size; }

// The row of this thread's team. The last tile may reach past the end, and then repeats the last row.
__device__ inline u32 team_row(const RowRequest& request) {
    const u32 position = blockIdx.x * tile_size(request) + threadIdx.x / request.team_size;
    return request.order[min(position, request.length - 1)];
}

// Adds up each team's `sum`s in a fixed order, and writes the tile's kernel values with one query, times both labels.
__device__ void write_tile(const RowRequest& request, u32 query_index, Value sum) {
    __shared__ Value partial_sums[MAX_ROW_BLOCK_THREADS];
    const u32 lanes = min(request.team_size, WARP);
    for (u32 offset = lanes / 2; offset > 0; offset /= 2) sum += __shfl_xor_sync(ALL_LANES, sum, offset);
    if (threadIdx.x % lanes == 0) partial_sums[threadIdx.x / lanes] = sum;
    __syncthreads();

    // From here on a thread owns a position, so that a warp's writes are consecutive.
    const u32 position = blockIdx.x * tile_size(request) + threadIdx.x;
    if (threadIdx.x < tile_size(request) && position < request.length) {
        const Query& query = request.queries[query_index];
        const u32 row = request.order[position];
        const u32 team_warps = request.team_size / lanes;

        Value total = 0;
#pragma unroll 1
        for (u32 warp = 0; warp < team_warps; ++warp) total += partial_sums[threadIdx.x * team_warps + warp];
        if (request.kernel.kind == KernelType::PRECOMPUTED) total = request.values[query.start + row];

        const float value = apply_kernel(request.kernel, total, Value(query.norm + request.norms[row]));
        const float label = query.label * request.labels[position];
        request.out[u64(query_index) * request.out_stride + position] =
            label * (position == query.position ? query.diagonal : value);
    }
    __syncthreads();
}

// After the barrier that ends write_tile, one thread's fence orders the whole block's writes before the receipt.
__device__ void write_receipt(const RowRequest& request) {
    if (threadIdx.x == 0 && request.receipts) {
        __threadfence_system();
        *static_cast<volatile u32*>(&request.receipts[blockIdx.x]) = 1;
    }
}

// ---- Dense rows

constexpr u32 VECTOR_VALUES = VECTOR_BYTES / sizeof(Value);

struct alignas(VECTOR_BYTES) Vector {
    Value values[VECTOR_VALUES];
};

template <bool KEEP_IN_CACHE>
__device__ Vector load_vector(const Vector* from) {
    const uint4* const words = reinterpret_cast<const uint4*>(from);
    const uint4 loaded = KEEP_IN_CACHE ? __ldg(words) : __ldcs(words);
    return reinterpret_cast<const Vector&>(loaded);
}

// Adds this thread's vectors of its team's row to `sums`. Each vector is read once for all QUERIES.
template <typename Term, bool KEEP_IN_CACHE, u32 QUERIES>
__device__ void add_vectors(const RowRequest& request, Value (&sums)[QUERIES]) {
    const u32 vectors = request.vectors_per_row;
    const Vector* const row = reinterpret_cast<const Vector*>(request.values) + u64(team_row(request)) * vectors;
    const auto add = [&](u32 index, const Vector& z) {
#pragma unroll
        for (u32 query = 0; query < QUERIES; ++query) {
            if (query > 0 && query >= request.query_count) break;
            const Value* const query_row = request.values + request.queries[query].start;
            const Vector x = load_vector<true>(reinterpret_cast<const Vector*>(query_row) + index);
#pragma unroll
            for (u32 column = 0; column < VECTOR_VALUES; ++column) {
                sums[query] = Term::add(sums[query], x.values[column], z.values[column]);
            }
        }
    };

    // DENSE_LOADS vectors at a time, and then the rest one by one.
    u32 index = threadIdx.x & (request.team_size - 1);
#pragma unroll 1
    for (; index + (DENSE_LOADS - 1) * request.team_size < vectors; index += DENSE_LOADS * request.team_size) {
        Vector loaded[DENSE_LOADS];
#pragma unroll
        for (u32 load = 0; load < DENSE_LOADS; ++load) {
            loaded[load] = load_vector<KEEP_IN_CACHE>(row + index + load * request.team_size);
        }
#pragma unroll
        for (u32 load = 0; load < DENSE_LOADS; ++load) add(index + load * request.team_size, loaded[load]);
    }
#pragma unroll 1
    for (; index < vectors; index += request.team_size) add(index, load_vector<KEEP_IN_CACHE>(row + index));
}

// A pass over all rows would evict everything from the card's cache before the next call could use it. So only the
// first tiles are kept there.
template <typename Term, u32 QUERIES>
__device__ void add_dense_row(const RowRequest& request, Value (&sums)[QUERIES]) {
    if (QUERIES > 1 || blockIdx.x < request.cached_tiles) {
        add_vectors<Term, true>(request, sums);
    } else {
        add_vectors<Term, false>(request, sums);
    }
}

template <u32 QUERIES>
__device__ void compute_dense_tile(const RowRequest& request) {
    Value sums[QUERIES] = {};
    if (is_chi_square(request.kernel)) {
        add_dense_row<ChiSquare>(request, sums);
    } else if (request.kernel.kind != KernelType::PRECOMPUTED) {
        add_dense_row<DotProduct>(request, sums);
    }

#pragma unroll
    for (u32 query = 0; query < QUERIES; ++query) {
        if (query < request.query_count) write_tile(request, query, sums[query]);
    }
    write_receipt(request);
}

// One query on dense rows. A block owns a tile of positions, and a thread every team_size-th vector of one row.
extern "C" __global__ void __launch_bounds__(MAX_ROW_BLOCK_THREADS)
    dense_row(const __grid_constant__ RowRequest request) {
    compute_dense_tile<1>(request);
}

// Several queries on dense rows. A block owns a tile of positions, and a thread every team_size-th vector of one row.
extern "C" __global__ void __launch_bounds__(MAX_ROW_BLOCK_THREADS)
    dense_rows(const __grid_constant__ RowRequest request) {
    compute_dense_tile<MAX_QUERIES>(request);
}

// ---- Sparse rows

// The sum over this thread's entries of the row that lies from `start` to `end`.
template <typename Term>
__device__ Value sum_sparse_row(const RowRequest& request, const SparseQuery<Value>& query, u64 start, u64 end) {
    Value sum = 0;
#pragma unroll 1
    for (u64 first = start + threadIdx.x % request.team_size; first < end; first += SPARSE_LOADS * request.team_size) {
        u32 columns[SPARSE_LOADS];
        Value values[SPARSE_LOADS];
#pragma unroll
        for (u32 load = 0; load < SPARSE_LOADS; ++load) {
            const u64 index = first + load * request.team_size;
            columns[load] = index < end ? __ldg(&request.indices[index]) : 0;
            values[load] = index < end ? __ldg(&request.values[index]) : 0;
        }
#pragma unroll
        for (u32 load = 0; load < SPARSE_LOADS; ++load) sum = Term::add(sum, query[columns[load]], values[load]);
    }
    return sum;
}

// Queries on sparse rows, one after another. A block owns a tile of positions, and a thread every team_size-th entry
// of one row. The dynamic shared memory holds `table_slots` values and as many columns.
extern "C" __global__ void __launch_bounds__(MAX_ROW_BLOCK_THREADS)
    sparse_rows(const __grid_constant__ RowRequest request) {
    extern __shared__ Value table[];
    const u32 row = team_row(request);
    const u64 start = request.offsets[row];
    const u64 end = request.offsets[row + 1];

#pragma unroll 1
    for (u32 query_index = 0; query_index < request.query_count; ++query_index) {
        const Query& query = request.queries[query_index];
        const u32 slots = query.length <= request.table_slots / 2 ? request.table_slots : 0;
        const SparseQuery<Value> lookup(request.indices + query.start, request.values + query.start, query.length,
                                        table, slots);
        const Value sum = is_chi_square(request.kernel) ? sum_sparse_row<ChiSquare>(request, lookup, start, end)
                                                        : sum_sparse_row<DotProduct>(request, lookup, start, end);
        write_tile(request, query_index, sum);
    }
    write_receipt(request);
}
