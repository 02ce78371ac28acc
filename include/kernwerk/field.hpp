// Pheromone fields for C++. Include kernwerk.hpp.
#ifndef KERNWERK_FIELD_HPP
#define KERNWERK_FIELD_HPP

#include "core.hpp"

namespace kernwerk {

/// A grid of floats that diffuse and evaporate. Each method does what the kw_field function of its name does.
class field {
public:
    enum class edges : std::int32_t {
        torus = KW_FIELD_TORUS,
        clamp = KW_FIELD_CLAMP,
        keep = KW_FIELD_KEEP,
        sink = KW_FIELD_SINK,
    };
    enum class direction : std::int32_t {
        maximum = KW_FIELD_MAXIMUM,
        minimum = KW_FIELD_MINIMUM,
        sobel = KW_FIELD_SOBEL,
    };

    struct options {
        std::size_t width = 0;
        std::size_t height = 0;
        field::edges edges = field::edges::torus;
        std::uint32_t neighbours = 8;
        bool walls = false;
    };

    /// Statistics of all cells but the walls.
    struct figures {
        float minimum;
        float maximum;
        double sum;
        std::uint64_t steps;
    };

    using coordinates = span<const std::int32_t>;

    explicit field(const options& shape, const run_options& run = {}) : size_(shape.width * shape.height) {
        auto fields = detail::sized<kw_field_options>();
        fields.width = shape.width;
        fields.height = shape.height;
        fields.edges = static_cast<std::int32_t>(shape.edges);
        fields.neighbours = shape.neighbours;
        fields.walls = shape.walls;
        state_->handle.reset(detail::create<kw_field>(
            run, [&](const kw_run* c_run, auto handle) { return kw_field_create(&fields, c_run, handle); }));
    }

    void set_rates(float diffusion, float evaporation) {
        detail::check(kw_field_set_rates(get(), diffusion, evaporation));
    }

    void step(std::uint64_t steps = 1, const run_options& run = {}) {
        detail::run_job(run, [&](const kw_run* c_run) { return kw_field_step(get(), steps, c_run); });
    }

    static void step_all(const std::vector<field*>& fields, std::uint64_t steps = 1, const run_options& run = {}) {
        std::vector<kw_field*> handles;
        for (const field* each : fields) handles.push_back(each ? each->get() : nullptr);
        detail::run_job(
            run, [&](const kw_run* c_run) { return kw_field_step_all(handles.data(), handles.size(), steps, c_run); });
    }

    /// Waits until the queued steps are done.
    void wait() { detail::check(kw_field_wait(get())); }

    void deposit(coordinates xs, coordinates ys, span<const float> amounts) {
        detail::check(
            kw_field_deposit(get(), xs.data(), ys.data(), amounts.data(), count_cells(xs, ys, amounts.size())));
    }
    void set(coordinates xs, coordinates ys, span<const float> values) {
        detail::check(kw_field_set(get(), xs.data(), ys.data(), values.data(), count_cells(xs, ys, values.size())));
    }
    void sample(coordinates xs, coordinates ys, span<float> values) {
        detail::check(kw_field_sample(get(), xs.data(), ys.data(), values.data(), count_cells(xs, ys, values.size())));
    }
    void directions(direction kind, coordinates xs, coordinates ys, span<std::int32_t> degrees) {
        detail::check(kw_field_directions_at(get(), static_cast<std::int32_t>(kind), xs.data(), ys.data(),
                                             degrees.data(), count_cells(xs, ys, degrees.size())));
    }

    void directions(direction kind, span<std::int32_t> degrees) {
        detail::check(kw_field_directions(get(), static_cast<std::int32_t>(kind), all_cells(degrees)));
    }
    void write(span<const float> values) { detail::check(kw_field_write(get(), all_cells(values))); }
    void read(span<float> values) { detail::check(kw_field_read(get(), all_cells(values))); }
    void window_mean(std::size_t radius, span<float> means) {
        detail::check(kw_field_window_mean(get(), radius, all_cells(means)));
    }
    void circular_mean(std::size_t radius, span<float> means) {
        detail::check(kw_field_circular_mean(get(), radius, all_cells(means)));
    }

    /// These three take device memory, in the order of `stream`. kernwerk.h has the rules.
    void write_device(span<const float> values, void* stream = nullptr) {
        detail::check(kw_field_write_device(get(), all_cells(values), stream));
    }
    void read_device(span<float> values, void* stream = nullptr) {
        detail::check(kw_field_read_device(get(), all_cells(values), stream));
    }
    void directions_device(direction kind, span<std::int32_t> degrees, void* stream = nullptr) {
        detail::check(kw_field_directions_device(get(), static_cast<std::int32_t>(kind), all_cells(degrees), stream));
    }

    figures statistics() {
        figures found{};
        detail::check(kw_field_statistics(get(), &found.minimum, &found.maximum, &found.sum, &found.steps));
        return found;
    }

    /// The cells, to read and write between calls, as after kw_field_attach. They live as long as the field.
    span<float> cells() {
        const std::lock_guard lock(mutex_);
        if (!state_ || state_->cells.empty()) {
            std::vector<float> storage(size_);
            detail::check(kw_field_attach(get(), storage.data()));
            state_->cells = std::move(storage);
        }
        return state_->cells;
    }

private:
    /// Kept together, so that the handle is always freed before the cells, even in an assignment.
    struct state {
        std::vector<float> cells;
        detail::owner<kw_field, kw_field_free> handle;
    };

    /// Null after a move, which the C functions refuse.
    kw_field* get() const noexcept { return state_ ? state_->handle.get() : nullptr; }

    static std::size_t count_cells(coordinates xs, coordinates ys, std::size_t values) {
        detail::require(xs.size() == values && ys.size() == values, "there must be an x and a y for each value");
        return values;
    }

    template <class T>
    T* all_cells(span<T> values) const {
        detail::require(values.size() == size_, "the array must have a value for each cell");
        return values.data();
    }

    std::size_t size_;
    detail::owner_mutex mutex_;
    std::unique_ptr<state> state_ = std::make_unique<state>();
};

} // namespace kernwerk

#endif
