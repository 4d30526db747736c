// The calls that docs/api.md shows. Run it from the project's root.

#include <foldspan/foldspan.hpp>

#include <algorithm>
#include <cmath>
#include <iostream>

namespace {

void compare_models(const foldspan::Dataset& data) {
    const std::vector models{foldspan::pls({.components = 12}),
                             foldspan::pipeline({foldspan::scale()}, foldspan::ridge({.alpha = 0.01})),
                             foldspan::parse_model("tuned=snv | pls(components=1..15)")};
    const auto result = foldspan::evaluate(data, models, foldspan::KFold{.folds = 10, .repeats = 5},
                                           {.statistics = {.seed = 1, .level = 0.9}, .threads = 2});
    const auto& rmse = result.models[0].metric("rmse");
    std::cout << rmse.estimate << " [" << rmse.low << ", " << rmse.high << "]\n" << foldspan::text_report(result);
}

void use_own_metric_and_plan(const foldspan::Dataset& data) {
    const auto worst_error = [](const foldspan::Scored& scored) {
        double worst = 0;
        for (std::size_t row = 0; row < scored.truth.size(); ++row) {
            worst = std::max(worst, std::abs(scored.predicted[row] - scored.truth[row]));
        }
        return worst;
    };
    const auto odd_and_even = [&data](std::size_t /*repeat*/, std::size_t fold) {
        foldspan::Split split;
        for (foldspan::Index row = 0; row < data.features().rows; ++row) {
            (data.observations().units[row] % 2 == fold ? split.test : split.train).push_back(row);
        }
        return split;
    };
    const auto result = foldspan::evaluate(data, {foldspan::pls({.components = 12})},
                                           foldspan::CustomSplits{.folds = {2}, .make = odd_and_even},
                                           {.metrics = {{"worst_error", foldspan::Better::lower, worst_error}}});
    std::cout << "Worst error: " << result.models[0].metric("worst_error").fold_mean << '\n';
}

/// The model here is the training rows' mean.
void run_own_loop(const foldspan::Dataset& data) {
    const auto& targets = data.observations().targets;
    const auto& units = data.observations().units;
    foldspan::HeldOutLosses held_out;
    const auto fit_and_test = [&](std::size_t repeat, std::size_t fold, const foldspan::Split& split) {
        double predicted = 0;
        for (const foldspan::Index row : split.train) {
            predicted += targets[row] / static_cast<double>(split.train.size());
        }
        for (const foldspan::Index row : split.test) {
            held_out.losses.push_back(std::abs(predicted - targets[row]));
            held_out.units.push_back(units[row]);
            held_out.folds.push_back(static_cast<foldspan::Index>(fold));
            held_out.repeats.push_back(static_cast<foldspan::Index>(repeat));
        }
    };
    foldspan::for_each_split(data, foldspan::KFold{}, 0, fit_and_test);
    const foldspan::Estimate mae = foldspan::loss_interval(held_out);
    std::cout << "MAE of the mean: " << mae.estimate << " [" << mae.low << ", " << mae.high << "]\n";
}

/// The model here looks up one column of its own, and adds the mean of what that leaves of the training targets.
void keep_own_data(const std::vector<float>& readings, const std::vector<double>& targets) {
    const auto reading = [&readings](std::span<const double> number) {
        return double{readings[static_cast<std::size_t>(number[0])]};
    };
    const auto fit = [reading](const foldspan::Training& training, foldspan::Context& /*context*/) {
        double sum = 0;
        for (std::size_t i = 0; i < training.features.rows; ++i) {
            sum += training.targets[i] - reading(training.features[i]);
        }
        const double offset = sum / static_cast<double>(training.features.rows);
        return [reading, offset](foldspan::Rows numbers, foldspan::MutableRows out) {
            for (std::size_t i = 0; i < numbers.rows; ++i) {
                out[i][0] = reading(numbers[i]) + offset;
            }
        };
    };
    const auto model = foldspan::make_model(
        {.identity = "offset", .regression = foldspan::Output::values, .takes_row_numbers = true}, fit);
    const auto data = foldspan::Dataset::regression(foldspan::MatrixView{.rows = targets.size()}, targets);
    const auto result = foldspan::evaluate(data, {model}, foldspan::KFold{.folds = 3});
    std::cout << "MAE of the readings: " << result.models[0].metric("mae").estimate << '\n';
}

}  // namespace

int main() try {
    const auto data =
        foldspan::read_dataset("data/tecator.csv", {.target = "fat", .group = "sample", .ignore = {"grade"}});
    compare_models(data);
    use_own_metric_and_plan(data);
    run_own_loop(data);
    keep_own_data({1, 2, 3, 4, 5, 6}, {1.4, 2.6, 3.5, 4.3, 5.7, 6.5});
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
