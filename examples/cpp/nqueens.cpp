// Counts the ways to place 16 queens.
#include <kernwerk.hpp>

std::string nqueens_example(const kernwerk::run_options& run) {
    return std::to_string(kernwerk::nqueens::count(16, {}, run)) + " ways to place 16 queens";
}
