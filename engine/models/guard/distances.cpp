#include "data/columns.hpp"
#include "models/compose/pipeline.hpp"
#include "models/core/built_in_learner.hpp"
#include "models/guard/guard.hpp"
#include "models/steps/pca.hpp"

#include <numeric>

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

    [[nodiscard]] const Matrix& rotations() const {
        return components.rotations.rows() > 0 ? components.rotations : components.loadings;
    }

    void predict(Rows features, MutableRows out) const override {
        const Algebra algebra(cpu);
        std::vector<double> rest(centre.size());
        std::vector<double> scores(precisions.size());
        for (std::size_t row = 0; row < features.rows; ++row) {
            std::ranges::transform(features[row], centre, rest.begin(), std::minus<>());
            for (std::size_t k = 0; k < scores.size(); ++k) {
                scores[k] = algebra.dot(rotations()[k].data(), rest.data(), rest.size());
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

/// The variance of the training rows along each of the directions.
std::vector<double> variances_along(const Matrix& directions, const Training& training, std::span<const double> centre,
                                    const Algebra& algebra) {
    Matrix scores(training.features.rows, directions.rows());
    std::vector<double> centred(centre.size());
    for (std::size_t row = 0; row < scores.rows(); ++row) {
        std::ranges::transform(training.features[row], centre, centred.begin(), std::minus<>());
        for (std::size_t k = 0; k < scores.cols(); ++k) {
            scores[row][k] = algebra.dot(directions[k].data(), centred.data(), centred.size());
        }
    }
    return column_moments(scores.view(), training.counts).variances;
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

        model->precisions = mapped(variances_along(model->rotations(), training, model->centre, Algebra(context.cpu)),
                                   [](double variance) { return std::isnormal(variance) ? 1 / variance : 0; });
        return model;
    }

private:
    ComponentFinder finder_;
    std::size_t principal_;
};

Components direction_of_shifts(const Training& training, std::size_t principal, const Context& context) {
    const ColumnMoments moments = column_moments(training.features, training.counts);
    Matrix direction(1, training.features.cols);
    for (const std::vector<Index>& stretch : data::stretches_of(training.columns.get(), direction.cols())) {
        for (std::size_t i = 1; i + 1 < stretch.size(); ++i) {
            direction[0][stretch[i]] = moments.means[stretch[i + 1]] - moments.means[stretch[i - 1]];
        }
    }
    const Algebra algebra(context.cpu);
    const Matrix loadings =
        principal_loadings(std::clamp<std::size_t>(direction.cols() / 2, 1, principal), training, moments, context);
    // Components as faint as this differ between samples by chance, so taking them out would only add noise.
    const double faint = 1e-6 * std::accumulate(moments.variances.begin(), moments.variances.end(), 0.0);
    const std::vector<double> variances = variances_along(loadings, training, moments.means, algebra);
    for (std::size_t k = 0; k < loadings.rows(); ++k) {
        const double along = algebra.dot(loadings[k].data(), direction.data(), direction.cols());
        algebra.add_scaled(direction.data(), -along * variances[k] / (variances[k] + faint), loadings[k].data(),
                           direction.cols());
    }
    return {{}, std::move(direction)};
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

Model shifts_after(const Model& model, std::size_t principal) {
    std::vector<Step> steps = steps_within(model);
    std::erase_if(steps, [](const Step& step) { return traits_of(*step).reach != Reach::span_of_axis; });
    steps.insert(steps.begin(), interpolation(true));
    const auto finder = [principal](const Training& training, Context& context) {
        return direction_of_shifts(training, principal, context);
    };
    return pipeline(std::move(steps), Model(std::make_shared<Distances>(finder, principal)));
}

Descriptor describe_distances() { return {.name = "distances", .load_model = load_distances}; }

}  // namespace foldspan::models
