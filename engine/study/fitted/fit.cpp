#include "base/parallel.hpp"
#include "base/text.hpp"
#include "data/checks.hpp"
#include "data/inspection.hpp"
#include "data/profile.hpp"
#include "data/targets.hpp"
#include "metrics/catalogue.hpp"
#include "models/compose/interval_recipe.hpp"
#include "models/compose/pipeline.hpp"
#include "models/core/built_in_learner.hpp"
#include "models/core/built_in_step.hpp"
#include "models/core/cell_error.hpp"
#include "models/core/jobs.hpp"
#include "models/core/own_model.hpp"
#include "models/core/prepare.hpp"
#include "models/core/training.hpp"
#include "models/products/moments.hpp"
#include "run/adapt.hpp"
#include "study/fitted/state.hpp"

namespace foldspan::study {
namespace {

/// A little under 5 MB.
constexpr std::size_t small_file = 4'500'000;

/// The data, followed by any rows to calibrate on.
Dataset with_calibration(const Dataset& data, const Model& model, const FitOptions& options) {
    if (model.traits().takes_row_numbers && options.intervals.method != IntervalMethod::none) {
        throw Error("model " + in_quotes(model.name()) +
                    " takes row numbers, so it gets no prediction intervals. Choose the method none");
    }
    if (!options.calibration) {
        return data;
    }
    const IntervalMethod method = options.intervals.method;
    if (method != IntervalMethod::split && method != IntervalMethod::cqr) {
        throw_error("method '{}' takes no calibration set; split and cqr do", to_string(method));
    }
    return placing_errors("the calibration rows", [&] {
        const Dataset& rows = *options.calibration;
        if (rows.matrix().cols != data.matrix().cols) {
            throw_error("they have {}, but the data has {}. Give both the same columns",
                        counted(rows.matrix().cols, "feature"), data.matrix().cols);
        }
        models::check_leading_steps(model, rows.with_columns(*data.columns()));
        return data::join_test_set(data, rows, "the calibration rows");
    });
}

/// The most intervals that keep the file within three times the size of one without, or within `allowed` bytes.
IntervalOptions intervals_by_size(const FittedState& bare, IntervalOptions options, std::size_t units,
                                  std::size_t allowed) {
    const auto bytes_of = [](const std::shared_ptr<const Fitted>& part) {
        std::size_t bytes = 0;  // One that cannot be saved makes no file.
        static_cast<void>(models::failure_of([&] { bytes = part ? models::bytes_in_file(models::save(*part)) : 0; }));
        return bytes;
    };
    constexpr std::size_t bytes_a_score = 40;
    const DataSummary& data = bare.summary.data;
    const std::size_t each = bytes_of(bare.predictor);
    const std::size_t whole =
        each + 30 * data.features + (bare.guard ? bytes_of(bare.guard->distances) + bytes_of(bare.guard->shifts) : 0);
    const std::size_t room = std::max(allowed, 3 * whole) - whole;
    const std::size_t folds = (room - std::min(room, bytes_a_score * data.rows)) / std::max<std::size_t>(each, 1);
    // A quarter of the rarest class's units must be plenty to calibrate on.
    const std::size_t rarest = data.classes.empty() ? units : std::ranges::min(data.class_rows) * units / data.rows;
    const bool splits = folds == 0 || (folds < options.folds / 2 && rarest > 20 * models::units_needed(options.level));
    options.method = splits ? IntervalMethod::split : IntervalMethod::cv_plus;
    options.folds = std::max<std::size_t>(std::min(folds, options.folds), 2);
    return options;
}

/// One model's fit on all rows.
class FinalFit {
public:
    FinalFit(const Dataset& data, const Model& model, const FitOptions& options, const PlanSummary& plan,
             const Metric* own_aim)
        : data_(model.traits().takes_row_numbers ? data::numbered(data) : data),
          options_(options),
          known_(with_calibration(data_, model, options)),
          remarks_(known_.source()),
          model_(run::adapt_to_data(known_, run::suited_to(data, model, options.metric, remarks_), remarks_)),
          aim_(own_aim != nullptr ? *own_aim : tuning_metric(data, options.metric)),
          times_(data.observations().times),
          counts_(known_.matrix().rows, 1),
          rows_(first_indices(counts_.size())),
          all_{known_.observations().labels(), known_.features(), counts_, known_.columns()},
          context_{Random(options.seed, "predict"), options.stop, options.cpu_level, &aim_} {
        all_.rows = rows_;
        if (!times_.empty()) {
            times_.resize(counts_.size(), HUGE_VAL);
            all_.times = times_;
            all_.gap = plan.gap;
            all_.time_gap = plan.time_gap;
        }
    }
    FinalFit(const FinalFit&) = delete;
    FinalFit& operator=(const FinalFit&) = delete;

    /// The file holds the models of this many `targets`.
    FittedState run(std::size_t targets) && {
        const Training training = data_rows();
        describe(training);
        const bool is_by_size = options_.intervals.method == IntervalMethod::by_size;
        const Model decided =
            options_.intervals.method == IntervalMethod::none || is_by_size || models::has_intervals(model_)
                ? fit_alone(training)
                : fit_with_intervals(training);
        if (!model_.traits().takes_row_numbers) {
            fit_guard(decided, training);
        }
        if (is_by_size && !models::has_intervals(model_)) {
            add_intervals(
                intervals_by_size(state_, options_.intervals, data_.observations().unit_count(), small_file / targets));
        }
        data::require_unchanged(known_);
        state_.summary.choices = context_.notes.choices;
        std::ranges::copy(context_.notes.warnings, std::back_inserter(state_.summary.warnings));
        return std::move(state_);
    }

private:
    /// Without the calibration rows.
    [[nodiscard]] Training data_rows() const {
        const std::size_t rows = data_.matrix().rows;
        Training training = all_;
        training.features.rows = rows;
        training.targets = all_.targets.first(rows);
        training.units = all_.units.first(rows);
        training.times = all_.times.first(times_.empty() ? 0 : rows);
        training.counts = all_.counts.first(rows);
        training.rows = all_.rows.first(rows);
        return training;
    }

    void describe(const Training& training) {
        state_ = {.summary = {.name = model_.name(),
                              .identity = model_.traits().identity,
                              .seed = options_.seed,
                              .data = data::summarise_data(known_, counts_.size() - training.features.rows),
                              .warnings = remarks_.warnings},
                  .output = model_.output(known_.task()),
                  .cpu = options_.cpu_level,
                  .thread_safe = model_.traits().thread_safe,
                  .accepts_gaps = model_.traits().accepts_gaps,
                  .trained_on_gaps = data_.gaps() > 0,
                  .interpolates = remarks_.acts_on(data::Check::gaps) &&
                                  data::interpolates_well(training.features, *data_.columns()),
                  .means = models::column_moments(training.features, training.counts).means};
        state_.summary.data.notices = remarks_.notices;
        state_.summary.data.groups = data_.observations().groups.size();
        if (const auto& layout = data_.source().layout; layout && layout->features.size() == training.features.cols) {
            state_.layout = *layout;
        }
    }

    // These two return the model as tuning has decided it.

    Model fit_alone(const Training& training) {
        if (!models::has_intervals(model_)) {
            Model decided = models::decide_tuning(model_, training, context_);
            state_.predictor = models::fit_model(decided, training, context_);
            return decided;
        }
        // Its intervals rest on fits that tune for themselves.
        state_.predictor = models::fit_model(model_, training, context_);
        state_.summary.method = IntervalMethod::quantile;
        state_.summary.level = model_.traits().quantile_level;
        Context apart = models::without_notes(context_);
        return models::decide_tuning(model_, training, apart);
    }

    Model fit_with_intervals(const Training& training) {
        const models::IntervalRecipe recipe(model_, options_.intervals);
        recipe.check_task(known_.task());

        Split whole = models::whole_split(training);
        whole.test.resize(counts_.size() - whole.train.size());
        std::iota(whole.test.begin(), whole.test.end(), static_cast<Index>(whole.train.size()));
        const models::IntervalFits fits = options_.calibration
                                              ? models::IntervalFits(whole)
                                              : models::IntervalFits(options_.intervals, all_, whole, context_.random);
        // Only the first fit is tuned here. The others must not learn from the rows that they hold out.
        const Split first = fits.split(0);
        const models::TrainingRows rows(all_, first.train, first.counts);
        std::vector<Model> parts;
        for (const Model& part : recipe.parts()) {
            Context own = models::without_notes(context_);
            parts.push_back(
                models::on_rows(first.train, [&] { return models::decide_tuning(part, rows.view(), own); }));
            own.notes.choices.resize(parts.size() == 1 ? own.notes.choices.size() : 0);
            models::merge_notes(context_.notes, own.notes);
        }
        keep(recipe.options(), models::fit_intervals(recipe, parts, fits, all_, context_));
        return parts.front();
    }

    /// The fit on all rows goes on giving the prediction.
    void add_intervals(const IntervalOptions& options) {
        context_.random = Random(options_.seed, "predict");
        models::IntervalFits fits(options, all_, models::whole_split(all_), context_.random);
        if (options.method == IntervalMethod::split) {
            fits.predict_by(models::whole_split(all_));
        }
        keep(options, models::fit_intervals({model_, options}, {}, fits, all_, context_, state_.predictor));
    }

    void keep(const IntervalOptions& options, std::unique_ptr<Fitted> with_intervals) {
        state_.predictor = std::move(with_intervals);
        state_.output = metrics::with_intervals(state_.output);
        state_.summary.method = options.method;
        state_.summary.level = options.level;
    }

    /// A model is still of use without its guard, so a failure here is a warning.
    void fit_guard(const Model& decided, const Training& training) {
        Context own = models::without_notes(context_);
        own.random = Random(options_.seed, "guard");
        const std::string failure =
            models::failure_of([&] { state_.guard = models::fit_guard(decided, training, options_.guard_level, own); });
        if (!state_.guard) {
            models::warn(context_.notes,
                         "This model has no guard against rows unlike its training rows: " + failure + ".");
        } else if (const auto outlier = state_.guard->outlier) {
            models::warn(context_.notes, fmt::format("Training row {} (counted from 0) lies far from all others, so "
                                                     "new rows that are just as unusual will not "
                                                     "be flagged. If that row is faulty, remove it and fit again.",
                                                     data_.observations().row_numbers[*outlier]));
        }
    }

    Dataset data_;
    FitOptions options_;
    Dataset known_;
    data::Remarks remarks_;
    Model model_;
    Metric aim_;
    std::vector<double> times_;
    std::vector<Index> counts_;
    std::vector<Index> rows_;
    Training all_;
    Context context_;
    FittedState state_;
};

}  // namespace

Dataset checked_for_fit(const Dataset& data) { return data::checked_for(data, Holdout()); }

Metric tuning_metric(const Dataset& data, const std::string& name) {
    const std::size_t classes = data.observations().classes.size();
    const char* usual = metrics::default_metric(data.task());
    Metric aim = metric(name.empty() ? usual : name);
    if (!metrics::applies(*metrics::find_metric(aim.name), classes,
                          classes > 0 ? Output::probabilities : Output::values)) {
        throw_error("a model of {} cannot be tuned for {}. Choose a metric such as {}",
                    classes > 0 ? counted(classes, "class", "classes") : "values", in_quotes(name),
                    classes > 0 ? "balanced_accuracy" : "mae");
    }
    return aim;
}

Footprint fit_footprint(const Dataset& data, const Model& model) {
    const Features features(data.matrix());
    const std::size_t copy = models::bytes_of(features);
    const auto bytes_of = [&](const Model& part) {
        const auto [shared, per_call] = models::footprint_of({.features = {nullptr, features.rows, features.cols},
                                                              .classes = data.observations().classes.size(),
                                                              .candidates = {&part, 1},
                                                              .single_use = true,
                                                              .columns = data.columns()});
        return shared + per_call;
    };
    // A fit has a copy of its rows, and one after any steps. Tuning ends with a plain fit of what it picks.
    const std::size_t plain =
        bytes_of(models::models_within(model).front()) + (models::steps_within(model).empty() ? 0 : copy);
    // Beside two fits, saving holds their numbers twice more.
    const std::size_t kept = 6 * most_of(models::models_within(model), [&](const Model& part) {
                                 const models::BuiltInLearner* built_in = models::as_built_in(part.learner());
                                 return built_in != nullptr ? built_in->kept_bytes(features.rows) : 0;
                             });
    return {.shared = data::held_bytes(data) + (features.doubles() != nullptr ? 0 : copy) + 200 * features.rows + kept,
            .per_call = copy + std::max(plain, models::has_inner_folds(model) ? bytes_of(model) : 0)};
}

void check_memory(const Footprint& footprint, std::size_t limit) {
    if (const std::size_t bytes = footprint.shared + footprint.per_call; limit > 0 && bytes > limit) {
        throw_error("the final fit needs about {}, and the limit is {}. Use fewer rows, or allow more memory",
                    readable_bytes(bytes), readable_bytes(limit));
    }
}

FittedState fit_state(const Dataset& data, const Model& model, const FitOptions& options, const PlanSummary& plan,
                      const Metric* own_aim, std::size_t targets) {
    if (!data.targets().empty()) {
        return fit_each_target(data, options, [&](std::size_t /*target*/, const Dataset& rows, const FitOptions& own) {
            return fit_state(rows, model, own, plan, own_aim, data.targets().size());
        });
    }
    if (const models::IntervalRecipe* own = models::recipe_of(model)) {
        FitOptions wrapped = options;
        wrapped.intervals = own->options();
        return fit_state(data, own->parts().front().named(model.name()), wrapped, plan, own_aim);
    }
    run::check_computable(options.cpu_level);
    models::check_guard_level(options.guard_level);
    models::check_leading_steps(model, data);
    FittedState state;
    FitOptions own = options;
    if (options.calibration && options.intervals.method == IntervalMethod::by_size) {
        own.intervals.method = IntervalMethod::split;
    }
    const Footprint needs = fit_footprint(data, model);
    check_memory(needs, options.memory);
    const std::size_t at_once =
        options.memory > 0 ? (options.memory - needs.shared) / std::max<std::size_t>(needs.per_call, 1) : SIZE_MAX;
    with_threads(at_once < (options.threads > 0 ? options.threads : current_threads()) ? at_once : options.threads,
                 [&] { state = FinalFit(data, model, own, plan, own_aim).run(targets); });
    return state;
}

}  // namespace foldspan::study

namespace foldspan {

FittedModel fit(const Dataset& data, const Model& model, const FitOptions& options) {
    return FittedModel(std::make_shared<FittedState>(study::fit_state(study::checked_for_fit(data), model, options)));
}

const FitSummary& FittedModel::summary() const { return state_->summary; }

void check_savable(const Model& model) {
    for (const Step& step : models::steps_within(model)) {
        if (!models::is_built_in(*step)) {
            throw_error(
                "model {} cannot be saved, because its step {} is not built in. Apply that step to the data "
                "beforehand, or do without saving",
                in_quotes(model.name()), in_quotes(step->identity()));
        }
    }
    for (const Model& part : models::models_within(model)) {
        if (!models::is_savable(part.learner())) {
            throw_error(
                "model {} cannot be saved, because {} is not built in and has no loader. Its author can add one with "
                "make_savable_model()",
                in_quotes(model.name()), in_quotes(part.name()));
        }
    }
}

}  // namespace foldspan
