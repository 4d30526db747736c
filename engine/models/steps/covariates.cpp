#include "base/text.hpp"
#include "data/columns.hpp"
#include "models/core/built_in_step.hpp"
#include "models/core/chain.hpp"
#include "models/core/training.hpp"

// The steps that treat covariates apart from the other columns.

namespace foldspan::models {
namespace {

Matrix first_of(Rows rows, std::size_t count) { return gather(rows, first_indices(rows.rows), first_indices(count)); }

/// Fills each row of `out` with that of `left`, and then with the end of that of `right`.
void join(Rows left, Rows right, MutableRows out) {
    for (std::size_t row = 0; row < left.rows; ++row) {
        std::ranges::copy(right[row].last(out.cols - left.cols), std::ranges::copy(left[row], out[row].begin()).out);
    }
}

/// A step on the first `inputs` columns, which the others pass by.
struct FittedBypass final : FittedStepData {
    std::unique_ptr<FittedStep> step;
    std::size_t inputs;
    std::size_t passed;

    FittedBypass(std::unique_ptr<FittedStep> own, std::size_t first, std::size_t last)
        : step(std::move(own)), inputs(first), passed(last) {}

    [[nodiscard]] std::size_t columns() const override { return step->columns() + passed; }
    [[nodiscard]] Operator save() const override {
        return {"covariates", {{"passed", {static_cast<double>(passed)}}}, {models::save(*step)}};
    }

    void apply(Rows features, MutableRows out) const override {
        Matrix changed(features.rows, step->columns());
        step->apply(first_of(features, inputs).view(), changed.mutable_view());
        join(changed.view(), features, out);
    }

    void explain(FeatureVectors& vectors) const override {
        FeatureVectors own = vectors;
        own.coefficients = first_of(vectors.coefficients.view(), step->columns());
        std::ranges::for_each(own.unitless(),
                              [&](auto* values) { values->resize(values->empty() ? 0 : step->columns()); });
        models::explain(*step, own);
        Matrix all(own.coefficients.rows(), inputs + passed);
        join(own.coefficients.view(), vectors.coefficients.view(), all.mutable_view());
        own.coefficients = std::move(all);
        vectors.kept.resize(columns(), 1);
        for (std::size_t kind = 0; kind < own.unitless().size(); ++kind) {
            if (std::vector<double>& values = *own.unitless().at(kind); !values.empty()) {
                append(values, std::span(*vectors.unitless().at(kind)).last(passed));
            }
        }
        vectors = std::move(own);
    }

    [[nodiscard]] KnownColumns columns_after(KnownColumns before) const override {
        const FeatureColumns all = before ? *before : FeatureColumns();
        const auto own = models::columns_after(
            *step, inputs, std::make_shared<FeatureColumns>(data::subset(all, inputs + passed, first_indices(inputs))));
        FeatureColumns after = own ? *own : FeatureColumns();
        const auto extend = [&](auto list) {
            (after.*list).resize((all.*list).empty() ? 0 : (after.*list).size());
            append(after.*list, std::span(all.*list).last((after.*list).empty() ? 0 : passed));
        };
        extend(&FeatureColumns::names);
        extend(&FeatureColumns::positions);
        extend(&FeatureColumns::stretches);
        extend(&FeatureColumns::levels);
        after.covariates = passed;
        return std::make_shared<FeatureColumns>(std::move(after));
    }
};

std::unique_ptr<FittedStep> load_bypass(const Operator& saved, const Loading& loading) {
    saved.require(saved.children.size() == 1, "step");
    Loading first = loading;
    first.columns -= saved.index("passed", loading.columns);
    return std::make_unique<FittedBypass>(first.step(saved.children.front()), first.columns,
                                          loading.columns - first.columns);
}

std::unique_ptr<FittedStep> keep_covariates(const Training& training, Context& /*context*/) {
    const std::size_t cols = training.features.cols;
    refuse_if(covariates_in(training.columns) == 0,
              "the step covariates finds none. Name them with ReadOptions::covariates");
    return keep_columns(cols,
                        indices_where(cols, [&](Index col) { return col + training.columns->covariates >= cols; }));
}

}  // namespace

std::unique_ptr<FittedStep> fit_past_covariates(const Transformer& step, const Training& training, Context& context) {
    const std::size_t passed = covariates_in(training.columns);
    const auto takes_them = [](const StepTraits& own) {
        return own.gaps == Gaps::filled || own.effect == Effect::standardises_columns || own.reach == Reach::covariates;
    };
    if (passed == 0 || takes_them(traits_of(step))) {
        return step.fit(training, context);
    }
    const std::size_t inputs = training.features.cols - passed;
    const Matrix features = first_of(training.features, inputs);
    const auto columns =
        std::make_shared<FeatureColumns>(data::subset(*training.columns, inputs + passed, first_indices(inputs)));
    auto fitted = step.fit({training, features.view(), training.counts, columns}, context);
    return fitted ? std::make_unique<FittedBypass>(std::move(fitted), inputs, passed) : nullptr;
}

Descriptor describe_covariates() {
    const StepTraits traits{.tree = {"covariates"},
                            .row_wise = true,
                            .gaps = Gaps::kept,
                            .effect = Effect::reduces_columns,
                            .reach = Reach::covariates};
    return {.name = "covariates",
            .meaning = "the choice of the covariates alone",
            .make_step = [traits](const Arguments& /*given*/) { return make_step(traits, keep_covariates); },
            .load_step = load_bypass};
}

}  // namespace foldspan::models
