// Lazy associative classification for C++. Include kernwerk.hpp.
#ifndef KERNWERK_LAC_HPP
#define KERNWERK_LAC_HPP

#include "table.hpp"

namespace kernwerk::lac {

/// A set of items. An item is any text without a NUL, so one from a table should name its column.
using row = std::vector<std::string>;

enum class scoring : std::int32_t { average = KW_LAC_AVERAGE, sum = KW_LAC_SUM };

/// What counts as a rule, and how rules vote.
struct params {
    // [[[cog cpp.fields(LAC) ]]]
    /// Maximum number of items per rule. It must be 1 to 6.
    std::size_t max_items = 3;
    /// Minimum number of training rows that have a rule's items and class. It must be at least 1.
    std::uint32_t min_count = 1;
    /// How a class's rules make its score.
    scoring score = scoring::average;
    /// Raises the minimum count to this share, rounded down, of the training rows that share an item with the
    /// test row. It must be from 0 to 1.
    double min_support = 0;
    /// Minimum confidence of a rule. It must be from 0 to 1.
    double min_conf = 0;
    // [[[end]]]
};

/// A class for each row, and for each row and class the probability, the sum of the confidences and the rules.
struct predictions {
    std::vector<std::uint32_t> classes;
    std::vector<double> probabilities;
    std::vector<double> points;
    std::vector<std::uint64_t> rules;
};

struct rule {
    row items;
    /// The number of training rows that have the items and the class.
    std::uint32_t count;
    double confidence;
};

/// Training rows. Each method does what the kw_lac function of its name does.
class classifier {
public:
    explicit classifier(run_options run = {}) : run_(std::move(run)) {
        handle_.reset(detail::create<kw_lac>(run_, [](const kw_run*, auto handle) { return kw_lac_create(handle); }));
    }

    static classifier from_table(const table& examples, bool skip_missing = false, run_options run = {}) {
        auto* made = detail::create<kw_lac>(run, [&](const kw_run* job, auto handle) {
            return kw_lac_from_table(examples.get(), skip_missing, job, handle);
        });
        return classifier(made, std::move(run));
    }

    /// `settings` takes the parameters that were saved.
    static classifier load(span<const std::uint8_t> bytes, params& settings, run_options run = {}) {
        auto saved = detail::sized<kw_lac_params>();
        kw_lac* handle = nullptr;
        detail::check(kw_lac_load(bytes.data(), bytes.size(), &saved, &handle));
        settings = {saved.max_items, saved.min_count, static_cast<scoring>(saved.score), saved.min_support,
                    saved.min_conf};
        return classifier(handle, std::move(run));
    }

    std::vector<std::uint8_t> save(const params& settings) const {
        const std::lock_guard lock(mutex_);
        const kw_lac_params fields = to_c(settings);
        std::uint8_t* bytes = nullptr;
        std::size_t length = 0;
        detail::check(kw_lac_save(handle_.get(), &fields, &bytes, &length));
        const detail::owner<void, kw_free> owned(bytes);
        return {bytes, bytes + length};
    }

    std::vector<row> bin(const table& source) const {
        const std::lock_guard lock(mutex_);
        char* items = nullptr;
        std::size_t length = 0;
        detail::run_job(
            run_, [&](const kw_run* job) { return kw_lac_bin(handle_.get(), source.get(), job, &items, &length); });
        const detail::owner<void, kw_free> owned(items);

        std::vector<row> rows;
        row open_row;
        for (auto& item : detail::split_list(items, length)) {
            if (item.empty()) {
                rows.push_back(std::exchange(open_row, {}));
            } else {
                open_row.push_back(std::move(item));
            }
        }
        return rows;
    }

    model_report report(const table& source, const params& settings = {}) const {
        const std::lock_guard lock(mutex_);
        const kw_lac_params fields = to_c(settings);
        return model_report(detail::create<kw_report>(run_, [&](const kw_run* job, auto handle) {
            return kw_lac_report(handle_.get(), source.get(), &fields, job, handle);
        }));
    }

    std::vector<std::string> class_names() const {
        const std::lock_guard lock(mutex_);
        return detail::take_list(kw_lac_class_names, handle_.get());
    }

    std::size_t class_count() const {
        const std::lock_guard lock(mutex_);
        return class_count_;
    }

    void add(const std::vector<row>& rows, const std::vector<std::uint32_t>& classes) {
        detail::require(classes.size() == rows.size(), "there must be a class for each row");
        const packed_rows packed(rows);
        const std::lock_guard lock(mutex_);
        detail::check(kw_lac_add(handle_.get(), packed.items.data(), packed.lengths.data(), rows.size(), classes.data(),
                                 &class_count_));
    }

    predictions predict(const std::vector<row>& rows, const params& settings = {}) const {
        const packed_rows packed(rows);
        const std::lock_guard lock(mutex_);
        const kw_lac_params fields = to_c(settings);

        predictions found;
        found.classes.resize(rows.size());
        found.probabilities.resize(rows.size() * class_count_);
        found.points.resize(rows.size() * class_count_);
        found.rules.resize(rows.size() * class_count_);
        detail::run_job(run_, [&](const kw_run* c_run) {
            return kw_lac_predict(handle_.get(), packed.items.data(), packed.lengths.data(), rows.size(), &fields,
                                  c_run, class_count_, found.classes.data(), found.probabilities.data(),
                                  found.points.data(), found.rules.data());
        });
        return found;
    }

    std::vector<rule> explain(const row& items, std::uint32_t class_number, std::size_t most,
                              const params& settings = {}) const {
        const packed_rows packed(span<const row>(&items, 1));
        const kw_lac_params fields = to_c(settings);
        detail::call call(run_);
        rule_collector collector{call, {}};
        call.finish(kw_lac_explain(handle_.get(), packed.items.data(), items.size(), class_number, most, &fields,
                                   call.run(), rule_collector::add, &collector));
        return std::move(collector.rules);
    }

    /// Returns the accuracy in cross-validation.
    double tune(params& settings) const {
        kw_lac_params fields = to_c(settings);
        double accuracy = 0;
        detail::run_job(run_,
                        [&](const kw_run* c_run) { return kw_lac_tune(handle_.get(), &fields, c_run, &accuracy); });
        settings.max_items = fields.max_items;
        settings.min_conf = fields.min_conf;
        settings.score = static_cast<scoring>(fields.score);
        return accuracy;
    }

private:
    classifier(kw_lac* handle, run_options run) : run_(std::move(run)), handle_(handle) {
        class_count_ = class_names().size();
    }

    /// Rows as the C functions take them. It points into their strings.
    struct packed_rows {
        explicit packed_rows(span<const row> rows) {
            for (const row& each : rows) {
                lengths.push_back(each.size());
                for (const std::string& item : each) {
                    detail::require(item.find('\0') == std::string::npos, "an item holds a NUL");
                    items.push_back(item.c_str());
                }
            }
        }

        std::vector<const char*> items;
        std::vector<std::size_t> lengths;
    };

    /// A kw_rule_fn that keeps the rules.
    struct rule_collector {
        detail::call& call;
        std::vector<rule> rules;

        static void add(void* user, const char* const* items, std::size_t item_count, std::uint32_t count,
                        double confidence) noexcept {
            auto& self = *static_cast<rule_collector*>(user);
            self.call.run_callback(false, [&] {
                self.rules.push_back({row(items, items + item_count), count, confidence});
                return true;
            });
        }
    };

    static kw_lac_params to_c(const params& given) noexcept {
        auto fields = detail::sized<kw_lac_params>();
        // [[[cog cpp.to_c(LAC, "fields") ]]]
        fields.max_items = given.max_items;
        fields.min_count = given.min_count;
        fields.score = static_cast<std::int32_t>(given.score);
        fields.min_support = given.min_support;
        fields.min_conf = given.min_conf;
        // [[[end]]]
        return fields;
    }

    run_options run_;
    detail::owner<kw_lac, kw_lac_free> handle_;
    mutable detail::owner_mutex mutex_;
    std::size_t class_count_ = 0;
};

} // namespace kernwerk::lac

#endif
