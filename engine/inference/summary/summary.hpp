#pragma once

#include "inference/vocabulary.hpp"
#include "metrics/split_outcome.hpp"

namespace foldspan::inference {

/// Fills in the default metric, interval and test of `study.statistics`, and any folds that these add. A name that is
/// unknown, or does not suit the plan, the task or the models, throws Error with those that do. Call it before the long
/// work.
void resolve_statistics(StudyInfo& study, std::span<const ModelDescription> models);

/// The main metric's estimate, by the rule that permutation tests compare against.
double point_estimate(const StudyInfo& study, const ModelOutcomes& outcomes);

/// All that a Result says of one model by itself.
struct ModelSummary {
    ModelResult result;
    std::vector<std::string> cautions;
};

ModelSummary summarise_alone(const StudyInfo& study, const ModelOutcomes& outcomes);

/// Everything in a Result but `run`. It may use the current TBB arena; the threads never change its numbers.
/// `summaries` may hold those of any of the models already.
Result summarise(const StudyInfo& study, std::vector<ModelOutcomes> outcomes,
                 std::vector<std::optional<ModelSummary>> summaries = {});

/// Each pair of models on the main metric, without `p_adjusted`.
std::vector<Comparison> compare_all_pairs(const StudyInfo& study, const std::vector<ModelOutcomes>& outcomes);

/// Whether the models are so many that the leader's pairs are adjusted by Hsu's method, and not by Holm's.
bool compares_with_best(const Result& result);

/// For each model, how much better it does on each of the same resamples of the units. Empty without units' losses.
std::vector<std::vector<double>> resampled_merits(const StudyInfo& study, std::span<const ModelOutcomes> outcomes);

/// Sets `p_adjusted` for the leader's pairs, so that the models that it does not set apart are those that may be best.
void adjust_for_best(Result& result, std::span<const std::vector<double>> merits);

/// From outcomes that have fits on smaller training sets.
LearningCurve learning_curve_of(const StudyInfo& study, const ModelOutcomes& outcomes);

/// Completes the explanation of outcomes that have one. Where the model could not be fitted, it holds only a note.
Explanation explanation_of(const StudyInfo& study, const ModelOutcomes& outcomes, const metrics::ExplanationSums& sums);

/// Adds the rows that are far from the others, or hard to predict. The samples must still count rows as the run does.
void add_outliers(const StudyInfo& study, const ModelOutcomes& outcomes, Explanation& explanation);

/// A row's id or group; empty if it has neither.
std::string name_of_row(const StudyInfo& study, Index row);

/// One model's estimates and intervals, with all else that its result holds but the plots.
ModelResult summarise_model(const StudyInfo& study, const ModelOutcomes& outcomes);

/// The rows that the plan tests on. For random draws that is any row, drawn or not.
std::vector<Index> supporting_rows(const StudyInfo& study, const ModelOutcomes& outcomes);

/// Its scores within each of the sites that were held out, and each subgroup.
std::vector<SubgroupResult> summarise_subgroups(const StudyInfo& study, const ModelOutcomes& outcomes);

/// At Statistics::specificity, with an interval from resamples of the units.
MetricResult sensitivity_at_specificity(const StudyInfo& study, const ModelOutcomes& outcomes);

/// The score that a model is ranked by: its estimate, unless it failed on more splits than another. It is then that
/// model's estimate, plus their difference on the splits that they share.
double ranked_score(const Result& result, const ModelResult& model, std::string_view metric);

/// The first of those that rank highest on the main metric.
const ModelResult& leading_model(const Result& result);

/// Whether the Monte Carlo error is under a twentieth of the half-width, for each model's main metric and each
/// difference with the leader.
bool has_enough_repeats(const Result& result);

/// Whether no verdict against chance could change, and each p that may pass has its usual precision.
bool has_enough_permutations(const Result& result);

/// The leading model's score on the main metric without the optimism of having picked it, by the bootstrap bias
/// correction of Tsamardinos et al. (BBC-CV). `result` has the models of `outcomes`, and their comparisons.
/// Empty with fewer than two models that have a score, or where the metric cannot be made from kept predictions.
std::optional<Winner> corrected_winner(const StudyInfo& study, std::span<const ModelOutcomes> outcomes,
                                       const Result& result);

/// Fills in the scores of a window on resamples of the units, from which the best of a scan is corrected alike. A model
/// that failed on a split gets none.
void add_resamples(const StudyInfo& study, const ModelOutcomes& outcomes, double estimate, metrics::ProblemLine& line);

/// The corrected score of a leader that ranks at `estimate` and has its `own` interval, from the out-of-bag score of
/// whichever entrant was `picked` in each resample. Empty if none of those is finite.
std::optional<Winner> corrected_score(const StudyInfo& study, const ModelOutcomes& outcomes, double estimate,
                                      const Estimate& own, std::vector<double> picked);

/// Warns where the chosen interval or test is known to mislead on this plan and data.
std::vector<std::string> method_cautions(const StudyInfo& study, std::size_t models);

/// Warns of failed fits, of what the fits themselves said, and of results that look wrong.
std::vector<std::string> model_cautions(const StudyInfo& study, const ModelOutcomes& outcomes,
                                        const ModelResult& result);

/// Warns where a few units carry most of a regression's squared error, and names them.
std::vector<std::string> heavy_tail_cautions(const StudyInfo& study, std::span<const ModelOutcomes> outcomes);

/// What the report draws of one model. `kept` holds the predictions of its first splits in the plan's order, failed
/// ones left out or empty. Only the first prediction of each row is used, and the result's size is bounded.
Plots plot_data(const StudyInfo& study, Output output, std::span<const HeldOut> kept);

}  // namespace foldspan::inference
