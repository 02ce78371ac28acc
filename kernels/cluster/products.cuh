// The products of a tile of rows with one tile of centres after another, on the tensor cores.
#pragma once
#include "operands.cuh"
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#include "warpgroup.cuh"
#endif

/// Threads in a block of the screen.
constexpr unsigned SCREEN_THREADS = 128;
/// The stages of the pipeline that copies operands to shared memory.
constexpr unsigned STAGES = 3;
/// Turing has less shared memory.
constexpr unsigned STAGES_ON_TURING = 2;
// A line holds some coordinates of one vector, in pieces of 16 bytes.
constexpr unsigned PIECES_PER_LINE = 8;
constexpr unsigned HALVES_PER_PIECE = sizeof(uint4) / sizeof(HalfBits);
/// The shared memory of one stage: a line for each row and each centre.
constexpr unsigned STAGE_BYTES = 2 * SCREEN_TILE * PIECES_PER_LINE * sizeof(uint4);

constexpr unsigned DEPTH = __CUDA_ARCH__ >= 800 ? STAGES : STAGES_ON_TURING;
// A tile has two bands of rows. A warp owns 16 rows of each, with all the tile's centres.
constexpr unsigned BANDS = 2;
constexpr unsigned BAND_ROWS = SCREEN_TILE / BANDS;
constexpr unsigned COLUMN_GROUPS = SCREEN_TILE / 8;
constexpr unsigned ROWS_PER_THREAD = 2 * BANDS;

// What the screen compares.
struct Comparison {
    Operands rows;
    Selection selection;
    // Their scales are padded to whole tiles.
    Operands centres;
    unsigned centre_count;
    unsigned stride;
    // The tiles of centres are dealt to this many blocks for each tile of rows.
    unsigned slices;
    // What a centre's squared norm is multiplied by in a score.
    float norm_share;
};

// Neighbouring blocks share their rows, which then stay in the L2 cache.
struct BlockPlace {
    unsigned first_position;
    unsigned slice;
    unsigned tile_count;

    __device__ explicit BlockPlace(const Comparison& job)
        : first_position(blockIdx.x / job.slices * SCREEN_TILE),
          slice(blockIdx.x % job.slices),
          tile_count((job.centre_count + SCREEN_TILE - 1) / SCREEN_TILE) {}

    // The position in the selection of one of this thread's ROWS_PER_THREAD rows.
    __device__ unsigned position(unsigned row) const {
        const unsigned warp = threadIdx.x / 32;
        const unsigned lane = threadIdx.x % 32;
        return first_position + row / 2 * BAND_ROWS + warp * 16 + row % 2 * 8 + lane / LANES_PER_ROW;
    }
};

// A line for each vector of a tile. The pieces are permuted, so that a column of them lies in different banks.
struct Lines {
    uint4 pieces[SCREEN_TILE * PIECES_PER_LINE];

    __device__ uint4* at(unsigned line, unsigned piece) {
        return &pieces[line * PIECES_PER_LINE + (piece ^ line % PIECES_PER_LINE)];
    }
};

// One thread's part of a tile's products.
struct Products {
    float sums[BANDS][COLUMN_GROUPS][4];

    // The product of one of this thread's rows with the centre that `centre_in_tile` gives for `bit`.
    __device__ float at(unsigned row, unsigned bit) const { return sums[row / 2][bit / 2][row % 2 * 2 + bit % 2]; }

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    static __device__ void publish_copies() { publish_to_warpgroup(); }

    // Adds the products of the lines, and runs `meanwhile` while the tensor cores work.
    template <class Work>
    __device__ void add(Lines& rows, Lines& centres, bool is_first, Work meanwhile) {
        open_products();
#pragma unroll
        for (unsigned piece = 0; piece < PIECES_PER_LINE; piece += 2) {
#pragma unroll
            for (unsigned band = 0; band < BANDS; ++band) {
                start_product(sums[band], matrix_descriptor(rows.at(band * BAND_ROWS, piece)),
                              matrix_descriptor(centres.at(0, piece)), piece > 0 || !is_first);
            }
        }
        close_products();
        meanwhile();
        await_products();
        for_each_sum([](float& sum) { pin_register(sum); });
    }
#else
    static __device__ void publish_copies() {}

    template <class Work>
    __device__ void add(Lines& rows, Lines& centres, bool is_first, Work meanwhile) {
        meanwhile();
        if (is_first) for_each_sum([](float& sum) { sum = 0.0f; });

        const unsigned warp = threadIdx.x / 32;
        const unsigned lane = threadIdx.x % 32;
#pragma unroll 1
        for (unsigned piece = 0; piece < PIECES_PER_LINE; piece += 2) {
            uint4 row_blocks[BANDS];
#pragma unroll
            for (unsigned band = 0; band < BANDS; ++band) {
                row_blocks[band] = load_blocks(rows.at(band * BAND_ROWS + warp * 16 + lane % 16, piece + lane / 16));
            }
#pragma unroll
            for (unsigned group = 0; group < COLUMN_GROUPS; group += 2) {
                const uint4 blocks = load_blocks(centres.at((group + lane / 16) * 8 + lane % 8, piece + lane / 8 % 2));
#pragma unroll
                for (unsigned band = 0; band < BANDS; ++band) {
                    multiply_add(sums[band][group], row_blocks[band], blocks.x, blocks.y);
                    multiply_add(sums[band][group + 1], row_blocks[band], blocks.z, blocks.w);
                }
            }
        }
    }
#endif

    template <class Visit>
    __device__ void for_each_sum(Visit visit) {
#pragma unroll
        for (unsigned index = 0; index < BANDS * COLUMN_GROUPS * 4; ++index) {
            visit(sums[index / 4 / COLUMN_GROUPS][index / 4 % COLUMN_GROUPS][index % 4]);
        }
    }
};

// A place in a block's work: a tile of centres, and a line of the coordinates.
struct Step {
    unsigned tile;
    unsigned line = 0;
    unsigned stage = 0;
};

// Copies the operands of each step into a ring of stages in shared memory, ahead of their use.
class Pipeline {
public:
    __device__ Pipeline(const Comparison& job, const BlockPlace& block)
        : job_(job),
          block_(block),
          stride_in_pieces_(job.stride / HALVES_PER_PIECE),
          line_count_((stride_in_pieces_ + PIECES_PER_LINE - 1) / PIECES_PER_LINE),
          next_{block.slice} {
#pragma unroll
        for (unsigned pass = 0; pass < PASSES; ++pass) {
            // Rows past the end repeat the last one.
            rows_[pass] = job.selection.row(min(block.first_position + line_of(pass), job.selection.count - 1));
        }
    }

    // Calls `visit(tile, products)` for each tile of the block's slice. The whole block must call it.
    template <class Visit>
    __device__ void for_each_tile(Visit visit) {
#pragma unroll 1
        for (unsigned stage = 1; stage < DEPTH; ++stage) copy_next();

        Products products{};
        for (Step step{block_.slice}; step.tile < block_.tile_count;) {
            const unsigned tile = step.tile;
#pragma unroll 1
            do {
                await_copy_groups<DEPTH - 2>();
                Products::publish_copies();
                // This step's copies have landed, and all warps have left the stage that the next copy overwrites.
                __syncthreads();
                products.add(row_lines(step), centre_lines(step), step.line == 0, [&] { copy_next(); });
                advance(step);
            } while (step.line != 0);
            visit(tile, products);
        }
    }

private:
    static constexpr unsigned LINES_PER_PASS = SCREEN_THREADS / PIECES_PER_LINE;
    static constexpr unsigned PASSES = SCREEN_TILE / LINES_PER_PASS;

    static __device__ unsigned line_of(unsigned pass) { return pass * LINES_PER_PASS + threadIdx.x / PIECES_PER_LINE; }

    static __device__ Lines* shared_lines() {
        extern __shared__ __align__(1024) uint4 memory[];
        return reinterpret_cast<Lines*>(memory);
    }

    // Short rows fit in the ring whole, and are copied only once.
    __device__ bool rows_stay() const { return line_count_ <= DEPTH; }
    __device__ Lines& row_lines(const Step& step) const { return shared_lines()[rows_stay() ? step.line : step.stage]; }
    static __device__ Lines& centre_lines(const Step& step) { return shared_lines()[DEPTH + step.stage]; }

    __device__ void advance(Step& step) const {
        step.stage = step.stage + 1 == DEPTH ? 0 : step.stage + 1;
        if (++step.line == line_count_) {
            step.line = 0;
            step.tile += job_.slices;
        }
    }

    // Copies this thread's piece of `vector` to the line of `pass`.
    __device__ void copy_piece(Lines& lines, unsigned pass, const HalfBits* halves, unsigned vector) const {
        const unsigned piece = threadIdx.x % PIECES_PER_LINE;
        const unsigned column = next_.line * PIECES_PER_LINE + piece;
        const uint4* pieces = reinterpret_cast<const uint4*>(halves) + min(column, stride_in_pieces_ - 1);
        uint4* target = lines.at(line_of(0), piece) + pass * LINES_PER_PASS * PIECES_PER_LINE;
        copy_async_or_clear(target, pieces + size_t(vector) * stride_in_pieces_, column < stride_in_pieces_);
    }

    __device__ void copy_next() {
        if (next_.tile < block_.tile_count) {
            if (next_.tile == block_.slice || !rows_stay()) {
#pragma unroll
                for (unsigned pass = 0; pass < PASSES; ++pass) {
                    copy_piece(row_lines(next_), pass, job_.rows.halves, rows_[pass]);
                }
            }
#pragma unroll
            for (unsigned pass = 0; pass < PASSES; ++pass) {
                const unsigned centre = min(next_.tile * SCREEN_TILE + line_of(pass), job_.centre_count - 1);
                copy_piece(centre_lines(next_), pass, job_.centres.halves, centre);
            }
            advance(next_);
        }
        close_copy_group();
    }

    const Comparison& job_;
    const BlockPlace& block_;
    unsigned stride_in_pieces_;
    unsigned line_count_;
    Step next_;
    // The rows of which this thread copies a piece.
    unsigned rows_[PASSES];
};
