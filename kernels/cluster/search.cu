// The steps of streamcluster's local search for facility location.
//
// Each point has the label of the facility that serves it, and its service cost: weight x squared distance. Points stay
// in the order in which they were read, since the original's shuffles only permute a list on the host.
//
// The original's `pgain` is split up. `fill_cost_table`, `sum_cost_changes` and `add_partial_sums` take its sums for
// many candidates at once, src/cluster/original/moves.rs decides each move, and `open_facility` makes it.
#include "distances.cuh"

// Assigns every point to the first of the facilities that serve it most cheaply.
// A block owns TILE_POINTS points. A thread owns THREAD_POINTS of them, and THREAD_CENTRES facilities of every tile.
extern "C" __global__ void __launch_bounds__(TILE_THREADS)
    assign_to_facilities(const float* points, unsigned rows, unsigned dim, const float* weights,
                         const float* facilities, unsigned facility_count, unsigned* labels, float* costs) {
    const auto store = [=](unsigned row, Match match) {
        labels[row] = match.label;
        costs[row] = match.cost;
    };
    find_nearest<Unfused>(Matrix{points, rows, dim}, weights, {facilities, facility_count, dim}, store);
}

// table[row][column] = the cost of serving that row from that candidate. `stride` is a multiple of THREAD_CENTRES.
// A block owns TILE_POINTS rows (blockIdx.x) of TILE_CENTRES columns (blockIdx.y).
// A thread owns THREAD_POINTS rows of THREAD_CENTRES columns.
extern "C" __global__ void __launch_bounds__(TILE_THREADS)
    fill_cost_table(const float* points, unsigned rows, unsigned dim, const float* weights, const float* candidates,
                    unsigned candidate_count, unsigned stride, float* table) {
    const unsigned first_candidate = blockIdx.y * TILE_CENTRES;
    const ThreadTile tile =
        tile_distances<Unfused>({points, rows, dim}, {candidates, candidate_count, dim}, first_candidate);

    const unsigned column = first_candidate + ThreadTile::centre_offset();
#pragma unroll
    for (int p = 0; p < THREAD_POINTS; ++p) {
        const unsigned row = blockIdx.x * TILE_POINTS + ThreadTile::point_offset() + p;
        if (row >= rows || column >= stride) continue;
        const float weight = weight_of(weights, row, rows);
        const float* distance = tile.distance[p];
        *reinterpret_cast<float4*>(&table[size_t(row) * stride + column]) = {
            __fmul_rn(distance[0], weight), __fmul_rn(distance[1], weight), __fmul_rn(distance[2], weight),
            __fmul_rn(distance[3], weight)};
    }
}

/// Warps in a block of `sum_cost_changes`.
constexpr int COST_CHANGE_WARPS = 4;
// Rows that a warp searches for a facility's members before it reads their rows of the table.
constexpr unsigned WINDOW_ROWS = 1024;

// Finds the rows with this label in the window that starts at `first`, and before `end`. Lists their offsets from
// `first` in `members`, in order, and returns their number. The whole warp must call it.
__device__ unsigned list_members(const unsigned* labels, unsigned first, unsigned end, unsigned label,
                                 unsigned short* members) {
    constexpr unsigned STEPS = WINDOW_ROWS / WARP_SIZE;
    const unsigned lane = threadIdx.x % WARP_SIZE;
    unsigned member_count = 0;

    // All loads are issued before the first is needed, so that their latencies overlap.
    unsigned lane_labels[STEPS];
#pragma unroll
    for (unsigned step = 0; step < STEPS; ++step) {
        const unsigned row = first + step * WARP_SIZE + lane;
        lane_labels[step] = row < end ? labels[row] : NO_LABEL;
    }

#pragma unroll
    for (unsigned step = 0; step < STEPS; ++step) {
        const bool is_member = lane_labels[step] == label;
        const unsigned member_lanes = __ballot_sync(FULL_WARP, is_member);
        if (is_member) {
            const unsigned lower_lanes = (1u << lane) - 1;
            members[member_count + __popc(member_lanes & lower_lanes)] = step * WARP_SIZE + lane;
        }
        member_count += __popc(member_lanes);
    }
    return member_count;
}

// Sums the changes in service cost if a facility's members moved to a candidate, within each segment of rows:
// partial_sums[segment][label][0][column] over the members whose cost would fall, and
// partial_sums[segment][label][1][column] over the others.
// Each warp of a block owns one segment, one label and WARP_SIZE columns (blockIdx.y).
// A thread owns one column, and adds in row order, as the CPU does.
extern "C" __global__ void __launch_bounds__(COST_CHANGE_WARPS* WARP_SIZE)
    sum_cost_changes(const float* __restrict__ table, unsigned stride, const unsigned* __restrict__ labels,
                     const float* __restrict__ costs, unsigned rows, unsigned segment_rows, unsigned segment_count,
                     unsigned label_count, double* partial_sums) {
    __shared__ unsigned short member_lists[COST_CHANGE_WARPS][WINDOW_ROWS];
    unsigned short* members = member_lists[threadIdx.x / WARP_SIZE];

    const unsigned warp = blockIdx.x * COST_CHANGE_WARPS + threadIdx.x / WARP_SIZE;
    const unsigned segment = warp / label_count;
    if (segment >= segment_count) return;
    const unsigned column = blockIdx.y * WARP_SIZE + threadIdx.x % WARP_SIZE;
    const unsigned begin = segment * segment_rows;
    const unsigned end = begin + min(segment_rows, rows - begin);

    double decrease = 0.0;
    double increase = 0.0;
    for (unsigned first = begin; first < end; first += WINDOW_ROWS) {
        const unsigned label = warp % label_count;
        const unsigned member_count = list_members(labels, first, end, label, members);
        __syncwarp();
        if (column < stride) {
#pragma unroll 8
            for (unsigned member = 0; member < member_count; ++member) {
                const unsigned row = first + members[member];
                const float change = __fsub_rn(table[size_t(row) * stride + column], costs[row]);
                decrease += double(fminf(change, 0.0f));
                increase += double(fmaxf(change, 0.0f));
            }
        }
        __syncwarp();
    }

    if (column < stride) {
        partial_sums[size_t(warp) * 2 * stride + column] = decrease;
        partial_sums[(size_t(warp) * 2 + 1) * stride + column] = increase;
    }
}

// Adds up the segments of `sum_cost_changes`, in order. Each segment has `length` sums.
// A block owns consecutive totals, and a thread one of them.
extern "C" __global__ void add_partial_sums(const double* __restrict__ partial_sums, unsigned segment_count,
                                            size_t length, double* totals) {
    const size_t index = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (index >= length) return;

    double total = 0.0;
#pragma unroll 16
    for (unsigned segment = 0; segment < segment_count; ++segment) total += partial_sums[segment * length + index];
    totals[index] = total;
}

// Opens the candidate in `column` as `new_label`. It takes the points that it serves more cheaply, and those whose
// facility is marked in `closing`.
// A block owns consecutive points, and a thread one of them.
extern "C" __global__ void open_facility(const float* table, unsigned stride, unsigned column, unsigned new_label,
                                         const unsigned char* closing, unsigned rows, unsigned* labels, float* costs) {
    const unsigned row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;

    const float cost = table[size_t(row) * stride + column];
    if (cost < costs[row] || closing[labels[row]]) {
        costs[row] = cost;
        labels[row] = new_label;
    }
}

// One step of a cluster's running mean: mean = mean x (1 - share) + points[row] x share.
struct MeanUpdate {
    unsigned row;
    // The row's share of the cluster's weight once it has been added.
    float share;
};

// The original's running mean, rounding for rounding. `means` starts as the facilities' coordinates, and cluster c
// has updates[starts[c]] to updates[starts[c + 1]].
// A block is one warp, and owns WARP_SIZE coordinates of one mean. A thread owns one coordinate.
// The recurrence is serial, so the warp fetches the next WARP_SIZE members while it applies the current ones.
extern "C" __global__ void __launch_bounds__(WARP_SIZE)
    running_means(const float* __restrict__ points, unsigned dim, const MeanUpdate* __restrict__ updates,
                  const unsigned* __restrict__ starts, float* means) {
    const unsigned warps_per_cluster = (dim + (WARP_SIZE - 1)) / WARP_SIZE;
    const unsigned cluster = blockIdx.x / warps_per_cluster;
    const unsigned own_column = blockIdx.x % warps_per_cluster * WARP_SIZE + threadIdx.x;
    // Threads beyond the last coordinate stay, since the shuffles need them.
    const unsigned column = min(own_column, dim - 1);
    const unsigned end = starts[cluster + 1];

    // Each lane loads one update of the batch that starts at `first`.
    const auto load_update = [&](unsigned first) {
        return first + threadIdx.x < end ? updates[first + threadIdx.x] : MeanUpdate{0, 0.0f};
    };
    // Each lane loads its coordinate of every row in the batch.
    const auto load_values = [&](const MeanUpdate& own, float (&values)[WARP_SIZE]) {
#pragma unroll
        for (int lane = 0; lane < WARP_SIZE; ++lane) {
            values[lane] = points[size_t(__shfl_sync(FULL_WARP, own.row, lane)) * dim + column];
        }
    };

    float mean = own_column < dim ? means[size_t(cluster) * dim + column] : 0.0f;
    unsigned first = starts[cluster];
    MeanUpdate current = load_update(first);
    MeanUpdate next = load_update(first + WARP_SIZE);
    float values[WARP_SIZE];
    float next_values[WARP_SIZE];
    load_values(current, values);

    for (; first < end; first += WARP_SIZE) {
        const MeanUpdate after_next = load_update(first + 2 * WARP_SIZE);
        load_values(next, next_values);
#pragma unroll
        for (int lane = 0; lane < WARP_SIZE; ++lane) {
            const float share = __shfl_sync(FULL_WARP, current.share, lane);
            const float kept = __double2float_rn(__dmul_rn(double(mean), 1.0 - double(share)));
            const float updated = __fadd_rn(kept, __fmul_rn(values[lane], share));
            mean = first + lane < end ? updated : mean;
            values[lane] = next_values[lane];
        }
        current = next;
        next = after_next;
    }

    if (own_column < dim) means[size_t(cluster) * dim + column] = mean;
}
