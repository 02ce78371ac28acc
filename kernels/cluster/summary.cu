// The steps by which the clusterer adds a block of points to its summary. The search has two levels: a point goes first
// to the group with the nearest centroid, then to the best of that group's cells.
#include "distances.cuh"

/// Cells in a panel, which is laid out as panels[panel][coordinate][lane].
constexpr unsigned PANEL_WIDTH = HALF_WARP;
/// Threads in a block of `assign_to_cells`.
constexpr int CELL_THREADS = 256;

// What becomes of the cell that a point already has.
enum class CurrentCell : unsigned {
    // It stays unless a new one has a lower score.
    Competes,
    // The point has none yet, and `scores` holds nothing.
    Absent,
};

// Gives each point the cell of its group with the least score: squared distance + the cell's variance.
// Group g owns panels group_starts[g] to group_starts[g + 1]. Unused lanes have an infinite variance.
// Each half-warp of a block owns one point. A thread owns one lane of each of the group's panels.
extern "C" __global__ void __launch_bounds__(CELL_THREADS)
    assign_to_cells(const float* __restrict__ points, unsigned rows, unsigned dim, const unsigned* __restrict__ groups,
                    const float* __restrict__ panels, const unsigned* __restrict__ group_starts,
                    const float* __restrict__ variances, const unsigned* __restrict__ cell_labels,
                    CurrentCell current_cell, float* scores, unsigned* labels, float* distances) {
    const unsigned row = blockIdx.x * (blockDim.x / PANEL_WIDTH) + threadIdx.x / PANEL_WIDTH;
    const unsigned lane = threadIdx.x % PANEL_WIDTH;

    // The best of this lane's cells. Its label is the cell's index among all lanes of all panels.
    Match own{infinity(), NO_LABEL};
    float own_distance = 0.0f;
    float score_to_beat = infinity();
    if (row < rows) {
        if (current_cell == CurrentCell::Competes) score_to_beat = scores[row];
        const float* point = points + size_t(row) * dim;
        const unsigned end = group_starts[groups[row] + 1];
        for (unsigned panel = group_starts[groups[row]]; panel < end; ++panel) {
            const float* cell = panels + size_t(panel) * dim * PANEL_WIDTH + lane;
            float distance = 0.0f;
#pragma unroll 16
            for (unsigned k = 0; k < dim; ++k) {
                distance = Fused::add_square(distance, __fsub_rn(point[k], cell[size_t(k) * PANEL_WIDTH]));
            }

            const unsigned index = panel * PANEL_WIDTH + lane;
            const float score = __fadd_rn(distance, variances[index]);
            if (score < own.cost) {
                own = {score, index};
                own_distance = distance;
            }
        }
    }

    const Match best = best_of_half_warp(own);
    // Every lane has read scores[row] before the winning lane writes it.
    __syncwarp();
    if (best.cost < score_to_beat && best.label == own.label) {
        scores[row] = best.cost;
        labels[row] = cell_labels[best.label];
        distances[row] = own_distance;
    }
}

/// Threads in a block of `sum_segments`.
constexpr int SEGMENT_THREADS = 128;

// sums[s] = the weighted sum, in order, of the rows members[starts[s]] to members[starts[s + 1]].
// Null weights are all 1.
// Each warp of a block owns WARP_SIZE coordinates of one segment. A thread owns one coordinate.
extern "C" __global__ void __launch_bounds__(SEGMENT_THREADS)
    sum_segments(const float* __restrict__ points, unsigned dim, const double* __restrict__ weights,
                 const unsigned* __restrict__ members, const unsigned* __restrict__ starts, unsigned segment_count,
                 double* sums) {
    const unsigned warps_per_segment = (dim + (WARP_SIZE - 1)) / WARP_SIZE;
    const unsigned warp = blockIdx.x * (blockDim.x / WARP_SIZE) + threadIdx.x / WARP_SIZE;
    const unsigned segment = warp / warps_per_segment;
    const unsigned column = warp % warps_per_segment * WARP_SIZE + threadIdx.x % WARP_SIZE;
    if (segment >= segment_count || column >= dim) return;

    const unsigned end = starts[segment + 1];
    double sum = 0.0;
#pragma unroll 8
    for (unsigned member = starts[segment]; member < end; ++member) {
        const unsigned row = members[member];
        const double weight = weights != nullptr ? weights[row] : 1.0;
        sum = __fma_rn(weight, double(points[size_t(row) * dim + column]), sum);
    }
    sums[size_t(segment) * dim + column] = sum;
}
