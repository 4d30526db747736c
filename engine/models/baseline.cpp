#include "models/core/built_in_learner.hpp"
#include "models/core/jobs.hpp"
#include "models/core/parameters.hpp"
#include "models/core/training.hpp"

namespace foldspan::models {
namespace {

/// The mean or the class shares of the training rows of `split`.
std::vector<double> constant_of(const Labels& labels, const Split& split) {
    const RowWeights rows(labels, split);
    if (labels.classes > 0) {
        return rows.class_shares();
    }
    // Measuring from the first target makes the mean of equal targets exact.
    const double sum =
        sum_over(split.train.size(), [&](std::size_t i) { return rows.weight(i) * (rows.target(i) - rows.target(0)); });
    return {rows.target(0) + sum / rows.total()};
}

void fill_rows(MutableRows out, const std::vector<double>& constant) {
    for (std::size_t row = 0; row < out.rows; ++row) {
        std::ranges::copy(constant, out[row].begin());
    }
}

struct FittedBaseline final : FittedData {
    std::vector<double> constant;

    explicit FittedBaseline(std::vector<double> values) : constant(std::move(values)) {}
    void predict(Rows /*features*/, MutableRows out) const override { fill_rows(out, constant); }
    [[nodiscard]] Operator save() const override { return {"baseline", {{"constant", constant}}}; }
};

std::unique_ptr<Fitted> load_baseline(const Operator& saved, const Loading& loading) {
    return std::make_unique<FittedBaseline>(saved.array("constant", loading.outputs));
}

class PreparedBaseline final : public JobByJob {
public:
    explicit PreparedBaseline(std::vector<double> fixed) : fixed_(std::move(fixed)) {}

    [[nodiscard]] std::size_t block_width() const override { return 32; }

private:
    void serve(const Labels& labels, Job& job) const override {
        fill_rows(job.out, fixed_.empty() ? constant_of(labels, *job.split) : fixed_);
    }

    std::vector<double> fixed_;
};

class Baseline final : public BuiltInLearner {
public:
    explicit Baseline(std::vector<double> fixed = {})
        : BuiltInLearner({"baseline"}, {.classification = Output::probabilities,
                                        .regression = Output::values,
                                        .uses_counts = true,
                                        .accepts_gaps = true}),
          fixed_(std::move(fixed)) {}

    [[nodiscard]] std::unique_ptr<Fitted> train(const Training& training, Context& /*context*/) const override {
        return std::make_unique<FittedBaseline>(fixed_.empty() ? constant_of(training, whole_split(training)) : fixed_);
    }

    /// No step can change what it predicts, so it folds in any.
    [[nodiscard]] std::unique_ptr<Prepared> prepare(const Preparation& /*preparation*/) const override {
        return std::make_unique<PreparedBaseline>(fixed_);
    }

    [[nodiscard]] Footprint footprint(const Preparation& /*preparation*/) const override { return {}; }

private:
    std::vector<double> fixed_;
};

}  // namespace

Model fixed_baseline(std::vector<double> shares) { return Model(std::make_shared<Baseline>(std::move(shares))); }

Descriptor describe_baseline() {
    return {.name = "baseline",
            .meaning = "the training rows' most frequent class or mean",
            .make_model = [](const Arguments& /*given*/) { return baseline(); },
            .load_model = load_baseline,
            .ignores_features = true,
            .flexibility = 0};
}

}  // namespace foldspan::models

namespace foldspan {

Model baseline() { return Model(std::make_shared<models::Baseline>()); }

}  // namespace foldspan
