// Kernel functions, and kernel values for a solver of the caller's. Include kernwerk.hpp.
#ifndef KERNWERK_SVM_KERNEL_HPP
#define KERNWERK_SVM_KERNEL_HPP

#include "rows.hpp"

namespace kernwerk::svm {

/// kernwerk.h gives the formulas.
enum class kernel_type : std::int32_t {
    linear = KW_SVM_LINEAR,
    polynomial = KW_SVM_POLYNOMIAL,
    rbf = KW_SVM_RBF,
    sigmoid = KW_SVM_SIGMOID,
    precomputed = KW_SVM_PRECOMPUTED,
    chi2 = KW_SVM_CHI2,
    nchi2 = KW_SVM_NCHI2,
    exp_chi2 = KW_SVM_EXP_CHI2,
};

/// A kernel function. In training, a gamma of 0 stands for 1 / the number of features.
struct kernel {
    kernel_type type = kernel_type::rbf;
    double gamma = 0;
    double coef0 = 0;
    std::int32_t degree = 3;

    static kernel linear() noexcept { return {kernel_type::linear}; }
    static kernel polynomial(double gamma, double coef0, std::int32_t degree) noexcept {
        return {kernel_type::polynomial, gamma, coef0, degree};
    }
    static kernel rbf(double gamma) noexcept { return {kernel_type::rbf, gamma}; }
    static kernel sigmoid(double gamma, double coef0) noexcept { return {kernel_type::sigmoid, gamma, coef0}; }
    static kernel precomputed() noexcept { return {kernel_type::precomputed}; }
    static kernel chi2() noexcept { return {kernel_type::chi2}; }
    static kernel nchi2() noexcept { return {kernel_type::nchi2}; }
    static kernel exp_chi2(double gamma) noexcept { return {kernel_type::exp_chi2, gamma}; }

    kw_svm_kernel_params fields() const noexcept {
        auto fields = detail::sized<kw_svm_kernel_params>();
        fields.kernel = static_cast<std::int32_t>(type);
        fields.degree = degree;
        fields.gamma = gamma;
        fields.coef0 = coef0;
        return fields;
    }

    /// K(x, z), computed on the calling thread.
    double operator()(const row& x, const row& z) const {
        const auto function = fields();
        double value = 0;
        detail::check(kw_svm_kernel_value(&function, x.get(), z.get(), &value));
        return value;
    }
};

/// Rows that are packed on a device, to give their kernel values.
class kernel_matrix {
public:
    /// Packs a copy of the rows on the run's device. Their labels are Y below; without labels, Y is all 1.
    kernel_matrix(const rows& source, const kernel& function, const run_options& run = {}) : size_(source.size()) {
        detail::call call(run);
        const auto fields = function.fields();
        kw_svm_kernel* handle = nullptr;
        const kw_status status = kw_svm_kernel_init(source.get(), &fields, call.run(), &handle);
        handle_.reset(handle);
        call.finish(status);
    }

    /// The number of rows.
    std::size_t size() const noexcept { return size_; }

    /// K(i, j), without labels.
    float product(std::size_t i, std::size_t j) const {
        float value = 0;
        detail::check(kw_svm_kernel_product(get(), i, j, &value));
        return value;
    }

    /// K(i, i) for every row.
    std::vector<float> diagonal() const {
        std::vector<float> values(size_);
        detail::check(kw_svm_kernel_diagonal(get(), values.data()));
        return values;
    }

    /// Exchanges two rows, with their labels, as a shrinking solver does. Later calls count the rows in the new order.
    void swap_index(std::size_t i, std::size_t j) { detail::check(kw_svm_kernel_swap_index(handle_.get(), i, j)); }

    /// Sets products[k] to Y[i] * Y[k] * K(i, k) for every row k, or for as many of the first rows as it has room for.
    void all_products(std::size_t i, span<float> products) const {
        if (products.size() > size_) detail::check_count(products.size(), size_, "products");
        detail::check(kw_svm_kernel_first_products(get(), i, products.size(), products.data()));
    }

    /// The same for each of `numbers` in turn, with size() products for each.
    void all_products(span<const std::size_t> numbers, span<float> products) const {
        detail::check_count(products.size(), numbers.size() * size_, "products");
        detail::check(kw_svm_kernel_all_products(get(), numbers.data(), numbers.size(), products.data()));
    }

    /// The same into device memory, queued on `stream`.
    void all_products_device(span<const std::size_t> numbers, span<float> products, void* stream = nullptr) const {
        detail::check_count(products.size(), numbers.size() * size_, "products");
        detail::check(
            kw_svm_kernel_all_products_device(get(), numbers.data(), numbers.size(), products.data(), stream));
    }

    const kw_svm_kernel* get() const noexcept { return handle_.get(); }

private:
    detail::owner<kw_svm_kernel, kw_svm_kernel_free> handle_;
    std::size_t size_;
};

} // namespace kernwerk::svm

#endif
