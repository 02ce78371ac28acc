// Architectures: 75 80 90a
//
// The screen: approximate scores of all centres for each row, from f16 products. `find_leaders` keeps the two best.
// For the rows where those are too close to call, `mark_candidates` goes over the centres again.
#include "products.cuh"

constexpr unsigned ALL_LANES = 0xffffffffu;
// A thread has this many centres of each tile.
constexpr unsigned BITS = SCREEN_TILE / LANES_PER_ROW;

// Turns one thread's products into scores.
class Scores {
public:
    __device__ Scores(const Comparison& job, const BlockPlace& block) : job_(job) {
#pragma unroll
        for (unsigned row = 0; row < ROWS_PER_THREAD; ++row) {
            const unsigned position = min(block.position(row), job.selection.count - 1);
            row_factors_[row] = -2.0f * job.rows.scales[job.selection.row(position)].factor;
        }
    }

    // Calls `visit(row, bit, score)` for each of the thread's rows and centres.
    template <class Visit>
    __device__ void for_each(unsigned tile, const Products& products, Visit visit) const {
        const Scale* scales = job_.centres.scales + tile * SCREEN_TILE + centre_in_tile(threadIdx.x % LANES_PER_ROW, 0);
#pragma unroll
        for (unsigned first_bit = 0; first_bit < BITS; first_bit += 2) {
            // Two neighbouring scales in one load.
            const float4 pair = __ldg(reinterpret_cast<const float4*>(scales + centre_in_tile(0, first_bit)));
            const float factors[2] = {pair.x, pair.z};
            const float biases[2] = {pair.y * job_.norm_share, pair.w * job_.norm_share};
#pragma unroll
            for (unsigned index = 0; index < 2 * ROWS_PER_THREAD; ++index) {
                const unsigned row = index / 2;
                const unsigned side = index % 2;
                const float product = products.at(row, first_bit + side) * factors[side];
                visit(row, first_bit + side, fmaf(product, row_factors_[row], biases[side]));
            }
        }
    }

private:
    const Comparison& job_;
    float row_factors_[ROWS_PER_THREAD];
};

// Puts `bit` in the last places of a score, so that a minimum carries it along. The score's error allows for that.
__device__ inline float tagged(float score, unsigned bit) {
    constexpr unsigned AND_THEN_OR = 0xea;
    // The compiler would make two instructions of this.
    unsigned bits;
    asm("lop3.b32 %0, %1, %2, %3, %4;"
        : "=r"(bits)
        : "r"(__float_as_uint(score)), "r"(~(BITS - 1)), "r"(bit), "n"(AND_THEN_OR));
    return __uint_as_float(bits);
}

__device__ inline unsigned tag_of(float score) { return __float_as_uint(score) % BITS; }

// leaders[slice][position] = the two least scores of that row in that slice of the centres.
// If `keeps_lanes_apart`, each of the row's lanes counts as a slice, which gives more leaders for the same work.
// A block owns SCREEN_TILE rows and one slice. A thread owns ROWS_PER_THREAD rows, and BITS centres of each tile.
extern "C" __global__ void __launch_bounds__(SCREEN_THREADS, 2)
    find_leaders(const __grid_constant__ Comparison job, unsigned keeps_lanes_apart, Leaders* leaders) {
    const BlockPlace block(job);
    const Scores scores(job, block);

    // Until the end, a label is the number of a tile.
    Leaders own[ROWS_PER_THREAD];
#pragma unroll
    for (Leaders& row : own) row = {__int_as_float(0x7f800000), __int_as_float(0x7f800000), 0};

    Pipeline(job, block).for_each_tile([&](unsigned tile, const Products& products) {
        float earlier_best[ROWS_PER_THREAD];
#pragma unroll
        for (unsigned row = 0; row < ROWS_PER_THREAD; ++row) earlier_best[row] = own[row].best;

        scores.for_each(tile, products, [&](unsigned row, unsigned bit, float score) {
            const float key = tagged(score, bit);
            own[row].second = fminf(own[row].second, fmaxf(own[row].best, key));
            own[row].best = fminf(own[row].best, key);
        });
#pragma unroll
        for (unsigned row = 0; row < ROWS_PER_THREAD; ++row) {
            if (own[row].best < earlier_best[row]) own[row].label = tile;
        }
    });

    const unsigned lane = threadIdx.x % LANES_PER_ROW;
#pragma unroll
    for (unsigned row = 0; row < ROWS_PER_THREAD; ++row) {
        Leaders found = own[row];
        found.label = found.label * SCREEN_TILE + centre_in_tile(lane, tag_of(found.best));
        for (unsigned step = 1; step < LANES_PER_ROW && !keeps_lanes_apart; step *= 2) {
            found.merge({__shfl_xor_sync(ALL_LANES, found.best, step), __shfl_xor_sync(ALL_LANES, found.second, step),
                         __shfl_xor_sync(ALL_LANES, found.label, step)});
        }
        const unsigned position = block.position(row);
        const size_t slice = keeps_lanes_apart ? block.slice * LANES_PER_ROW + lane : block.slice;
        if ((lane == 0 || keeps_lanes_apart) && position < job.selection.count) {
            leaders[slice * job.selection.count + position] = found;
        }
    }
}

// masks[position][tile][lane] has a bit for each of that lane's centres whose score is at most the row's threshold.
// Blocks and threads own what they do in `find_leaders`.
extern "C" __global__ void __launch_bounds__(SCREEN_THREADS, 2)
    mark_candidates(const __grid_constant__ Comparison job, const float* thresholds, unsigned* masks) {
    const BlockPlace block(job);
    const Scores scores(job, block);

    float own_thresholds[ROWS_PER_THREAD];
#pragma unroll
    for (unsigned row = 0; row < ROWS_PER_THREAD; ++row) {
        own_thresholds[row] = thresholds[min(block.position(row), job.selection.count - 1)];
    }

    Pipeline(job, block).for_each_tile([&](unsigned tile, const Products& products) {
        unsigned words[ROWS_PER_THREAD] = {};
        scores.for_each(tile, products, [&](unsigned row, unsigned bit, float score) {
            if (score <= own_thresholds[row]) words[row] |= 1u << bit;
        });
#pragma unroll
        for (unsigned row = 0; row < ROWS_PER_THREAD; ++row) {
            const size_t position = block.position(row);
            if (position < job.selection.count) {
                masks[(position * block.tile_count + tile) * LANES_PER_ROW + threadIdx.x % LANES_PER_ROW] = words[row];
            }
        }
    });
}
