#pragma once

#include "models/compose/inner_folds.hpp"

#include <foldspan/tuning.hpp>

#include <map>

namespace foldspan::models {

/// How one candidate did over the inner folds.
struct Standing {
    std::size_t folds = 0;  ///< Those where its score is defined.
    double total = 0;       ///< The sum of its scores there.
    double squares = 0;     ///< That of their squares.
    bool is_tried = false;

    [[nodiscard]] double mean() const { return total / static_cast<double>(folds); }
    /// That of one of `repeats` cross-validations; NaN with one fold.
    [[nodiscard]] double standard_error(std::size_t repeats) const;
};

/// The candidate with the best mean among those scored most often; the first of those that tie to rounding.
/// Unset if none was scored at all. A mean that falls short of the best by at most `slack` ties with it too.
std::optional<std::size_t> best_of(std::span<const Standing> standings, Better better, double slack = 0);

struct Pick {
    std::size_t candidate = 0;
    std::vector<Standing> standings;  ///< Empty if another metric had to stand in for the aim.
    Better better = Better::higher;
};

/// Picks among candidates by their held-out predictions.
class Selector {
public:
    Selector(Task task, Output output, std::size_t candidates, TuningRule rule, std::size_t repeats);

    /// One of those that the folds tried: by `aim`, or where that is null or nowhere defined by accuracy or RMSE.
    /// Throws Error if every fit failed.
    [[nodiscard]] Pick pick(const Labels& labels, std::span<const InnerFold> folds, const Metric* aim,
                            Notes& notes) const;

    /// The score of these `outputs` for the `test` rows, turned so that higher is better. NaN if it is undefined.
    [[nodiscard]] double merit(const Metric* aim, const Labels& labels, std::span<const Index> test,
                               Rows outputs) const;

    // A caller that does not keep its folds adds each to the standings, and then picks by `aim` alone.

    /// `out` holds the predictions of the `test` rows, as Job::out does.
    void add_fold(const Metric* aim, const Labels& labels, std::span<const std::size_t> tried,
                  std::span<const Index> test, Rows out, std::vector<Standing>& standings) const;
    [[nodiscard]] std::optional<Pick> pick(const Metric* aim, std::vector<Standing> standings) const;

private:
    /// `scored` has the truth, the outputs and the weights.
    [[nodiscard]] double score(const Metric& aim, const Labels& labels, std::span<const Index> test,
                               Scored scored) const;

    Output output_;
    std::size_t candidates_;
    TuningRule rule_;
    std::size_t repeats_;
    Metric usual_;
};

/// For each candidate, the first that comes from the same fit. Such a team stays in a race while any of it does.
std::vector<std::size_t> teams_of(std::span<const Model> candidates);

/// One fit's race: a one-sided paired test of each candidate against the best, on the inner folds so far.
class Race {
public:
    /// A score of some rows, turned so that higher is better.
    using Merit = std::function<double(std::span<const Index> rows, Rows outputs)>;

    /// The candidates of this next fold that stay in the race.
    std::vector<std::size_t> after(const InnerFold& fold, const Labels& labels, const Merit& merit,
                                   std::span<const std::size_t> teams);

private:
    struct Record {
        double total = 0;
        std::vector<double> parts{};  ///< What each batch of units adds to the total.
    };

    std::map<std::size_t, Record> records_;
    std::size_t folds_ = 0;
};

}  // namespace foldspan::models
