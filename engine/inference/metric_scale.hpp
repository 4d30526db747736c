#pragma once

#include "inference/stats/basics.hpp"
#include "inference/vocabulary.hpp"

namespace foldspan::inference {

/// How many independent units stand behind a model's scores: in all, and for each class.
struct EffectiveUnits {
    EffectiveUnits() = default;
    EffectiveUnits(const StudyInfo& study, const ModelOutcomes& outcomes);

    double all = 0;
    std::vector<double> actual;
    std::vector<double> predicted;
    std::vector<double> hits;
    std::size_t positive = 0;
    /// For each of the caller's metrics: the nearest of -1, 0 and 1 that no split's score passes, on either side.
    std::vector<Interval> custom_bounds;
};

/// For each class, the units in which some row has it as one of the given labels; without any, all units. With weights
/// it is Kish's effective number, in which a unit weighs as those rows do on average.
std::vector<double> units_by_class(const Labels& rows, std::initializer_list<std::span<const double>> labels);

/// The degrees of freedom of a variance over the units: one less than their number, and fewer where a few large groups
/// hold most of the weight.
double unit_freedom(std::span<const double> unit_rows);

/// The degrees of freedom of a variance that is taken from folds, which the luck of both units and folds blurs.
double combined_freedom(double of_units, double of_folds);

/// The range of a measure, and the form that an interval takes within it.
class Scale {
public:
    static Scale of(const Measure& measure, const EffectiveUnits& units);
    static Scale of_share(double trials) { return {Form::share, trials}; }
    static Scale of_loss() { return Form::loss; }
    static Scale unbounded() { return Form::free; }

    /// Whether the measure has both bounds, and so behaves like a share of units.
    [[nodiscard]] bool is_share() const { return trials_ >= 0; }
    /// For a share: the most independent trials that it can rest on.
    [[nodiscard]] double trials() const { return trials_; }

    /// For groups: each is worth `worth` trials, as the spread of their errors has shown.
    [[nodiscard]] Scale with_unit_worth(double worth) const;

    /// Wilson's interval for shares; a symmetric one on the log scale for losses; else a symmetric one. `covariance`
    /// is the part of `variance` that does not shrink as a share nears its bound.
    [[nodiscard]] Interval around(double centre, double variance, double quantile, double covariance = 0) const;
    [[nodiscard]] Interval clipped(Interval interval) const;

    /// Whether the measure is a mean of unbounded losses, or follows from one.
    [[nodiscard]] bool is_loss() const { return form_ == Form::loss || form_ == Form::one_less_loss; }

    /// The score that is left when its loss, or its distance from 1, shrinks by `factor`. NaN where there is no best.
    [[nodiscard]] double improved(double score, double factor, Better better) const;

private:
    enum class Form { free, share, f1, correlation, loss, one_less_loss };

    Scale(Form form, double trials = -1, double most = HUGE_VAL) : form_(form), trials_(trials), most_(most) {}

    [[nodiscard]] Interval around_share(double share, double variance, double quantile, double covariance) const;

    Form form_;
    double trials_;
    double most_;               ///< For a loss or a free measure.
    double least_ = -HUGE_VAL;  ///< For a free measure.
    double unit_worth_ = 1;
};

}  // namespace foldspan::inference
