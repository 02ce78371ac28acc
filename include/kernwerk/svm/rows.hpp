// The input of support vector machines. Include kernwerk.hpp.
#ifndef KERNWERK_SVM_ROWS_HPP
#define KERNWERK_SVM_ROWS_HPP

#include "../core.hpp"

namespace kernwerk::detail {

inline void check_count(std::size_t found, std::size_t needed, const char* name) {
    if (found == needed) return;
    throw error(KW_INVALID_ARGUMENT,
                std::string(name) + " has " + std::to_string(found) + " elements, but needs " + std::to_string(needed));
}

template <class Fields>
void set_values(Fields& fields, const float* values) noexcept {
    fields.values_f32 = values;
}

template <class Fields>
void set_values(Fields& fields, const double* values) noexcept {
    fields.values_f64 = values;
}

} // namespace kernwerk::detail

namespace kernwerk::svm {

/// The index of the first dense column in sparse rows: one in LIBSVM's files, zero in SciPy and Eigen.
enum class index_base : std::size_t { zero = 0, one = 1 };

/// A view of one row of features. `values` is any contiguous container of float or double, and must outlive the view.
class row {
public:
    template <class Values>
    static row dense(const Values& values) noexcept {
        auto fields = detail::sized<kw_svm_row>();
        fields.count = std::size(values);
        detail::set_values(fields, std::data(values));
        return row(fields);
    }

    template <class Values>
    static row sparse(span<const std::uint32_t> indices, const Values& values, index_base base) {
        detail::check_count(indices.size(), std::size(values), "indices");
        row view = dense(values);
        view.fields_.indices = indices.data();
        view.fields_.index_base = static_cast<std::size_t>(base);
        return view;
    }

    explicit row(const kw_svm_row& fields) noexcept : fields_(fields) {}

    /// The number of stored values.
    std::size_t size() const noexcept { return fields_.count; }
    /// The feature of a stored value, numbered as in LIBSVM's files: the first dense column is feature 1.
    std::size_t feature(std::size_t entry) const noexcept {
        return fields_.indices ? fields_.indices[entry] + 1 - fields_.index_base : entry + 1;
    }
    double value(std::size_t entry) const noexcept {
        return fields_.values_f32 ? fields_.values_f32[entry] : fields_.values_f64[entry];
    }
    const kw_svm_row* get() const noexcept { return &fields_; }

private:
    kw_svm_row fields_;
};

/// A view of rows of features, dense or sparse (CSR), perhaps with labels and weights. The arrays must outlive it.
class rows {
public:
    /// Rows of `columns` values, stored row after row.
    template <class Values>
    static rows dense(const Values& values, std::size_t columns) {
        if (columns == 0 || std::size(values) % columns != 0) {
            throw error(KW_INVALID_ARGUMENT, std::to_string(std::size(values)) + " values do not make rows of " +
                                                 std::to_string(columns) + " columns");
        }
        auto fields = detail::sized<kw_svm_rows>();
        fields.count = std::size(values) / columns;
        fields.columns = columns;
        detail::set_values(fields, std::data(values));
        return rows(fields);
    }

    /// Row i has the indices and values from offsets[i] up to offsets[i + 1].
    template <class Values>
    static rows sparse(span<const std::uint64_t> offsets, span<const std::uint32_t> indices, const Values& values,
                       index_base base) {
        detail::check_count(indices.size(), std::size(values), "indices");
        if (offsets.empty() || offsets[offsets.size() - 1] > indices.size()) {
            throw error(KW_INVALID_ARGUMENT, "offsets must be rows + 1 positions in the indices");
        }
        auto fields = detail::sized<kw_svm_rows>();
        fields.count = offsets.size() - 1;
        fields.offsets = offsets.data();
        fields.indices = indices.data();
        fields.index_base = static_cast<std::size_t>(base);
        detail::set_values(fields, std::data(values));
        return rows(fields);
    }

    explicit rows(const kw_svm_rows& fields) noexcept : fields_(fields) {}

    /// These rows with a class, which is a whole number, or a regression target for each.
    [[nodiscard]] rows with_labels(span<const double> labels) const {
        return with(&kw_svm_rows::labels, labels, "labels");
    }
    /// These rows with a weight of 0 or more for each, which multiplies its C in training.
    [[nodiscard]] rows with_weights(span<const double> weights) const {
        return with(&kw_svm_rows::weights, weights, "weights");
    }
    /// These dense rows, for values in device memory that were written on `stream`. kernwerk.h has the rules. The host
    /// cannot read a single row of those.
    [[nodiscard]] rows on_device(void* stream = nullptr) const noexcept {
        rows copy = *this;
        copy.fields_.on_device = 1;
        copy.fields_.stream = stream;
        return copy;
    }

    std::size_t size() const noexcept { return fields_.count; }
    span<const double> labels() const noexcept { return {fields_.labels, fields_.labels ? size() : 0}; }
    const kw_svm_rows* get() const noexcept { return &fields_; }

    row operator[](std::size_t number) const noexcept {
        const bool is_sparse = fields_.offsets != nullptr;
        const std::size_t start = is_sparse ? fields_.offsets[number] : number * fields_.columns;
        const auto from_start = [start](auto* array) { return array ? array + start : nullptr; };

        auto fields = detail::sized<kw_svm_row>();
        fields.count = is_sparse ? fields_.offsets[number + 1] - start : fields_.columns;
        fields.indices = from_start(fields_.indices);
        fields.index_base = fields_.index_base;
        fields.values_f32 = from_start(fields_.values_f32);
        fields.values_f64 = from_start(fields_.values_f64);
        return row(fields);
    }

protected:
    rows(const kw_svm_rows& fields, std::shared_ptr<const void> arrays) noexcept
        : fields_(fields), arrays_(std::move(arrays)) {}

private:
    rows with(const double* kw_svm_rows::* field, span<const double> values, const char* name) const {
        detail::check_count(values.size(), size(), name);
        rows copy = *this;
        copy.fields_.*field = values.data();
        return copy;
    }

    kw_svm_rows fields_;
    /// Keeps the arrays alive, if the library owns them.
    std::shared_ptr<const void> arrays_;
};

/// Rows and labels that the library owns, such as a data file's. Its arrays live as long as any rows made from it.
class data : public rows {
public:
    /// Takes over a C handle.
    explicit data(kw_svm_data* handle) : data(owner(handle)) {}

    /// Reads a file in LIBSVM's format on all of the run's threads.
    static data read(const std::string& path, const run_options& run = {}) {
        detail::call call(run);
        kw_svm_data* handle = nullptr;
        const kw_status status = kw_svm_data_read(path.c_str(), call.run(), &handle);
        owner owned(handle);
        call.finish(status);
        return data(std::move(owned));
    }

private:
    using owner = detail::owner<kw_svm_data, kw_svm_data_free>;

    explicit data(owner&& handle) : data(view_of(handle.get()), std::move(handle)) {}
    data(const kw_svm_rows& view, owner&& handle) : rows(view, std::move(handle)) {}

    static kw_svm_rows view_of(const kw_svm_data* handle) {
        auto view = detail::sized<kw_svm_rows>();
        detail::check(kw_svm_data_rows(handle, &view));
        return view;
    }
};

} // namespace kernwerk::svm

#endif
