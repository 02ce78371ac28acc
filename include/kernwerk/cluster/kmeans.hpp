// K-means in one call for C++, and what it shares with the clusterer. Include kernwerk.hpp.
#ifndef KERNWERK_CLUSTER_KMEANS_HPP
#define KERNWERK_CLUSTER_KMEANS_HPP

#include <algorithm>

#include "../core.hpp"

namespace kernwerk::cluster {

/// How far a point is from a centre: the squared Euclidean distance, or 1 less the cosine of the angle.
enum class metric : std::int64_t { euclidean = KW_CLUSTER_EUCLIDEAN, cosine = KW_CLUSTER_COSINE };

/// Points or centres, one row after another. It refers to values that the caller keeps.
class row_view {
public:
    row_view(span<const float> values, std::size_t dim) : row_view(values.size(), dim) {
        fields_.values = values.data();
    }

    /// From the bits of values in IEEE 754's half precision.
    static row_view from_f16(span<const std::uint16_t> bits, std::size_t dim) {
        row_view view(bits.size(), dim);
        view.fields_.values_f16 = bits.data();
        return view;
    }

    /// The same view, for values in device memory that were written on `stream`. kernwerk.h has the rules.
    [[nodiscard]] row_view on_device(void* stream = nullptr) const noexcept {
        row_view view = *this;
        view.fields_.on_device = 1;
        view.fields_.stream = stream;
        return view;
    }

    std::size_t size() const noexcept { return fields_.rows; }
    std::size_t dim() const noexcept { return fields_.dim; }
    const kw_cluster_rows* get() const noexcept { return &fields_; }

private:
    row_view(std::size_t values, std::size_t dim) {
        detail::require(dim > 0 && values % dim == 0, "the values do not make whole rows");
        fields_.rows = values / dim;
        fields_.dim = dim;
    }

    kw_cluster_rows fields_ = detail::sized<kw_cluster_rows>();
};

/// Centres, and what each stands for.
struct clustering {
    /// A row for each centre.
    std::vector<float> centres;
    /// The weight of each centre's points.
    std::vector<double> weights;
    /// For each centre a row, from 0, that lies near it.
    std::vector<std::uint64_t> representatives;
    /// The weighted sum of the distances. In a stream it is an upper bound until the centres are refined.
    double cost = 0;

    std::size_t k() const noexcept { return weights.size(); }
};

/// What a fit is to find. kw_cluster_fit_options explains the fields.
struct fit_options {
    std::size_t k = 0;
    std::size_t k_max = 0;
    std::uint64_t seed = 0;
    metric distance = metric::euclidean;
    std::size_t restarts = 0;
    std::size_t max_iterations = 0;
    std::optional<double> tolerance = {};
    std::optional<row_view> start = {};
};

/// What a fit found. No cluster is empty.
struct fitted : clustering {
    /// The index of each point's nearest centre.
    std::vector<std::uint32_t> labels;
    /// The number of Lloyd's iterations over all rows in the best run's descent.
    std::size_t iterations = 0;
};

/// The nearest centres of some points. Each point has equally many entries in both arrays, nearest first.
struct neighbours {
    std::vector<std::uint32_t> labels;
    std::vector<float> distances;
};

} // namespace kernwerk::cluster

namespace kernwerk::detail {

inline void resize(cluster::clustering& result, std::size_t k, std::size_t dim) {
    result.centres.resize(k * dim);
    result.weights.resize(k);
    result.representatives.resize(k);
}

inline const double* weights_of(const cluster::row_view& points, span<const double> weights) {
    require(weights.empty() || weights.size() == points.size(), "there must be a weight for each row");
    return weights.empty() ? nullptr : weights.data();
}

} // namespace kernwerk::detail

namespace kernwerk::cluster {

/// Finds centres, as kw_cluster_fit does. Weights are none, or one for each row. If there is room for `labels`, which
/// for rows on a device may be there too, they are written to that and not to the result.
inline fitted fit(const row_view& points, const fit_options& settings, span<const double> weights = {},
                  const run_options& run = {}, span<std::uint32_t> labels = {}) {
    auto fields = detail::sized<kw_cluster_fit_options>();
    fields.k = settings.k;
    fields.k_max = settings.k_max;
    fields.seed = settings.seed;
    fields.distance = static_cast<std::int64_t>(settings.distance);
    fields.restarts = settings.restarts;
    fields.max_iterations = settings.max_iterations;
    fields.tolerance = settings.tolerance ? &*settings.tolerance : nullptr;
    fields.start = settings.start ? settings.start->get() : nullptr;
    const double* row_weights = detail::weights_of(points, weights);

    fitted result;
    if (labels.empty()) {
        result.labels.resize(points.size());
        labels = result.labels;
    }
    detail::require(labels.size() == points.size(), "there must be a label for each row");
    // The parentheses keep Windows' macros off.
    detail::resize(result, (std::min)((std::max)(settings.k, settings.k_max), points.size()), points.dim());
    auto info = detail::sized<kw_cluster_fit_info>();
    detail::run_job(run, [&](const kw_run* c_run) {
        return kw_cluster_fit(points.get(), row_weights, &fields, c_run, &info, labels.data(), result.centres.data(),
                              result.weights.data(), result.representatives.data());
    });

    detail::resize(result, info.k, points.dim());
    result.cost = info.cost;
    result.iterations = info.iterations;
    return result;
}

/// Finds the `count` nearest centres of each point, as kw_cluster_nearest does. An empty output is left out. For points
/// on a device, the outputs may be there too.
inline void nearest_into(span<std::uint32_t> labels, span<float> distances, const row_view& points,
                         const row_view& centres, metric distance = metric::euclidean, std::size_t count = 1,
                         const run_options& run = {}) {
    const auto checked = [&](auto output) {
        // The library refuses a count above the centres.
        const std::size_t entries = points.size() * (std::min)(count, centres.size());
        detail::require(output.empty() || output.size() == entries, "an output must have `count` entries for each row");
        return output.empty() ? nullptr : output.data();
    };
    detail::run_job(run, [&](const kw_run* c_run) {
        return kw_cluster_nearest(points.get(), centres.get(), static_cast<std::int64_t>(distance), count, c_run,
                                  checked(labels), checked(distances));
    });
}

/// The same, into arrays of its own.
inline neighbours nearest(const row_view& points, const row_view& centres, metric distance = metric::euclidean,
                          std::size_t count = 1, const run_options& run = {}) {
    const std::size_t entries = points.size() * (std::min)(count, centres.size());
    neighbours result{std::vector<std::uint32_t>(entries), std::vector<float>(entries)};
    nearest_into(result.labels, result.distances, points, centres, distance, count, run);
    return result;
}

} // namespace kernwerk::cluster

#endif
