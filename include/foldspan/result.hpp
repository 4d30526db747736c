#pragma once

#include <foldspan/dataset.hpp>
#include <foldspan/explanation.hpp>
#include <foldspan/metric.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace foldspan {

/// How scores become intervals and tests. An empty name means the default for the plan and the task.
struct Statistics {
    std::uint64_t seed = 0;
    double level = 0.95;
    std::string interval{};
    std::string compare{};
    std::string metric{};          ///< What tuning, comparisons and the permutation test use.
    std::size_t resamples = 2000;  ///< For bootstraps of fixed predictions, and for permutation tests of features.
    double equivalence = 0.01;     ///< For the `bayes` test: differences within this count as none.
    /// For two classes: adds the metric "sensitivity_at_0.9", or the like, for this specificity.
    double specificity = undefined;
    std::string control{};  ///< A model's name. If given, the others are compared with it alone.
    /// If given, no built-in metric is computed but these and the main one. Over 20 problems get a few by default.
    std::vector<std::string> only{};
};

struct Estimate {
    double estimate = undefined;
    double low = undefined;
    double high = undefined;
    std::string method{};
    std::string note{};  ///< Why a number is undefined, or what was skipped or replaced.
    /// The standard error that comes from having only so many random splits. More repeats shrink this alone.
    double monte_carlo_error = undefined;
};

struct MetricResult : Estimate {
    std::string name{};
    Better better = Better::higher;
    double fold_mean = undefined;
    double fold_sd = undefined;
    std::vector<double> per_split{};  ///< One repeat's folds, then the next.
    double train_mean = undefined;    ///< With train scores.
    std::vector<double> train_per_split{};
    double point632 = undefined;  ///< For the bootstrap, where the metric is a mean of row losses.
    double point632_plus = undefined;
    double apparent = undefined;  ///< With Options::optimism: the score of the fit to all rows, on those rows.
    /// That less Harrell's optimism. Undefined for a model that interpolates, where the method fails.
    double optimism_corrected = undefined;
};

struct ClassResult {
    std::string name{};
    std::size_t support = 0;  ///< Counts each row once.
    Estimate precision{};
    Estimate recall{};
    Estimate f1{};
    Estimate specificity{};
};

/// A model's held-out predictions, scored within one subgroup or site.
struct SubgroupResult {
    std::string column{};
    std::string name{};
    std::size_t rows = 0;
    std::vector<MetricResult> metrics{};  ///< Without the scores of single splits.
    double p = undefined;                 ///< Of the test that all values of this column have the same main metric.
};

/// A text, and the number of splits that gave it.
struct Tally {
    std::string text{};
    std::size_t splits = 0;
};

struct TunedParameter {
    std::string name{};
    std::vector<Tally> chosen{};  ///< The most frequent value first.
    std::size_t on_edge = 0;      ///< Splits whose choice lay at an end of the grid.
    TuningCurve curve{};          ///< Of the metric tuned for, averaged over the splits that tried each value.
};

struct PermutationTest {
    std::string metric{};
    double observed = undefined;
    double p = undefined;
    std::vector<double> scores{};  ///< One a permutation.
    std::string scheme{};          ///< How targets were shuffled: "between rows", "between groups" or "within groups".
    bool fixed_folds = false;  ///< For classes: `observed` and all `scores` come from folds that ignore the classes.
};

struct Curve {
    std::string name{};  ///< The class, taken against the rest.
    std::vector<double> x{};
    std::vector<double> y{};
    double area = undefined;
};

/// What the report draws. Its size does not grow with the rows.
struct Plots {
    std::vector<Curve> roc{};
    std::vector<Curve> precision_recall{};
    std::vector<double> truth{};  ///< For regression: a sample of held-out rows.
    /// For a risk model under the bootstrap, this and the next two are the median and the middle 95% of a row's risks.
    std::vector<double> predicted{};
    std::vector<double> low{};  ///< With prediction intervals.
    std::vector<double> high{};
    /// For probabilities, in up to ten bins: the share of rows in a class against its mean probability. Of two classes
    /// it is the positive one, and of more each row's likeliest. Its `area` is the mean absolute difference between the
    /// share and the probability.
    std::optional<Curve> reliability{};
    /// For a risk model: the net benefit of treating from each threshold on. Its `area` is the share of positive rows.
    std::optional<Curve> net_benefit{};
};

/// The main metric when each split trains on only a part of its rows.
struct LearningCurve {
    std::vector<double> rows{};  ///< The mean number of training rows at each size. The last is the plan's own.
    std::vector<double> estimate{};
    std::vector<double> low{};
    std::vector<double> high{};
    Estimate gain{};  ///< How much better the last size scores than half of it.
    /// The score to expect from twice the last size. Undefined unless the curve bears that out.
    double doubled = undefined;
};

struct FOLDSPAN_API ModelResult {
    std::string name{};
    std::string identity{};  ///< Steps and model, with every setting.
    std::vector<MetricResult> metrics{};
    std::vector<ClassResult> per_class{};
    std::vector<std::vector<std::uint64_t>> confusion{};  ///< [true class][predicted class], summed over splits.
    std::size_t failed_splits = 0;
    std::vector<Tally> failures{};
    std::vector<TunedParameter> tuning{};
    std::optional<PermutationTest> permutation{};
    double prediction_level = undefined;  ///< The coverage that prediction intervals or sets aim at.
    Plots plots{};
    std::optional<Explanation> explanation{};
    std::optional<LearningCurve> learning_curve{};
    std::vector<SubgroupResult> by{};  ///< The sites that were held out, then the subgroups of Dataset::scored_by().

    /// Throws Error, which lists the metrics present, if there is none of that name.
    [[nodiscard]] const MetricResult& metric(std::string_view metric_name) const;
};

struct Comparison {
    std::string a{};
    std::string b{};
    std::string metric{};
    std::string test{};
    double difference = undefined;  ///< a - b
    double low = undefined;
    double high = undefined;
    double p = undefined;
    /// By Holm's method, over the pairs listed; for the leader of more than ten models, by Hsu's. `p` and the interval
    /// are unadjusted.
    double p_adjusted = undefined;
    double a_better = undefined;  ///< This and the next two are the `bayes` test's probabilities.
    double equivalent = undefined;
    double b_better = undefined;
    std::string note{};
    double monte_carlo_error = undefined;  ///< Of the difference.
};

/// The leading model, with the optimism of having picked it taken out.
struct Winner : Estimate {
    std::string model{};
    std::string metric{};
};

/// Models ranked over several data sets.
struct Across {
    std::vector<std::string> data_sets{};
    std::vector<std::string> models{};
    std::vector<std::vector<double>> scores{};  ///< [data set][model]
    std::vector<double> mean_ranks{};           ///< 1 is best.
    Better better = Better::higher;
    double friedman_statistic = undefined;
    double friedman_p = undefined;
    double critical_difference = undefined;  ///< Nemenyi's.
    std::string friedman_method{};           ///< Where `friedman_p` comes from: "exact", "permutation" or "chi-square".
};

/// The scores of several targets, or of the windows of a scan. Each list runs over `names`.
struct Problems {
    struct Scores {
        std::string name{};
        Better better = Better::higher;
        std::string method{};  ///< Of the intervals.
        std::vector<double> estimate{};
        std::vector<double> low{};
        std::vector<double> high{};
    };

    struct Model {
        std::string name{};
        std::string identity{};
        std::vector<Scores> metrics{};
        std::vector<std::size_t> failed_splits{};
        std::vector<std::string> choices{};  ///< What tuning picked most often; empty if nothing was tuned.
        /// With permutations. `p_adjusted` is for the chance of any false finding among this model's problems, and `q`
        /// for the share of false findings.
        std::vector<double> p{};
        std::vector<double> p_adjusted{};
        std::vector<double> q{};
    };

    std::string kind{};  ///< "targets" or "windows".
    std::vector<std::string> names{};
    std::vector<double> positions{};  ///< The middle of each window, if it lies on an axis.
    std::size_t permutations = 0;
    std::vector<Model> models{};
    ColumnSet best{};  ///< The window of Result::winner.
};

struct DataSummary {
    std::string name{};
    std::string target{};
    std::string unit{};
    std::string group{};
    std::size_t rows = 0;  ///< Without those of a test set.
    std::size_t features = 0;
    std::size_t groups = 0;  ///< 0 without groups.
    Task task = Task::regression;
    std::vector<std::string> classes{};
    std::vector<std::size_t> class_rows{};
    std::string positive{};  ///< Where there are two classes.
    std::string checksum{};
    std::vector<std::string> notices{};
    FeatureColumns columns{};
    std::size_t missing_values = 0;  ///< Among the features, with those of a test set.
    std::string selection{};         ///< As in Source.
    std::string weights{};           ///< The name of their column; empty without weights.
};

enum class PlanKind { kfold, bootstrap, leave_one_out, holdout, forward, test, custom, hold_out_by };

/// As in JSON: "kfold", "leave-one-out" and so on.
FOLDSPAN_API std::string_view to_string(PlanKind kind);

struct PlanSummary {
    PlanKind kind = PlanKind::kfold;
    std::size_t splits = 0;
    std::size_t repeats = 0;
    std::size_t folds = 0;  ///< In a repeat; 0 where repeats differ.
    bool stratified = false;
    double test_share = undefined;  ///< For holdout.
    std::size_t gap = 0;            ///< For splits that run forward.
    std::size_t test_rows = 0;      ///< For a test set.
    std::size_t bootstrap = 0;      ///< For a test set: refits on bootstrap samples.
    std::size_t redrawn = 0;        ///< Bootstrap draws that left nothing out, and were made again.
    std::size_t window = 0;         ///< With `time_gap`: as in Forward.
    double time_gap = 0;
    bool runs_forward = false;  ///< For given splits: each trains before it tests.
    /// For a test set: the share of its rows that are unlike the training rows, if that is over half; else 0.
    double unlike_share = 0;
    /// The cross-validation that was added for the intervals and tests; 0 where the plan's own splits serve.
    std::size_t added_folds = 0;
    std::size_t added_repeats = 0;
};

/// Facts about this execution. Within one build and CPU level, all else in a Result is the same however the work was
/// run.
struct RunFacts {
    std::string version{};
    std::string cpu_level{};
    std::size_t threads = 0;
    std::size_t ranks = 1;
    double seconds = 0;
    std::vector<double> model_seconds{};
    std::size_t splits_computed = 0;
    std::size_t splits_reused = 0;
    std::size_t fallbacks = 0;
    std::vector<std::string> warnings{};
};

struct Result {
    DataSummary data{};
    PlanSummary plan{};
    Statistics statistics{};  ///< With the defaults filled in.
    std::vector<ModelResult> models{};
    std::vector<Comparison> comparisons{};
    std::optional<Winner> winner{};
    std::optional<Across> across{};  ///< From compare(), which leaves `data`, `plan` and `models` empty.
    std::vector<std::string> warnings{};
    RunFacts run{};
    /// Which rules the names of intervals and tests stand for: 0 for those of release 0.1, 1 for 0.2, and 2 since.
    std::size_t methods_revision = 0;
    std::vector<Result>
        results{};  ///< From compare_results(), one for each data set; or for each of up to 20 problems.
    std::optional<Problems> problems{};  ///< For several targets or a scan, which leave `models` empty.
};

}  // namespace foldspan
