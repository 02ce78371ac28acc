// Tables, and reports on what was learnt from them, for C++. Include kernwerk.hpp.
#ifndef KERNWERK_TABLE_HPP
#define KERNWERK_TABLE_HPP

#include <string_view>

#include "core.hpp"

namespace kernwerk {

namespace detail {

/// Splits texts that each end with a NUL.
inline std::vector<std::string> split_list(const char* texts, std::size_t length) {
    std::vector<std::string> list;
    for (std::size_t start = 0; start < length; start += list.back().size() + 1) list.emplace_back(texts + start);
    return list;
}

/// Splits and frees the list that `get` gives for a handle.
template <class Getter, class Handle>
std::vector<std::string> take_list(Getter get, Handle* handle) {
    char* texts = nullptr;
    std::size_t length = 0;
    check(get(handle, &texts, &length));
    const owner<void, kw_free> owned(texts);
    return split_list(texts, length);
}

} // namespace detail

/// How to read a table; see kw_table_options. What is empty or zero is guessed.
struct table_options {
    std::string label;
    std::string use_columns;
    std::string ignored_columns;
    std::string text_columns;
    std::string number_columns;
    std::string missing;
    char separator = 0;
    char decimal_mark = 0;
    std::optional<bool> header;
    std::optional<bool> quotes;
    std::size_t skip_lines = 0;
    bool keep_rows = false;
};

/// Rows with named columns, from CSV or its kin, ARFF or .npy. It never changes.
class table {
public:
    /// Reads a file, which may be packed with gzip.
    static table read(const std::string& path, const table_options& options = {}, const run_options& run = {}) {
        const auto fields = to_c(options);
        return table(detail::create<kw_table>(
            run, [&](const kw_run* job, auto handle) { return kw_table_read(path.c_str(), &fields, job, handle); }));
    }

    /// Reads the bytes of such a file.
    static table from_text(std::string_view text, const table_options& options = {}, const run_options& run = {}) {
        const auto fields = to_c(options);
        return table(detail::create<kw_table>(run, [&](const kw_run* job, auto handle) {
            return kw_table_from_memory(text.data(), text.size(), &fields, job, handle);
        }));
    }

    /// The number of rows below the header.
    std::size_t size() const {
        std::size_t count = 0;
        detail::check(kw_table_size(get(), &count));
        return count;
    }

    std::vector<std::string> names() const { return detail::take_list(kw_table_names, get()); }
    /// What was guessed, for the user to check.
    std::vector<std::string> notes() const { return detail::take_list(kw_table_notes, get()); }
    const kw_table* get() const noexcept { return handle_.get(); }

private:
    explicit table(kw_table* handle) noexcept : handle_(handle) {}

    static std::int32_t answer(std::optional<bool> given) noexcept {
        if (!given) return KW_GUESS;
        return *given ? KW_YES : KW_NO;
    }

    static kw_table_options to_c(const table_options& given) noexcept {
        auto fields = detail::sized<kw_table_options>();
        fields.label = detail::text_or_null(given.label);
        fields.use_columns = detail::text_or_null(given.use_columns);
        fields.ignored_columns = detail::text_or_null(given.ignored_columns);
        fields.text_columns = detail::text_or_null(given.text_columns);
        fields.number_columns = detail::text_or_null(given.number_columns);
        fields.missing = detail::text_or_null(given.missing);
        fields.separator = given.separator;
        fields.decimal_mark = given.decimal_mark;
        fields.header = answer(given.header);
        fields.quotes = answer(given.quotes);
        fields.skip_lines = given.skip_lines;
        fields.keep_rows = given.keep_rows;
        return fields;
    }

    detail::owner<kw_table, kw_table_free> handle_;
};

/// A figure of a report. kernwerk.h describes each.
enum class report_metric : std::int32_t {
    accuracy = KW_METRIC_ACCURACY,
    balanced_accuracy = KW_METRIC_BALANCED_ACCURACY,
    precision = KW_METRIC_PRECISION,
    recall = KW_METRIC_RECALL,
    f1 = KW_METRIC_F1,
    auc = KW_METRIC_AUC,
    rmse = KW_METRIC_RMSE,
    mae = KW_METRIC_MAE,
    r2 = KW_METRIC_R2,
};

/// How well predictions match the truth. Its spans and views live as long as it does; see kw_report_info.
class model_report {
public:
    /// Takes over a C handle.
    explicit model_report(kw_report* handle) : handle_(handle) { detail::check(kw_report_describe(handle, &info_)); }

    std::size_t rows() const noexcept { return info_.rows; }
    /// NaN if the figure does not apply, or is not defined for these rows.
    double value(report_metric metric) const noexcept { return info_.values[static_cast<std::size_t>(metric)]; }
    std::vector<std::string> class_names() const {
        return detail::split_list(info_.class_names, info_.class_names_length);
    }
    span<const double> precision() const noexcept { return {info_.precision, info_.class_count}; }
    span<const double> recall() const noexcept { return {info_.recall, info_.class_count}; }
    span<const double> f1() const noexcept { return {info_.f1, info_.class_count}; }
    span<const double> auc() const noexcept { return {info_.auc, info_.class_count}; }
    /// For each class, how many of its rows got each class.
    span<const std::uint64_t> confusion() const noexcept {
        return {info_.confusion, info_.class_count * info_.class_count};
    }
    std::string_view text() const noexcept { return info_.text; }
    std::string_view json() const noexcept { return info_.json; }

private:
    detail::owner<kw_report, kw_report_free> handle_;
    kw_report_info info_ = detail::sized<kw_report_info>();
};

} // namespace kernwerk

#endif
