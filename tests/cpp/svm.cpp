#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <numeric>
#include <random>

#include "support.hpp"

namespace svm = kernwerk::svm;

namespace {

// With a linear kernel the decision function is the first column, and each multiplier is 1/2.
const std::vector<double> two_values{1, 0, -1, 0};
const std::vector<double> two_labels{1, -1};

svm::rows two_points() { return svm::rows::dense(two_values, 2).with_labels(two_labels); }

svm::params linear() {
    svm::params params;
    params.kernel = svm::kernel::linear();
    return params;
}

constexpr double TOLERANCE = 1e-5;

/// An overlapping cloud of positive points for each class.
struct Clouds {
    Clouds(std::size_t count, std::size_t class_count) : classes(class_count) {
        std::mt19937 random(1);
        for (std::size_t row = 0; row < count; ++row) {
            labels.push_back(static_cast<double>(row % classes));
            for (std::size_t column = 0; column < classes; ++column) {
                const float centre = column == row % classes ? 1 : 0;
                values.push_back(random() % 1500 / 1000.0f + centre);
            }
        }
    }
    svm::rows rows() const { return svm::rows::dense(values, classes).with_labels(labels); }

    std::size_t classes;
    std::vector<float> values;
    std::vector<double> labels;
};

std::size_t matches(const std::vector<double>& predictions, kernwerk::span<const double> labels) {
    return std::inner_product(labels.begin(), labels.end(), predictions.begin(), std::size_t{0}, std::plus<>(),
                              std::equal_to<>());
}

} // namespace

static_assert(std::is_nothrow_move_constructible_v<svm::model> && !std::is_copy_constructible_v<svm::model>);
static_assert(std::is_move_assignable_v<svm::evaluator> && !std::is_copy_constructible_v<svm::evaluator>);
static_assert(std::is_move_assignable_v<svm::data> && !std::is_copy_constructible_v<svm::kernel_matrix>);

BACKEND_TEST_SUITE(Svm);
using SvmInput = AutoDeviceTest;

TEST_P(Svm, RealDataGivesLibsvmsModelAndAccuracy) {
    if (!has_public_data()) GTEST_SKIP() << "KERNWERK_DATA is not set";
    const auto train = svm::data::read(data_path("svm/realsim3k"));
    const auto test = svm::data::read(data_path("svm/realsim3k.t"));
    svm::params params;
    params.c = 4;
    params.kernel = svm::kernel::rbf(0.5);
    const auto model = svm::train(train, params, backend.run());
    backend.expect_ran();
    EXPECT_NEAR(model.objective(), -525.707719, 525.7e-4);
    const svm::evaluator evaluator(model, backend.run());
    const auto labels = evaluator.predict(test);
    backend.expect_ran();
    EXPECT_EQ(matches(labels, test.labels()), 590);
    for (std::size_t row = 0; row < test.size(); ++row) {
        EXPECT_EQ(evaluator.predict(test[row]), labels[row]);
    }
}

TEST_P(Svm, CFunctionsTrainAndPredict) {
    kw_run run{};
    run.size = sizeof run;
    run.device = backend.device.c_str();

    const std::uint64_t offsets[] = {0, 1, 2};
    const std::uint32_t indices[] = {4, 4};
    const float values[] = {1, -1};
    kw_svm_rows rows{};
    rows.size = sizeof rows;
    rows.count = 2;
    rows.offsets = offsets;
    rows.indices = indices;
    rows.values_f32 = values;
    rows.labels = two_labels.data();

    kw_svm_model* model = nullptr;
    ASSERT_EQ(kw_svm_train(&rows, nullptr, &run, &model), KW_OK);
    kw_svm_evaluator* evaluator = nullptr;
    ASSERT_EQ(kw_svm_evaluator_init(model, &run, &evaluator), KW_OK);
    kw_svm_model_free(model);
    double labels[2];
    double decisions[2];
    ASSERT_EQ(kw_svm_evaluator_predict(evaluator, &rows, &run, labels, decisions, nullptr), KW_OK);
    backend.expect_ran();
    // Five features give a gamma of 1/5, and both multipliers stop at C.
    EXPECT_EQ(labels[0], 1);
    EXPECT_EQ(labels[1], -1);
    EXPECT_NEAR(decisions[0], 1 - std::exp(-0.8), TOLERANCE);

    EXPECT_EQ(kw_svm_evaluator_predict(evaluator, nullptr, &run, labels, nullptr, nullptr), KW_INVALID_ARGUMENT);
    rows.values_f64 = two_values.data();
    EXPECT_EQ(kw_svm_train(&rows, nullptr, &run, &model), KW_INVALID_ARGUMENT);
    EXPECT_EQ(model, nullptr);
    EXPECT_PRED2(contains, kw_last_error(), "exactly one of values_f32 and values_f64");
    kw_svm_evaluator_free(evaluator);
}

TEST_P(Svm, AnEvaluatorServesTheCallersOwnVectors) {
    const std::array coefficients{2.0, -1.0};
    const svm::evaluator evaluator(
        svm::model::from_support_vectors(two_points(), coefficients, 0.25, svm::kernel::rbf(0.5)), backend.run());
    const double expected = 2 * std::exp(-2) - std::exp(-4) - 0.25;
    const std::array point{1.0f, 2.0f};
    EXPECT_NEAR(evaluator.decision_values(svm::rows::dense(point, 2))[0], expected, TOLERANCE);
    backend.expect_ran();
    const std::array<std::uint32_t, 2> indices{1, 2};
    for (const auto& row : {svm::row::dense(point), svm::row::sparse(indices, point, svm::index_base::one)}) {
        double value[1];
        EXPECT_EQ(evaluator.predict(row, value), 1);
        EXPECT_NEAR(value[0], expected, TOLERANCE);
    }
}

TEST_P(Svm, PredictionsCanReplaceTheValuesThatTheyComeFrom) {
    const std::array coefficients{2.0, -1.0};
    const auto model = svm::model::from_support_vectors(two_points(), coefficients, 0.25, svm::kernel::rbf(0.5));
    const std::vector<float> floats = noise(2 * 300'000);
    std::vector<double> values(floats.begin(), floats.end());
    const svm::rows rows = svm::rows::dense(values, 2);
    const svm::evaluator evaluator(model, backend.run());
    const std::vector<double> expected = evaluator.decision_values(rows);
    // The first results land on rows that are read last.
    const kernwerk::span<double> second_half{values.data() + rows.size(), rows.size()};
    evaluator.predict(rows, {}, second_half, {}, backend.run());
    EXPECT_TRUE(std::equal(expected.begin(), expected.end(), second_half.begin()));
}

TEST_P(Svm, AKernelMatrixGivesProductsWithLabels) {
    const std::vector<double> values{1, 2, 3, 0, -1};
    const std::vector<double> labels{1, -1, -1};
    const std::vector<std::uint64_t> offsets{0, 2, 4, 5};
    const std::vector<std::uint32_t> indices{0, 1, 0, 1, 1};
    const auto rows = svm::rows::sparse(offsets, indices, values, svm::index_base::zero).with_labels(labels);
    const auto function = svm::kernel::polynomial(0.5, 1, 2);
    const svm::kernel_matrix matrix(rows, function, backend.run());
    EXPECT_NEAR(matrix.product(0, 1), 6.25, TOLERANCE);
    EXPECT_EQ(function(rows[0], rows[1]), 6.25);
    EXPECT_NEAR(matrix.diagonal()[2], 2.25, TOLERANCE);
    const std::array<std::size_t, 2> numbers{1, 0};
    std::array<float, 6> products{};
    matrix.all_products(numbers, products);
    backend.expect_ran();
    const std::array expected{-6.25, 30.25, 1.0, 12.25, -6.25, 0.0};
    for (std::size_t at = 0; at < products.size(); ++at) {
        EXPECT_NEAR(products[at], expected[at], 1e-4);
    }
    EXPECT_PRED2(contains, error_of([&] { matrix.all_products(0, products); }).what(),
                 "products has 6 elements, but needs 3");
    EXPECT_EQ(error_of([&] { matrix.product(3, 0); }).status(), KW_INVALID_ARGUMENT);

    svm::kernel_matrix shrunk(rows, function, backend.run());
    shrunk.swap_index(0, 2);
    std::array<float, 2> active{};
    shrunk.all_products(2, active);
    EXPECT_NEAR(active[0], 0, 1e-4);
    EXPECT_NEAR(active[1], -6.25, 1e-4);
    EXPECT_NEAR(shrunk.diagonal()[0], 2.25, TOLERANCE);
}

TEST_P(Svm, WeightsAndTasksReachTheSolver) {
    auto params = linear();
    params.class_weights = {{1, 0.5}, {7, 2}};
    const std::array weights{0.125, 3.0};
    const auto weighted = svm::train(two_points().with_weights(weights), params, backend.run());
    EXPECT_EQ(weighted.coefficients()[0], 0.0625);
    EXPECT_EQ(weighted.warnings().size(), 1);
    EXPECT_EQ(weighted.labels()[1], -1);
    EXPECT_EQ(weighted.training_rows()[1], 1);
    EXPECT_EQ(weighted.support_vectors()[1].value(0), -1);

    params = linear();
    params.task = svm::task::epsilon_svr;
    params.epsilon = 0.25;
    const std::array point{2.0};
    EXPECT_NEAR(
        svm::evaluator(svm::train(two_points(), params, backend.run()), backend.run()).predict(svm::row::dense(point)),
        1.5, 1e-4);
}

TEST_P(Svm, TheLossAndTheBiasDecideTheWeights) {
    auto params = linear();
    params.loss = svm::loss_type::squared_hinge;
    params.bias = svm::bias_type::regularised;
    params.bias_scale = 2;
    params.tolerance = 1e-8;
    const std::vector<double> values{0, 2, 0, 0};
    const auto model = svm::train(svm::rows::dense(values, 2).with_labels(two_labels), params, backend.run());
    const auto weights = model.weights()[0];
    ASSERT_EQ(weights.size(), 1);
    EXPECT_NEAR(weights.value(0), 68.0 / 89, TOLERANCE);
    EXPECT_NEAR(model.rho()[0], 64.0 / 89, TOLERANCE);
    EXPECT_THROW(svm::train(two_points(), {}, backend.run()).weights(), kernwerk::error);
}

TEST_P(Svm, AHardMarginModelWithoutItsLastLineEndIsReadWithAWarning) {
    auto params = linear();
    params.c = INFINITY;
    const auto model = svm::train(two_points(), params, backend.run());
    std::string text = model.to_text();
    text.pop_back();
    const auto copy = svm::model::from_text(text);
    EXPECT_NEAR(copy.coefficients()[0], 0.5, TOLERANCE);
    EXPECT_TRUE(model.warnings().empty());
    EXPECT_PRED2(contains, copy.warnings().at(0), "no line end");
}

TEST_P(Svm, AModelWithProbabilitiesSurvivesMemoryAndFiles) {
    const Clouds clouds(120, 4);
    svm::params params;
    params.kernel = svm::kernel::exp_chi2(1);
    params.one_against_rest = true;
    params.probability = true;
    const auto model = svm::train(clouds.rows(), params, backend.run());
    const std::string path = scratch_path("svm.model");
    model.save(path);
    EXPECT_EQ(read_file(path), model.to_text());
    EXPECT_TRUE(svm::model::from_text(model.to_text()).is_one_against_rest());
    const auto probabilities = svm::evaluator(svm::model::load(path), backend.run()).probabilities(clouds.rows());
    EXPECT_EQ(probabilities, svm::evaluator(model, backend.run()).probabilities(clouds.rows()));
    EXPECT_NEAR(std::accumulate(probabilities.begin(), probabilities.end(), 0.0), 120, TOLERANCE);
}

TEST_P(Svm, TheBestGridPointScoresAsItDoesAlone) {
    const Clouds clouds(120, 3);
    const auto result = svm::grid_search(clouds.rows(), {}, {{0.01, 4}, {900, 0.5}, 3, "R&D"}, backend.run());
    backend.expect_ran();
    EXPECT_EQ(result.points.size(), 4);
    EXPECT_EQ(result.best.gamma, 0.5);
    EXPECT_PRED2(contains, result.heat_map_svg, "R&amp;D");
    const auto alone = svm::cross_validate(clouds.rows(), result.best_params, 3, backend.run());
    EXPECT_EQ(alone.accuracy, result.best.score);
    EXPECT_EQ(matches(alone.predictions, clouds.labels) / 120.0, alone.accuracy);
}

TEST_P(Svm, ACallbackCancelsTraining) {
    auto run = backend.run();
    run.on_progress = [](const kernwerk::progress&) { return false; };
    EXPECT_EQ(error_of([&] { svm::train(Clouds(2000, 2).rows(), {}, run); }).status(), KW_CANCELLED);
}

TEST_F(SvmInput, RowsKeepTheDataOfAFileAlive) {
    const std::string path = scratch_path("svm.data");
    std::ofstream(path) << "7 1:0.5\n8 2:4\n";
    const std::array weights{1.0, 2.0};
    const svm::rows rows = svm::data::read(path).with_weights(weights);
    EXPECT_EQ(rows.labels()[0], 7);
    EXPECT_EQ(rows[1].feature(0), 2);
    EXPECT_EQ(rows[1].value(0), 4);
}

TEST_F(SvmInput, BadInputIsAnExceptionThatNamesTheCause) {
    const std::array fractions{0.2, 0.7};
    EXPECT_PRED2(contains, error_of([&] { svm::train(two_points().with_labels(fractions)); }).what(), "regression");
    EXPECT_PRED2(contains, error_of([] { (void)two_points().with_labels(two_values); }).what(),
                 "labels has 4 elements");
    EXPECT_PRED2(contains, error_of([] { svm::rows::dense(two_values, 3); }).what(), "4 values");
    EXPECT_EQ(error_of([] { svm::data::read(scratch_path("absent")); }).status(), KW_IO);
    EXPECT_EQ(error_of([] { svm::model::from_text("svm_type c_svc\n"); }).status(), KW_INVALID_DATA);
    EXPECT_PRED2(contains, error_of([] { svm::kernel_matrix(two_points(), svm::kernel{}); }).what(), "gamma is 0");
    auto model = svm::train(two_points(), linear());
    const auto taken = std::move(model);
    EXPECT_PRED2(contains, error_of([&] { model.to_text(); }).what(), "model is NULL");
    EXPECT_PRED2(contains, error_of([&] { svm::evaluator(taken).probabilities(two_points()); }).what(), "probabilit");
}
