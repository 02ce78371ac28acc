#include <cmath>

#include "harness.hpp"

using kernwerk::cluster::clusterer;
using floats = std::vector<float>;
using doubles = std::vector<double>;

TEST_BOTH(a_clusterer_pushes_saves_merges_and_refines) {
    clusterer first({1, 2}, on.run());
    clusterer second = clusterer::load(first.save(), on.run());
    first.push(floats{0, 4}, doubles{3, 1});
    second.push(floats{100});
    CHECK(harness::contains(harness::error_of([&] { first.push(floats{7, NAN}); }).what(), "row 3 of the stream"));
    first.merge(second.save());
    const auto found = first.centres();
    on.assert_ran();
    CHECK(found.centres == floats{1, 100} && found.weights == doubles{4, 1} && found.cost == 12);
    CHECK(found.representatives[1] == 2 && first.rows() == 3);

    floats distances(2);
    CHECK(first.assign(floats{98, 4}, distances) == std::vector<std::uint32_t>{1, 0} && distances == floats{4, 9});
    CHECK(first.refine(floats{0, 4, 100}, 5, doubles{3, 1, 1}) == 1);
    first.push_again(floats{0, 4, 100});
    CHECK(std::abs(first.finish_pass() - 1.0 / 3) < 1e-9);
}

TEST_BOTH(distances_can_replace_the_points_that_they_come_from) {
    floats points = harness::noise(2 * 600'000), expected(600'000);
    clusterer two({2, 2}, on.run());
    two.push(floats{0, 0, 1, 1});
    const auto labels = two.assign(points, expected);
    // The first distances land on points that are read last.
    const kernwerk::span<float> second_half{points.data() + expected.size(), expected.size()};
    CHECK(two.assign(points, second_half) == labels);
    CHECK(std::equal(expected.begin(), expected.end(), second_half.begin()));
}
