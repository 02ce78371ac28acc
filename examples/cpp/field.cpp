// Lets a scent spread, and follows it back to its source.
#include <cmath>
#include <kernwerk.hpp>

std::string field_example(const kernwerk::run_options& run) {
    kernwerk::field field({512, 512}, run);
    field.set_rates(0.9f, 0.001f);
    int source_x[] = {300}, source_y[] = {200}, x[] = {220}, y[] = {260}, degrees[1];
    const float amount[] = {1e6f};
    field.deposit(source_x, source_y, amount);
    field.step(1000);
    for (int move = 0; move < 80; ++move) {
        field.directions(kernwerk::field::direction::maximum, x, y, degrees);
        x[0] += std::lround(std::cos(degrees[0] * M_PI / 180)), y[0] += std::lround(std::sin(degrees[0] * M_PI / 180));
    }
    return "the scent of 300, 200 leads from 220, 260 to " + std::to_string(x[0]) + ", " + std::to_string(y[0]);
}
