#pragma once

#include <foldspan/export.hpp>
#include <foldspan/matrix.hpp>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace foldspan {

enum class Task { classification, regression };

/// What plans, models and metrics know about rows besides their features. Borrowed.
struct Labels {
    std::span<const double> targets{};  ///< A value, or a class's index from 0.
    std::size_t classes = 0;            ///< 0 for regression.
    std::size_t positive = 0;           ///< The positive class, where there are two.
    std::span<const Index> units{};     ///< Rows of one unit are never separated. The numbers may have holes.
    std::span<const double> times{};    ///< Empty unless the splits run forward in time, or fit() is given times.
    std::size_t gap = 0;                ///< With times: the units to leave out before test rows.
    /// Each row's place in the Dataset, from 0; a test set's rows follow the data's. If empty, row i is row i there.
    std::span<const Index> rows{};
    double time_gap = 0;                ///< With times: as in Forward.
    bool fixed_folds = false;           ///< Inner folds do not read the targets, as in a permutation test.
    std::span<const double> weights{};  ///< What multiplies each row's loss; empty where all are 1.

    [[nodiscard]] double weight(std::size_t row) const { return weights.empty() ? 1 : weights[row]; }
    [[nodiscard]] Task task() const { return classes > 0 ? Task::classification : Task::regression; }
};

/// The rows by their value in one column, such as sex or site.
struct Subgroups {
    std::string column{};
    std::vector<std::string> names{};  ///< Sorted as classes are; empty if there is no such column.
    std::vector<Index> of_rows{};
};

/// All of a data set but its features.
struct Observations {
    std::vector<double> targets{};
    std::vector<std::string> classes{};  ///< Sorted as numbers if all are numbers, else by bytes.
    std::size_t positive = 0;
    std::vector<Index> units{};              ///< From 0, in order of first appearance. Without groups, the row itself.
    std::vector<std::string> groups{};       ///< The name of each unit; empty without groups.
    std::vector<double> times{};             ///< Empty unless given.
    std::vector<Index> row_numbers{};        ///< Each row's place among the data rows of its file, from 0.
    std::vector<double> weights{};           ///< Empty where all are 1.
    std::vector<double> relative_weights{};  ///< Those over their mean, as scores take them; empty where all are equal.
    Subgroups by{};
    Subgroups sites{};

    [[nodiscard]] Labels labels() const {
        return {
            .targets = targets, .classes = classes.size(), .positive = positive, .units = units, .weights = weights};
    }
    [[nodiscard]] std::size_t unit_count() const { return groups.empty() ? targets.size() : groups.size(); }
};

/// One of several things to predict from the same features.
struct Target {
    std::string name{};
    std::vector<double> values{};        ///< One a row: a number, or an index into `classes`. NaN where it is missing.
    std::vector<std::string> classes{};  ///< Empty for regression.
    std::string positive{};              ///< Of two classes; by default, as in Dataset::with_positive_class().
};

/// What is known about the feature columns. Each list is empty, or has an entry for every column.
struct FeatureColumns {
    std::vector<std::string> names{};
    /// Places on the spectral axis, such as wavelengths, and NaN for a column beside the spectrum. Without any, all
    /// columns count as one spectrum, in their order.
    std::vector<double> positions{};
    /// Neighbours on the axis have the same number here, unless the spectrum is cut between them.
    std::vector<Index> stretches{};
    /// For a one-hot column, the category that it marks; otherwise empty.
    std::vector<std::string> levels{};
    /// So many last columns are adjusted for: most steps pass them through, linear models do not penalise them, and
    /// evaluate() adds the model "covariates", which has them alone.
    std::size_t covariates = 0;

    /// Throws Error unless every list suits this many columns.
    FOLDSPAN_API void check(std::size_t columns) const;
};

/// Some of the feature columns, for a scan.
struct ColumnSet {
    std::string name{};
    std::vector<Index> columns{};  ///< From 0.
};

struct FileLayout;
struct Findings;

/// Where a data set came from, for messages and reports. Every field may be left empty.
struct Source {
    std::string name{};
    std::string target{};                        ///< The name of the target's column.
    std::string unit{};                          ///< The target's unit of measurement.
    std::string group{};                         ///< The name of the group column.
    std::vector<std::string> features{};         ///< One name a column.
    std::vector<Index> row_numbers{};            ///< One a row, rising; needed where rows were left out.
    std::vector<std::string> notices{};          ///< What was left out, coded or guessed.
    std::vector<std::string> warnings{};         ///< What looks wrong.
    std::shared_ptr<const FileLayout> layout{};  ///< Set by the reader, so that a saved model reads new files alike.
    std::vector<std::string> ids{};              ///< One name a row.
    std::string selection{};  ///< Where rows were left out, those that were used, as in "whose site was A or B".
    std::shared_ptr<const Findings> findings{};  ///< Set by the reader and by checked(), for the checks of a plan.
    std::string weights{};                       ///< The name of the weights' column.
};

/// Features, targets and units: immutable, and cheap to copy.
///
/// A dense row-major matrix is borrowed in its own type, and must outlive every copy unless `owner` keeps it alive; any
/// other layout is copied once. NaN marks a missing feature. An infinity, a missing target or a length that differs
/// from the number of rows throws Error. If every model takes row numbers, `MatrixView{.rows = n}` will do for the
/// features.
class FOLDSPAN_API Dataset {
public:
    static Dataset classification(const MatrixView& features, const std::vector<std::string>& labels,
                                  std::shared_ptr<const void> owner = {});
    static Dataset classification(const MatrixView& features, const std::vector<int>& labels,
                                  std::shared_ptr<const void> owner = {});
    static Dataset regression(const MatrixView& features, std::vector<double> targets,
                              std::shared_ptr<const void> owner = {});

    /// Several targets, which are all values or all classes. Each is evaluated, tuned and fitted by itself, on the rows
    /// where it is not missing.
    static Dataset of_targets(const MatrixView& features, std::vector<Target> targets,
                              std::shared_ptr<const void> owner = {});

    /// For the library's own use. `gaps` is the number of missing features, if they are known to be otherwise finite.
    Dataset(const MatrixView& features, Observations observations, std::shared_ptr<const void> owner,
            std::optional<std::size_t> gaps = {}, std::vector<Target> targets = {});

    /// Rows that share a group stay together in every split, and count once in every interval.
    [[nodiscard]] Dataset grouped_by(const std::vector<std::string>& groups) const;
    [[nodiscard]] Dataset grouped_by(const std::vector<int>& groups) const;
    /// The order that forward splits follow; without it they follow the rows.
    [[nodiscard]] Dataset ordered_by(std::vector<double> times) const;
    /// Sampling weights, which multiply each row's loss in fits, in tuning and in scores. None may be negative.
    [[nodiscard]] Dataset weighted_by(std::vector<double> weights) const;
    /// Results then score the rows of each value too; see ModelResult::by.
    [[nodiscard]] Dataset scored_by(std::string column, const std::vector<std::string>& values) const;
    /// Each row's site or batch, for the plan HoldOutBy.
    [[nodiscard]] Dataset with_sites(std::string column, const std::vector<std::string>& sites) const;
    /// By default the positive class is 1, true, yes or pos where the labels are such a pair, else the rarer one.
    [[nodiscard]] Dataset with_positive_class(const std::string& label) const;
    [[nodiscard]] Dataset with_source(Source source) const;
    /// Replaces all that is known about the columns, their names in the Source too.
    [[nodiscard]] Dataset with_columns(FeatureColumns columns) const;

    /// The features in their own type, dense and row-major.
    [[nodiscard]] const MatrixView& matrix() const { return matrix_; }
    /// The features as doubles. For another type, the first call makes a copy, which lives as long as the data.
    [[nodiscard]] Rows features() const;
    [[nodiscard]] const Observations& observations() const { return *observations_; }
    /// Empty unless there are several. The targets of observations() then only stand in for them.
    [[nodiscard]] std::span<const Target> targets() const { return targets_ ? *targets_ : std::span<const Target>(); }
    [[nodiscard]] const Source& source() const { return *source_; }
    /// Never null.
    [[nodiscard]] const std::shared_ptr<const FeatureColumns>& columns() const { return columns_; }
    [[nodiscard]] Task task() const { return observations_->labels().task(); }
    /// How many feature cells are missing.
    [[nodiscard]] std::size_t gaps() const { return gaps_; }

private:
    struct Storage;

    [[nodiscard]] Dataset with(Observations observations) const;

    MatrixView matrix_;
    std::size_t gaps_ = 0;
    std::shared_ptr<Storage> storage_;
    std::shared_ptr<const Observations> observations_;
    std::shared_ptr<const std::vector<Target>> targets_;
    std::shared_ptr<const Source> source_;
    std::shared_ptr<const FeatureColumns> columns_;
};

/// Windows of `width` neighbours on the spectral axis, or without one of the columns in their order. One begins every
/// `step` columns, by default `width`. None spans a cut in the spectrum, so the last before an end may be shorter.
FOLDSPAN_API std::vector<ColumnSet> windows(const Dataset& data, std::size_t width, std::size_t step = 0);

}  // namespace foldspan
