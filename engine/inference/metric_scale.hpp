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
};

/// The range of a measure, and the form that an interval takes within it.
class Scale {
public:
    static Scale of(const Measure& measure, const EffectiveUnits& units);

    /// Whether the measure has both bounds, and so behaves like a share of units.
    [[nodiscard]] bool is_share() const { return trials_ >= 0; }
    /// For a share: the most independent trials that it can rest on.
    [[nodiscard]] double trials() const { return trials_; }

    /// Wilson's interval for shares, trusting no more than trials() / `inflation`; a symmetric one on the log scale
    /// for losses; else a symmetric one.
    [[nodiscard]] Interval around(double centre, double variance, double quantile, double inflation) const;
    [[nodiscard]] Interval clipped(Interval interval) const;

private:
    enum class Form { free, share, f1, correlation, loss, one_less_loss };

    Scale(Form form, double trials = -1) : form_(form), trials_(trials) {}

    Form form_;
    double trials_;
};

}  // namespace foldspan::inference
