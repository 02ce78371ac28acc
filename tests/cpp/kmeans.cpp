#include "support.hpp"

using kernwerk::cluster::fit;
using kernwerk::cluster::fit_options;
using kernwerk::cluster::metric;
using kernwerk::cluster::row_view;
using floats = std::vector<float>;
using labels = std::vector<std::uint32_t>;

namespace {

// (3, 0), (0, -2) and (5, 0).
const std::uint16_t half_bits[] = {0x4200, 0, 0, 0xC000, 0x4500, 0};

} // namespace

BACKEND_TEST_SUITE(KMeans);

TEST_P(KMeans, FitsWeightedPoints) {
    const floats points{0, 4, 100};
    fit_options options{2};
    options.restarts = 2;
    options.tolerance = 0;
    const auto found = fit({points, 1}, options, std::vector<double>{3, 1, 1}, backend.run());
    backend.expect_ran();
    EXPECT_EQ(found.centres, (floats{1, 100}));
    EXPECT_EQ(found.labels, (labels{0, 0, 1}));
    EXPECT_EQ(found.cost, 12);
    EXPECT_EQ(fit({points, 1}, {50}, {}, backend.run()).k(), 3);
}

TEST_P(KMeans, StartsFromGivenCentresUnderCosine) {
    const floats start{-1, -9, 9, 1};
    fit_options options{2};
    options.distance = metric::cosine;
    options.max_iterations = 1;
    options.start = row_view(start, 2);
    const auto found = fit(row_view::from_f16(half_bits, 2), options, {}, backend.run());
    EXPECT_EQ(found.centres, (floats{0, -1, 1, 0}));
    EXPECT_EQ(found.iterations, 1);

    options.start = row_view(start, 4);
    EXPECT_PRED2(contains, error_of([&] { fit(row_view::from_f16(half_bits, 2), options); }).what(), "4 columns");
}

TEST_P(KMeans, FindsTheNearestFew) {
    const floats point{6, 0};
    const auto centres = row_view::from_f16(half_bits, 2);
    const auto found = kernwerk::cluster::nearest({point, 2}, centres, metric::euclidean, 2, backend.run());
    backend.expect_ran();
    EXPECT_EQ(found.labels, (labels{2, 0}));
    EXPECT_EQ(found.distances, (floats{1, 9}));
}

TEST_P(KMeans, AStreamTakesHalvesUnderCosineAndForgets) {
    kernwerk::cluster::options options{2, 2};
    options.distance = metric::cosine;
    options.half_life = 1;
    kernwerk::cluster::clusterer clusterer(options, backend.run());
    clusterer.push_rows(row_view::from_f16(half_bits, 2));
    EXPECT_EQ(clusterer.centres().centres, (floats{1, 0, 0, -1}));
    EXPECT_EQ(clusterer.centres().weights, (std::vector<double>{1.25, 0.5}));
}
