#include "calibration/trial.hpp"

#include "base/lists.hpp"
#include "calibration/fits.hpp"
#include "inference/plans/estimates.hpp"
#include "inference/stats/distributions.hpp"
#include "inference/summary/summary.hpp"
#include "metrics/measure.hpp"
#include "metrics/score_cube.hpp"

#include <foldspan/evaluate.hpp>
#include <foldspan/intervals.hpp>
#include <foldspan/predict.hpp>
#include <foldspan/spec.hpp>

#include <cmath>
#include <numeric>

namespace foldspan::calibration {
namespace {

constexpr std::size_t bootstrap_replicates = 100;
constexpr std::size_t new_rows = 120;
constexpr double significance = 0.05;

using Names = std::initializer_list<std::string_view>;

class Trial {
public:
    Trial(const Cell& cell, const Model& model, const Population& population, std::size_t set, Tallies& tallies)
        : cell_(cell),
          model_(model),
          population_(population),
          tallies_(tallies),
          random_(1, cell.name, set),
          sample_(draw_sample(population, cell.units, random_)),
          seed_(random_.next()),
          set_(set) {}

    void try_plans() {
        for (std::size_t view = 0; view < population_.views.size(); ++view) {
            fits_.emplace_back(model_, population_, static_cast<View>(view), sample_, seed_);
            if (static_cast<View>(view) != View::weak) {
                truths_.push_back(fits_.back().true_record());
                exact_.push_back(has_exact_truth(cell_) ? fits_.back().exact_score() : undefined);
            }
        }
        const metrics::Measure main =
            metrics::measure_of(cell_.classes > 0 ? metrics::MetricId::accuracy : metrics::MetricId::rmse);
        add(tallies_, {"truth", "mean", std::string(main.name)}, {1, true_value(main), 0});

        try_kfold();
        if (set_ % 8 == 1 && has_exact_truth(cell_)) {
            try_auto();
        }
        if (set_ % 2 == 1) {
            return;
        }
        if (cell_.outside()) {
            Layout nested(sample_.observations, cell_.features, KFold{5, 5}, seed_, "nested-cv");
            judge("5x5", nested, fits_.front().run(nested), {"nested-cv"});
        }
        if (cell_.replicates > 1) {
            Observations rows = sample_.observations;
            rows.groups.clear();
            std::iota(rows.units.begin(), rows.units.end(), Index{0});
            Layout ignoring(rows, cell_.features, KFold{}, seed_);
            judge("ignored-groups", ignoring, fits_.front().run(ignoring), {"adaptive"});
        }
        if (cell_.kfold_only) {
            return;
        }
        for (const KFold& plan : other_folds) {
            try_plan(name_of(plan), plan);
        }
        if (cell_.units < 2000) {
            try_plan("leave-one-out", LeaveOneOut{});
        }
        try_plan("bootstrap", Bootstrap{bootstrap_replicates}, "percentile");
        try_plan("holdout", Holdout{}, "corrected-t");
        try_plan("forward", Forward{});
        if (cell_.dear_methods) {
            Layout halved(sample_.observations, cell_.features, Holdout{0.1, 15}, seed_, "conservative-z");
            judge("holdout", halved, fits_.front().run(halved), {"conservative-z"});
        }
    }

    /// Through evaluate(), which is where the baseline is kept steady.
    void try_against_baseline() {
        const Dataset data = sample_data();
        const std::vector<std::pair<std::string, Plan>> plans{{"10x10", KFold{}},
                                                              {"3x1", KFold{3, 1}},
                                                              {"bootstrap", Bootstrap{bootstrap_replicates}},
                                                              {"leave-one-out", LeaveOneOut{}},
                                                              {"holdout", Holdout{}}};
        for (const auto& [name, plan] : plans) {
            const Result result = evaluate(data, {model_, parse_model("baseline")}, plan,
                                           {.statistics = {.seed = seed_, .resamples = 2}});
            const Comparison& found = result.comparisons.front();
            tally({name, "baseline", "differs"}, found.p < significance);
            tally({name, "baseline", "beaten"}, found.p < significance && found.difference > 0);
        }
        const Result permuted =
            evaluate(data, {model_}, KFold{5, 1},
                     {.statistics = {.seed = seed_, .interval = "none"}, .permutations = automatic});
        const PermutationTest& test = permuted.models.front().permutation.value();
        tally({"permutations", "auto", "rejects"}, inference::is_significant(test.p, 1 - significance));
        tally({"permutations", "auto", "short"}, test.scores.size() < 60);
    }

    void try_prediction_intervals() {
        using enum IntervalMethod;
        const bool has_quantiles = model_.learner().for_quantile(0.5) != nullptr;
        for (const IntervalMethod each :
             has_quantiles ? std::vector{split, cv_plus, quantile, cqr} : std::vector{split, cv_plus, jackknife_plus}) {
            const Model bounded = with_prediction_intervals(model_, {.level = prediction_level, .method = each});
            // A few new rows will do, since coverage is a mean over data sets too.
            Sample moved = sample_;
            moved.rest.clear();
            for (std::size_t i = 0; i < new_rows; ++i) {
                moved.rest.push_back(sample_.rest[random_.below(static_cast<Index>(sample_.rest.size()))]);
            }
            const Fits fits(bounded, population_, View::main, moved, seed_);
            const double covered = fits.format().value(metrics::MetricId::pi_coverage, fits.true_record());
            add(tallies_, {"rows", std::string(to_string(each)), "pi_coverage"}, {1, covered, covered * covered});
        }
    }

    /// Through predict(), as a user would make them. Each class is judged apart.
    void try_prediction_sets() {
        const Dataset data = sample_data();
        std::vector<Index> rows(new_rows * cell_.classes);
        std::ranges::generate(rows,
                              [&] { return sample_.rest[random_.below(static_cast<Index>(sample_.rest.size()))]; });
        const Matrix fresh = gather(population_.views.front().view(), rows);
        for (const IntervalMethod each :
             {IntervalMethod::split, IntervalMethod::cv_plus, IntervalMethod::jackknife_plus}) {
            const PredictedRows predicted = predict(data, model_, view(fresh.data(), fresh.rows(), fresh.cols()),
                                                    {.intervals = {prediction_level, each}, .seed = seed_});
            const std::string method(to_string(each));
            std::vector<Sums> by_class(cell_.classes);
            for (std::size_t i = 0; i < rows.size(); ++i) {
                const auto label = static_cast<Index>(population_.observations.targets[rows[i]]);
                by_class[label].sets += 1;
                by_class[label].hits += static_cast<double>(std::ranges::count(predicted.sets[i], label));
                by_class[label].size += static_cast<double>(predicted.sets[i].size());
            }
            for (std::size_t label = 0; label < cell_.classes; ++label) {
                add(tallies_, {"sets", method, "all"}, by_class[label]);
                add(tallies_, {"sets", method, std::to_string(label)}, by_class[label]);
            }
        }
    }

private:
    [[nodiscard]] Dataset sample_data() const {
        const auto features = std::make_shared<Matrix>(gather(population_.views.front().view(), sample_.rows));
        const Observations& seen = sample_.observations;
        const MatrixView matrix = view(features->data(), features->rows(), features->cols());
        const Dataset data =
            seen.classes.empty()
                ? Dataset::regression(matrix, seen.targets, features)
                : Dataset::classification(matrix, std::vector<int>(seen.targets.begin(), seen.targets.end()), features);
        return seen.groups.empty() ? data : data.grouped_by(std::vector<int>(seen.units.begin(), seen.units.end()));
    }

    void tally(const Key& key, bool hit) { add(tallies_, key, {1, static_cast<double>(hit), 0}); }

    [[nodiscard]] SplitScores scores_of(const Layout& layout, const metrics::ModelOutcomes& outcomes) const {
        const metrics::Measure measure = metrics::main_measure(layout.study).working();
        return {.scores = metrics::reduce_scores(layout.study, outcomes, {&measure, 1}).front().per_split,
                .units = cell_.units,
                .folds = layout.study.plan.summary.folds,
                .are_shares = cell_.classes > 0};
    }

    [[nodiscard]] double true_value(const metrics::Measure& measure, View view = View::main) const {
        const double exact = exact_[static_cast<std::size_t>(view)];
        if (!std::isnan(exact) &&
            (measure.working().is(metrics::MetricId::mse) || measure.is(metrics::MetricId::accuracy))) {
            return measure.from_working(exact);
        }
        return measure.value(fits_.front().format(), truths_[static_cast<std::size_t>(view)]);
    }

    void try_kfold() {
        Layout layout(sample_.observations, cell_.features, KFold{}, seed_, cell_.dear_methods ? "nested-cv" : "");
        const metrics::ModelOutcomes outcomes = fits_.front().run(layout);
        if (cell_.dear_methods) {
            judge("10x10", layout, outcomes, {"nested-cv"});
            layout.splits.resize(layout.splitter.size());
        }
        const ModelResult result = judge("10x10", layout, outcomes, {"spread", "corrected-t", "adaptive"});
        const MetricResult& main = result.metric(layout.study.statistics.metric);
        const double reach =
            inference::normal_quantile(0.975) * main.fold_sd / std::sqrt(static_cast<double>(main.per_split.size()));
        count({"10x10", "sd/sqrt(J)", main.name}, {undefined, main.fold_mean - reach, main.fold_mean + reach},
              true_value(metrics::main_measure(layout.study)));
        const metrics::Measure loss = metrics::main_measure(layout.study).working();
        const double estimate = result.metric(loss.name).estimate;
        add(tallies_, {"10x10", "estimate", std::string(loss.name)}, {1, estimate, estimate * estimate});
        count({"10x10", "fold-scores", std::string(loss.name)}, score_interval(scores_of(layout, outcomes)),
              true_value(loss));

        if (fits_.size() > 1) {
            compare("10x10", layout, outcomes, {"adaptive", "corrected-t", "paired-t", "wilcoxon"});
        }
    }

    /// By the default, and by the published method of that name.
    void try_plan(const std::string& name, const Plan& plan, std::string_view published = {}) {
        Layout layout(sample_.observations, cell_.features, plan, seed_);
        const metrics::ModelOutcomes outcomes = fits_.front().run(layout);
        const Statistics usual = layout.study.statistics;
        judge(name, layout, outcomes, {usual.interval});
        if (fits_.size() > 1) {
            compare(name, layout, outcomes, {usual.compare});
        }
        if (std::holds_alternative<KFold>(plan) && name != "3x1") {
            return;
        }
        // As score() has it.
        layout.study.statistics = usual;
        layout.study.plan.summary.added_folds = layout.study.plan.summary.added_repeats = 0;
        layout.study.can_refit = false;
        layout.added.clear();
        if (has_exact_truth(cell_) && set_ % 4 == 0 && name != "leave-one-out") {
            const auto splits = std::span(layout.splits).first(std::min<std::size_t>(layout.splitter.size(), 20));
            const double truth =
                sum_over(splits, [&](const Split& split) { return fits_.front().exact_score(split); }) /
                static_cast<double>(splits.size());
            count({name + "/own", usual.interval, usual.metric},
                  inference::summarise_model(layout.study, outcomes).metric(usual.metric),
                  metrics::main_measure(layout.study).from_working(truth));
        }
        if (!published.empty()) {
            judge(name, layout, outcomes, {published});
        }
        if (name == "holdout" && fits_.size() > 1) {
            compare(name + "/own", layout, outcomes, {usual.compare});
        }
    }

    /// Through evaluate(), which decides when to stop.
    void try_auto() {
        const Result result = evaluate(sample_data(), {model_}, KFold{10, automatic}, {.statistics = {.seed = seed_}});
        const std::string& name = result.statistics.metric;
        count({"auto", "adaptive", name}, result.models.front().metric(name),
              true_value(metrics::measure_of(metrics::find_metric(name)->id)));
        add(tallies_, {"auto", "length", "repeats"},
            {1, static_cast<double>(result.plan.repeats <= 5), static_cast<double>(result.plan.repeats)});
    }

    /// A data set that gives no interval counts as a miss, unless it gives no estimate either.
    void count(const Key& key, const Estimate& found, double truth) {
        const bool bounded = std::isfinite(found.high - found.low);
        if (!std::isnan(truth) && (bounded || !std::isnan(found.estimate))) {
            add(tallies_, key,
                {1, static_cast<double>(found.low <= truth && truth <= found.high),
                 bounded ? found.high - found.low : 0});
        }
    }

    /// Returns the result by the last of the intervals.
    ModelResult judge(const std::string& plan, Layout& layout, const metrics::ModelOutcomes& outcomes,
                      Names intervals) {
        ModelResult result;
        for (const std::string_view interval : intervals) {
            layout.study.statistics.interval = interval;
            result = inference::summarise_model(layout.study, outcomes);
            for (const MetricResult& found : result.metrics) {
                if (found.method == interval) {
                    count({plan, found.method, found.name}, found,
                          true_value(metrics::measure_of(metrics::find_metric(found.name)->id)));
                }
            }
            for (std::size_t label = 0; label < result.per_class.size(); ++label) {
                const ClassResult& found = result.per_class[label];
                const auto count_class = [&](const Estimate& estimate, metrics::MetricId id) {
                    const metrics::Measure measure = metrics::measure_of(id, label);
                    if (estimate.method == interval) {
                        count({plan, estimate.method, "class_" + std::string(measure.name)}, estimate,
                              true_value(measure));
                    }
                };
                count_class(found.precision, metrics::MetricId::precision);
                count_class(found.recall, metrics::MetricId::recall);
                count_class(found.f1, metrics::MetricId::f1);
            }
        }
        return result;
    }

    void compare(const std::string& plan, Layout& layout, const metrics::ModelOutcomes& main, Names tests) {
        Statistics& statistics = layout.study.statistics;
        for (const View view : {View::twin, View::weak}) {
            const metrics::ModelOutcomes rival = fits_[static_cast<std::size_t>(view)].run(layout);
            const std::string rivalry = plan + (view == View::twin ? "/twin" : "/weak");
            if (plan == "10x10") {
                tally({rivalry, "fold-scores", statistics.metric},
                      score_difference(scores_of(layout, main), scores_of(layout, rival)).p < significance);
            }
            for (const char* name : cell_.classes > 0 ? std::array{"auc", "accuracy"} : std::array{"mae", "rmse"}) {
                statistics.metric = name;
                for (const std::string_view test : tests) {
                    statistics.compare = test;
                    const Comparison found = inference::compare_on_splits(
                        layout.study, {main, inference::losses_to_compare(layout.study, main)},
                        {rival, inference::losses_to_compare(layout.study, rival)});
                    tally({rivalry, found.test, name}, found.p < significance);

                    if (view == View::twin && test != "wilcoxon") {
                        const metrics::Measure measure = metrics::main_measure(layout.study);
                        count({plan + "/difference", found.test, name}, {found.difference, found.low, found.high},
                              true_value(measure) - true_value(measure, view));
                    }
                }
            }
        }
    }

    const Cell& cell_;
    const Model& model_;
    const Population& population_;
    Tallies& tallies_;
    Random random_;
    Sample sample_;
    std::uint64_t seed_;
    std::size_t set_;
    std::vector<Fits> fits_;                   ///< By View.
    std::vector<std::vector<double>> truths_;  ///< Likewise, but for the weak one.
    std::vector<double> exact_;                ///< Likewise; see Fits::exact_score().
};

}  // namespace

void run_trial(const Cell& cell, const Model& model, const Population& population, std::size_t set, Tallies& tallies) {
    Trial trial(cell, model, population, set, tallies);
    if (cell.conformal && cell.classes > 0) {
        trial.try_prediction_sets();
    } else if (cell.conformal) {
        trial.try_prediction_intervals();
    } else if (cell.against_baseline) {
        trial.try_against_baseline();
    } else {
        trial.try_plans();
    }
}

}  // namespace foldspan::calibration
