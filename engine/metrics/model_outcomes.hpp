#pragma once

#include "metrics/explanation_sums.hpp"

#include <array>
#include <map>
#include <optional>

namespace foldspan::metrics {

/// What a run is about: with each model's ModelOutcomes, enough to make the Result without the features.
struct StudyInfo {
    DataSummary data;
    /// A test set's rows follow the data's.
    std::shared_ptr<const Observations> observations = std::make_shared<Observations>();
    resample::PlanShape plan{};
    Statistics statistics{};
    std::vector<Metric> custom_metrics;  ///< A merge has their functions only if it is given them.
    CpuLevel cpu = default_cpu_level();
    std::vector<std::string> warnings{};  ///< About the data and the plan.
    std::vector<std::string> ids{};       ///< One name a row, if they have names and an explanation needs them.
    bool can_refit = true;                ///< False for predictions that were made elsewhere.
    /// The names of a caller's models, whose fits the added folds would more than double.
    std::vector<std::string> without_added_folds{};
    /// The permutations use folds that ignore the classes, and the first of them is the true target on those folds.
    bool fixed_folds = false;
};

/// The study as its added folds see it: plain k-fold, which begins with any repeats of the plan that join them.
StudyInfo of_added_folds(const StudyInfo& study);

struct ModelDescription {
    std::string name;
    std::string identity;
    Output output = Output::values;
    double quantile_level = 0;
    bool ignores_features = false;  ///< As the baseline does. A journal does not store this; see spec::facts_of().
};

/// Whether ModelOutcomes wants this split's predictions. The first repeat's are always kept, and later ones up to a
/// fixed size. The answer is the same for every model, and does not depend on the number of repeats.
bool keeps_predictions(const StudyInfo& study, std::size_t split);

/// Whether ModelOutcomes wants the predictions of one of the added folds.
bool keeps_added_predictions(const StudyInfo& study, std::size_t index);

/// The shares of each split's training units on which a learning curve fits, besides all of them.
inline constexpr std::array learning_shares{0.2, 0.35, 0.5, 0.65, 0.8};

/// Records of one width, end to end. That of a failed fit is the record of no rows.
class RecordList {
public:
    explicit RecordList(std::size_t width) : width_(width) {}

    void reserve(std::size_t count) { values_.reserve(count * width_); }
    /// Adds failed fits until there are so many.
    void pad(std::size_t count) { values_.resize(count * width_); }
    /// An empty `record` stands for a failed fit.
    void add(std::span<const double> record);

    [[nodiscard]] std::size_t width() const { return width_; }
    [[nodiscard]] std::size_t size() const { return values_.size() / width_; }
    std::span<const double> operator[](std::size_t index) const { return {values_.data() + index * width_, width_}; }
    [[nodiscard]] bool failed(std::size_t index) const { return (*this)[index][field::rows] == 0; }

private:
    std::size_t width_;
    std::vector<double> values_;
};

/// The outcomes of one model, gathered in the order of the splits.
class ModelOutcomes {
public:
    /// Borrows `study`.
    ModelOutcomes(const StudyInfo& study, ModelDescription model);

    /// The next split of the plan. Predictions that keeps_predictions() does not ask for are dropped.
    void add(SplitOutcome outcome);
    /// The next of the extra splits that the interval method needs; see inference/plans/extra_splits.hpp.
    void add_extra(SplitOutcome outcome);
    /// The next permutation's point estimate of the main metric.
    void add_permuted(double score) { permuted_.push_back(score); }
    /// The fit on all rows, and then each refit of an explanation.
    void add_explaining(SplitOutcome outcome);
    /// The first split at each of the learning_shares, then the second, and so on.
    void add_smaller(SplitOutcome outcome);

    /// The next of the added folds, which follow all of the plan's splits.
    void add_added(SplitOutcome outcome);

    [[nodiscard]] const ModelDescription& model() const { return model_; }
    [[nodiscard]] const RecordFormat& format() const { return format_; }
    /// One for each split so far.
    [[nodiscard]] const RecordList& records() const { return records_; }
    /// One for each split with train scores, else none.
    [[nodiscard]] const RecordList& train_records() const { return train_records_; }
    /// For the optimism, one for each split, on all rows; else none.
    [[nodiscard]] const RecordList& whole_records() const { return whole_records_; }
    [[nodiscard]] const RecordList& extra_records() const { return extra_records_; }
    /// The predictions of the first splits, by split; those of a failed fit have no rows.
    [[nodiscard]] const std::vector<HeldOut>& kept() const { return kept_; }
    /// The predictions of the first extra split, if it brought any.
    [[nodiscard]] const HeldOut& first_extra() const { return first_extra_; }
    [[nodiscard]] const std::vector<double>& permuted() const { return permuted_; }
    [[nodiscard]] const std::optional<ExplanationSums>& explaining() const { return explaining_; }
    /// The outcomes at each of the learning_shares, or none.
    [[nodiscard]] const std::vector<ModelOutcomes>& smaller() const { return smaller_; }
    /// Whether these are such outcomes.
    [[nodiscard]] bool is_smaller() const { return is_smaller_; }

    /// The outcomes for of_added_folds(); null if the model has none.
    [[nodiscard]] const ModelOutcomes* added() const { return added_.empty() ? nullptr : &added_.front(); }

    [[nodiscard]] std::size_t failed_splits() const { return failed_splits_; }
    [[nodiscard]] std::size_t redraws() const { return redraws_; }
    /// These two are summed over the splits that did not fail.
    [[nodiscard]] std::size_t test_rows() const { return test_rows_; }
    [[nodiscard]] std::size_t train_rows() const { return train_rows_; }
    [[nodiscard]] const std::vector<std::vector<std::uint64_t>>& confusion() const { return confusion_; }
    /// These three put the most frequent text first.
    [[nodiscard]] std::vector<Tally> failures() const;
    [[nodiscard]] std::vector<Tally> warnings() const;
    [[nodiscard]] std::vector<TunedParameter> tuning() const;

    /// Frees the records and the added folds, once they have been reduced. All else stays.
    void drop_records();

private:
    using Counts = std::map<std::string, std::size_t>;
    struct Choices {
        std::string parameter;
        Counts values;
        std::size_t on_edge = 0;
        TuningCurve sums{};
        std::vector<double> terms{};  ///< The splits behind each of those sums.

        void add_curve(const TuningCurve& curve);
    };

    void add_notes(Notes& notes);

    const StudyInfo* study_;
    ModelDescription model_;
    RecordFormat format_;
    RecordList records_;
    RecordList train_records_;
    RecordList whole_records_;
    RecordList extra_records_;
    std::vector<HeldOut> kept_;
    HeldOut first_extra_;
    std::vector<double> permuted_;
    std::optional<ExplanationSums> explaining_;
    std::vector<ModelOutcomes> smaller_;
    std::size_t smaller_fits_ = 0;
    bool is_smaller_ = false;
    std::vector<ModelOutcomes> added_;  ///< One or none.
    std::shared_ptr<const StudyInfo> added_study_;
    std::size_t failed_splits_ = 0;
    std::size_t redraws_ = 0;
    std::size_t test_rows_ = 0;
    std::size_t train_rows_ = 0;
    std::vector<std::vector<std::uint64_t>> confusion_;
    Counts failures_;
    Counts warnings_;
    std::vector<Choices> choices_;
};

}  // namespace foldspan::metrics
