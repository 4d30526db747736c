#include "models/guard/guard.hpp"

#include "base/parallel.hpp"
#include "kernels/dense.hpp"
#include "models/compose/conformal.hpp"
#include "models/compose/pipeline.hpp"
#include "models/core/built_in_learner.hpp"
#include "models/core/built_in_step.hpp"
#include "models/core/cell_error.hpp"
#include "models/core/jobs.hpp"
#include "models/core/training.hpp"
#include "models/steps/pca.hpp"
#include "resample/draws.hpp"

#include <cmath>

namespace foldspan::models {
namespace {

/// A Q below this share of the rows' variance is rounding: they lie in the plane.
constexpr double rounding_share = 1e-16;

struct FittedDistances final : FittedData {
    std::vector<double> centre;
    Components components;           ///< Without rotations where the loadings serve as such.
    std::vector<double> precisions;  ///< One over the variance of each component's scores, or 0.
    double least_q = 0;
    CpuLevel cpu = CpuLevel::baseline;

    [[nodiscard]] double score(const kernels::Algebra& algebra, std::size_t k, std::span<const double> centred) const {
        const Matrix& rotations = components.rotations.rows() > 0 ? components.rotations : components.loadings;
        return algebra.dot(rotations[k].data(), centred.data(), centred.size());
    }

    void predict(Rows features, MutableRows out) const override {
        const kernels::Algebra algebra(cpu);
        std::vector<double> rest(centre.size());
        std::vector<double> scores(precisions.size());
        for (std::size_t row = 0; row < features.rows; ++row) {
            std::ranges::transform(features[row], centre, rest.begin(), std::minus<>());
            for (std::size_t k = 0; k < scores.size(); ++k) {
                scores[k] = score(algebra, k, rest);
            }
            double t2 = 0;
            for (std::size_t k = 0; k < scores.size(); ++k) {
                t2 += scores[k] * scores[k] * precisions[k];
                algebra.add_scaled(rest.data(), -scores[k], components.loadings[k].data(), rest.size());
            }
            const double q = algebra.dot(rest.data(), rest.data(), rest.size());
            out[row][0] = q < least_q ? 0 : q;
            out[row][1] = t2;
        }
    }

    [[nodiscard]] Operator save() const override {
        return {"distances",
                {{"centre", centre},
                 {"rotations", as_array(components.rotations)},
                 {"loadings", as_array(components.loadings)},
                 {"precisions", precisions},
                 {"least_q", {least_q}}}};
    }
};

std::unique_ptr<Fitted> load_distances(const Operator& saved, const Loading& loading) {
    auto model = std::make_unique<FittedDistances>();
    saved.require(loading.outputs == distance_count, "place among the steps and the model");
    model->centre = saved.array("centre", loading.columns);
    model->components.loadings = saved.matrix("loadings", loading.columns);
    model->precisions = saved.array("precisions", model->components.loadings.rows());
    if (!saved.array("rotations").empty()) {
        model->components.rotations = saved.matrix("rotations", loading.columns);
        saved.require(model->components.rotations.rows() == model->precisions.size(), "rotations");
    }
    model->least_q = saved.number("least_q");
    model->cpu = loading.cpu;
    return model;
}

class Distances final : public BuiltInLearner {
public:
    Distances(ComponentFinder finder, std::size_t principal)
        : BuiltInLearner({"distances"}, serving_both(Output::scores, false)),
          finder_(std::move(finder)),
          principal_(principal) {}

    [[nodiscard]] std::unique_ptr<Fitted> train(const Training& training, Context& context) const override {
        const ColumnMoments moments = column_moments(training.features, training.counts);
        auto model = std::make_unique<FittedDistances>();
        model->centre = moments.means;
        model->least_q = rounding_share * std::accumulate(moments.variances.begin(), moments.variances.end(), 0.0);
        model->cpu = context.cpu;
        if (finder_) {
            model->components = finder_(training, context);
        }
        if (model->components.loadings.rows() == 0) {
            // Half of the directions stay off the plane, for Q.
            const std::size_t wanted = std::clamp<std::size_t>(training.features.cols / 2, 1, principal_);
            model->components = {{}, principal_loadings(wanted, training, moments, context)};
        }

        const kernels::Algebra algebra(context.cpu);
        Matrix scores(training.features.rows, model->components.loadings.rows());
        std::vector<double> centred(training.features.cols);
        for (std::size_t row = 0; row < scores.rows(); ++row) {
            std::ranges::transform(training.features[row], model->centre, centred.begin(), std::minus<>());
            for (std::size_t k = 0; k < scores.cols(); ++k) {
                scores[row][k] = model->score(algebra, k, centred);
            }
        }
        for (const double variance : column_moments(scores.view(), training.counts).variances) {
            model->precisions.push_back(std::isnormal(variance) ? 1 / variance : 0);
        }
        return model;
    }

private:
    ComponentFinder finder_;
    std::size_t principal_;
};

constexpr double least_false_alarms = 0.01;
constexpr std::size_t guard_folds = 10;
constexpr std::size_t most_principal = 10;
/// Enough for that share of false alarms. The components of more would take long to find.
constexpr std::size_t most_units = 1000;

/// The rows that the guard learns from.
Split sample_of(const Training& training, const Random& random) {
    const resample::Units units(training, training.features.rows, training.classes > 0);
    if (units.size() < 3) {
        throw Error("it needs at least 3 rows or groups");
    }
    return units.size() > most_units ? resample::draw_holdout(units, units.size() - most_units, random)
                                     : whole_split(training);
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
    double next = 0;
    for (std::size_t row = 0; row < sizes.size(); ++row) {
        next = units[row] != units[largest] ? std::max(next, sizes[row]) : next;
    }
    return next > 0 && bound > far_above * next ? std::optional(largest) : std::nullopt;
}

/// Ranking the larger of the two relative distances gives one rate of false alarms, where a rank for each would
/// double it.
void set_limits(Guard& guard, const std::array<std::vector<double>, distance_count>& held_out,
                std::span<const Index> rows, const Labels& labels) {
    std::vector<double> sizes(rows.size());
    for (std::size_t kind = 0; kind < distance_count; ++kind) {
        guard.limits[kind] = upper_decile(held_out[kind]);
        for (std::size_t row = 0; guard.limits[kind] > 0 && row < sizes.size(); ++row) {
            sizes[row] = std::max(sizes[row], held_out[kind][row] / guard.limits[kind]);
        }
    }
    const std::vector<Index> units = gather(labels.units, rows);
    const ConformityScores scores = conformity_scores(sizes, units);
    guard.false_alarm_rate = std::max(least_false_alarms, 1 / static_cast<double>(scores.units + 1));
    // A row that ties with the bound must not pass it by rounding.
    const double bound = (1 + 1e-9) * conformal_bound({&scores, 1}, std::array{0.0}, 1 - guard.false_alarm_rate);
    if (const auto lone = lone_outlier(sizes, units, bound)) {
        guard.outlier = rows[*lone];
    }
    for (double& limit : guard.limits) {
        limit *= bound;
        if (!std::isfinite(limit)) {
            throw Error("the features are too large to square");
        }
    }
}

bool is_flat(std::span<const double> row, std::span<const Index> columns) {
    return !columns.empty() && std::ranges::all_of(columns, [&](Index col) { return row[col] == row[columns[0]]; });
}

std::vector<Index> never_flat_columns(const Training& training) {
    constexpr std::size_t fewest_flat_columns = 10;
    std::vector<Index> spectrum;
    for (Index col = 0; training.columns && col < training.columns->positions.size(); ++col) {
        if (!std::isnan(training.columns->positions[col])) {
            spectrum.push_back(col);
        }
    }
    for (std::size_t row = 0; row < training.features.rows; ++row) {
        if (spectrum.size() < fewest_flat_columns || is_flat(training.features[row], spectrum)) {
            return {};
        }
    }
    return spectrum;
}

}  // namespace

Model distances_after(const Model& model, const FeatureColumns* columns, std::size_t principal) {
    std::vector<Step> steps = steps_within(model);
    const auto cut = std::ranges::find_if(steps, [](const Step& step) {
        return traits_of(*step).effect == Effect::reduces_columns && step->gaps() != Gaps::kept;
    });
    ComponentFinder finder = cut == steps.end() ? finder_of(models_within(model).front()) : nullptr;
    steps.erase(cut, steps.end());
    if (model.traits().accepts_gaps) {
        steps.push_back(impute());
    }
    // The columns of a table differ in their units, and the largest would decide alone.
    if (!finder && (columns == nullptr || columns->positions.empty())) {
        steps.push_back(scale());
    }
    return pipeline(std::move(steps), Model(std::make_shared<Distances>(std::move(finder), principal)));
}

Descriptor describe_distances() { return {.name = "distances", .load_model = load_distances}; }

std::vector<bool> Guard::find_unlike(Rows features) const {
    Matrix found(features.rows, distance_count);
    distances->predict(features, found.mutable_view());
    return mapped(features.rows, [&](std::size_t row) {
        return !std::ranges::equal(found[row], limits, std::less_equal()) || is_flat(features[row], never_flat);
    });
}

HeldOutDistances held_out_distances(const Model& model, const Training& training, std::size_t folds,
                                    const Context& context) {
    const Split sample = sample_of(training, context.random.fork(0));
    std::vector<Split> splits = inner_splits(training, sample, folds, context.random.fork(1));
    splits.push_back({sample.train, sample.counts, {}});
    const std::size_t units = resample::Units(training, sample, false).size();
    const Model recipe =
        distances_after(model, training.columns.get(), std::clamp<std::size_t>(units / 4, 1, most_principal));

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
                if (!std::isfinite(held_out.values[kind].emplace_back(found[fold][i][kind]))) {
                    throw Error("a distance is not a finite number");
                }
            }
            held_out.rows.push_back(splits[fold].test[i]);
        }
    }
    return held_out;
}

Guard fit_guard(const Model& model, const Training& training, Context& context) {
    const HeldOutDistances held_out = held_out_distances(model, training, guard_folds, context);
    Guard guard{.distances = held_out.whole, .never_flat = never_flat_columns(training)};
    set_limits(guard, held_out.values, held_out.rows, training);
    return guard;
}

}  // namespace foldspan::models
