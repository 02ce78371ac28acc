#include <cmath>

#include "harness.hpp"

namespace lac = kernwerk::lac;

TEST_BOTH(a_lazy_classifier_adds_predicts_explains_and_tunes) {
    lac::classifier classifier(on.run());
    const lac::row sunny{"sun", "calm"}, rainy{"rain", "calm"}, wet{"rain"};
    CHECK(harness::contains(harness::error_of([&] { classifier.predict({wet}); }).what(), "no training rows"));
    classifier.add({sunny, rainy, sunny, wet}, {1, 0, 1, 0});
    const auto found = classifier.predict({wet, sunny});
    on.assert_ran();
    CHECK(found.classes == std::vector<std::uint32_t>{0, 1} && found.rules == std::vector<std::uint64_t>{1, 0, 1, 3});
    CHECK(std::abs(found.points[3] - 8.0 / 3) < 1e-9 && found.probabilities[0] == 1);
    CHECK(classifier.explain(sunny, 1, 2)[1].items == sunny);
    lac::params how;
    CHECK(classifier.tune(how) == 1 && how.max_items == 1);
}
