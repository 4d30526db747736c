#include "base/parallel.hpp"
#include "base/text.hpp"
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
#include "models/core/prepare.hpp"
#include "models/core/training.hpp"
#include "run/adapt.hpp"
#include "study/fitted/state.hpp"

namespace foldspan::study {
namespace {

/// A little under 5 MB.
constexpr std::size_t small_file = 4'500'000;

/// The data, followed by any rows to calibrate on.
Dataset with_calibration(const Dataset& data, const Model& model, const FitOptions& options) {
    refuse_if(model.traits().takes_row_numbers && options.intervals.method != IntervalMethod::none,
              "model {} takes row numbers, so it gets no prediction intervals. Choose the method none",
              in_quotes(model.name()));
    if (!options.calibration) {
        return data;
    }
    const IntervalMethod method = options.intervals.method;
    refuse_if(method != IntervalMethod::split && method != IntervalMethod::cqr,
              "method '{}' takes no calibration set; split and cqr do", to_string(method));
    return placing_errors("the calibration rows", [&] {
        const Dataset& rows = *options.calibration;
        refuse_if(rows.matrix().cols != data.matrix().cols,
                  "they have {}, but the data has {}. Give both the same columns",
                  counted(rows.matrix().cols, "feature"), data.matrix().cols);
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

/// All that is known of a model before it is fitted to `training`, the rows of `data`, with which `known` begins.
FittedState described(const Dataset& data, const Dataset& known, const Training& training, const Model& model,
                      const FitOptions& options, const data::Remarks& remarks) {
    FittedState state{.summary = {.name = model.name(),
                                  .identity = model.traits().identity,
                                  .seed = options.seed,
                                  .data = data::summarise_data(known, known.matrix().rows - data.matrix().rows),
                                  .warnings = remarks.warnings},
                      .output = model.output(known.task()),
                      .cpu = options.cpu_level,
                      .thread_safe = model.traits().thread_safe,
                      .accepts_gaps = model.traits().accepts_gaps,
                      .trained_on_gaps = data.gaps() > 0,
                      .interpolates = remarks.acts_on(data::Check::gaps) &&
                                      data::interpolates_well(training.features, *data.columns()),
                      .means = models::column_moments(training.features, training.counts).means};
    state.summary.data.notices = remarks.notices;
    state.summary.data.groups = data.observations().groups.size();
    if (const auto& layout = data.source().layout; layout && layout->features.size() == training.features.cols) {
        state.layout = *layout;
    }
    return state;
}

/// The recipe's parts, tuned for its `first` fit alone. The other fits must not learn from the rows that they hold out.
std::vector<Model> tuned_parts(const models::IntervalRecipe& recipe, const Training& all, const Split& first,
                               Context& context) {
    const models::TrainingRows rows(all, first.train, first.counts);
    std::vector<Model> parts;
    for (const Model& part : recipe.parts()) {
        Context own = models::without_notes(context);
        parts.push_back(models::on_rows(first.train, [&] { return models::decide_tuning(part, rows.view(), own); }));
        own.notes.choices.resize(parts.size() == 1 ? own.notes.choices.size() : 0);
        models::merge_notes(context.notes, own.notes);
    }
    return parts;
}

/// Gives the state a predictor with intervals. One that it has already goes on giving the prediction; otherwise this
/// returns the parts as tuning has decided them. Any rows of `all` after those of `training` are to calibrate on.
std::vector<Model> add_intervals(FittedState& state, const models::IntervalRecipe& recipe, const Training& all,
                                 const Training& training, Context& context) {
    const IntervalOptions& options = recipe.options();
    recipe.check_task(all.task());
    Split whole = models::whole_split(training);
    whole.test.assign(all.rows.begin() + std::ssize(whole.train), all.rows.end());
    models::IntervalFits fits =
        whole.test.empty() ? models::IntervalFits(options, all, whole, context.random) : models::IntervalFits(whole);
    std::vector<Model> parts;
    if (!state.predictor) {
        parts = tuned_parts(recipe, all, fits.split(0), context);
    } else if (options.method == IntervalMethod::split) {
        fits.predict_by(whole);
    }
    state.predictor = models::fit_intervals(recipe, parts, fits, all, context, state.predictor);
    state.output = metrics::with_intervals(state.output);
    state.summary.method = options.method;
    state.summary.level = options.level;
    return parts;
}

/// A model is still of use without its guard, so a failure here is a warning.
void add_guard(FittedState& state, const Model& decided, const Dataset& data, const Training& training,
               const FitOptions& options, Context& context) {
    Context own = models::without_notes(context);
    own.random = Random(options.seed, "guard");
    const std::string failure =
        models::failure_of([&] { state.guard = models::fit_guard(decided, training, options.guard_level, own); });
    if (!state.guard) {
        models::warn(context.notes, "This model has no guard against rows unlike its training rows: " + failure + ".");
    } else if (const auto outlier = state.guard->outlier) {
        models::warn(context.notes, fmt::format("Training row {} (counted from 0) lies far from all others, so "
                                                "new rows that are just as unusual will not "
                                                "be flagged. If that row is faulty, remove it and fit again.",
                                                data.observations().row_numbers[*outlier]));
    }
}

/// One model's fit on all rows, for one target. The arguments are those of fit_state().
FittedState final_fit(const Dataset& given, const Model& asked, const FitOptions& options, const PlanSummary& plan,
                      const Metric* own_aim, std::size_t targets) {
    const Dataset data = asked.traits().takes_row_numbers ? data::numbered(given) : given;
    const Dataset known = with_calibration(data, asked, options);
    data::Remarks remarks(known.source());
    const Model model = run::adapt_to_data(known, run::suited_to(given, asked, options.metric, remarks), remarks);
    const Metric aim = own_aim != nullptr ? *own_aim : tuning_metric(given, options.metric);
    Context context{Random(options.seed, "predict"), options.stop, options.cpu_level, &aim};

    const std::vector<Index> counts(known.matrix().rows, 1);
    const std::vector<Index> rows = first_indices(counts.size());
    std::vector<double> times = given.observations().times;
    Training all{known.observations().labels(), known.features(), counts, known.columns()};
    all.rows = rows;
    if (!times.empty()) {
        times.resize(counts.size(), HUGE_VAL);
        all.times = times;
        all.gap = plan.gap;
        all.time_gap = plan.time_gap;
    }
    const Training training = run::first_rows(all, data.matrix().rows);
    FittedState state = described(data, known, training, model, options, remarks);

    const IntervalMethod method = options.intervals.method;
    Model decided = model;
    if (models::has_intervals(model)) {
        // Its intervals rest on fits that tune for themselves.
        state.predictor = models::fit_model(model, training, context);
        state.summary.method = IntervalMethod::quantile;
        state.summary.level = model.traits().quantile_level;
        Context apart = models::without_notes(context);
        decided = models::decide_tuning(model, training, apart);
    } else if (method == IntervalMethod::none || method == IntervalMethod::by_size) {
        decided = models::decide_tuning(model, training, context);
        state.predictor = models::fit_model(decided, training, context);
    } else {
        decided = add_intervals(state, {model, options.intervals}, all, training, context).front();
    }
    if (!model.traits().takes_row_numbers) {
        add_guard(state, decided, data, training, options, context);
    }
    if (method == IntervalMethod::by_size && !models::has_intervals(model)) {
        const IntervalOptions sized =
            intervals_by_size(state, options.intervals, data.observations().unit_count(), small_file / targets);
        context.random = Random(options.seed, "predict");
        add_intervals(state, {model, sized}, all, training, context);
    }
    data::require_unchanged(known);
    state.summary.choices = context.notes.choices;
    append(state.summary.warnings, context.notes.warnings);
    return state;
}

}  // namespace

Dataset checked_for_fit(const Dataset& data) { return data::checked_for(data, Holdout()); }

Metric tuning_metric(const Dataset& data, const std::string& name) {
    const std::size_t classes = data.observations().classes.size();
    const char* usual = metrics::default_metric(data.task());
    Metric aim = metric(name.empty() ? usual : name);
    refuse_if(!metrics::applies(*metrics::find_metric(aim.name), classes,
                                classes > 0 ? Output::probabilities : Output::values),
              "a model of {} cannot be tuned for {}. Choose a metric such as {}",
              classes > 0 ? counted(classes, "class", "classes") : "values", in_quotes(name),
              classes > 0 ? "balanced_accuracy" : "mae");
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
                 [&] { state = final_fit(data, model, own, plan, own_aim, targets); });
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
        refuse_if(!models::is_built_in(*step),
                  "model {} cannot be saved, because its step {} is not built in. Apply that step to the data "
                  "beforehand, or do without saving",
                  in_quotes(model.name()), in_quotes(step->identity()));
    }
    for (const Model& part : models::models_within(model)) {
        refuse_if(!models::is_savable(part.learner()),
                  "model {} cannot be saved, because {} is not built in and has no loader. Its author can add one with "
                  "make_savable_model()",
                  in_quotes(model.name()), in_quotes(part.name()));
    }
}

}  // namespace foldspan
