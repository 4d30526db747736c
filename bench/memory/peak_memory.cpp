// Usage: peak_memory THREADS [SPEC]. Cross-validates 500,000 x 100 floats that the program holds, by the default plan,
// and prints its peak resident memory over theirs. Without a spec, the model takes row numbers and reads the floats
// where they lie.

#include <foldspan/foldspan.hpp>

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <numeric>

namespace {

using namespace foldspan;

constexpr std::size_t rows = 500'000;
constexpr std::size_t cols = 100;

/// Regresses the target on each column by itself, and adds the fits up.
Model marginal_regression(const std::vector<float>& cells) {
    const auto row_at = [&cells](double number) {
        return std::span(cells).subspan(static_cast<std::size_t>(number) * cols, cols);
    };
    const auto fit = [row_at](const Training& training, Context& /*context*/) -> Predictor {
        std::vector<double> slopes(cols);
        std::vector<double> squares(cols);
        for (std::size_t i = 0; i < training.features.rows; ++i) {
            const std::span<const float> row = row_at(training.features[i][0]);
            for (std::size_t col = 0; col < cols; ++col) {
                const double value = row[col];
                slopes[col] += value * training.targets[i];
                squares[col] += value * value;
            }
        }
        std::ranges::transform(slopes, squares, slopes.begin(), std::divides());
        return [row_at, slopes](Rows numbers, MutableRows out) {
            for (std::size_t i = 0; i < numbers.rows; ++i) {
                out[i][0] = std::inner_product(slopes.begin(), slopes.end(), row_at(numbers[i][0]).begin(), 0.0);
            }
        };
    };
    return make_model({.identity = "marginal", .regression = Output::values, .takes_row_numbers = true}, fit);
}

}  // namespace

int main(int argc, char** argv) try {
    Random random(1, "cells");
    std::vector<float> cells(rows * cols);
    std::ranges::generate(cells, [&] { return static_cast<float>(random.uniform() - 0.5); });
    std::vector<double> targets(rows);
    for (std::size_t row = 0; row < rows; ++row) {
        targets[row] = double{cells[row * cols]} + random.uniform() - 0.5;
    }
    const Dataset data = Dataset::regression(view(cells.data(), rows, cols), std::move(targets));
    const Model model = argc > 2 ? parse_model(argv[2]) : marginal_regression(cells);
    Options options;
    options.threads = argc > 1 ? std::stoul(argv[1]) : 1;
    const Result result = evaluate(data, {model}, KFold{}, options);

    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    const double peak = 1024 * static_cast<double>(usage.ru_maxrss);
    fmt::print("R2 {:.3f} in {:.1f} s; peak {:.0f} MB, {:.2f} times the floats\n",
               result.models[0].metric("r2").estimate, result.run.seconds, peak / 1e6,
               peak / (rows * cols * sizeof(float)));
    return 0;
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
}
