#include "base/text.hpp"
#include "metrics/outputs.hpp"
#include "models/compose/interval_recipe.hpp"
#include "models/core/built_in_learner.hpp"
#include "models/core/jobs.hpp"
#include "models/core/prepare.hpp"
#include "models/core/training.hpp"

#include <array>
#include <cmath>

namespace foldspan::models {
namespace {

/// One trained model for each part of the recipe.
using FittedParts = std::vector<std::shared_ptr<const Fitted>>;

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
    const std::size_t units = saved.index("units", std::numeric_limits<Index>::max());
    saved.require(units <= sizes.size() || (sizes.size() == 1 && static_cast<double>(units) == weights[1]), "units");
    return {sizes, weights, units};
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
        return fits.size() > 1 ? with_rows_pooled(std::move(saved)) : saved;
    }
};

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
    for (Operator fit : saved.children) {
        restore_rows(fit, saved);
        fit.require(fit.children.size() == lists + 1 || (of_values && fit.children.size() == lists + 3), "models");
        for (std::size_t list = 0; list < lists; ++list) {
            model->scores[list].push_back(load_scores(fit.children[list]));
        }
        model->fits.push_back(mapped(std::span(fit.children).subspan(lists), [&](const Operator& part) {
            return std::shared_ptr<const Fitted>(of_part.model(part));
        }));
    }
    return model;
}

constexpr std::array<std::string_view, 7> method_names{"cv+", "jackknife+", "split", "quantile", "cqr", "none", "auto"};

class PreparedIntervals final : public JobByJob {
public:
    PreparedIntervals(IntervalRecipe recipe, Preparation preparation) : recipe_(std::move(recipe)) {
        preparation.single_use &= recipe_.most_fits(preparation.features.rows) == 1;
        parts_ = prepare(with_candidates(preparation, recipe_.parts()));
    }

private:
    void serve(const Labels& labels, Job& job) const override {
        const auto [scores, predictions] = recipe_.calibrate(*parts_, labels, *job.split, job.context, job.vectors);
        write_intervals(recipe_.options(), scores, predictions, job.out);
    }

    IntervalRecipe recipe_;
    std::unique_ptr<Prepared> parts_;
};

SpecTree tree_of(const Model& model, const IntervalOptions& options) {
    SpecTree method{std::string(to_string(options.method)), {setting("level", options.level)}};
    if (options.method == IntervalMethod::cv_plus) {
        method.parameters.push_back(setting("folds", options.folds));
    } else if (options.method == IntervalMethod::split || options.method == IntervalMethod::cqr) {
        method.parameters.push_back(setting("share", options.calibration_share));
    }
    return join(intervals_joint, {model.spec_tree(), std::move(method)});
}

Traits with_intervals(Traits traits, double level) {
    for (std::optional<Output>* output : {&traits.classification, &traits.regression}) {
        *output = *output ? std::optional(metrics::with_intervals(**output)) : std::nullopt;
    }
    traits.uses_counts = true;
    traits.quantile_level = level;
    return traits;
}

class IntervalLearner final : public BuiltInLearner {
public:
    IntervalLearner(const Model& model, const IntervalOptions& options)
        : BuiltInLearner(tree_of(model, options), with_intervals(model.traits(), options.level), {},
                         {.models = {model}}),
          recipe_(model, options) {}

    [[nodiscard]] const IntervalRecipe& recipe() const { return recipe_; }

    [[nodiscard]] std::shared_ptr<const Learner> around(const std::vector<Model>& models) const override {
        return std::make_shared<IntervalLearner>(models.front(), recipe_.options());
    }

    [[nodiscard]] std::optional<Model> decided(const Training& training, Context& context) const override {
        return with_prediction_intervals(decide_tuning(wrapped(), training, context), recipe_.options());
    }

    [[nodiscard]] std::unique_ptr<Fitted> train(const Training& training, Context& context) const override {
        recipe_.check_task(training.task());
        const IntervalFits fits(recipe_.options(), training, whole_split(training), context.random);
        return fit_intervals(recipe_, recipe_.parts(), fits, training, context);
    }

    [[nodiscard]] std::unique_ptr<Prepared> prepare(const Preparation& preparation) const override {
        recipe_.check_task(Labels{.classes = preparation.classes}.task());
        // Steps in front see all training rows; handed on, they would see those of each inner fit.
        return preparation.steps.empty() ? std::make_unique<PreparedIntervals>(recipe_, preparation) : nullptr;
    }

    [[nodiscard]] Footprint footprint(const Preparation& preparation) const override {
        // A run asks for this first, so a wrong method is refused before any work.
        recipe_.check_task(Labels{.classes = preparation.classes}.task());
        // Fits times test rows is largest where half of the rows are tested.
        return recipe_.footprint(preparation, preparation.features.rows / 2);
    }

private:
    IntervalRecipe recipe_;
};

}  // namespace

std::unique_ptr<Fitted> fit_intervals(const IntervalRecipe& recipe, std::span<const Model> first_parts,
                                      const IntervalFits& fits, const Training& training, Context& context,
                                      std::shared_ptr<const Fitted> first) {
    auto model = std::make_unique<FittedIntervals>();
    model->options = recipe.options();
    model->fits.resize(fits.size());
    const auto fit_and_keep = [&](std::size_t fit, std::span<Job> jobs) {
        if (fit == 0 && first) {
            model->fits.front() = {std::move(first)};
            return;
        }
        const Split& split = *jobs.front().split;
        const TrainingRows rows(training, split.train, split.counts);
        const Matrix held_out = gather(training.features, split.test);
        FittedParts& parts = model->fits[fit];
        for (const Model& part : fit == 0 ? first_parts : recipe.parts()) {
            parts.push_back(fit_and_predict(part, rows.view(), held_out.view(), jobs.front(), parts.size()));
        }
    };
    model->scores = recipe.calibrate(fits, training, {}, context, 1, fit_and_keep).scores;
    std::ranges::for_each(model->scores, [&](auto& list) { keep_only_bound(list, model->options.level); });
    return model;
}

const IntervalRecipe* recipe_of(const Model& model) {
    const auto* learner = dynamic_cast<const IntervalLearner*>(&model.learner());
    return learner != nullptr ? &learner->recipe() : nullptr;
}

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
        {"quantile", "a prediction interval from its own quantiles"},
        {"cqr", "conformalised quantile regression", "Romano et al., 2019",
         "Romano Y, Patterson E, Candès EJ (2019). Conformalized quantile regression. Advances in Neural Information "
         "Processing Systems 32."}};
    for (Descriptor& method : methods) {
        method.load_model = load_intervals;
        method.parameters = {number_parameter("level", "", "a level of *"), count_parameter("folds", "", "* folds"),
                             number_parameter("share", "", "a share of * kept for calibration")};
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
    if (options.method == IntervalMethod::none) {
        return model;
    }
    IntervalOptions own = options;
    own.method = options.method == IntervalMethod::by_size ? IntervalMethod::cv_plus : options.method;
    return Model(std::make_shared<models::IntervalLearner>(model, own)).named(model.name());
}

}  // namespace foldspan
