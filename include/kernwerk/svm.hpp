// Support vector machines: training, cross-validation and the grid search. Include kernwerk.hpp.
#ifndef KERNWERK_SVM_HPP
#define KERNWERK_SVM_HPP

#include <map>

#include "svm/model.hpp"

namespace kernwerk::svm {

/// How the cost of an error grows with its size. kernwerk.h describes each.
enum class loss_type : std::int32_t {
    hinge = KW_SVM_HINGE,
    squared_hinge = KW_SVM_SQUARED_HINGE,
};

/// How the constant term of a decision function is fitted. kernwerk.h describes each.
enum class bias_type : std::int32_t {
    free = KW_SVM_BIAS_FREE,
    regularised = KW_SVM_BIAS_REGULARISED,
    absent = KW_SVM_BIAS_ABSENT,
};

/// How to train. The defaults are LIBSVM's.
struct params {
    // [[[cog cpp.fields(SVM.only("task")) ]]]
    /// What the model predicts.
    svm::task task = svm::task::c_svc;
    // [[[end]]]
    svm::kernel kernel;
    // [[[cog cpp.fields(SVM.span("c", "probability")) ]]]
    /// The cost of an error, for C-SVC and regression. Infinity allows no error, and suits all but nu-SVR. It
    /// must be above 0.
    double c = 1;
    /// Nu of nu-SVC, one-class and nu-SVR. It must be above 0 and at most 1.
    double nu = 0.5;
    /// Half the width of the tube in which epsilon-SVR counts no error. It must be finite and not negative.
    double epsilon = 0.1;
    /// The violation of the optimality conditions at which training stops. It must be finite and above 0.
    double tolerance = 0.001;
    /// Whether the CPU solver sets aside the multipliers that stay at a bound.
    bool shrinking = true;
    /// Whether to fit probability estimates.
    bool probability = false;
    // [[[end]]]
    /// Whether to train each class against all others, in place of each pair of classes.
    bool one_against_rest = false;
    /// What multiplies C for a class, by its label.
    std::map<std::int32_t, double> class_weights;
    // [[[cog cpp.fields(SVM.span("cache_bytes")) ]]]
    /// Maximum size of the GPU's kernel cache. The CPU keeps no such cache. With 0, the free memory decides.
    std::uint64_t cache_bytes = 0;
    /// Approximate limit on the iterations of each dual problem; the linear solver counts passes. Reaching it
    /// gives a warning. With 0, a generous limit applies.
    std::uint64_t max_iterations = 0;
    /// Seed of the folds of cross-validation and of probability estimates. 1 gives LIBSVM's folds on Linux.
    std::uint64_t seed = 1;
    /// How the cost of an error grows with its size. The squared hinge needs the linear kernel, and C-SVC or
    /// epsilon-SVR.
    loss_type loss = loss_type::hinge;
    /// How the constant term is fitted. All but a free one need the linear kernel, and C-SVC or epsilon-SVR.
    bias_type bias = bias_type::free;
    /// The value of the constant feature whose weight gives a regularised bias: LIBLINEAR's -B. It must be
    /// finite and above 0.
    double bias_scale = 1;
    /// Whether the model's classes are in the order of their labels, not of their first rows. The earlier class
    /// wins a tied vote.
    bool sort_classes = false;
    // [[[end]]]
};

/// The outcome of a cross-validation.
struct validation {
    /// What each row got from the model that had not seen it.
    std::vector<double> predictions;
    /// From 0 to 1.
    double accuracy;
    double mean_squared_error;
    double squared_correlation;
    bool reached_limit;
    std::vector<std::string> warnings;
};

/// The points of a grid search. The default is LIBSVM's grid. An empty axis has the one value in the parameters.
struct grid {
    std::vector<double> cs{0x1p-5, 0x1p-3, 0x1p-1, 0x1p1, 0x1p3, 0x1p5, 0x1p7, 0x1p9, 0x1p11, 0x1p13, 0x1p15};
    std::vector<double> gammas{0x1p-15, 0x1p-13, 0x1p-11, 0x1p-9, 0x1p-7, 0x1p-5, 0x1p-3, 0x1p-1, 0x1p1, 0x1p3};
    std::size_t folds = 5;
    /// The heading of the heat map.
    std::string title = "Grid search";
};

struct grid_point {
    double c;
    double gamma;
    /// The accuracy from 0 to 1, or the mean squared error of a regression.
    double score;
};

/// The outcome of a grid search.
struct grid_result {
    /// All values of C for the first gamma, then for the second, and so on.
    std::vector<grid_point> points;
    grid_point best;
    /// The search's parameters at the best point, to train the final model with.
    params best_params;
    std::string heat_map_svg;
    std::vector<std::string> warnings;
};

} // namespace kernwerk::svm

namespace kernwerk::detail {

/// A kw_svm_params, with the arrays that it points to.
class svm_params {
public:
    explicit svm_params(const svm::params& given) {
        for (const auto& [label, weight] : given.class_weights) {
            labels_.push_back(label);
            weights_.push_back(weight);
        }
        check(kw_svm_params_init(&fields_));
        // [[[cog cpp.to_c(SVM, "fields_") ]]]
        fields_.task = static_cast<std::int32_t>(given.task);
        fields_.c = given.c;
        fields_.nu = given.nu;
        fields_.epsilon = given.epsilon;
        fields_.tolerance = given.tolerance;
        fields_.shrinking = given.shrinking;
        fields_.probability = given.probability;
        fields_.cache_bytes = given.cache_bytes;
        fields_.max_iterations = given.max_iterations;
        fields_.seed = given.seed;
        fields_.loss = static_cast<std::int32_t>(given.loss);
        fields_.bias = static_cast<std::int32_t>(given.bias);
        fields_.bias_scale = given.bias_scale;
        fields_.sort_classes = given.sort_classes;
        // [[[end]]]
        fields_.kernel = static_cast<std::int32_t>(given.kernel.type);
        fields_.degree = given.kernel.degree;
        fields_.gamma = given.kernel.gamma;
        fields_.coef0 = given.kernel.coef0;
        fields_.multiclass = given.one_against_rest ? KW_SVM_ONE_AGAINST_REST : KW_SVM_ONE_AGAINST_ONE;
        fields_.class_weight_count = labels_.size();
        fields_.class_weight_labels = labels_.data();
        fields_.class_weights = weights_.data();
    }
    svm_params(const svm_params&) = delete;
    svm_params& operator=(const svm_params&) = delete;

    const kw_svm_params* get() const noexcept { return &fields_; }

private:
    std::vector<std::int32_t> labels_;
    std::vector<double> weights_;
    kw_svm_params fields_ = sized<kw_svm_params>();
};

inline kw_svm_grid grid_to_c(const svm::grid& points) noexcept {
    auto fields = sized<kw_svm_grid>();
    fields.c_count = points.cs.size();
    fields.cs = points.cs.data();
    fields.gamma_count = points.gammas.size();
    fields.gammas = points.gammas.data();
    fields.folds = points.folds;
    fields.title = points.title.c_str();
    return fields;
}

inline std::vector<std::string> last_svm_warnings() {
    std::vector<std::string> lines;
    std::string_view rest = kw_svm_last_warnings();
    while (!rest.empty()) {
        const std::size_t end = rest.find('\n');
        lines.emplace_back(rest.substr(0, end));
        rest.remove_prefix(end == rest.npos ? rest.size() : end + 1);
    }
    return lines;
}

} // namespace kernwerk::detail

namespace kernwerk::svm {

/// Trains a model on the rows and their labels.
inline model train(const rows& examples, const params& settings = {}, const run_options& run = {}) {
    detail::call call(run);
    kw_svm_model* handle = nullptr;
    const kw_status status = kw_svm_train(examples.get(), detail::svm_params(settings).get(), call.run(), &handle);
    detail::owner<kw_svm_model, kw_svm_model_free> owned(handle);
    call.finish(status);
    auto warnings = detail::last_svm_warnings();
    return model(owned.release(), std::move(warnings));
}

/// Predicts each row by a model that was trained without the row's fold. Classes are spread evenly over the folds.
inline validation cross_validate(const rows& examples, const params& settings, std::size_t folds,
                                 const run_options& run = {}) {
    detail::call call(run);
    std::vector<double> predictions(examples.size());
    auto score = detail::sized<kw_svm_score>();
    call.finish(kw_svm_cross_validate(examples.get(), detail::svm_params(settings).get(), folds, call.run(),
                                      predictions.data(), &score));

    validation result{};
    result.predictions = std::move(predictions);
    result.accuracy = score.accuracy;
    result.mean_squared_error = score.mean_squared_error;
    result.squared_correlation = score.squared_correlation;
    result.reached_limit = score.reached_limit != 0;
    result.warnings = detail::last_svm_warnings();
    return result;
}

/// Cross-validates every pair of C and gamma in the grid, on the same folds and sharing their work.
inline grid_result grid_search(const rows& examples, const params& settings, const grid& points = {},
                               const run_options& run = {}) {
    const auto fields = detail::grid_to_c(points);
    const auto cs = points.cs.empty() ? std::vector<double>{settings.c} : points.cs;
    const auto gammas = points.gammas.empty() ? std::vector<double>{settings.kernel.gamma} : points.gammas;
    std::vector<double> scores(cs.size() * gammas.size());

    std::size_t best = 0;
    char* heat_map = nullptr;
    detail::call call(run);
    const kw_status status = kw_svm_grid_search(examples.get(), detail::svm_params(settings).get(), &fields, call.run(),
                                                scores.data(), &best, &heat_map);
    const detail::owner<void, kw_free> owned(heat_map);
    call.finish(status);

    grid_result result{{}, {}, settings, heat_map, detail::last_svm_warnings()};
    for (const double gamma : gammas) {
        for (const double c : cs) result.points.push_back({c, gamma, scores[result.points.size()]});
    }
    result.best = result.points[best];
    result.best_params.c = result.best.c;
    result.best_params.kernel.gamma = result.best.gamma;
    return result;
}

} // namespace kernwerk::svm

#endif
