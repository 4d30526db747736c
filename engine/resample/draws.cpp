#include "resample/draws.hpp"

#include "base/text.hpp"

#include <cmath>

namespace foldspan::resample {
namespace {

/// Within each run of one stratum that fills no fold twice, gives the largest unit to the fold with the fewest rows.
/// Sorting all units by size would balance better, but would make every repeat nearly the same.
void even_out_rows(const Units& units, std::vector<Index> order, std::size_t folds, std::vector<Index>& fold_of) {
    std::vector<std::size_t> rows(folds);
    std::vector<Index> open;
    for (std::size_t start = 0; start < order.size(); start += open.size()) {
        open.clear();
        std::size_t end = start;
        do {
            open.push_back(static_cast<Index>(end++ % folds));
        } while (end < order.size() && end % folds != 0 && units.stratum(order[end]) == units.stratum(order[start]));

        const auto run = std::span(order).subspan(start, open.size());
        std::stable_sort(run.begin(), run.end(), [&](Index a, Index b) { return units.rows_in(a) > units.rows_in(b); });
        std::stable_sort(open.begin(), open.end(), [&](Index a, Index b) { return rows[a] < rows[b]; });
        for (std::size_t i = 0; i < run.size(); ++i) {
            fold_of[run[i]] = open[i];
            rows[open[i]] += units.rows_in(run[i]);
        }
    }
}

}  // namespace

std::vector<Index> deal_folds(const Units& units, std::size_t folds, Random random) {
    std::vector<Index> order = units.shuffled(random);
    std::vector<Index> fold_of(units.size());
    if (!units.equal_sizes()) {
        even_out_rows(units, std::move(order), folds, fold_of);
        return fold_of;
    }
    Index fold = 0;
    for (const Index unit : order) {
        fold_of[unit] = fold;
        fold = fold + 1 == folds ? 0 : fold + 1;
    }
    return fold_of;
}

Split draw_holdout(const Units& units, std::size_t tested, Random random) {
    // Evenly spaced picks from a random start give every unit the same chance.
    std::size_t credit = random.below(static_cast<std::uint32_t>(units.size()));
    std::vector<Index> marks(units.size());
    for (const Index unit : units.shuffled(random)) {
        credit += tested;
        if (credit >= units.size()) {
            credit -= units.size();
            marks[unit] = 1;
        }
    }
    return units.split(marks, 1);
}

Split with_smaller_training(const Labels& labels, const Split& split, double share, Random random) {
    const Units units(labels, split, true);
    const auto kept = static_cast<std::size_t>(std::lround(share * static_cast<double>(units.size())));
    Split smaller = draw_holdout(units, units.size() - std::max<std::size_t>(kept, 1), random);
    smaller.test = split.test;
    return smaller;
}

std::vector<Index> draw_copies(const Units& units, Random& random) {
    std::vector<Index> drawn(units.size());
    for (std::size_t draw = 0; draw < units.size(); ++draw) {
        ++drawn[random.below(static_cast<std::uint32_t>(units.size()))];
    }
    return drawn;
}

Split forward_split(const Units& units, const Labels& labels, std::size_t blocks, std::size_t block,
                    std::size_t window) {
    std::vector<double> begins(units.size(), HUGE_VAL);
    std::vector<double> ends(units.size(), -HUGE_VAL);
    for (std::size_t i = 0; i < units.rows().size(); ++i) {
        const Index unit = units.unit_of()[i];
        const double time = labels.times[units.rows()[i]];
        begins[unit] = std::min(begins[unit], time);
        ends[unit] = std::max(ends[unit], time);
    }
    std::vector<Index> order = first_indices(units.size());
    if (!std::is_sorted(begins.begin(), begins.end())) {
        std::stable_sort(order.begin(), order.end(), [&](Index a, Index b) { return begins[a] < begins[b]; });
    }

    const std::size_t length = units.size() / (blocks + 1);
    const std::size_t start = units.size() - (blocks - block) * length;
    std::vector<Index> marks(units.size(), Units::unused);
    std::size_t room = window > 0 ? window : units.size();
    for (std::size_t i = start - std::min(start, labels.gap); room > 0 && i-- > 0;) {
        const double lead = begins[order[start]] - ends[order[i]];
        if (lead > 0 && lead >= labels.time_gap) {
            marks[order[i]] = 0;
            --room;
        }
    }
    for (std::size_t i = start; i < start + length; ++i) {
        marks[order[i]] = 1;
    }
    return units.split(marks, 1);
}

}  // namespace foldspan::resample

namespace foldspan {

std::vector<Split> inner_splits(const Labels& labels, const Split& outer, std::size_t folds, Random random) {
    refuse_if(folds < 2, "inner cross-validation needs at least 2 folds.");
    const bool forward = !labels.times.empty();
    const resample::Units units(labels, outer, !forward);
    refuse_if(units.size() < 2,
              "inner cross-validation needs at least 2 training rows or groups. Use more data, or a model with fixed "
              "parameters.");
    folds = std::min(folds, units.size() - (forward ? 1 : 0));
    const auto fold_of = forward ? std::vector<Index>() : resample::deal_folds(units, folds, random);
    std::vector<Split> splits;
    for (Index fold = 0; fold < folds; ++fold) {
        Split split = forward ? resample::forward_split(units, labels, folds, fold) : units.split(fold_of, fold);
        if (!split.train.empty()) {
            splits.push_back(std::move(split));
        }
    }
    refuse_if(splits.empty(),
              "no inner forward split has earlier rows to train on. Use a smaller gap or fewer blocks, or a model with "
              "fixed parameters.");
    return splits;
}

}  // namespace foldspan
