// The steps that treat each column by itself.

#include "data/columns.hpp"
#include "kernels/elementwise.hpp"
#include "models/core/built_in_step.hpp"
#include "models/core/cell_error.hpp"

namespace foldspan::models {
namespace {

/// Maps each value by `change(value, column)`.
void cell_by_cell(Rows features, MutableRows out, const auto& change) {
    for (std::size_t row = 0; row < features.rows; ++row) {
        for (std::size_t col = 0; col < features.cols; ++col) {
            out[row][col] = change(features[row][col], col);
        }
    }
}

struct FittedScale final : FittedStepData {
    std::vector<double> means;
    std::vector<double> factors;

    FittedScale(std::vector<double> centre, std::vector<double> scales)
        : means(std::move(centre)), factors(std::move(scales)) {}
    [[nodiscard]] std::size_t columns() const override { return means.size(); }
    [[nodiscard]] Operator save() const override { return {"scale", {{"means", means}, {"factors", factors}}}; }

    void apply(Rows features, MutableRows out) const override {
        cell_by_cell(features, out, [&](double value, std::size_t col) { return (value - means[col]) * factors[col]; });
    }

    void explain(FeatureVectors& vectors) const override {
        for (std::size_t output = 0; vectors.in_input_units && output < vectors.intercepts.size(); ++output) {
            for (std::size_t col = 0; col < means.size(); ++col) {
                vectors.intercepts[output] -= (vectors.coefficients[output][col] *= factors[col]) * means[col];
            }
        }
    }
};

Step scaling(std::string name, Divisor divisor) {
    const auto fit = [divisor](const Training& training, Context& context) {
        ColumnMoments moments = column_moments(training, context);
        std::vector<double> factors = mapped(training.features.cols, [&](std::size_t col) {
            return scale_factor(moments.means[col], moments.variances[col], divisor);
        });
        return std::make_unique<FittedScale>(std::move(moments.means), std::move(factors));
    };
    return make_step(
        {.tree = {std::move(name)}, .gaps = Gaps::kept, .effect = Effect::standardises_columns, .divisor = divisor},
        fit);
}

std::unique_ptr<FittedStep> load_scale(const Operator& saved, const Loading& loading) {
    const std::vector<double>& means = saved.array("means", loading.columns);
    return std::make_unique<FittedScale>(means, saved.array("factors", loading.columns));
}

struct FittedLog final : FittedStepData {
    double offset;
    std::vector<double> passed;  ///< 1 for each column that passes through, else 0.
    CpuLevel cpu;

    FittedLog(double shift, std::vector<double> marks, CpuLevel level)
        : offset(shift), passed(std::move(marks)), cpu(level) {}
    [[nodiscard]] std::size_t columns() const override { return passed.size(); }
    [[nodiscard]] Operator save() const override { return {"log", {{"offset", {offset}}, {"passed", passed}}}; }

    void apply(Rows features, MutableRows out) const override {
        std::size_t refused = 0;
        cell_by_cell(features, out, [&](double value, std::size_t col) {
            refused += static_cast<std::size_t>(passed[col] == 0) & static_cast<std::size_t>(value + offset <= 0);
            return value + offset;
        });
        for (std::size_t cell = 0; refused > 0; ++cell) {
            if (passed[cell % features.cols] == 0 && out.data[cell] <= 0) {
                throw CellError(
                    cell / features.cols, cell % features.cols,
                    fmt::format("is {} where it reaches log(offset={}), which needs value + offset above 0. Give an "
                                "offset that lifts the lowest value above 0, or leave the step out",
                                features.data[cell], offset));
            }
        }
        kernels::elementwise_kernels(cpu).log(out.data, features.rows * features.cols);
        for (std::size_t col = 0; col < passed.size(); ++col) {
            for (std::size_t row = 0; passed[col] != 0 && row < features.rows; ++row) {
                out[row][col] = features[row][col];
            }
        }
    }
};

std::unique_ptr<FittedStep> fit_log(double offset, const Training& training, CpuLevel cpu) {
    std::vector<double> passed(training.features.cols);
    for (const Index column : data::one_hot_columns(training.columns.get())) {
        passed[column] = 1;
    }
    return std::make_unique<FittedLog>(offset, std::move(passed), cpu);
}

std::unique_ptr<FittedStep> load_log(const Operator& saved, const Loading& loading) {
    return std::make_unique<FittedLog>(saved.number("offset"), saved.array("passed", loading.columns), loading.cpu);
}

Declaration offset_parameter(Declaration::Field field = {}) {
    return number_parameter("offset", "0", "an offset of *")
        .simplest(Parameter::Simpler::higher)
        .worded("0", "no offset")
        .in(field);
}

}  // namespace

std::vector<Descriptor> describe_columnwise() {
    return {
        {.name = "log",
         .meaning = "the natural logarithm",
         .parameters = {offset_parameter()},
         .make_step = [](const Arguments& given) { return logarithm(given.number("offset")); },
         .load_step = load_log},
        {.name = "pareto",
         .meaning = "Pareto scaling",
         .citation = "van den Berg et al., 2006",
         .reference = "van den Berg RA, Hoefsloot HCJ, Westerhuis JA, Smilde AK, van der Werf MJ (2006). Centering, "
                      "scaling, and transformations: improving the biological information content of metabolomics "
                      "data. BMC Genomics 7, 142.",
         .make_step = [](const Arguments& /*given*/) { return scaling("pareto", Divisor::root_of_deviation); }},
        {.name = "scale",
         .meaning = "division by each feature's standard deviation",
         .make_step = [](const Arguments& /*given*/) { return scale(); },
         .load_step = load_scale}};
}

}  // namespace foldspan::models

namespace foldspan {

Step scale() { return models::scaling("scale", models::Divisor::deviation); }

Step logarithm(double offset) {
    return models::make_step({.tree = models::checked_tree("log", {models::offset_parameter(&offset)}),
                              .row_wise = true,
                              .gaps = Gaps::kept,
                              .reach = models::Reach::all_but_one_hot,
                              .refuses_values = true},
                             [offset](const Training& training, Context& context) {
                                 return models::fit_log(offset, training, context.cpu);
                             });
}

}  // namespace foldspan
