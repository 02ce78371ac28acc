// The points of the linear solver's Newton method. `src/svm/linear/lagrangian.rs` explains the terms.
//
// A thread owns every (gridDim.x POINT_THREADS)-th point. Each block writes its own totals, which the host adds up.
#include "types.cuh"

/// The block size of the kernels that visit the points.
constexpr u32 POINT_THREADS = 256;

struct TrialPoint {
    double trial_value;
    double lower;
    double upper;
    double diagonal;
};

// Each array has an element for each point.
struct PointsView {
    TrialPoint* points;
    const u32* rows;
    // The dot products of the rows with the direction.
    double* products;
    double* centres;
    double* coefficients;
    double penalty;
    double epsilon;
    u64 count;
};

// Rows with their factors, in no particular order. There is room for all points.
struct TermList {
    u32* rows;
    double* factors;
    u32* length;

    __device__ void append(u32 row, double factor) const {
        const u32 position = atomicAdd(length, 1);
        rows[position] = row;
        factors[position] = factor;
    }
};

struct SlopeTotals {
    double pull;
    double curvature;
};

// The counts are whole numbers.
struct UpdateTotals {
    double sum_of_squares;
    double largest;
    double changed_count;
    double changed_magnitude;
    double free_count;
    double rate_sum;
};

namespace {

struct Coefficient {
    double value;
    // 0 unless the point is free.
    double rate;
};

__device__ Coefficient coefficient_of(const TrialPoint& point, const PointsView& view) {
    const double threshold = view.penalty * view.epsilon;
    const double damping = point.diagonal > 0 ? 1 / (1 + view.penalty * point.diagonal) : 1;
    const double unclipped = (point.trial_value - fmin(fmax(point.trial_value, -threshold), threshold)) * damping;
    const bool is_free = unclipped != 0 && point.lower < unclipped && unclipped < point.upper;
    return {fmin(fmax(unclipped, point.lower), point.upper), is_free ? view.penalty * damping : 0};
}

enum class Reduction : u32 { SUM, MAXIMUM };

// Combines `value` over the block, in a fixed order. The result is in thread 0.
__device__ __noinline__ double reduce(double value, Reduction reduction) {
    __shared__ double of_warps[POINT_THREADS / WARP];
    const auto combine = [=](double left, double right) {
        return reduction == Reduction::SUM ? left + right : fmax(left, right);
    };
    for (u32 offset = 1; offset < WARP; offset *= 2) value = combine(value, __shfl_xor_sync(ALL_LANES, value, offset));
    if (threadIdx.x % WARP == 0) of_warps[threadIdx.x / WARP] = value;
    __syncthreads();
    for (u32 warp = 1; threadIdx.x == 0 && warp < POINT_THREADS / WARP; ++warp) value = combine(value, of_warps[warp]);
    __syncthreads();
    return value;
}

} // namespace

// What a step of this length would give.
extern "C" __global__ void find_slope(PointsView view, double length, SlopeTotals* out) {
    SlopeTotals own = {};
    for (u64 index = blockIdx.x * POINT_THREADS + threadIdx.x; index < view.count; index += gridDim.x * POINT_THREADS) {
        TrialPoint point = view.points[index];
        const double product = view.products[index];
        point.trial_value -= length * view.penalty * product;
        const Coefficient coefficient = coefficient_of(point, view);
        own.pull += coefficient.value * product;
        own.curvature += coefficient.rate * product * product;
    }
    const SlopeTotals totals = {reduce(own.pull, Reduction::SUM), reduce(own.curvature, Reduction::SUM)};
    if (threadIdx.x == 0) out[blockIdx.x] = totals;
}

enum class Move : u32 { STEP, RECENTRE };

// Takes a step of length `amount`, or moves the centres after the penalty has grown by that factor. It lists the
// changes of the coefficients, and the rates of the free points.
extern "C" __global__ void update_points(PointsView view, Move kind, double amount, TermList changed, TermList free,
                                         UpdateTotals* out) {
    UpdateTotals own = {};
    for (u64 index = blockIdx.x * POINT_THREADS + threadIdx.x; index < view.count; index += gridDim.x * POINT_THREADS) {
        TrialPoint point = view.points[index];
        const double before = view.coefficients[index];
        double centre = view.centres[index];
        if (kind == Move::STEP) {
            point.trial_value -= amount * view.penalty * view.products[index];
        } else {
            point.trial_value = before + amount * (point.trial_value - centre);
            centre = before;
            view.centres[index] = centre;
        }
        view.points[index].trial_value = point.trial_value;

        const Coefficient coefficient = coefficient_of(point, view);
        const double distance = coefficient.value - centre;
        own.sum_of_squares += distance * distance;
        own.largest = fmax(own.largest, fabs(distance));
        if (coefficient.value != before) {
            view.coefficients[index] = coefficient.value;
            changed.append(view.rows[index], coefficient.value - before);
            own.changed_count += 1;
            own.changed_magnitude += fabs(coefficient.value - before);
        }
        if (coefficient.rate > 0) {
            free.append(view.rows[index], coefficient.rate);
            own.free_count += 1;
            own.rate_sum += coefficient.rate;
        }
    }

    const UpdateTotals totals = {
        reduce(own.sum_of_squares, Reduction::SUM), reduce(own.largest, Reduction::MAXIMUM),
        reduce(own.changed_count, Reduction::SUM),  reduce(own.changed_magnitude, Reduction::SUM),
        reduce(own.free_count, Reduction::SUM),     reduce(own.rate_sum, Reduction::SUM),
    };
    if (threadIdx.x == 0) out[blockIdx.x] = totals;
}
