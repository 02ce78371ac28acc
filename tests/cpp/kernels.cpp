// Small cases that between them launch every kernel, for compute-sanitizer and Valgrind.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "support.hpp"

namespace {

namespace svm = kernwerk::svm;

std::vector<double> labels(std::size_t count, std::size_t classes) {
    std::vector<double> made;
    while (made.size() < count) made.push_back(made.size() % classes);
    return made;
}

void check_training(const Backend& backend, const svm::rows& rows, const std::vector<double>& truth, svm::kernel kernel,
                    double c) {
    svm::params params;
    params.kernel = kernel;
    params.c = c;
    const svm::model model = svm::train(rows.with_labels(truth), params, backend.run());
    EXPECT_EQ(svm::evaluator(model, backend.run()).predict(rows), truth);
    backend.expect_ran();
}

void check_kernel_rows(const Backend& backend, const svm::rows& rows, svm::kernel kernel) {
    const svm::kernel_matrix matrix(rows, kernel, backend.run());
    const std::vector<std::size_t> numbers{3, 1};
    std::vector<float> one(matrix.size());
    std::vector<float> two(2 * matrix.size());
    matrix.all_products(3, one);
    matrix.all_products(numbers, two);
    EXPECT_TRUE(std::equal(one.begin(), one.end(), two.begin()));
    EXPECT_LT(std::abs(one[7] - matrix.product(3, 7)), 1e-5);
    backend.expect_ran();
}

} // namespace

BACKEND_TEST_SUITE(EveryKernelRuns);

TEST_P(EveryKernelRuns, ForSvms) {
    constexpr std::size_t count = 130;
    const std::vector<float> values = noise(count * count);
    const auto dense = svm::rows::dense(values, count);

    // The identity matrix, dense and sparse.
    std::vector<float> identity(count * count);
    for (std::size_t row = 0; row < count; ++row) identity[row * count + row] = 1;
    std::vector<std::uint64_t> offsets(count + 1);
    std::vector<std::uint32_t> indices(count);
    std::iota(offsets.begin(), offsets.end(), 0);
    std::iota(indices.begin(), indices.end(), 0);
    const std::vector<float> ones(count, 1);
    const auto sparse = svm::rows::sparse(offsets, indices, ones, svm::index_base::zero);

    // Rows that are a fifth full stay sparse on the host, and become dense on the GPU.
    const std::vector<float> fifth_values = noise(count * count / 5);
    std::vector<std::uint64_t> fifth_offsets(offsets);
    std::vector<std::uint32_t> fifth_indices(fifth_values.size());
    for (auto& offset : fifth_offsets) offset *= count / 5;
    for (std::size_t at = 0; at < fifth_values.size(); ++at) fifth_indices[at] = 5 * at % count + 5 * at / count % 5;
    const auto fifth = svm::rows::sparse(fifth_offsets, fifth_indices, fifth_values, svm::index_base::zero);

    // A large C takes the kernels for doubles.
    for (const auto& [c, classes] : {std::pair(10.0, 2), std::pair(1e6, 3)}) {
        const std::vector<double> truth = labels(count, classes);
        check_training(backend, dense, truth, svm::kernel::rbf(0.5), c);
        check_training(backend, dense, truth, svm::kernel::exp_chi2(0.5), c);
        check_training(backend, fifth, truth, svm::kernel::rbf(2), c);
        check_training(backend, sparse, truth, svm::kernel::rbf(0.5), c);
        check_training(backend, svm::rows::dense(identity, count), truth, svm::kernel::precomputed(), c);
    }
    // So does a large gamma.
    for (const double gamma : {0.01, 100.0}) {
        check_kernel_rows(backend, dense, svm::kernel::rbf(gamma));
        check_kernel_rows(backend, fifth, svm::kernel::exp_chi2(gamma));
    }
}

TEST_P(EveryKernelRuns, ForLinearSvms) {
    // A GPU takes a problem from 2^18 values on. The first column tells the class.
    constexpr std::size_t count = 8200;
    constexpr std::size_t columns = 32;
    const std::vector<double> truth = labels(count, 2);
    std::vector<float> values = noise(count * columns);
    std::vector<std::uint64_t> offsets{0};
    std::vector<std::uint32_t> indices;
    for (std::size_t row = 0; row < count; ++row) {
        values[row * columns] = truth[row] == 0 ? 3 : -3;
        for (std::size_t column = 0; column < columns; ++column) indices.push_back(column * (1 + row % 29));
        offsets.push_back(indices.size());
    }
    check_training(backend, svm::rows::dense(values, columns), truth, svm::kernel::linear(), 1);
    check_training(backend, svm::rows::sparse(offsets, indices, values, svm::index_base::zero), truth,
                   svm::kernel::linear(), 1);
}

TEST_P(EveryKernelRuns, ForManyClasses) {
    // Each row has a feature that tells its class, and one of its own.
    constexpr std::size_t count = 120;
    constexpr std::size_t classes = 12;
    std::vector<std::uint64_t> offsets{0};
    std::vector<std::uint32_t> indices;
    for (std::uint32_t row = 0; row < count; ++row) {
        indices.push_back(row % classes);
        indices.push_back(classes + row);
        offsets.push_back(indices.size());
    }
    const std::vector<float> ones(indices.size(), 1);
    const auto rows = svm::rows::sparse(offsets, indices, ones, svm::index_base::zero);
    check_training(backend, rows, labels(count, classes), svm::kernel::rbf(0.5), 10);
    check_training(backend, rows, labels(count, classes), svm::kernel::linear(), 10);
}

TEST_P(EveryKernelRuns, ForClustering) {
    const auto centres = kernwerk::streamcluster::cluster_generated(600, {2, 5, 5, 300, 100}, backend.run());
    EXPECT_EQ(std::accumulate(centres.weights().begin(), centres.weights().end(), 0.0), 600);
    kernwerk::cluster::clusterer clusterer({3, 4}, backend.run());
    clusterer.push(noise(3 * 20000));
    EXPECT_EQ(clusterer.centres().k(), 4);
    backend.expect_ran();
}

TEST_P(EveryKernelRuns, ForKMeans) {
    using kernwerk::cluster::metric;
    // Rows that pass the stages of the screen's pipeline, and centres that pass a tile.
    const std::vector<float> wide = noise(210 * 300);
    const kernwerk::cluster::row_view centres({wide.data(), 210 * 130}, 210);
    kernwerk::cluster::fit_options options{130, 0, 0, metric::cosine, 1, 2, {}, centres};
    EXPECT_EQ(kernwerk::cluster::fit({wide, 210}, options, {}, backend.run()).k(), 130);
    EXPECT_EQ(kernwerk::cluster::nearest({wide, 210}, centres, metric::euclidean, 3, backend.run()).labels[3], 1);

    // Equal centres crowd each row with candidates.
    const std::vector<float> equal(8 * 1200, 1.0f);
    const auto found =
        kernwerk::cluster::nearest({equal, 8}, {{equal.data(), 8 * 20}, 8}, metric::euclidean, 1, backend.run());
    EXPECT_EQ(found.labels, std::vector<std::uint32_t>(1200));
    backend.expect_ran();
}

TEST_P(EveryKernelRuns, ForFields) {
    kernwerk::field field({130, 21}, backend.run());
    std::vector<std::int32_t> xs;
    std::vector<std::int32_t> ys;
    std::vector<std::int32_t> degrees(130 * 21);
    for (int change = 0; change < 5000; ++change) {
        xs.push_back(change % 130);
        ys.push_back(change % 3);
    }
    field.set_rates(0.5f, 0);
    field.deposit(xs, ys, std::vector<float>(5000, 1));
    field.step(5);
    std::vector<float> means(degrees.size());
    field.directions(kernwerk::field::direction::sobel, degrees);
    field.window_mean(2, means);
    EXPECT_LT(std::abs(field.statistics().sum - 5000), 0.01);
    EXPECT_LT(std::abs(std::accumulate(means.begin(), means.end(), 0.0) - 5000), 0.01);
    backend.expect_ran();
}

TEST_P(EveryKernelRuns, ForQueensAndRules) {
    EXPECT_EQ(kernwerk::nqueens::count(9, {}, backend.run()), 352);
    // A few units whose lists are long enough to be sorted.
    kernwerk::nqueens::options part;
    part.given = {{10, 1}};
    part.shards = 30000;
    EXPECT_EQ(kernwerk::nqueens::count(21, part, backend.run()),
              kernwerk::nqueens::count(21, part, kernwerk::run_options("cpu")));

    const std::vector<kernwerk::lac::row> rows{{"a", "b", "c"}, {"a", "d", "e"}};
    kernwerk::lac::classifier classifier(backend.run());
    classifier.add(rows, {0, 1});
    EXPECT_EQ(classifier.predict(rows).classes, (std::vector<std::uint32_t>{0, 1}));
    backend.expect_ran();
}
