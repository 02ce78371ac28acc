// Rows, cells and results in device memory. Each case runs its jobs on the CPU and on the GPU that holds the arrays.
#include <chrono>
#include <cmath>
#include <limits>
#include <thread>

#include "support.hpp"

namespace {

namespace cluster = kernwerk::cluster;
namespace svm = kernwerk::svm;
using kernwerk::span;

/// An array that the host program has on the GPU.
template <class T>
class DeviceArray {
public:
    explicit DeviceArray(const std::vector<T>& values) : size_(values.size()) {
        call_driver("cuMemAlloc_v2", &data_, bytes());
        call_driver("cuMemcpyHtoD_v2", data_, values.data(), bytes());
        call_driver("cuCtxSynchronize");
    }
    explicit DeviceArray(std::size_t size) : DeviceArray(std::vector<T>(size)) {}
    DeviceArray(const DeviceArray&) = delete;
    ~DeviceArray() { call_driver("cuMemFree_v2", data_); }

    T* data() const { return data_; }
    std::size_t size() const { return size_; }

    /// Its values after the work on `stream`, and no other.
    std::vector<T> download(void* stream = nullptr) const {
        std::vector<T> values(size_);
        call_driver("cuMemcpyDtoHAsync_v2", values.data(), data_, bytes(), stream);
        call_driver("cuStreamSynchronize", stream);
        return values;
    }

    /// Queues a copy of `source` that starts late, so that a call which is not ordered behind it sees the old values.
    void fill_late(const DeviceArray& source, void* stream) {
        void (*pause)(void*) = [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(50)); };
        call_driver("cuLaunchHostFunc", stream, pause, nullptr);
        call_driver("cuMemcpyDtoDAsync_v2", data_, source.data_, bytes(), stream);
    }

private:
    std::size_t bytes() const { return size_ * sizeof(T); }

    T* data_ = nullptr;
    std::size_t size_;
};

class DeviceMemory : public BackendTest {
protected:
    bool needs_gpu() const override { return true; }

    void SetUp() override {
        BackendTest::SetUp();
        if (IsSkipped() || HasFatalFailure()) return;
        constexpr unsigned non_blocking = 1;
        void* context = nullptr;
        call_driver("cuDevicePrimaryCtxRetain", &context, 0);
        call_driver("cuCtxPushCurrent_v2", context);
        call_driver("cuStreamCreate", &stream, non_blocking);
    }

    void TearDown() override {
        if (!stream) return;
        void* context = nullptr;
        call_driver("cuStreamDestroy_v2", stream);
        call_driver("cuCtxPopCurrent_v2", &context);
    }

    void* stream = nullptr;
};

/// Classes that follow the first column.
template <class T>
std::vector<double> classes_of(const std::vector<T>& values, std::size_t columns, int count) {
    std::vector<double> classes;
    for (std::size_t at = 0; at < values.size(); at += columns) classes.push_back(std::floor(values[at] * count));
    return classes;
}

void expect_close(const std::vector<double>& found, const std::vector<double>& expected) {
    ASSERT_EQ(found.size(), expected.size());
    for (std::size_t at = 0; at < found.size(); ++at) ASSERT_NEAR(found[at], expected[at], 1e-6) << at;
}

/// Training and prediction from `values` in device memory give what they do from ordinary memory.
template <class T>
void check_svm(const Backend& backend, const std::vector<T>& values, std::size_t columns, const svm::params& params,
               const std::vector<double>& classes) {
    const DeviceArray<T> on_device(values);
    const DeviceArray<double> device_classes(classes);
    const auto host_rows = svm::rows::dense(values, columns);
    const auto device_rows = svm::rows::dense(on_device, columns).on_device();

    const svm::model model = svm::train(device_rows.with_labels(device_classes), params, backend.run());
    const svm::evaluator evaluator(model, backend.run());
    const auto expected = evaluator.decision_values(host_rows);
    const svm::model from_host = svm::train(host_rows.with_labels(classes), params, backend.run());
    EXPECT_EQ(svm::evaluator(from_host, backend.run()).decision_values(host_rows), expected);

    DeviceArray<double> decisions(expected.size());
    evaluator.predict(device_rows, {}, decisions, {}, backend.run());
    backend.expect_ran();
    expect_close(decisions.download(), expected);
    EXPECT_EQ(evaluator.predict(device_rows), evaluator.predict(host_rows));
    if (params.kernel.type == svm::kernel_type::precomputed) return;

    // The same values as rows that are narrower and wider than the model's.
    for (const std::size_t width : {columns / 2, columns * 2}) {
        expect_close(evaluator.decision_values(svm::rows::dense(on_device, width).on_device()),
                     evaluator.decision_values(svm::rows::dense(values, width)));
    }
}

} // namespace

INSTANTIATE_TEST_SUITE_P(, DeviceMemory, testing::Values("cpu", "cuda:0"), BackendTest::name_of);

TEST_P(DeviceMemory, KMeansGivesTheBitsOfOrdinaryMemory) {
    for (const std::size_t dim : {3, 20, 37}) {
        const std::size_t rows = 4000;
        const std::vector<float> values = noise(1 + rows * dim);
        const DeviceArray<float> on_device(values);
        const std::vector<double> weights(values.begin(), values.begin() + rows);
        const DeviceArray<double> device_weights(weights);

        // The second start is not aligned for vector loads.
        for (const auto& [start, distance] : {std::pair(0, cluster::metric::euclidean),
                                              {1, cluster::metric::euclidean},
                                              {0, cluster::metric::cosine}}) {
            const cluster::row_view host_rows({values.data() + start, rows * dim}, dim);
            const auto device_rows = cluster::row_view({on_device.data() + start, rows * dim}, dim).on_device();
            const cluster::fit_options options{7, 0, 0, distance, 1, 3};
            const auto expected = cluster::fit(host_rows, options, weights, backend.run());

            DeviceArray<std::uint32_t> labels(rows);
            const auto found = cluster::fit(device_rows, options, device_weights, backend.run(), labels);
            backend.expect_ran();
            EXPECT_EQ(found.centres, expected.centres);
            EXPECT_EQ(found.cost, expected.cost);
            EXPECT_EQ(labels.download(), expected.labels);

            const DeviceArray<float> centres(found.centres);
            DeviceArray<float> distances(2 * rows);
            cluster::nearest_into({}, distances, device_rows, cluster::row_view(centres, dim).on_device(), distance, 2,
                                  backend.run());
            EXPECT_EQ(distances.download(),
                      cluster::nearest(host_rows, {found.centres, dim}, distance, 2, backend.run()).distances);
        }
    }
}

TEST_P(DeviceMemory, HalvesThatDoNotFitTheLimitAreConvertedInParts) {
    const std::size_t dim = 64;
    std::vector<std::uint16_t> bits;
    // From 1 up to 2.
    for (const float value : noise(60000 * dim)) bits.push_back(0x3C00 + static_cast<int>(value * 1023));
    const DeviceArray<std::uint16_t> on_device(bits);
    auto run = backend.run();
    run.memory_limit = 12 << 20;

    const cluster::fit_options options{5, 0, 0, cluster::metric::euclidean, 1, 2};
    const auto found = cluster::fit(cluster::row_view::from_f16(on_device, dim).on_device(), options, {}, run);
    backend.expect_ran();
    const auto expected = cluster::fit(cluster::row_view::from_f16(bits, dim), options, {}, backend.run());
    EXPECT_EQ(found.centres, expected.centres);
    EXPECT_EQ(found.labels, expected.labels);
}

TEST_P(DeviceMemory, AStreamGivesTheSummaryOfOrdinaryMemory) {
    const std::size_t dim = 8;
    const std::vector<float> values = noise(30000 * dim);
    const DeviceArray<float> on_device(values);
    for (const auto distance : {cluster::metric::euclidean, cluster::metric::cosine}) {
        cluster::options options{dim, 4};
        options.distance = distance;
        cluster::clusterer expected(options, backend.run());
        cluster::clusterer found(options, backend.run());
        for (int batch = 0; batch < 2; ++batch) {
            expected.push_rows({values, dim});
            found.push_rows(cluster::row_view(on_device, dim).on_device());
        }
        backend.expect_ran();
        EXPECT_EQ(found.save(), expected.save());
    }
}

TEST_P(DeviceMemory, SvmsGiveTheResultsOfOrdinaryMemory) {
    const std::size_t columns = 40;
    const std::vector<float> dense = noise(200 * columns);
    const std::vector<double> doubles(dense.begin(), dense.end());
    // Its model is stored sparsely, and has no column for most features.
    std::vector<float> sparse(dense.size());
    for (std::size_t at = 0; at < dense.size(); at += 10) sparse[at] = dense[at];

    for (const auto kernel : {svm::kernel::linear(), svm::kernel::rbf(0.2), svm::kernel::exp_chi2(0.2)}) {
        for (const int count : {2, 6}) {
            svm::params params;
            params.kernel = kernel;
            const auto classes = classes_of(dense, columns, count);
            check_svm(backend, dense, columns, params, classes);
            check_svm(backend, sparse, columns, params, classes);
            // A large C takes the kernels for doubles.
            params.c = kernel.type == svm::kernel_type::linear ? 1 : 1e6;
            check_svm(backend, doubles, columns, params, classes);
        }
    }

    std::vector<float> identity(columns * columns);
    for (std::size_t row = 0; row < columns; ++row) identity[row * columns + row] = 1;
    svm::params params;
    params.kernel = svm::kernel::precomputed();
    check_svm(backend, identity, columns, params, classes_of(noise(columns), 1, 2));
}

TEST_P(DeviceMemory, SparseRowsAreTaken) {
    const std::vector<double> classes{1, -1, 1};
    const DeviceArray<std::uint64_t> offsets({0, 1, 2, 4});
    const DeviceArray<std::uint32_t> indices({0, 5, 0, 9});
    const DeviceArray<float> values({1, 1, 1, 0.5f});
    kw_svm_rows fields{};
    fields.size = sizeof fields;
    fields.count = 3;
    fields.offsets = offsets.data();
    fields.indices = indices.data();
    fields.values_f32 = values.data();
    fields.on_device = 1;

    svm::params params;
    params.c = 100;
    const svm::rows rows(fields);
    const svm::model model = svm::train(rows.with_labels(classes), params, backend.run());
    EXPECT_EQ(svm::evaluator(model, backend.run()).predict(rows), classes);
}

TEST_P(DeviceMemory, BadValuesGetTheMessagesOfOrdinaryMemory) {
    const std::size_t columns = 10;
    const std::vector<float> good = noise(100 * columns);
    svm::params params;
    params.kernel = svm::kernel::exp_chi2(1);
    const auto classes = classes_of(good, columns, 2);
    const svm::evaluator evaluator(svm::train(svm::rows::dense(good, columns).with_labels(classes), params),
                                   backend.run());
    kernwerk::field field({columns, 100}, backend.run());
    const auto message_of = [](auto&& body) { return std::string(error_of(body).what()); };

    for (const float bad : {std::numeric_limits<float>::quiet_NaN(), -std::numeric_limits<float>::infinity()}) {
        std::vector<float> values = good;
        values[437] = values[900] = bad;
        const DeviceArray<float> on_device(values);
        EXPECT_EQ(message_of([&] { cluster::fit(cluster::row_view(on_device, columns).on_device(), {2}); }),
                  message_of([&] { cluster::fit({values, columns}, {2}); }));
        EXPECT_EQ(message_of([&] { evaluator.predict(svm::rows::dense(on_device, columns).on_device()); }),
                  message_of([&] { evaluator.predict(svm::rows::dense(values, columns)); }));
        EXPECT_EQ(message_of([&] { field.write_device(on_device); }), message_of([&] { field.write(values); }));
        EXPECT_EQ(field.statistics().sum, 0);
    }

    const DeviceArray<float> zero_row({1, 2, 0, 0, 3, -1});
    const cluster::fit_options cosine{2, 0, 0, cluster::metric::cosine};
    EXPECT_PRED2(contains, message_of([&] { cluster::fit(cluster::row_view(zero_row, 2).on_device(), cosine); }),
                 "row 1 (counting from 0) is all zeros");
    EXPECT_PRED2(contains, message_of([&] { evaluator.predict(svm::rows::dense(zero_row, 6).on_device()); }),
                 "row 1: feature 6 is -1");
}

TEST_P(DeviceMemory, OtherPointersAreRefused) {
    std::vector<float> on_host(64);
    void* pinned = nullptr;
    call_driver("cuMemHostAlloc", &pinned, sizeof(float) * on_host.size(), 0u);
    kernwerk::field field({8, 8}, backend.run());

    for (const span<float> values : {span<float>(on_host), span<float>(static_cast<float*>(pinned), 64)}) {
        const auto expect_refused = [](auto&& body) {
            EXPECT_PRED2(contains, error_of(body).what(), "is not in a GPU's memory");
        };
        expect_refused([&] { cluster::fit(cluster::row_view(values, 2).on_device(), {2}); });
        expect_refused([&] { svm::kernel_matrix(svm::rows::dense(values, 2).on_device(), svm::kernel::linear()); });
        expect_refused([&] { field.write_device(values); });
        expect_refused([&] { field.read_device(values); });
    }
    call_driver("cuMemFreeHost", pinned);

    const DeviceArray<float> too_short(64);
    const cluster::row_view rows({too_short.data(), 1 << 24}, 2);
    EXPECT_PRED2(contains, error_of([&] { cluster::fit(rows.on_device(), {2}); }).what(), "needs 67108864 bytes");
}

TEST_P(DeviceMemory, RowsAreReadAfterTheWorkOnTheirStream) {
    const std::vector<float> values = noise(500);
    const DeviceArray<float> source(values);
    DeviceArray<float> late(values.size());
    late.fill_late(source, stream);

    // Neither a current context nor a choice of device is needed.
    cluster::fitted found;
    std::thread([&] {
        found = cluster::fit(cluster::row_view(late, 5).on_device(stream), {3}, {}, kernwerk::run_options("auto"));
        EXPECT_EQ(kernwerk::last_device(), "cuda:0");
    }).join();
    EXPECT_EQ(found.centres, cluster::fit({values, 5}, {3}, {}, backend.run()).centres);
}

TEST_P(DeviceMemory, AFieldKeepsTheOrderOfTheStream) {
    const std::vector<float> start = noise(300 * 70);
    std::vector<float> values(start.size());
    std::vector<std::int32_t> degrees(start.size());
    kernwerk::field expected({300, 70}, backend.run());
    expected.write(start);
    expected.step(200);
    expected.read(values);
    expected.directions(kernwerk::field::direction::sobel, degrees);

    const DeviceArray<float> source(start);
    DeviceArray<float> cells(start.size());
    DeviceArray<std::int32_t> device_degrees(start.size());
    kernwerk::field field({300, 70}, backend.run());
    cells.fill_late(source, stream);
    field.write_device(cells, stream);
    field.step(200);
    cells.fill_late(source, stream);
    field.read_device(cells, stream);
    field.directions_device(kernwerk::field::direction::sobel, device_degrees, stream);
    backend.expect_ran();
    EXPECT_EQ(device_degrees.download(stream), degrees);
    EXPECT_EQ(cells.download(stream), values);
}

TEST_P(DeviceMemory, AllProductsStayOnTheCard) {
    const std::vector<float> values = noise(1001 * 6);
    const DeviceArray<float> on_device(values);
    svm::kernel_matrix matrix(svm::rows::dense(on_device, 6).on_device(), svm::kernel::rbf(0.5), backend.run());
    matrix.swap_index(2, 900);
    // More than one launch takes.
    const std::vector<std::size_t> numbers{3, 1, 1000, 2, 5, 6, 7, 8, 900, 0, 3};
    std::vector<float> expected(numbers.size() * matrix.size());

    const DeviceArray<float> zeros(expected.size());
    DeviceArray<float> products(expected.size());
    products.fill_late(zeros, stream);
    matrix.all_products_device(numbers, products, stream);
    backend.expect_ran();
    const std::vector<float> found = products.download(stream);
    matrix.all_products(numbers, expected);
    EXPECT_EQ(found, expected);
}
