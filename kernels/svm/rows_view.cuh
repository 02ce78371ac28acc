// Rows as the host holds them, which the linear solver and a linear model multiply with vectors in f64.
#pragma once
#include "matrix.cuh"

// CSR if `offsets` is set, and otherwise `columns` values for each row.
struct RowsView {
    const void* values;
    const u32* indices;
    // The first need not be 0.
    const u64* offsets;
    u64 columns;
    // The number of threads that share a row: a power of two, up to WARP.
    u32 team_size;
    Precision precision;

    __device__ u64 start(u32 row) const { return offsets ? offsets[row] - offsets[0] : row * columns; }
    __device__ u32 length(u32 row) const { return offsets ? offsets[row + 1] - offsets[row] : columns; }
    __device__ u32 column(u64 start, u32 entry) const { return offsets ? indices[start + entry] : entry; }

    __device__ double value(u64 start, u32 entry) const {
        return precision != Precision::F32 ? static_cast<const double*>(values)[start + entry]
                                           : static_cast<const float*>(values)[start + entry];
    }
};
