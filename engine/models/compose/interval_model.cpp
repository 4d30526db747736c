#include "base/text.hpp"
#include "metrics/outputs.hpp"
#include "models/compose/fitted_intervals.hpp"
#include "models/core/descriptor.hpp"
#include "models/core/jobs.hpp"
#include "models/core/prepare.hpp"
#include "models/core/training.hpp"
#include "models/core/wrapper.hpp"

#include <algorithm>
#include <array>

namespace foldspan::models {
namespace {

constexpr std::array<std::string_view, 6> method_names{"cv+", "jackknife+", "split", "quantile", "cqr", "none"};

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

    [[nodiscard]] std::shared_ptr<const Learner> with_each(const Change& change) const override {
        return std::make_shared<IntervalLearner>(IntervalRecipe(change(wrapped().front()), recipe_.options()));
    }

    [[nodiscard]] const IntervalRecipe& recipe() const { return recipe_; }

    [[nodiscard]] std::optional<Model> decided(const Training& training, Context& context) const override {
        return with_prediction_intervals(decide_tuning(wrapped().front(), training, context), recipe_.options());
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

        for (std::optional<Output>* output : {&traits.classification, &traits.regression}) {
            *output = *output ? std::optional(metrics::with_intervals(**output)) : std::nullopt;
        }
        traits.uses_counts = true;
        traits.quantile_level = recipe_.options().level;
        return traits;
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
    return Model(std::make_shared<models::IntervalLearner>(models::IntervalRecipe(model, options))).named(model.name());
}

}  // namespace foldspan
