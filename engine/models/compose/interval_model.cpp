#include "base/text.hpp"
#include "models/compose/interval_recipe.hpp"
#include "models/compose/pipeline.hpp"
#include "models/core/descriptor.hpp"
#include "models/core/jobs.hpp"
#include "models/core/prepare.hpp"
#include "models/core/training.hpp"
#include "models/core/wrapper.hpp"

#include <algorithm>
#include <array>
#include <cmath>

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
    const TrainingRows rows(training, split.train, split.counts);
    const Matrix held_out = gather(training.features, split.test);
    FittedParts parts;
    for (const Model& model : models) {
        parts.push_back(fit_and_predict(model, rows.view(), held_out.view(), job, parts.size()));
    }
    return parts;
}

struct FittedIntervals final : FittedData {
    IntervalOptions options;  ///< Only the method and the level count.
    std::vector<FittedParts> fits;
    std::vector<ConformityScores> scores;

    void explain(FeatureVectors& vectors) const override { models::explain(*fits.front().front(), vectors); }

    void predict(Rows features, MutableRows out) const override {
        std::vector<Matrix> predictions;
        predictions.reserve(fits.size());
        for (const FittedParts& parts : fits) {
            predictions.push_back(predictions_of(parts, features));
        }
        write_intervals(options, scores, predictions, out);
    }

    [[nodiscard]] Operator save() const override {
        Operator saved{std::string(to_string(options.method)), {{"level", {options.level}}}};
        for (std::size_t fit = 0; fit < fits.size(); ++fit) {
            const auto& [sizes, weights, units] = scores[fit];
            saved.children.push_back(
                {"fit", {{"sizes", sizes}, {"weights", weights}, {"units", {static_cast<double>(units)}}}});
            for (const auto& part : fits[fit]) {
                saved.children.back().children.push_back(models::save(*part));
            }
        }
        return saved;
    }
};

std::unique_ptr<Fitted> load_intervals(const Operator& saved, const Loading& loading) {
    auto model = std::make_unique<FittedIntervals>();
    model->options = {.level = saved.number("level"), .method = interval_method(saved.name)};
    saved.require(loading.outputs == output_width(Output::quantiles, 0) && !saved.children.empty(), "fits");
    saved.require(model->options.level > 0 && model->options.level < 1, "level");
    Loading of_part = loading;
    of_part.outputs = 1;
    for (const Operator& fit : saved.children) {
        const std::vector<double>& sizes = fit.array("sizes");
        fit.require(std::ranges::all_of(sizes, [](double size) { return std::isfinite(size); }) &&
                        std::ranges::is_sorted(sizes),
                    "sizes");
        fit.require(fit.children.size() == 1 || fit.children.size() == 3, "models");
        model->scores.push_back({sizes, fit.array("weights", sizes.size() + 1), fit.index("units", sizes.size() + 1)});
        FittedParts& parts = model->fits.emplace_back();
        for (const Operator& part : fit.children) {
            parts.push_back(of_part.model(part));
        }
    }
    return model;
}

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

    [[nodiscard]] std::shared_ptr<const Learner> with_step_inside(const Step& step) const override {
        return std::make_shared<IntervalLearner>(
            IntervalRecipe(with_leading_step(step, wrapped().front()), recipe_.options()));
    }

    [[nodiscard]] SpecTree spec_tree() const override {
        const IntervalOptions& options = recipe_.options();
        SpecTree method{std::string(to_string(options.method)), {setting("level", options.level)}};
        if (options.method == IntervalMethod::cv_plus) {
            method.parameters.push_back(setting("folds", options.folds));
        } else if (options.method == IntervalMethod::split || options.method == IntervalMethod::cqr) {
            method.parameters.push_back(setting("share", options.calibration_share));
        }
        return join(intervals_joint, {wrapped().front().spec_tree(), std::move(method)});
    }

    [[nodiscard]] Traits other_traits() const override {
        Traits traits = wrapped().front().traits();

        traits.classification.reset();
        traits.regression = Output::quantiles;
        traits.uses_counts = true;
        traits.quantile_level = recipe_.options().level;
        return traits;
    }

    [[nodiscard]] std::unique_ptr<Fitted> fit(const Training& training, Context& context) const override {
        const IntervalFits fits(recipe_.options(), training, whole_split(training), context.random);
        auto model = std::make_unique<FittedIntervals>();
        model->options = recipe_.options();
        model->fits.resize(fits.size());
        const auto fit_and_keep = [&](std::size_t fit, std::span<Job> jobs) {
            model->fits[fit] = fit_plainly(recipe_.parts(), training, jobs.front());
        };
        model->scores = recipe_.calibrate(fits, training, {}, context, 1, fit_and_keep).scores;
        return model;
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
    IntervalRecipe recipe_;
};

}  // namespace

std::vector<Descriptor> describe_interval_methods() {
    const std::string barber =
        "Barber RF, Candès EJ, Ramdas A, Tibshirani RJ (2021). Predictive inference with the jackknife+. Annals of "
        "Statistics 49, 486-507.";
    std::vector<Descriptor> methods{
        {"cv+", "the CV+ prediction interval", "Barber et al., 2021", barber},
        {"jackknife+", "the jackknife+ prediction interval", "Barber et al., 2021", barber},
        {"split", "the split conformal prediction interval", "Lei et al., 2018",
         "Lei J, G'Sell M, Rinaldo A, Tibshirani RJ, Wasserman L (2018). Distribution-free predictive inference for "
         "regression. Journal of the American Statistical Association 113, 1094-1111."},
        {"quantile"},
        {"cqr", "conformalised quantile regression", "Romano et al., 2019",
         "Romano Y, Patterson E, Candès EJ (2019). Conformalized quantile regression. Advances in Neural Information "
         "Processing Systems 32."}};
    for (Descriptor& method : methods) {
        method.load_model = load_intervals;
    }
    return methods;
}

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
