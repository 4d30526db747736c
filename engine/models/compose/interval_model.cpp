#include "base/text.hpp"
#include "models/compose/interval_recipe.hpp"
#include "models/core/jobs.hpp"
#include "models/core/prepare.hpp"
#include "models/core/training.hpp"
#include "models/core/wrapper.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace foldspan::models {
namespace {

constexpr std::array<std::string_view, 5> method_names{"cv+", "jackknife+", "split", "quantile", "cqr"};

/// One trained model for each part of the recipe.
using FittedParts = std::vector<std::unique_ptr<Fitted>>;

Matrix predictions_of(const FittedParts& parts, Rows features) {
    Matrix predictions(parts.size(), features.rows);
    for (std::size_t part = 0; features.rows > 0 && part < parts.size(); ++part) {
        parts[part]->predict(features, {predictions[part].data(), features.rows, 1});
    }
    return predictions;
}

FittedParts fit_plainly(std::span<const Model> models, const Training& training, Job& job) {
    const Split& split = *job.split;
    const TrainingRows rows(training.features, training, split.train, split.counts);
    const Matrix held_out = gather(training.features, split.test);
    FittedParts parts;
    for (const Model& model : models) {
        parts.push_back(fit_and_predict(model, rows.view(), held_out.view(), job, parts.size()));
    }
    return parts;
}

class FittedIntervals final : public Fitted {
public:
    FittedIntervals(IntervalRecipe recipe, const Training& training, Context& context) : recipe_(std::move(recipe)) {
        const IntervalFits fits(recipe_.options(), training, whole_split(training), context.random);
        fits_.resize(fits.size());
        const auto fit_and_keep = [&](std::size_t fit, std::span<Job> jobs) {
            fits_[fit] = fit_plainly(recipe_.parts(), training, jobs.front());
        };
        scores_ = recipe_.calibrate(fits, training, {}, context, 1, fit_and_keep).scores;
    }

    void predict(Rows features, MutableRows out) const override {
        std::vector<Matrix> predictions;
        predictions.reserve(fits_.size());
        for (const FittedParts& parts : fits_) {
            predictions.push_back(predictions_of(parts, features));
        }
        recipe_.write(scores_, predictions, out);
    }

private:
    IntervalRecipe recipe_;
    std::vector<FittedParts> fits_;
    std::vector<ConformityScores> scores_;
};

class PreparedIntervals final : public Prepared {
public:
    PreparedIntervals(IntervalRecipe recipe, Preparation preparation) : recipe_(std::move(recipe)) {
        preparation.single_use &= recipe_.most_fits(preparation.features.rows) == 1;
        parts_ = prepare(with_candidates(preparation, recipe_.parts()));
    }

    void predict(const Labels& labels, std::span<Job> jobs) const override {
        for (Job& job : jobs) {
            attempt(job, [&] {
                recipe_.serve(*parts_, labels, {recipe_.options(), labels, *job.split, job.context.random}, job);
            });
        }
    }

private:
    IntervalRecipe recipe_;
    std::unique_ptr<Prepared> parts_;
};

class IntervalLearner final : public Wrapper {
public:
    explicit IntervalLearner(IntervalRecipe recipe) : recipe_(std::move(recipe)) {}

    [[nodiscard]] std::span<const Model> wrapped() const override { return recipe_.parts().first(1); }

    [[nodiscard]] Traits traits() const override {
        Traits traits = wrapped().front().traits();
        traits.identity += fmt::format(" with {}({})", to_string(recipe_.options().method), settings());
        traits.classification.reset();
        traits.regression = Output::quantiles;
        traits.uses_counts = true;
        traits.quantile_level = recipe_.options().level;
        return traits;
    }

    [[nodiscard]] std::unique_ptr<Fitted> fit(const Training& training, Context& context) const override {
        return std::make_unique<FittedIntervals>(recipe_, training, context);
    }

    [[nodiscard]] std::unique_ptr<Prepared> prepare(const Preparation& preparation) const override {
        // Steps in front see all training rows; handed on, they would see those of each inner fit.
        return preparation.steps.empty() ? std::make_unique<PreparedIntervals>(recipe_, preparation) : nullptr;
    }

    [[nodiscard]] Footprint footprint(const Preparation& preparation) const override {
        // Fits times test rows is largest where half of the rows are tested.
        return recipe_.footprint(preparation, preparation.features.rows / 2);
    }

private:
    [[nodiscard]] std::string settings() const {
        const IntervalOptions& options = recipe_.options();
        std::string text = fmt::format("level={}", options.level);
        if (options.method == IntervalMethod::cv_plus) {
            text += fmt::format(",folds={}", options.folds);
        } else if (options.method == IntervalMethod::split || options.method == IntervalMethod::cqr) {
            text += fmt::format(",share={}", options.calibration_share);
        }
        return text;
    }

    IntervalRecipe recipe_;
};

}  // namespace
}  // namespace foldspan::models

namespace foldspan {

std::string_view to_string(IntervalMethod method) { return models::method_names.at(static_cast<std::size_t>(method)); }

IntervalMethod interval_method(std::string_view name) {
    const auto* found = std::ranges::find(models::method_names, name);
    if (found == models::method_names.end()) {
        throw_unknown("method", name, {models::method_names.begin(), models::method_names.end()});
    }
    return static_cast<IntervalMethod>(found - models::method_names.begin());
}

Model with_prediction_intervals(const Model& model, const IntervalOptions& options) {
    return Model(std::make_shared<models::IntervalLearner>(models::IntervalRecipe(model, options))).named(model.name());
}

}  // namespace foldspan
