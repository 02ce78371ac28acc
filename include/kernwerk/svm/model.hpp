// Models of support vector machines, and prediction. Include kernwerk.hpp.
#ifndef KERNWERK_SVM_MODEL_HPP
#define KERNWERK_SVM_MODEL_HPP

#include <string_view>

#include "kernel.hpp"

namespace kernwerk::svm {

/// What a support vector machine learns. kernwerk.h describes each.
enum class task : std::int32_t {
    c_svc = KW_SVM_C_SVC,
    nu_svc = KW_SVM_NU_SVC,
    one_class = KW_SVM_ONE_CLASS,
    epsilon_svr = KW_SVM_EPSILON_SVR,
    nu_svr = KW_SVM_NU_SVR,
};

/// A trained or loaded model. It never changes. Its spans and rows live as long as it does; see kw_svm_model_info.
class model {
public:
    /// Takes over a C handle.
    explicit model(kw_svm_model* handle, std::vector<std::string> warnings = {})
        : handle_(handle), warnings_(std::move(warnings)) {
        detail::check(kw_svm_model_describe(handle, &info_));
        const char* load_warning = "";
        detail::check(kw_svm_model_load_warning(handle, &load_warning));
        if (*load_warning != '\0') warnings_.emplace_back(load_warning);
    }

    /// The model whose decision value is the sum of coefficients[k] * K(vectors[k], x), less `bias`.
    static model from_support_vectors(const rows& vectors, span<const double> coefficients, double bias,
                                      const svm::kernel& function) {
        detail::check_count(coefficients.size(), vectors.size(), "coefficients");
        const auto fields = function.fields();
        kw_svm_model* handle = nullptr;
        detail::check(kw_svm_model_from_vectors(vectors.get(), coefficients.data(), bias, &fields, &handle));
        return model(handle);
    }

    /// Reads a model file, ours or LIBSVM's.
    static model load(const std::string& path) {
        kw_svm_model* handle = nullptr;
        detail::check(kw_svm_model_load(path.c_str(), nullptr, &handle));
        return model(handle);
    }

    /// Reads the text of a model file.
    static model from_text(std::string_view text) {
        kw_svm_model* handle = nullptr;
        detail::check(kw_svm_model_from_memory(text.data(), text.size(), nullptr, &handle));
        return model(handle);
    }

    /// Writes a model file, whole or not at all.
    void save(const std::string& path) const { detail::check(kw_svm_model_save(get(), path.c_str(), nullptr)); }

    /// The text of the model's file.
    std::string to_text() const {
        char* text = nullptr;
        std::size_t length = 0;
        detail::check(kw_svm_model_to_memory(get(), nullptr, &text, &length));
        const detail::owner<void, kw_free> owned(text);
        return std::string(text, length);
    }

    svm::task task() const noexcept { return static_cast<svm::task>(info_.task); }
    svm::kernel kernel() const noexcept {
        return {static_cast<kernel_type>(info_.kernel), info_.gamma, info_.coef0, info_.degree};
    }
    bool is_one_against_rest() const noexcept { return info_.multiclass == KW_SVM_ONE_AGAINST_REST; }
    span<const std::int32_t> labels() const noexcept { return {info_.labels, info_.class_count}; }
    span<const std::size_t> class_sizes() const noexcept { return {info_.class_sizes, info_.class_count}; }
    std::size_t decision_count() const noexcept { return info_.decision_count; }
    std::size_t probability_count() const noexcept { return info_.probability_count; }
    double laplace_scale() const noexcept { return info_.laplace_scale; }
    span<const double> rho() const noexcept { return {info_.rho, info_.decision_count}; }
    span<const double> coefficients() const noexcept { return {info_.coefficients, info_.coefficient_count}; }
    span<const std::size_t> training_rows() const noexcept {
        return {info_.training_rows, info_.training_rows ? info_.vector_count : 0};
    }
    double objective() const noexcept { return info_.objective; }
    std::uint64_t iterations() const noexcept { return info_.iterations; }
    bool reached_limit() const noexcept { return info_.reached_limit != 0; }
    /// Warnings about the training, such as a single class, or about the file that it was read from.
    const std::vector<std::string>& warnings() const noexcept { return warnings_; }

    rows support_vectors() const {
        auto view = detail::sized<kw_svm_rows>();
        detail::check(kw_svm_model_vectors(get(), &view));
        return rows(view);
    }

    /// For the linear kernel, a sparse row for each decision function. Its value is the dot product with that, less
    /// rho.
    rows weights() const {
        auto view = detail::sized<kw_svm_rows>();
        detail::check(kw_svm_model_weights(get(), nullptr, &view));
        return rows(view);
    }

    const kw_svm_model* get() const noexcept { return handle_.get(); }

private:
    detail::owner<kw_svm_model, kw_svm_model_free> handle_;
    std::vector<std::string> warnings_;
    kw_svm_model_info info_ = detail::sized<kw_svm_model_info>();
};

/// A model that is packed for prediction. It may outlive the model.
class evaluator {
public:
    /// Batches use `run` too. On "cuda" the vectors go to the GPU now; on "auto", at the first batch that is large
    /// enough to run faster there.
    explicit evaluator(const model& source, run_options run = {})
        : run_(std::move(run)),
          decision_count_(source.decision_count()),
          probability_count_(source.probability_count()) {
        detail::call call(run_);
        kw_svm_evaluator* handle = nullptr;
        const kw_status status = kw_svm_evaluator_init(source.get(), call.run(), &handle);
        handle_.reset(handle);
        call.finish(status);
    }

    /// Each row's class, or its regression output.
    std::vector<double> predict(const rows& batch) const {
        std::vector<double> labels(batch.size());
        predict(batch, labels, {}, {}, run_);
        return labels;
    }

    /// model::decision_count() values for each row, row after row.
    std::vector<double> decision_values(const rows& batch) const {
        std::vector<double> decisions(batch.size() * decision_count_);
        predict(batch, {}, decisions, {}, run_);
        return decisions;
    }

    /// model::probability_count() values for each row, row after row.
    std::vector<double> probabilities(const rows& batch) const {
        detail::require(probability_count_ > 0, "the model has no probability estimates for its classes");
        std::vector<double> values(batch.size() * probability_count_);
        predict(batch, {}, {}, values, run_);
        return values;
    }

    /// Fills those spans that are not empty, in one pass. With probabilities, the label is the most probable class.
    void predict(const rows& batch, span<double> labels, span<double> decisions, span<double> probabilities,
                 const run_options& run) const {
        detail::call call(run);
        const kw_status status = kw_svm_evaluator_predict(
            get(), batch.get(), call.run(), optional_output(labels, batch.size(), "labels"),
            optional_output(decisions, batch.size() * decision_count_, "decisions"),
            optional_output(probabilities, batch.size() * probability_count_, "probabilities"));
        call.finish(status);
    }

    /// One row's class or regression output. It also fills those spans that are not empty, and allocates nothing.
    double predict(const row& features, span<double> decisions = {}, span<double> probabilities = {}) const {
        double label = 0;
        detail::check(kw_svm_evaluator_predict_row(
            get(), features.get(), &label, optional_output(decisions, decision_count_, "decisions"),
            optional_output(probabilities, probability_count_, "probabilities")));
        return label;
    }

    const kw_svm_evaluator* get() const noexcept { return handle_.get(); }

private:
    static double* optional_output(span<double> output, std::size_t needed, const char* name) {
        if (output.empty()) return nullptr;
        detail::check_count(output.size(), needed, name);
        return output.data();
    }

    detail::owner<kw_svm_evaluator, kw_svm_evaluator_free> handle_;
    run_options run_;
    std::size_t decision_count_;
    std::size_t probability_count_;
};

} // namespace kernwerk::svm

#endif
