// Support vector machines on tables, and svm-scale's scaling. Include kernwerk.hpp.
#ifndef KERNWERK_SVM_PIPELINE_HPP
#define KERNWERK_SVM_PIPELINE_HPP

#include "../svm.hpp"
#include "../table.hpp"

namespace kernwerk::svm {

/// How a table's numbers are scaled. kernwerk.h describes each.
enum class scale_type : std::int32_t {
    by_kernel = KW_SVM_SCALE_DEFAULT,
    standard = KW_SVM_SCALE_STANDARD,
    range = KW_SVM_SCALE_RANGE,
    none = KW_SVM_SCALE_NONE,
};

/// The best point of a search on a table.
struct tuned_params {
    params best_params;
    /// On the rows that were held out.
    model_report report;
    std::vector<std::string> warnings;
};

/// Learns a table's label column from its other columns; see kw_svm_steps.
struct pipeline {
    scale_type scale = scale_type::by_kernel;
    /// Weights each class by the inverse of its size.
    bool balanced = false;

    /// The model keeps the steps. Classes get the labels from 0, in the order of class_names().
    model train(const table& examples, const params& settings = {}, const run_options& run = {}) const {
        const auto steps = to_c();
        auto* trained = detail::create<kw_svm_model>(run, [&](const kw_run* job, auto handle) {
            return kw_svm_train_table(examples.get(), &steps, detail::svm_params(settings).get(), job, handle);
        });
        return model(trained, detail::last_svm_warnings());
    }

    /// Judges each point on the grid's folds if `holdout` is 0, and otherwise on that share of the rows.
    tuned_params tune(const table& examples, params settings, const grid& points, double holdout, report_metric metric,
                      const run_options& run = {}) const {
        const auto steps = to_c();
        const auto fields = detail::grid_to_c(points);
        model_report report(detail::create<kw_report>(run, [&](const kw_run* job, auto handle) {
            return kw_svm_tune_table(examples.get(), &steps, detail::svm_params(settings).get(), &fields, holdout,
                                     static_cast<std::int32_t>(metric), job, &settings.c, &settings.kernel.gamma,
                                     handle);
        }));
        return {std::move(settings), std::move(report), detail::last_svm_warnings()};
    }

private:
    kw_svm_steps to_c() const noexcept { return {sizeof(kw_svm_steps), static_cast<std::int32_t>(scale), balanced}; }
};

struct encoded_table {
    /// For an evaluator. They have labels if the table has their column.
    data examples;
    /// These count the categories that training did not see.
    std::vector<std::string> warnings;
};

/// Finds the columns of a pipeline's model in a table, and prepares them as in training.
inline encoded_table encode_table(const model& trained, const table& source, const run_options& run = {}) {
    data encoded(detail::create<kw_svm_data>(run, [&](const kw_run* job, auto handle) {
        return kw_svm_model_encode(trained.get(), source.get(), job, handle);
    }));
    return {std::move(encoded), detail::last_svm_warnings()};
}

/// Judges such a model's predictions for the rows that have a label.
inline model_report report_on(const model& trained, const table& source, const run_options& run = {}) {
    return model_report(detail::create<kw_report>(run, [&](const kw_run* job, auto handle) {
        return kw_svm_model_report(trained.get(), source.get(), job, handle);
    }));
}

/// The name of each label from 0. Only a pipeline's classifier has any.
inline std::vector<std::string> class_names(const model& trained) {
    return detail::take_list(kw_svm_model_class_names, trained.get());
}

/// The name of each feature, such as "age" or "city=Bern". Only a pipeline's model has any.
inline std::vector<std::string> feature_names(const model& trained) {
    return detail::take_list(kw_svm_model_feature_names, trained.get());
}

/// The range of each feature, and what it is stretched over. Each method does what its kw_svm_scaling function does.
class scaling {
public:
    static scaling fit(const rows& examples, double lower = -1, double upper = 1, double label_lower = 0,
                       double label_upper = 0) {
        kw_svm_scaling* handle = nullptr;
        detail::check(kw_svm_scaling_fit(examples.get(), lower, upper, label_lower, label_upper, &handle));
        return scaling(handle);
    }

    static scaling load(const std::string& path) {
        kw_svm_scaling* handle = nullptr;
        detail::check(kw_svm_scaling_load(path.c_str(), &handle));
        return scaling(handle);
    }

    data apply(const rows& examples) const {
        kw_svm_data* scaled = nullptr;
        detail::check(kw_svm_scaling_apply(handle_.get(), examples.get(), &scaled));
        return data(scaled);
    }

    void save(const std::string& path) const { detail::check(kw_svm_scaling_save(handle_.get(), path.c_str())); }

private:
    explicit scaling(kw_svm_scaling* handle) noexcept : handle_(handle) {}

    detail::owner<kw_svm_scaling, kw_svm_scaling_free> handle_;
};

} // namespace kernwerk::svm

#endif
