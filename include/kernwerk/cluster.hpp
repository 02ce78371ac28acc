// The clusterer for C++. Include kernwerk.hpp.
#ifndef KERNWERK_CLUSTER_HPP
#define KERNWERK_CLUSTER_HPP

#include "cluster/kmeans.hpp"

namespace kernwerk::cluster {

/// What a clusterer is to find. kw_cluster_options explains the fields.
struct options {
    std::size_t dim = 0;
    std::size_t k = 0;
    std::size_t k_max = 0;
    std::uint64_t seed = 0;
    std::size_t summary_size = 0;
    metric distance = metric::euclidean;
    std::uint64_t half_life = 0;
};

/// Clusters a stream under the k-means objective. Each method does what the kw_cluster function of its name does.
/// Points are rows of dim() values; weights are none, or one for each row.
class clusterer {
public:
    explicit clusterer(const options& settings, run_options run = {}) : run_(std::move(run)) {
        auto fields = detail::sized<kw_cluster_options>();
        fields.dim = settings.dim;
        fields.k = settings.k;
        fields.k_max = settings.k_max;
        fields.seed = settings.seed;
        fields.summary_size = settings.summary_size;
        fields.distance = static_cast<std::int64_t>(settings.distance);
        fields.half_life = settings.half_life;
        handle_.reset(detail::create<kw_cluster>(
            run_, [&](const kw_run* c_run, auto handle) { return kw_cluster_create(&fields, c_run, handle); }));
    }

    static clusterer load(span<const std::uint8_t> saved, run_options run = {}) {
        kw_cluster* loaded = detail::create<kw_cluster>(run, [&](const kw_run* c_run, auto handle) {
            return kw_cluster_load(saved.data(), saved.size(), c_run, handle);
        });
        return clusterer(*loaded, std::move(run));
    }

    std::size_t dim() const { return info().dim; }
    std::uint64_t rows() const { return info().rows; }

    void push(span<const float> points, span<const double> weights = {}) {
        const std::size_t row_count = rows_of(points, weights.size());
        detail::run_job(run_, [&](const kw_run* c_run) {
            return kw_cluster_push(handle_.get(), points.data(), or_null(weights), row_count, c_run);
        });
    }

    void push_rows(const row_view& points, span<const double> weights = {}) {
        const double* row_weights = detail::weights_of(points, weights);
        detail::run_job(run_, [&](const kw_run* c_run) {
            return kw_cluster_push_rows(handle_.get(), points.get(), row_weights, c_run);
        });
    }

    clustering centres() {
        const kw_cluster_info sizes = info();
        clustering result;
        detail::resize(result, sizes.k_max, sizes.dim);

        std::size_t k = 0;
        detail::run_job(run_, [&](const kw_run* c_run) {
            return kw_cluster_centres(handle_.get(), c_run, sizes.k_max, &k, result.centres.data(),
                                      result.weights.data(), result.representatives.data(), &result.cost);
        });
        detail::resize(result, k, sizes.dim);
        return result;
    }

    std::vector<std::uint32_t> assign(span<const float> points, span<float> distances = {}) {
        std::vector<std::uint32_t> labels(rows_of(points, distances.size()));
        detail::run_job(run_, [&](const kw_run* c_run) {
            return kw_cluster_assign(handle_.get(), points.data(), labels.size(), c_run, labels.data(),
                                     or_null(distances));
        });
        return labels;
    }

    std::size_t refine(span<const float> points, std::size_t most_passes, span<const double> weights = {}) {
        const std::size_t row_count = rows_of(points, weights.size());
        std::size_t passes = 0;
        detail::run_job(run_, [&](const kw_run* c_run) {
            return kw_cluster_refine(handle_.get(), points.data(), or_null(weights), row_count, most_passes, c_run,
                                     &passes);
        });
        return passes;
    }

    void push_again(span<const float> points, span<const double> weights = {}) {
        const std::size_t row_count = rows_of(points, weights.size());
        detail::run_job(run_, [&](const kw_run* c_run) {
            return kw_cluster_push_again(handle_.get(), points.data(), or_null(weights), row_count, c_run);
        });
    }

    double finish_pass() {
        double saving = 0;
        detail::run_job(run_,
                        [&](const kw_run* c_run) { return kw_cluster_finish_pass(handle_.get(), c_run, &saving); });
        return saving;
    }

    std::vector<std::uint8_t> save() {
        std::size_t length = 0;
        std::uint8_t* bytes = detail::create<std::uint8_t>(run_, [&](const kw_run* c_run, auto output) {
            return kw_cluster_save(handle_.get(), c_run, output, &length);
        });
        const detail::owner<void, kw_free> owned(bytes);
        return {bytes, bytes + length};
    }

    void merge(span<const std::uint8_t> saved) {
        detail::run_job(run_, [&](const kw_run* c_run) {
            return kw_cluster_merge(handle_.get(), saved.data(), saved.size(), c_run);
        });
    }

private:
    clusterer(kw_cluster& handle, run_options run) : run_(std::move(run)), handle_(&handle) {}

    template <class T>
    static T* or_null(span<T> values) noexcept {
        return values.empty() ? nullptr : values.data();
    }

    kw_cluster_info info() const {
        auto found = detail::sized<kw_cluster_info>();
        detail::check(kw_cluster_describe(handle_.get(), &found));
        return found;
    }

    /// `expected_rows` is the length of an array that must have a value for each row, or 0 without one.
    std::size_t rows_of(span<const float> points, std::size_t expected_rows) const {
        const std::size_t width = dim();
        const std::size_t count = points.size() / width;
        detail::require(count * width == points.size(), "the values do not make whole rows");
        detail::require(expected_rows == 0 || expected_rows == count,
                        "there must be a weight or distance for each row");
        return count;
    }

    run_options run_;
    detail::owner<kw_cluster, kw_cluster_free> handle_;
};

} // namespace kernwerk::cluster

#endif
