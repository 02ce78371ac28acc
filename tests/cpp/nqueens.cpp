#include <kernwerk_compat.h>

#include "harness.hpp"

namespace nqueens = kernwerk::nqueens;

// The name that an object file built against the original asks for.
long long linked_solve_nqueen_cuda(int n, int steps) asm("_Z17solve_nqueen_cudaii");

TEST_BOTH(the_original_queens_entry_points_count) {
    for (int steps : {-1, 0, 100, 24576}) CHECK(solve_nqueen_cuda(13, steps) == 73712);
    CHECK(linked_solve_nqueen_cuda(1, 96) == 1);
    on.assert_ran();
    CHECK(solve_nqueen(8) == 92 && solve_nqueen_mcpu(9) == 352);
    CHECK(solve_nqueen_cuda(32, 1) == -1 && harness::contains(kw_last_error(), "1 to 28"));
    CHECK(solve_nqueen(0) == 0 && solve_nqueen_cuda(33, 1) == 0 && *kw_last_error() == '\0');
}

TEST_BOTH(every_queens_option_reaches_the_count) {
    nqueens::options distinct, cornered, shared;
    distinct.distinct = true;
    CHECK(nqueens::count(12, distinct, on.run()) == 1787);
    on.assert_ran();
    cornered.given = {{0, 0}};
    cornered.shards = 2;
    const auto first = nqueens::count(12, cornered, on.run());
    cornered.shard = 1;
    CHECK(first + nqueens::count(12, cornered, on.run()) == 500);
    shared.devices = {on.device, "cpu"};
    shared.checkpoint = harness::scratch_path("queens-" + on.device);
    CHECK(nqueens::count(12, shared) == 14200);
    CHECK(harness::contains(harness::error_of([&] { nqueens::count(11, shared); }).what(), "another count"));
}

TEST(listing_queens_stops_and_carries_exceptions) {
    std::vector<std::uint32_t> first;
    CHECK(nqueens::list(8, [&](auto columns) { return first.assign(columns.begin(), columns.end()), false; }) == 1);
    CHECK(first == std::vector<std::uint32_t>{0, 4, 7, 5, 2, 6, 1, 3});
    const auto throws = [](auto) -> bool { throw kernwerk::error(KW_IO, "mine"); };
    CHECK(harness::error_of([&] { nqueens::list(8, throws); }).status() == KW_IO);
}
