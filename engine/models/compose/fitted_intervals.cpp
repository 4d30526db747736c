#include "models/compose/fitted_intervals.hpp"

#include "models/core/prepare.hpp"
#include "models/core/training.hpp"

#include <algorithm>
#include <cmath>

namespace foldspan::models {
namespace {

/// One trained model for each part of the recipe.
using FittedParts = std::vector<std::unique_ptr<Fitted>>;

Operator save_scores(const ConformityScores& scores) {
    return {"scores",
            {{"sizes", scores.sizes}, {"weights", scores.weights}, {"units", {static_cast<double>(scores.units)}}}};
}

ConformityScores load_scores(const Operator& saved) {
    const std::vector<double>& sizes = saved.array("sizes");
    const std::vector<double>& weights = saved.array("weights", sizes.size() + 1);
    saved.require(
        std::ranges::all_of(sizes, [](double size) { return std::isfinite(size); }) && std::ranges::is_sorted(sizes),
        "sizes");
    saved.require(std::ranges::is_sorted(weights), "weights");
    return {sizes, weights, saved.index("units", sizes.size() + 1)};
}

struct FittedIntervals final : FittedData {
    IntervalOptions options;  ///< Only the method and the level count.
    std::vector<FittedParts> fits;
    IntervalScores scores;

    void explain(FeatureVectors& vectors) const override { models::explain(*fits.front().front(), vectors); }

    void predict(Rows features, MutableRows out) const override {
        std::vector<Matrix> predictions;
        predictions.reserve(fits.size());
        for (const FittedParts& parts : fits) {
            Matrix& written = predictions.emplace_back(parts.size(), features.rows * scores.size());
            for (std::size_t part = 0; features.rows > 0 && part < parts.size(); ++part) {
                parts[part]->predict(features, {written[part].data(), features.rows, scores.size()});
            }
        }
        write_intervals(options, scores, predictions, out);
    }

    /// Each fit holds its lists of scores, then its parts.
    [[nodiscard]] Operator save() const override {
        Operator saved{std::string(to_string(options.method)), {{"level", {options.level}}}};
        for (std::size_t fit = 0; fit < fits.size(); ++fit) {
            std::vector<Operator>& children = saved.children.emplace_back(Operator{"fit"}).children;
            for (const std::vector<ConformityScores>& list : scores) {
                children.push_back(save_scores(list[fit]));
            }
            for (const auto& part : fits[fit]) {
                children.push_back(models::save(*part));
            }
        }
        return saved;
    }
};

}  // namespace

std::unique_ptr<Fitted> fit_intervals(const IntervalRecipe& recipe, std::span<const Model> first_parts,
                                      const IntervalFits& fits, const Training& training, Context& context) {
    auto model = std::make_unique<FittedIntervals>();
    model->options = recipe.options();
    model->fits.resize(fits.size());
    const auto fit_and_keep = [&](std::size_t fit, std::span<Job> jobs) {
        const Split& split = *jobs.front().split;
        const TrainingRows rows(training, split.train, split.counts);
        const Matrix held_out = gather(training.features, split.test);
        FittedParts& parts = model->fits[fit];
        for (const Model& part : fit == 0 ? first_parts : recipe.parts()) {
            parts.push_back(fit_and_predict(part, rows.view(), held_out.view(), jobs.front(), parts.size()));
        }
    };
    model->scores = recipe.calibrate(fits, training, {}, context, 1, fit_and_keep).scores;
    return model;
}

std::unique_ptr<Fitted> load_intervals(const Operator& saved, const Loading& loading) {
    auto model = std::make_unique<FittedIntervals>();
    model->options = {.level = saved.number("level"), .method = interval_method(saved.name)};
    saved.require(model->options.level > 0 && model->options.level < 1, "level");
    // Intervals take three outputs, and sets two for each class.
    const bool of_values = loading.outputs == output_width(Output::quantiles, 0);
    saved.require(!saved.children.empty() && (of_values || (loading.outputs > 3 && loading.outputs % 2 == 0)), "fits");
    Loading of_part = loading;
    of_part.outputs = of_values ? 1 : loading.outputs / 2;
    const std::size_t lists = of_part.outputs;
    model->scores.resize(lists);
    for (const Operator& fit : saved.children) {
        fit.require(fit.children.size() == lists + 1 || (of_values && fit.children.size() == lists + 3), "models");
        for (std::size_t list = 0; list < lists; ++list) {
            model->scores[list].push_back(load_scores(fit.children[list]));
        }
        FittedParts& parts = model->fits.emplace_back();
        for (const Operator& part : std::span(fit.children).subspan(lists)) {
            parts.push_back(of_part.model(part));
        }
    }
    return model;
}

}  // namespace foldspan::models
