#include "models/core/jobs.hpp"
#include "models/core/training.hpp"
#include "models/guard/guard.hpp"
#include "spec/built_in.hpp"
#include "support/runs.hpp"
#include "support/trial.hpp"
#include "support/weights.hpp"

#include <foldspan/linear.hpp>
#include <foldspan/predict.hpp>

#include <cmath>
#include <set>

namespace foldspan::test {
namespace {

constexpr std::size_t width = 24;

/// Two stretches of a spectrum, of which the first is out of order, and a one-hot column.
Dataset with_axis(const Dataset& data) {
    FeatureColumns known{.positions = std::vector<double>(width),
                         .stretches = std::vector<Index>(width),
                         .levels = std::vector<std::string>(width)};
    std::iota(known.positions.begin(), known.positions.end(), 900.0);
    std::swap(known.positions[0], known.positions[5]);
    std::fill(known.stretches.begin() + 12, known.stretches.end(), 1);
    known.positions.back() = undefined;
    known.levels.back() = "a";
    return data.with_columns(known);
}

struct Case {
    Dataset data;
    Model model;

    [[nodiscard]] std::size_t outputs() const {
        return output_width(model.output(data.task()), data.observations().classes.size());
    }

    [[nodiscard]] std::unique_ptr<Fitted> fit() const {
        const std::vector<Index> counts(data.features().rows, 1);
        Context context;
        return models::fit_model(model, {data.observations().labels(), data.features(), counts, data.columns()},
                                 context);
    }

    [[nodiscard]] std::vector<double> predict(const Fitted& fitted) const {
        Matrix out(data.features().rows, outputs());
        fitted.predict(data.features(), out.mutable_view());
        return models::as_array(out);
    }

    [[nodiscard]] std::unique_ptr<Fitted> load(const models::Operator& saved) const {
        return spec::load_model(saved, width, outputs(), default_cpu_level());
    }
};

std::vector<Case> every_kind_of_model() {
    const Dataset values = with_axis(random_values(30, width, 1));
    const Dataset classes = with_axis(random_classes(30, width, 3, 2));
    std::vector<Case> cases;
    for (const char* spec :
         {"baseline", "log(offset=10) | impute | snv | msc | savgol(window=5,deriv=1) | ridge(alpha=1)",
          "scale | pca(components=[2,3]) | forest(trees=2,max_depth=2)", "select(k=5) | boost(trees=1,max_depth=2)",
          "impute(method=interpolate) | asls | detrend | normalize | pareto | ridge(alpha=1)",
          "crop(from=0,to=1e6) | drop_missing | impute(method=knn) | emsc | pqn | ridge(alpha=1)", "enet(alpha=0.1)",
          "svm(c=1,gamma=0.05)", "knn(k=3)"}) {
        cases.push_back({values, parse_model(spec)});
        cases.push_back({classes, parse_model(spec)});
    }
    cases.push_back({classes, parse_model("plsda(components=1..3,probability=true)")});
    cases.push_back({values.with_columns({.covariates = 2}), parse_model("snv | pca(components=2) | ridge(alpha=1)")});
    cases.push_back({values.weighted_by(uneven_weights(values.matrix().rows)), parse_model("knn(k=3)")});
    cases.push_back({classes, with_prediction_intervals(plsda({.components = 2}), {.level = 0.5, .folds = 2})});
    // The guard's two distances take the place of two classes' scores.
    const Dataset two = with_axis(random_classes(30, width, 2, 4));
    for (const char* spec :
         {"logistic(c=1,threshold=0.3)", "lda(shrinkage=0.5)", "svm(c=1,kernel=linear,threshold=tuned)"}) {
        cases.push_back({two, parse_model(spec)});
    }
    for (const Model& model : {plsda({.components = 2}), ridge()}) {
        cases.push_back({two, models::distances_after(model, two.columns().get(), 3)});
    }
    for (const char* method : {"cv+", "jackknife+", "split", "quantile", "cqr"}) {
        const IntervalOptions options{.level = 0.5, .method = interval_method(method), .folds = 2};
        const bool of_quantiles = options.method >= IntervalMethod::quantile;
        const Model model = parse_model(of_quantiles ? "boost(trees=1,max_depth=1)" : "pls(components=2)");
        cases.push_back({with_axis(random_values(8, width, 3)), with_prediction_intervals(model, options)});
    }
    return cases;
}

void list_operators(models::Operator& saved, std::vector<models::Operator*>& all) {
    all.push_back(&saved);
    for (models::Operator& child : saved.children) {
        list_operators(child, all);
    }
}

struct Explained {
    FeatureVectors vectors;
    Matrix out;
};

Explained explained(const Case& one, const Split& split, bool plain) {
    const Labels labels = one.data.observations().labels();
    const Preparation preparation{
        .features = one.data.features(), .classes = labels.classes, .candidates = {&one.model, 1}};
    Explained found{{}, Matrix(split.test.size(), one.outputs())};
    Job job = models::new_job(split, {}, found.out.mutable_view());
    job.vectors = &found.vectors;
    (plain ? prepare_plain(preparation) : prepare(preparation))->predict(labels, {&job, 1});
    REQUIRE(job.failure == "");
    return found;
}

}  // namespace

TEST_CASE("every built-in step and model predicts the same bits after it is saved and loaded") {
    std::set<std::string> saved_names;
    for (const Case& one : every_kind_of_model()) {
        INFO(one.model.name());
        const auto fitted = one.fit();
        models::Operator saved = models::save(*fitted);
        CHECK(one.predict(*one.load(saved)) == one.predict(*fitted));
        std::vector<models::Operator*> all;
        list_operators(saved, all);
        for (const models::Operator* part : all) {
            saved_names.insert(part->name);
        }
    }
    for (const models::Descriptor& descriptor : spec::built_ins()) {
        CHECK_MESSAGE((saved_names.contains(descriptor.name) ||
                       (descriptor.load_model == nullptr && descriptor.load_step == nullptr)),
                      "no case above saves ", descriptor.name);
    }
}

TEST_CASE("a saved model without one of its arrays, or with an index out of range, is refused") {
    const std::set<std::string> indices{"columns", "kept",  "next",   "outputs", "leaf_starts", "link",
                                        "rounds",  "units", "window", "order",   "deriv"};
    for (const Case& one : every_kind_of_model()) {
        models::Operator saved = models::save(*one.fit());
        std::vector<models::Operator*> all;
        list_operators(saved, all);
        for (models::Operator* part : all) {
            for (const auto sound = part->arrays; const auto& [key, values] : sound) {
                INFO(one.model.name(), ": ", part->name, ".", key);
                if (key == "width" && !sound.contains("row_starts")) {
                    continue;  // Only pooled rows need it.
                }
                part->arrays.erase(key);
                CHECK_ERROR(one.load(saved), "is damaged");
                if (indices.contains(key)) {
                    (part->arrays[key] = values).back() = 1e6;
                } else {
                    (part->arrays[key] = values).push_back(1e6);
                }
                CHECK_ERROR(one.load(saved), "is damaged");
                part->arrays = sound;
            }
        }
    }
}

TEST_CASE("an operator that is unknown, newer or misplaced is refused, and a caller's model is not saved") {
    const Case one{random_values(30, width, 1), pipeline({scale()}, ridge())};
    models::Operator saved = models::save(*one.fit());
    CHECK_ERROR(spec::load_model(saved, width + 1, 1, default_cpu_level()), "is damaged");
    CHECK_ERROR(one.load(saved.children.front()), "is damaged");
    CHECK_ERROR(one.load({"oracle"}), "Use a newer foldspan");
    ++saved.children.back().version;
    CHECK_ERROR(one.load(saved), "version 2 of the operator 'ridge'");
    const Case own{one.data, pipeline({scale()}, mean_model("mine"))};
    CHECK_ERROR(models::save(*own.fit()), "only built-in steps and models");
}

TEST_CASE("a job's coefficients are in the units of the data, and a fast path's equal the plain fit's") {
    for (const Dataset& data : {random_values(40, 6, 1), random_values(20, 50, 2), random_classes(24, 40, 3, 3)}) {
        const Split split = splits_of(data, Bootstrap{1}).front();
        for (const char* spec :
             {"ridge(alpha=2)", "scale | ridge(alpha=[1,10])", "impute | select(k=4) | scale | ridge(alpha=1)",
              "scale | pca(components=[2,3]) | ridge(alpha=1)"}) {
            INFO(spec);
            const Case one{data, parse_model(spec)};
            const auto [vectors, out] = explained(one, split, false);
            REQUIRE(vectors.coefficients.cols() == data.features().cols);
            REQUIRE(vectors.intercepts.size() == one.outputs());
            CHECK(vectors.in_input_units);
            for (std::size_t cell = 0; cell < out.rows() * out.cols(); ++cell) {
                const auto row = data.features()[split.test[cell / out.cols()]];
                const std::size_t output = cell % out.cols();
                const double sum = std::inner_product(row.begin(), row.end(), vectors.coefficients[output].begin(),
                                                      vectors.intercepts[output]);
                CHECK(difference(sum, out.data()[cell]) < 1e-8);
            }
            const FeatureVectors plain = explained(one, split, true).vectors;
            CHECK(max_difference(models::as_array(vectors.coefficients), models::as_array(plain.coefficients)) < 1e-8);
        }
    }
}

TEST_CASE("coefficients say when they follow a step that is not linear, and other models give none") {
    const Dataset data = random_values(30, 12, 1);
    const Split split = splits_of(data, KFold{3, 1}).front();
    for (const bool plain : {false, true}) {
        const FeatureVectors after_snv =
            explained({data, parse_model("snv | pls(components=2)")}, split, plain).vectors;
        CHECK(after_snv.coefficients.cols() == 12);
        CHECK_FALSE(after_snv.in_input_units);
        CHECK(explained({data, with_prediction_intervals(pls())}, split, plain).vectors.coefficients.cols() == 12);
        for (const Model& model : {parse_model("scale | forest(trees=2)"), pipeline({scale()}, mean_model("mine"))}) {
            CHECK(explained({data, model}, split, plain).vectors.coefficients.rows() == 0);
        }
    }
}

}  // namespace foldspan::test
