#include "support/check.hpp"
#include "support/datasets.hpp"

#include <foldspan/check.hpp>
#include <foldspan/prepared.hpp>
#include <foldspan/spec.hpp>

#include <numeric>

namespace foldspan::test {
namespace {

std::string problems_of(const Model& model) {
    std::string all;
    for (const std::string& problem : check_model(model)) {
        all += problem + "\n";
    }
    return all;
}

Predictor first_feature_plus(double shift) {
    return [shift](Rows features, MutableRows out) {
        for (std::size_t row = 0; row < features.rows; ++row) {
            out[row][0] = features[row][0] + shift;
        }
    };
}

Traits regressor() { return {.identity = "odd", .regression = Output::values}; }

enum class Flaw { none, differs, leaks, counts_mates, ignores_steps };

/// Predicts the first feature, and has a fast path with one flaw.
class Flawed final : public Learner {
public:
    explicit Flawed(Flaw flaw) : flaw_(flaw) {}

    [[nodiscard]] Traits traits() const override { return regressor(); }
    [[nodiscard]] std::unique_ptr<Fitted> fit(const Training& training, Context& context) const override {
        return make_model(regressor(), [](const Training&, Context&) { return first_feature_plus(0); })
            .learner()
            .fit(training, context);
    }
    [[nodiscard]] std::unique_ptr<Prepared> prepare(const Preparation& preparation) const override {
        const bool accepts = preparation.steps.empty() || flaw_ == Flaw::ignores_steps;
        return accepts ? std::make_unique<Path>(preparation.features, flaw_) : nullptr;
    }

private:
    struct Path final : Prepared {
        Path(Rows all, Flaw its_flaw) : features(all), flaw(its_flaw) {}

        void predict(const Labels& labels, std::span<Job> jobs) const override {
            for (const Job& job : jobs) {
                for (std::size_t i = 0; i < job.split->test.size(); ++i) {
                    const Index row = job.split->test[i];
                    job.out[i][0] = features[row][0] + (flaw == Flaw::differs ? 1 : 0) +
                                    (flaw == Flaw::counts_mates ? 1e-12 * static_cast<double>(jobs.size()) : 0) +
                                    (flaw == Flaw::leaks && labels.targets[row] != truth_of(labels, row) ? 1 : 0);
                }
            }
        }

        /// The target that the row had in the first call.
        double truth_of(const Labels& labels, Index row) const {
            if (first_targets.empty()) {
                first_targets.assign(labels.targets.begin(), labels.targets.end());
            }
            return first_targets[row];
        }

        Rows features;
        Flaw flaw;
        mutable std::vector<double> first_targets;
    };

    Flaw flaw_;
};

}  // namespace

TEST_CASE("the built-in models pass the checker, after any step") {
    for (const char* spec : {"baseline", "ridge", "pls", "plsda(balance=true)", "plsda(components=3,probability=true)",
                             "forest(trees=5)", "boost(trees=5)"}) {
        CAPTURE(std::string(spec));
        CHECK(problems_of(parse_model(spec)) == std::string());
    }
    for (const std::string step : {"detrend", "asls", "emsc", "normalize", "pqn", "pareto", "drop_missing",
                                   "impute(method=median)", "impute(method=knn)"}) {
        CAPTURE(step);
        CHECK(problems_of(parse_model(step + " | ridge(alpha=1)")) == std::string());
    }
    for (const std::string step :
         {"log", "snv", "msc", "savgol", "scale", "impute", "pca(components=4)", "select(k=5)"}) {
        for (const char* model : {"ridge(alpha=1)", "pls(components=2)", "plsda(components=2)", "forest(trees=3)",
                                  "boost(trees=3)", "baseline"}) {
            const std::string spec = step + " | " + model;
            CAPTURE(spec);
            CHECK(problems_of(parse_model(spec)) == std::string());
        }
    }
}

TEST_CASE("the checker finds each broken promise of a plain model") {
    const auto problems = [](const Traits& traits, const std::function<Predictor(const Training&)>& fit) {
        return problems_of(make_model(traits, [&](const Training& training, Context&) { return fit(training); }));
    };
    CHECK_CONTAINS(problems(regressor(), [](const Training&) { return [](Rows, MutableRows) {}; }), "unwritten");
    CHECK_CONTAINS(problems(regressor(), [](const Training&) -> Predictor { throw std::logic_error("oops"); }), "oops");
    CHECK_CONTAINS(problems(regressor(), [](const Training&) { return Predictor(); }), "returned nothing");

    double fits = 0;
    CHECK_CONTAINS(problems(regressor(), [&](const Training&) { return first_feature_plus(++fits); }),
                   "Context::random");

    const auto borrows = [](const Training& training) {
        return [targets = training.targets](Rows features, MutableRows out) {
            first_feature_plus(targets[0])(features, out);
        };
    };
    CHECK_CONTAINS(problems(regressor(), borrows), "borrowed");

    const auto peeks = [](const Training&) {
        return [](Rows features, MutableRows out) { first_feature_plus(features[0][1])(features, out); };
    };
    CHECK_CONTAINS(problems(regressor(), peeks), "other test rows");

    const auto counts_rows = [](const Training& training) {
        return first_feature_plus(static_cast<double>(training.features.rows));
    };
    Traits traits = regressor();
    CHECK(problems(traits, counts_rows) == std::string());
    traits.uses_counts = true;
    CHECK_CONTAINS(problems(traits, counts_rows), "two copies");

    traits.accepts_gaps = true;
    const auto sums_row = [](const Training&) {
        return [](Rows features, MutableRows out) {
            for (std::size_t row = 0; row < features.rows; ++row) {
                out[row][0] = std::accumulate(features[row].begin(), features[row].end(), 0.0);
            }
        };
    };
    CHECK_CONTAINS(problems(traits, sums_row), "missing features");

    const auto halves = [](const Training&) {
        return [](Rows, MutableRows out) { std::fill_n(out.data, out.rows * out.cols, 0.5); };
    };
    CHECK_CONTAINS(problems({.identity = "odd", .classification = Output::probabilities}, halves), "do not sum to 1");
}

TEST_CASE("the checker finds each broken promise of a fast path") {
    const auto problems = [](Flaw flaw) { return problems_of(Model(std::make_shared<Flawed>(flaw))); };
    CHECK(problems(Flaw::none) == std::string());
    CHECK_CONTAINS(problems(Flaw::differs), "predicts differently from fit()");
    CHECK_CONTAINS(problems(Flaw::leaks), "a leak");
    CHECK_CONTAINS(problems(Flaw::counts_mates), "the other jobs");
    CHECK_CONTAINS(problems(Flaw::ignores_steps), "Preparation::steps");
}

TEST_CASE("the checker takes the caller's data") {
    CHECK(check_model(parse_model("savgol(window=51) | pls(components=3)"), *real_data("tecator", "fat")).empty());
    CHECK_ERROR(check_model(baseline(), random_values(3, 2, 0)), "at least 4 rows");
}

}  // namespace foldspan::test
