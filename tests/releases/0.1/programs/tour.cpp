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

}  // namespace

int main() try {
    const auto data =
        foldspan::read_dataset("data/tecator.csv", {.target = "fat", .group = "sample", .ignore = {"grade"}});
    compare_models(data);
    use_own_metric_and_plan(data);
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
