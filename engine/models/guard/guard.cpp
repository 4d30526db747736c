#include "models/guard/guard.hpp"

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "data/profile.hpp"
#include "models/compose/conformal.hpp"
#include "models/core/cell_error.hpp"
#include "models/core/jobs.hpp"
#include "models/core/training.hpp"
#include "resample/draws.hpp"

#include <cmath>
#include <set>

namespace foldspan::models {
namespace {

constexpr std::size_t guard_folds = 10;
constexpr std::size_t most_principal = 10;
/// A shift is told only once nearly all other variation is taken out.
constexpr std::size_t principal_for_shifts = 30;
/// Enough for a level of 0.999. The components of more would take long to find.
constexpr std::size_t most_units = 1000;
constexpr std::size_t most_rows = 50'000;

/// The rows that the guard learns from.
Split sample_of(const Training& training, const Random& random) {
    const resample::Units units(training, training.features.rows, training.classes > 0);
    refuse_if(units.size() < 3, "it needs at least 3 rows or groups");
    const Split all = units.size() > most_units ? resample::draw_holdout(units, units.size() - most_units, random)
                                                : whole_split(training);
    const std::vector<Index> some = spread_indices(all.train.size(), most_rows);
    return {gather<Index>(all.train, some), gather<Index>(all.counts, some)};
}

/// The size of a fairly large distance, so that Q and T2 can be set against each other. 0 if all are 0. By their
/// medians, the longer tail of Q would widen the limit of T2 too.
double upper_decile(std::vector<double> distances) {
    const auto decile = distances.begin() + 9 * (std::ssize(distances) - 1) / 10;
    std::ranges::nth_element(distances, decile);
    return *decile > 0 ? *decile : std::ranges::max(distances);
}

/// The place of the largest size, if `bound` lies far above all sizes of the other units.
std::optional<std::size_t> lone_outlier(std::span<const double> sizes, std::span<const Index> units, double bound) {
    constexpr double far_above = 25;
    const auto largest = static_cast<std::size_t>(std::ranges::max_element(sizes) - sizes.begin());
    const double next =
        most_of(sizes.size(), [&](std::size_t row) { return units[row] != units[largest] ? sizes[row] : 0; });
    return next > 0 && bound > far_above * next ? std::optional(largest) : std::nullopt;
}

/// Ranking the largest of the relative distances gives one rate of false alarms, where a rank for each would
/// multiply it.
void set_limits(Guard& guard, std::span<const std::vector<double>> held_out, std::span<const Index> rows,
                const Labels& labels, double level) {
    std::vector<double> sizes(rows.size());
    for (std::size_t kind = 0; kind < held_out.size(); ++kind) {
        guard.limits[kind] = upper_decile(held_out[kind]);
        for (std::size_t row = 0; guard.limits[kind] > 0 && row < sizes.size(); ++row) {
            sizes[row] = std::max(sizes[row], held_out[kind][row] / guard.limits[kind]);
        }
    }
    const std::vector<Index> units = gather(labels.units, rows);
    const ConformityScores scores = conformity_scores(sizes, units);
    guard.false_alarm_rate = std::max(1 - level, 1 / static_cast<double>(scores.units + 1));
    // A row that ties with the bound must not pass it by rounding.
    const double bound = (1 + 1e-9) * conformal_bound({&scores, 1}, std::array{0.0}, 1 - guard.false_alarm_rate);
    if (const auto lone = lone_outlier(sizes, units, bound)) {
        guard.outlier = rows[*lone];
    }
    for (double& limit : guard.limits) {
        limit *= bound;
        refuse_if(!std::isfinite(limit), "the features are too large to square");
    }
}

bool is_flat(std::span<const double> row, std::span<const Index> columns) {
    return !columns.empty() && std::ranges::all_of(columns, [&](Index col) { return row[col] == row[columns[0]]; });
}

std::vector<Index> never_flat_columns(const Training& training) {
    constexpr std::size_t fewest_flat_columns = 10;
    std::vector<Index> spectrum =
        indices_where(training.columns ? training.columns->positions.size() : 0,
                      [&](Index col) { return !std::isnan(training.columns->positions[col]); });
    for (std::size_t row = 0; row < training.features.rows; ++row) {
        if (spectrum.size() < fewest_flat_columns || is_flat(training.features[row], spectrum)) {
            return {};
        }
    }
    return spectrum;
}

/// Finds none where rows that are a column's only exception are common, as in sparse data: new rows would be so too.
void find_constants(Guard& guard, Rows features) {
    std::set<std::size_t> exceptions;
    for (Index col = 0; col < features.cols; ++col) {
        const double usual = features[0][col] == features[1][col] ? features[0][col] : features[2][col];
        std::vector<std::size_t> others;
        for (std::size_t row = 0; row < features.rows && others.size() < 2; ++row) {
            others.insert(others.end(), features[row][col] != usual && !std::isnan(features[row][col]) ? 1 : 0, row);
        }
        if (others.empty() && !std::isnan(usual)) {
            guard.constant_columns.push_back(col);
            guard.constants.push_back(usual);
        } else if (others.size() == 1) {
            exceptions.insert(others.front());
        }
    }
    if (static_cast<double>(exceptions.size()) > guard.false_alarm_rate * static_cast<double>(features.rows) + 1) {
        guard.constant_columns = {};
        guard.constants = {};
    }
}

HeldOutDistances hold_out(const Training& training, std::size_t folds, const Context& context,
                          const std::function<Model(std::size_t principal)>& make_recipe) {
    const Split sample = sample_of(training, context.random.fork(0));
    std::vector<Split> splits = inner_splits(training, sample, folds, context.random.fork(1));
    splits.push_back({sample.train, sample.counts, {}});
    const std::size_t units = resample::Units(training, sample, false).size();
    const Model recipe = make_recipe(std::max<std::size_t>(units / 4, 1));

    HeldOutDistances held_out;
    std::vector<Matrix> found(splits.size());
    for_each_index(splits.size(), [&](std::size_t fold) {
        const Split& split = splits[fold];
        Context own = without_notes(context);
        own.random = context.random.fork(2 + fold);
        auto fitted = on_rows(split.train, [&] {
            return fit_model(recipe, TrainingRows(training, split.train, split.counts).view(), own);
        });
        if (split.test.empty()) {
            held_out.whole = std::move(fitted);
            return;
        }
        found[fold] = Matrix(split.test.size(), distance_count);
        on_rows(split.test,
                [&] { fitted->predict(gather(training.features, split.test).view(), found[fold].mutable_view()); });
    });

    for (std::size_t fold = 0; fold < splits.size(); ++fold) {
        for (std::size_t i = 0; i < found[fold].rows(); ++i) {
            for (std::size_t kind = 0; kind < distance_count; ++kind) {
                refuse_if(!std::isfinite(held_out.values[kind].emplace_back(found[fold][i][kind])),
                          "a distance is not a finite number");
            }
            held_out.rows.push_back(splits[fold].test[i]);
        }
    }
    return held_out;
}

}  // namespace

std::vector<double> Guard::measure(Rows features) const {
    Matrix found(features.rows, distance_count);
    Matrix shifted(features.rows, distance_count);
    distances->predict(features, found.mutable_view());
    if (shifts) {
        shifts->predict(features, shifted.mutable_view());
    }
    return mapped(features.rows, [&](std::size_t row) {
        const std::array own{found[row][0], found[row][1], shifted[row][1]};
        const auto is_kept = [&](Index col, double value) {
            return features[row][col] == value || std::isnan(features[row][col]);
        };
        if (is_flat(features[row], never_flat) || !std::ranges::equal(constant_columns, constants, is_kept) ||
            std::isnan(own[0] + own[1] + own[2])) {
            return HUGE_VAL;
        }
        return most_of(own.size(),
                       [&](std::size_t kind) { return own.at(kind) > 0 ? own.at(kind) / limits.at(kind) : 0; });
    });
}

HeldOutDistances held_out_distances(const Model& model, const Training& training, std::size_t folds,
                                    const Context& context) {
    return hold_out(training, folds, context, [&](std::size_t principal) {
        return distances_after(model, training.columns.get(), std::min(principal, most_principal));
    });
}

void check_guard_level(double level) {
    refuse_if(std::isnan(level) || level < 0.5 || level >= 1,
              "Request::guard_level must be at least 0.5 and below 1, such as 0.95, not {}.", level);
}

Guard fit_guard(const Model& model, const Training& training, double level, Context& context) {
    const HeldOutDistances held_out = held_out_distances(model, training, guard_folds, context);
    Guard guard{.distances = held_out.whole, .never_flat = never_flat_columns(training)};
    std::vector<std::vector<double>> kinds(held_out.values.begin(), held_out.values.end());
    if (training.columns && data::is_true_spectrum(training.features, *training.columns)) {
        const HeldOutDistances shifted = hold_out(training, guard_folds, context, [&](std::size_t principal) {
            return shifts_after(model, std::min(principal, principal_for_shifts));
        });
        guard.shifts = shifted.whole;
        kinds.push_back(shifted.values[1]);
    }
    set_limits(guard, kinds, held_out.rows, training, level);
    find_constants(guard, training.features);
    return guard;
}

double share_unlike(Features features, const Labels& labels, std::size_t training_rows, Context context) {
    const std::vector<Index> columns = spread_indices(features.cols, 64);
    const std::vector<Index> rows = spread_indices(training_rows, 200);
    const Matrix known = gather(features, rows, columns);
    const Features later = features.rows_from(training_rows, features.rows);
    const Matrix fresh = gather(later, spread_indices(later.rows, 200), columns);
    const std::vector<double> targets = gather(labels.targets, rows);
    const std::vector<Index> units = gather(labels.units, rows);
    const std::vector<Index> counts(rows.size(), 1);
    std::vector<double> distances;
    // Where there can be no guard, no row is known to be unlike.
    static_cast<void>(failure_of([&] {
        const Training training{{targets, labels.classes, labels.positive, units}, known.view(), counts};
        distances = fit_guard(baseline(), training, 0.99, context).measure(fresh.view());
    }));
    return static_cast<double>(std::ranges::count_if(distances, [](double distance) { return distance > 1; })) /
           static_cast<double>(fresh.rows());
}

}  // namespace foldspan::models
