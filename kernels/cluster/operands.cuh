// What the kernels of the search for nearest centres share. src/cluster/screen.rs explains scores and their error.
#pragma once
#include "common/tensor_cores.cuh"

/// The rows, and the centres, that a block of the screen compares at a time.
constexpr unsigned SCREEN_TILE = 128;
/// The lanes that share a row of a tile. Each writes one word of the row's mask.
constexpr unsigned LANES_PER_ROW = 4;

// A vector, less the origin, is `factor` times its f16 values.
struct alignas(8) Scale {
    float factor;
    float squared_norm;
};

// Vectors in f16.
struct Operands {
    // `stride` values for each, of which those past the dimension are zero.
    HalfBits* halves;
    Scale* scales;
};

// Some rows of a matrix: `count` entries of `list` from `first` on, or without a list those rows themselves.
struct Selection {
    const unsigned* list;
    unsigned first;
    unsigned count;

    __device__ unsigned row(unsigned position) const {
        return list != nullptr ? list[first + position] : first + position;
    }
};

// A row's two least scores among some of the centres.
struct Leaders {
    float best;
    float second;
    // The centre that has the best.
    unsigned label;

    __device__ void merge(const Leaders& other) {
        second = fminf(fminf(second, other.second), fmaxf(best, other.best));
        if (other.best < best) {
            best = other.best;
            label = other.label;
        }
    }
};

// The centre in a tile that bit `bit` of lane `lane` stands for.
__device__ inline unsigned centre_in_tile(unsigned lane, unsigned bit) { return bit / 2 * 8 + lane * 2 + bit % 2; }
