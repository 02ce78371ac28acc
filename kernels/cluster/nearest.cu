// From the screen's approximate scores to the nearest centres, by exact distances where the scores leave a doubt.
#include "distances.cuh"
#include "operands.cuh"

/// Threads in a block of the kernels that are not tiled.
constexpr unsigned NEAREST_THREADS = 128;
/// Maximum number of centres that are found for a row.
constexpr unsigned MAX_NEAREST = 256;

// The rows and centres in f32.
struct Vectors {
    const float* points;
    const float* centres;
    unsigned centre_count;
    unsigned dim;

    // The sum that `tile_distances` makes.
    __device__ float distance(unsigned row, unsigned label) const {
        const float* point = points + size_t(row) * dim;
        const float* centre = centres + size_t(label) * dim;
        float sum = 0.0f;
        if (dim % 4 == 0) {
#pragma unroll 8
            for (unsigned k = 0; k < dim / 4; ++k) {
                const float4 from = __ldg(reinterpret_cast<const float4*>(point) + k);
                const float4 to = __ldg(reinterpret_cast<const float4*>(centre) + k);
                sum = Fused::add_square(sum, __fsub_rn(from.x, to.x));
                sum = Fused::add_square(sum, __fsub_rn(from.y, to.y));
                sum = Fused::add_square(sum, __fsub_rn(from.z, to.z));
                sum = Fused::add_square(sum, __fsub_rn(from.w, to.w));
            }
        } else {
#pragma unroll 8
            for (unsigned k = 0; k < dim; ++k) sum = Fused::add_square(sum, __fsub_rn(point[k], centre[k]));
        }
        return sum;
    }
};

// For each position of a selection, its nearest centres, nearest first.
struct Results {
    unsigned* labels;
    // May be null.
    float* distances;

    __device__ void store(size_t index, Match match) const {
        labels[index] = match.label;
        if (distances != nullptr) distances[index] = match.cost;
    }
};

// Rows that wait for a later kernel, in no particular order.
struct Queue {
    unsigned* length;
    unsigned* rows;
    // Where the result of each belongs.
    unsigned* positions;

    __device__ unsigned push(unsigned row, unsigned position) const {
        const unsigned index = atomicAdd(length, 1u);
        rows[index] = row;
        positions[index] = position;
        return index;
    }
};

// src/cluster/screen.rs explains these, and has the same methods for the CPU.
struct ScoreBounds {
    float relative_error;
    float absolute_error;

    __device__ float threshold(float score, float row_norm, float centre_norm) const {
        return score + 2.0f * relative_error * (row_norm + centre_norm) + absolute_error;
    }

    __device__ float threshold_of_any(float score, float row_norm) const {
        return threshold(score, row_norm, 6.0f * row_norm + 3.0f * score);
    }
};

// Labels the rows that have one candidate, and queues the others with the score that a candidate may have.
// To find more than one centre, the slices must have `wanted` leaders together, or all centres are candidates.
// A thread owns one row.
extern "C" __global__ void __launch_bounds__(NEAREST_THREADS)
    judge_leaders(const Leaders* leaders, unsigned slices, Selection selection, const Scale* row_scales,
                  const Scale* centre_scales, ScoreBounds bounds, unsigned wanted, unsigned* labels, Queue doubtful,
                  float* thresholds) {
    const unsigned position = blockIdx.x * blockDim.x + threadIdx.x;
    if (position >= selection.count) return;

    Leaders overall = leaders[position];
    float worst_second = overall.second;
#pragma unroll 2
    for (unsigned slice = 1; slice < slices; ++slice) {
        const Leaders next = leaders[size_t(slice) * selection.count + position];
        overall.merge(next);
        if (2 * slice < wanted) worst_second = fmaxf(worst_second, next.second);
    }

    const unsigned row = selection.row(position);
    const float row_norm = row_scales[row].squared_norm;
    float threshold = infinity();
    if (wanted == 1) {
        threshold = bounds.threshold(overall.best, row_norm, centre_scales[overall.label].squared_norm);
        if (overall.second > threshold) {
            labels[position] = overall.label;
            return;
        }
    } else if (wanted <= 2 * slices) {
        threshold = bounds.threshold_of_any(worst_second, row_norm);
    }
    thresholds[doubtful.push(row, position)] = threshold;
}

// The best matches so far, in order, in a warp's shared memory.
struct Ranking {
    Match* matches;
    unsigned length;

    // Each lane offers a match. The whole warp must call it.
    __device__ void offer(Match own) const {
        unsigned contenders = __ballot_sync(FULL_WARP, own.beats(matches[length - 1]));
        for (; contenders != 0; contenders &= contenders - 1) {
            __syncwarp();
            if (threadIdx.x % WARP_SIZE == __ffs(contenders) - 1) insert(own);
        }
        __syncwarp();
    }

    __device__ void insert(Match match) const {
        if (!match.beats(matches[length - 1])) return;
        unsigned rank = length - 1;
        for (; rank > 0 && match.beats(matches[rank - 1]); --rank) matches[rank] = matches[rank - 1];
        matches[rank] = match;
    }
};

// Goes through one lane's share of the candidates that a row's mask marks.
struct Candidates {
    const unsigned* mask;
    unsigned word_count;
    unsigned next_word;
    unsigned bits = 0;

    // Gives NO_LABEL after the last.
    __device__ unsigned next() {
        for (; bits == 0 && next_word < word_count; next_word += WARP_SIZE) bits = mask[next_word];
        if (bits == 0) return NO_LABEL;

        const unsigned word = next_word - WARP_SIZE;
        const unsigned bit = __ffs(bits) - 1;
        bits &= bits - 1;
        return word / LANES_PER_ROW * SCREEN_TILE + centre_in_tile(word % LANES_PER_ROW, bit);
    }

    // The number in all lanes. The whole warp must call it, before `next`.
    __device__ unsigned count() const {
        unsigned total = 0;
#pragma unroll 2
        for (unsigned word = next_word; word < word_count; word += WARP_SIZE) total += __popc(mask[word]);
        for (unsigned step = HALF_WARP; step > 0; step /= 2) total += __shfl_xor_sync(FULL_WARP, total, step);
        return total;
    }
};

// Whether a row is better left to `scan_centres`, which is faster for each distance but needs many rows to fill a card.
// The whole warp must call it.
__device__ inline bool is_left_to_scan(unsigned candidates, unsigned centre_count, unsigned* crowded_rows) {
    constexpr unsigned MIN_CROWDED_ROWS = 1024;
    constexpr unsigned CENTRES_PER_CANDIDATE = 12;
    if (candidates <= max(centre_count / CENTRES_PER_CANDIDATE, WARP_SIZE / 4)) return false;
    const unsigned earlier_rows = threadIdx.x % WARP_SIZE == 0 ? atomicAdd(crowded_rows, 1u) : 0;
    return __shfl_sync(FULL_WARP, earlier_rows, 0) >= MIN_CROWDED_ROWS;
}

// Finds the `wanted` nearest among the marked candidates of `count` doubtful rows, or moves a row to `crowded`.
// A warp owns one row, and a lane one candidate at a time.
extern "C" __global__ void __launch_bounds__(NEAREST_THREADS)
    rank_candidates(Vectors vectors, const unsigned* rows, const unsigned* positions, unsigned count,
                    const unsigned* masks, unsigned words_per_mask, unsigned wanted, Results results,
                    unsigned* crowded_rows, Queue crowded) {
    constexpr unsigned WARPS = NEAREST_THREADS / WARP_SIZE;
    __shared__ Match matches[WARPS][MAX_NEAREST];
    const unsigned index = blockIdx.x * WARPS + threadIdx.x / WARP_SIZE;
    const unsigned lane = threadIdx.x % WARP_SIZE;
    if (index >= count) return;

    Candidates candidates{masks + size_t(index) * words_per_mask, words_per_mask, lane};
    if (wanted == 1 && is_left_to_scan(candidates.count(), vectors.centre_count, crowded_rows)) {
        if (lane == 0) crowded.push(rows[index], positions[index]);
        return;
    }

    const Ranking ranking{matches[threadIdx.x / WARP_SIZE], wanted};
#pragma unroll 1
    for (unsigned rank = lane; rank < wanted; rank += WARP_SIZE) ranking.matches[rank] = {infinity(), NO_LABEL};
    __syncwarp();

    for (unsigned label = candidates.next(); __any_sync(FULL_WARP, label != NO_LABEL); label = candidates.next()) {
        // An infinite threshold marks the padding too.
        const bool exists = label < vectors.centre_count;
        ranking.offer(exists ? Match{vectors.distance(rows[index], label), label} : Match{infinity(), NO_LABEL});
    }
#pragma unroll 1
    for (unsigned rank = lane; rank < wanted; rank += WARP_SIZE) {
        results.store(size_t(positions[index]) * wanted + rank, ranking.matches[rank]);
    }
}

// The rows of a selection, as `find_nearest` reads them.
struct SelectedPoints {
    const float* values;
    Selection selection;
    unsigned rows;
    unsigned dim;

    __device__ const float* row(unsigned position) const { return values + size_t(selection.row(position)) * dim; }
};

// Compares rows with every centre exactly. With a `queue`, it has those of the selection that are within its length,
// and it says where their results belong.
// A block owns TILE_POINTS rows. A thread owns THREAD_POINTS of them, and THREAD_CENTRES centres of every tile.
extern "C" __global__ void __launch_bounds__(TILE_THREADS)
    scan_centres(Vectors vectors, Selection selection, Queue queue, Results results) {
    const bool is_queued = queue.length != nullptr;
    const unsigned end = selection.first + selection.count;
    const unsigned filled_end = is_queued ? min(end, *queue.length) : end;
    if (selection.first + blockIdx.x * TILE_POINTS >= filled_end) return;

    const SelectedPoints points{vectors.points, selection, filled_end - selection.first, vectors.dim};
    const auto store = [=](unsigned position, Match match) {
        results.store(is_queued ? queue.positions[selection.first + position] : position, match);
    };
    find_nearest<Fused>(points, nullptr, {vectors.centres, vectors.centre_count, vectors.dim}, store);
}

// Writes each row's squared distance to the centre that it is labelled with. A thread owns one row.
extern "C" __global__ void __launch_bounds__(NEAREST_THREADS)
    measure_distances(Vectors vectors, Selection selection, Results results) {
    const unsigned position = blockIdx.x * blockDim.x + threadIdx.x;
    if (position >= selection.count) return;
    results.distances[position] = vectors.distance(selection.row(position), results.labels[position]);
}
