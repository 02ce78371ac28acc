#include <cfenv>

#include "harness.hpp"

using kernwerk::field;
using floats = std::vector<float>;
using ints = std::vector<int>;

TEST_BOTH(a_field_steps_through_batches_and_attached_cells) {
    field batched({5, 4, field::edges::keep}, on.run()), direct({5, 4, field::edges::keep}, on.run());
    batched.set(ints{1, 2, 4}, ints{1, 1, 3}, floats{60, 16, 32});
    batched.deposit(ints{1}, ints{1}, floats{4});
    floats values(20);
    batched.read(values);
    std::copy(values.begin(), values.end(), direct.cells().begin());
    for (field* each : {&batched, &direct}) each->set_rates(0.5f, 0.25f);
    field::step_all({&batched, &direct});
    on.assert_ran();
    batched.read(values);
    CHECK(values[6] == 24.75f && values == floats(direct.cells().begin(), direct.cells().end()));
    CHECK(direct.statistics().sum == 84 && direct.statistics().steps == 1);
    CHECK(harness::contains(harness::error_of([&] { direct.set(ints{5}, ints{0}, floats{1}); }).what(), "outside the field"));
}

TEST_BOTH(a_step_neither_follows_nor_changes_the_callers_floating_point_mode) {
    const auto stepped = [&] {
        field line({3, 1}, on.run());
        floats values{0.1f, 0.7f, 0.3f};
        line.write(values);
        line.set_rates(0.3f, 0.1f);
        line.step(9);
        line.read(values);
        return values;
    };
    const floats usual = stepped();
    std::fesetround(FE_UPWARD);
    const bool same = stepped() == usual, kept = std::fegetround() == FE_UPWARD;
    std::fesetround(FE_TONEAREST);
    volatile float tiny = 1e-38f;
    CHECK(same && kept && tiny / 4 > 0);
}
