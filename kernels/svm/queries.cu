// Checks and packs dense rows that a caller has on the card, as src/svm/packing/pack.rs does for those on the host.
#include "matrix.cuh"

// The caller's rows. Column j is feature j + 1.
struct GivenRows {
    const void* values;
    u32 count;
    u32 width;
    Precision precision;
    // Not 0 if the kernel function is a chi-square one, which takes no negative values and sums the values as they are.
    u32 is_chi_square;
};

// A model's feature layout, with dense storage.
struct QueryLayout {
    // For each column, its feature, and what is subtracted from it. `centre` is null for the origin.
    const u32* features;
    const double* centre;
    // The given columns that the layout lacks. They add only to the norms.
    const u32* unstored;
    u32 unstored_count;
    u32 columns;
    // A row with a greater norm has this one, and is all zeros.
    double far_norm;
};

namespace {

__device__ double value_at(const GivenRows& given, u64 row, u32 column) {
    const u64 index = row * given.width + column;
    return given.precision == Precision::F32 ? static_cast<const float*>(given.values)[index]
                                             : static_cast<const double*>(given.values)[index];
}

// Returns the value as it has been rounded.
__device__ double store(void* values, u64 index, double value, Precision precision) {
    if (precision == Precision::F32) return static_cast<float*>(values)[index] = value;
    return static_cast<double*>(values)[index] = value;
}

} // namespace

// Writes each row's values and its norm. `fault_complement` starts as 0, and takes the complement of the first row that
// has a value which the kernel function cannot take. Each warp of a block owns a row, and a thread every 32nd entry.
extern "C" __global__ void pack_queries(GivenRows given, QueryLayout layout, void* values, Precision precision,
                                        double* norms, u32* fault_complement) {
    const u64 row = blockIdx.x * (blockDim.x / WARP) + threadIdx.x / WARP;
    const u32 lane = threadIdx.x % WARP;
    if (row >= given.count) return;

    bool is_valid = true;
    const auto read = [&](u32 column) {
        const double value = value_at(given, row, column);
        is_valid &= isfinite(value) && !(given.is_chi_square && value < 0);
        return value;
    };
    double norm = 0;
    const auto add_to_norm = [&](double value) { norm += given.is_chi_square ? value : value * value; };

#pragma unroll 1
    for (u32 column = lane; column < layout.columns; column += WARP) {
        // Feature 0 wraps around, and is absent too.
        const u32 given_column = layout.features[column] - 1;
        double value = given_column < given.width ? read(given_column) : 0.0;
        if (layout.centre) value -= layout.centre[column];
        // The norm is that of the rounded values, so that a row's distance from itself is 0.
        add_to_norm(store(values, row * layout.columns + column, value, precision));
    }
#pragma unroll 1
    for (u32 entry = lane; entry < layout.unstored_count; entry += WARP) add_to_norm(read(layout.unstored[entry]));
    if (!is_valid) atomicMax(fault_complement, ~u32(row));

    for (u32 offset = WARP / 2; offset > 0; offset /= 2) norm += __shfl_xor_sync(ALL_LANES, norm, offset);
    if (norm > layout.far_norm) {
        norm = layout.far_norm;
#pragma unroll 1
        for (u32 column = lane; column < layout.columns; column += WARP) {
            store(values, row * layout.columns + column, 0.0, precision);
        }
    }
    if (lane == 0) norms[row] = norm;
}
