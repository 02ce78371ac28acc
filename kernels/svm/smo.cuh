// The inner solver: SMO on one working set, with the second-order selection of LIBSVM (WSS 2 of Fan, Chen and Lin).
//
// Its time is the latency of a step: two barriers and two kernel rows. The gradient is f32 here, relative to the
// centre, and the gradient job works out the true one afterwards. The alphas stay f64, so that the bounds and the
// equality constraint hold exactly. Only one thread updates them: on most cards, f64 in every warp would double a step.
#pragma once
#include "batch.cuh"
#include "intrinsics.cuh"
#include "prefix_sum.cuh"

/// The number of slots of the working set that a thread of `solve_subproblem` owns: one 16-byte load of a kernel row.
constexpr u32 THREAD_SLOTS = 4;
/// The dynamic shared memory of `solve_subproblem`. A small working set takes little, so that many run at once.
constexpr u32 SHARED_BYTES_PER_SLOT = 3 * sizeof(double) + sizeof(float2) + 3 * sizeof(float);
/// A working set that is a whole problem takes at most this many steps for each slot in one launch.
constexpr u32 MAX_STEPS_PER_SLOT = 48;
/// Any other takes at most this many in all.
constexpr u32 MAX_SUBPROBLEM_STEPS = 4 * MAX_WORKING_SET_SIZE;

namespace {

constexpr u32 MAX_SMO_THREADS = MAX_WORKING_SET_SIZE / THREAD_SLOTS;
constexpr u32 MAX_SMO_WARPS = MAX_SMO_THREADS / WARP;
// A mask has a bit for each of a thread's slots.
constexpr u32 ALL_THREAD_SLOTS = (1 << THREAD_SLOTS) - 1;

// A key is the bits of a float with a slot in the lowest of them, so that one maximum finds both.
constexpr u32 SLOT_BITS = MAX_WORKING_SET_SIZE - 1;
constexpr int MIN_KEY = -0x7fffffff - 1;

// Stands in for the signed gradient of a variable that cannot be i.
constexpr float EXCLUDED = -1e38f;
// Stands in for a curvature that is not positive, as in LIBSVM.
constexpr float TAU = 1e-12f;

// Solving a subproblem closely is wasted while the other variables are far off. But if the working set is the whole
// problem, only f32 limits how far an outer iteration can go.
constexpr double WHOLE_PROBLEM_TOLERANCE_RATIO = 1e-4;

// A value for each of a thread's slots.
struct alignas(16) ThreadValues {
    float of[THREAD_SLOTS];
};

// Finds the slot with the block's highest key: every thread submits a key, and can read the result after a barrier.
struct alignas(16) BlockArgMax {
    // Those of warps that the block does not have stay at MIN_KEY.
    int warp_keys[MAX_SMO_WARPS];

    __device__ void submit(int key) {
        key = warp_max(key);
        if (threadIdx.x % WARP == 0) warp_keys[threadIdx.x / WARP] = key;
    }

    __device__ u32 best_slot() const {
        const auto max_of_four = [](const int* keys) { return max(max(keys[0], keys[1]), max(keys[2], keys[3])); };
        return max(max_of_four(warp_keys), max_of_four(warp_keys + 4)) & SLOT_BITS;
    }
};

__device__ int key_of(float value, u32 k) {
    return (__float_as_uint(value) & ~SLOT_BITS) | (threadIdx.x * THREAD_SLOTS + k);
}

// The bit of `slot` in this thread's masks, or 0 if another thread owns it.
__device__ u32 bit_of(u32 slot) { return slot / THREAD_SLOTS == threadIdx.x ? 1 << slot % THREAD_SLOTS : 0; }

// K_ii + K_jj - 2 K_ij
__device__ float curvature(float k_ii, float k_jj, float k_ij) { return fmaxf((k_ii - k_ij) + (k_jj - k_ij), TAU); }

__device__ float2 rooms_of(double signed_alpha, double lower, double upper) {
    return {float(upper - signed_alpha), float(signed_alpha - lower)};
}

// What a thread keeps in registers about its slots.
struct OwnSlots {
    u32 variables[THREAD_SLOTS];
    ThreadValues signed_gradients;
    ThreadValues diagonal;
};

} // namespace

// Runs SMO on each problem's working set.
// A block owns one problem's working set, and a thread THREAD_SLOTS consecutive slots of it.
// The block has a thread for every THREAD_SLOTS values in the stride of the working set's kernel matrix.
extern "C" __global__ void __launch_bounds__(MAX_SMO_THREADS) solve_subproblem(BatchView batch, u32 first_problem) {
    // For each slot.
    const u32 slots = blockDim.x * THREAD_SLOTS;
    double* const signed_alphas = reinterpret_cast<double*>(dynamic_shared());
    double* const upper_bounds = signed_alphas + slots;
    double* const lower_bounds = upper_bounds + slots;
    // How far the signed alpha can rise (x) and fall (y).
    float2* const rooms = reinterpret_cast<float2*>(lower_bounds + slots);
    float* const diagonal = reinterpret_cast<float*>(rooms + slots);
    ThreadValues* const up_gradients = reinterpret_cast<ThreadValues*>(diagonal + slots);
    // The step that each slot would take with i if there were no bounds.
    ThreadValues* const unclipped_steps = up_gradients + blockDim.x;
    __shared__ BlockArgMax best_i;
    __shared__ BlockArgMax best_j;

    const u32 problem_index = first_problem + blockIdx.x;
    const ProblemState problem = batch.problems[problem_index];
    if (problem.stage != Stage::SOLVING || problem.selected_count == 0) return;
    const u64 first_slot = u64(problem_index) * batch.working_set_size;
    const float4* kernel_matrix = static_cast<const float4*>(batch.kernel_matrix_jobs[problem_index].out);
    // This thread's part of a kernel row. When no variable can move, an empty slot may have the highest key.
    const auto load_row = [=](u32 slot) {
        const float4 part =
            load_now(kernel_matrix + (min(slot, problem.selected_count - 1) * blockDim.x + threadIdx.x));
        return ThreadValues{part.x, part.y, part.z, part.w};
    };

    // Load the working set. Empty slots repeat its last variable, but are in neither I_up nor I_low.
    OwnSlots own;
    // Masks of this thread's slots that are in I_up, in I_low, and in the sign group that takes the next step.
    u32 in_up = 0;
    u32 in_low = 0;
    u32 in_group = 0;
#pragma unroll
    for (u32 k = 0; k < THREAD_SLOTS; ++k) {
        const u32 slot = threadIdx.x * THREAD_SLOTS + k;
        const u32 filled_slot = min(slot, problem.selected_count - 1);
        own.variables[k] = batch.working_sets[first_slot + filled_slot];
        const u64 index = problem.first_variable + own.variables[k];

        const double signed_alpha = batch.signed_alphas[index];
        signed_alphas[slot] = signed_alpha;
        const double signed_bound = batch.signed_bounds[index];
        upper_bounds[slot] = upper_bound(signed_bound);
        lower_bounds[slot] = lower_bound(signed_bound);
        rooms[slot] = rooms_of(signed_alpha, lower_bound(signed_bound), upper_bound(signed_bound));

        const u32 group = sign_group(problem, signed_bound);
        own.signed_gradients.of[k] = batch.signed_gradients[index] - (group ? problem.centres[1] : problem.centres[0]);
        own.diagonal.of[k] = (&kernel_matrix->x)[filled_slot * (blockDim.x * THREAD_SLOTS + 1)];
        diagonal[slot] = own.diagonal.of[k];

        in_up |= (slot == filled_slot && in_up_set(signed_alpha, signed_bound)) << k;
        in_low |= (slot == filled_slot && in_low_set(signed_alpha, signed_bound)) << k;
        in_group |= !group << k;
    }
    if (threadIdx.x < MAX_SMO_WARPS) {
        best_j.warp_keys[threadIdx.x] = MIN_KEY;
        best_i.warp_keys[threadIdx.x] = MIN_KEY;
    }
    __syncthreads();

    const bool is_whole_problem = problem.selected_count == problem.variable_count;
    const float inner_tolerance =
        fmax(problem.gap * (is_whole_problem ? WHOLE_PROBLEM_TOLERANCE_RATIO : batch.inner_tolerance_ratio),
             batch.tolerance / 2);
    const u32 max_whole_problem_steps = MAX_STEPS_PER_SLOT * THREAD_SLOTS * blockDim.x;
    const u32 max_steps = min(u64(is_whole_problem ? max_whole_problem_steps : MAX_SUBPROBLEM_STEPS),
                              batch.max_iterations - problem.iterations);
    // The two sign groups of a nu problem alternate.
    const u32 switch_group = problem.is_nu ? ALL_THREAD_SLOTS : 0;

    // The last step's pair and their new alphas. These are written a barrier later, when all have read the old ones.
    u32 last_i = 0;
    u32 last_j = 0;
    u32 steps = 0;
    // The number of sign groups in a row that had no step to take.
    u32 idle_groups = 0;
    double alpha_i = signed_alphas[0];
    double alpha_j = alpha_i;
    float2 rooms_i = rooms[0];
    float2 rooms_j = rooms_i;
    for (;; in_group ^= switch_group) {
        // Select i: the variable of I_up with the highest signed gradient.
        ThreadValues gradients;
        float highest = 2 * EXCLUDED;
#pragma unroll
        for (u32 k = 0; k < THREAD_SLOTS; ++k) {
            gradients.of[k] = in_up & in_group & 1 << k ? own.signed_gradients.of[k] : EXCLUDED;
            highest = fmaxf(highest, __uint_as_float(key_of(gradients.of[k], k)));
        }
        // Negative floats sort backwards as integers, unless their bits are flipped.
        const int bits = __float_as_uint(highest);
        best_i.submit(bits ^ (bits >> 31 & 0x7fffffff & ~SLOT_BITS));
        up_gradients[threadIdx.x] = gradients;
        __syncthreads();
        const u32 i = best_i.best_slot();
        const ThreadValues row_i = load_row(i);
        if (threadIdx.x == 0) {
            signed_alphas[last_i] = alpha_i;
            signed_alphas[last_j] = alpha_j;
            rooms[last_i] = rooms_i;
            rooms[last_j] = rooms_j;
        }

        // Select j: the variable of I_low whose step with i lowers the objective most.
        const float gradient_i = reinterpret_cast<const float*>(up_gradients)[i];
        const float k_ii = diagonal[i];
        ThreadValues own_steps;
        float max_violation = 0;
        int key = MIN_KEY;
#pragma unroll
        for (u32 k = 0; k < THREAD_SLOTS; ++k) {
            const float violation = in_low & in_group & 1 << k ? gradient_i - own.signed_gradients.of[k] : -1;
            own_steps.of[k] = violation * fast_reciprocal(curvature(k_ii, own.diagonal.of[k], row_i.of[k]));
            key = max(key, key_of(own_steps.of[k] * fabsf(violation), k));
            max_violation = fmaxf(max_violation, violation);
        }
        best_j.submit(key);
        unclipped_steps[threadIdx.x] = own_steps;
        const bool takes_step = __syncthreads_or(max_violation >= inner_tolerance && steps < max_steps);
        const u32 j = best_j.best_slot();
        const ThreadValues row_j = load_row(j);
        if (!takes_step) {
            // The loop ends when every sign group is idle.
            if (++idle_groups > problem.is_nu) break;
            continue;
        }

        // Every thread works out the same step, clipped to the bounds.
        const float unclipped = reinterpret_cast<const float*>(unclipped_steps)[j];
        const float rise = rooms[i].x;
        const float fall = rooms[j].y;
        const float step = fminf(unclipped, fminf(rise, fall));

        // The exact step rounds to that one.
        if (threadIdx.x == 0) {
            last_i = i;
            last_j = j;
            const double room_i = upper_bounds[i] - signed_alphas[i];
            const double room_j = signed_alphas[j] - lower_bounds[j];
            const double room = room_i < room_j ? room_i : room_j;
            const double exact_step = unclipped < fminf(rise, fall) ? unclipped : room;
            alpha_i = exact_step < room_i ? signed_alphas[i] + exact_step : upper_bounds[i];
            alpha_j = exact_step < room_j ? signed_alphas[j] - exact_step : lower_bounds[j];
            rooms_i = rooms_of(alpha_i, lower_bounds[i], upper_bounds[i]);
            rooms_j = rooms_of(alpha_j, lower_bounds[j], upper_bounds[j]);
        }

        // j has fallen, so it can rise again, and i leaves I_up if it has reached its bound. Likewise for I_low.
        in_up = (in_up | bit_of(j)) & ~(step < rise ? 0 : bit_of(i));
        in_low = (in_low | bit_of(i)) & ~(step < fall ? 0 : bit_of(j));
#pragma unroll
        for (u32 k = 0; k < THREAD_SLOTS; ++k) own.signed_gradients.of[k] -= step * (row_i.of[k] - row_j.of[k]);
        ++steps;
        idle_groups = 0;
    }

    // Write back the alphas that changed, and list them for the gradient job: only they cost a kernel row.
    u32 rows[THREAD_SLOTS];
    u32 changed_count = 0;
    double changes[THREAD_SLOTS];
#pragma unroll
    for (u32 k = 0; k < THREAD_SLOTS; ++k) {
        const u32 slot = threadIdx.x * THREAD_SLOTS + k;
        const double change = signed_alphas[slot] - batch.signed_alphas[problem.first_variable + own.variables[k]];
        rows[k] = batch.rows[problem.first_variable + own.variables[k]];
        changes[k] = slot < problem.selected_count ? change : 0;
        changed_count += changes[k] != 0;
    }

    const PrefixSum changed = block_prefix_sum(changed_count);
    u64 next = first_slot + changed.before;
#pragma unroll
    for (u32 k = 0; k < THREAD_SLOTS; ++k) {
        if (changes[k] == 0) continue;
        batch.signed_alphas[problem.first_variable + own.variables[k]] = signed_alphas[threadIdx.x * THREAD_SLOTS + k];
        batch.changed_rows[next] = rows[k];
        batch.alpha_changes[next++] = changes[k];
    }

    if (threadIdx.x == 0) {
        batch.gradient_jobs[problem_index].sources.count = changed.total;
        batch.problems[problem_index].iterations += steps;
        if (changed.total == 0 && problem.gap >= batch.tolerance) batch.problems[problem_index].stage = Stage::STOPPED;
    }
}
