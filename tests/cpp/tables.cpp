#include "support.hpp"

namespace lac = kernwerk::lac;
namespace svm = kernwerk::svm;
using kernwerk::report_metric;
using kernwerk::table;
using texts = std::vector<std::string>;

namespace {

table fruit() {
    std::string text = "grams;colour;fruit\n";
    for (int copy = 0; copy < 5; ++copy) text += "5,5;red;cherry\n150;green;pear\n;red;cherry\n170;green;pear\n";
    kernwerk::table_options options;
    options.label = "fruit";
    options.header = true;
    return table::from_text(text, options);
}

table new_fruit() { return table::from_text("colour,grams\ngreen,160\nblack,4\n"); }

} // namespace

BACKEND_TEST_SUITE(Tables);

TEST_P(Tables, ATableGoesToATunedModelAndNamedPredictions) {
    const auto run = backend.run();
    const auto examples = fruit();
    EXPECT_EQ(examples.names(), (texts{"grams", "colour", "fruit"}));
    EXPECT_EQ(examples.size(), 20u);

    const svm::pipeline steps;
    svm::grid points;
    points.cs = {4};
    points.gammas = {};
    const auto tuned = steps.tune(examples, {}, points, 0, report_metric::f1, run);
    EXPECT_EQ(tuned.best_params.c, 4);
    EXPECT_EQ(tuned.report.confusion()[3], 10u);

    const auto model = steps.train(examples, tuned.best_params, run);
    EXPECT_EQ(svm::class_names(model), (texts{"cherry", "pear"}));
    EXPECT_EQ(svm::report_on(model, examples, run).value(report_metric::auc), 1);
    const auto encoded = svm::encode_table(model, new_fruit());
    EXPECT_PRED2(contains, encoded.warnings.back(), "1 in colour");
    EXPECT_EQ(svm::evaluator(model, run).predict(encoded.examples), (std::vector<double>{1, 0}));
}

TEST_P(Tables, AClassifierKeepsItsBinsAndParameters) {
    const auto made = lac::classifier::from_table(fruit(), false, backend.run());
    lac::params params;
    params.max_items = 2;
    lac::params saved;
    const auto loaded = lac::classifier::load(made.save(params), saved, backend.run());
    EXPECT_EQ(saved.max_items, 2u);

    const auto rows = loaded.bin(new_fruit());
    EXPECT_EQ(rows, made.bin(new_fruit()));
    EXPECT_EQ(loaded.class_names().at(loaded.predict(rows).classes.at(0)), "pear");
    EXPECT_EQ(loaded.report(fruit()).value(report_metric::accuracy), 1);
}

TEST(Scaling, StretchesEachFeature) {
    const std::vector<double> values{2, 3, 6};
    const auto rows = svm::rows::dense(values, 1);
    const auto scaled = svm::scaling::fit(rows).apply(rows);
    const double* found = scaled.get()->values_f64;
    EXPECT_EQ(std::vector<double>(found, found + 3), (std::vector<double>{-1, -0.5, 1}));
}
