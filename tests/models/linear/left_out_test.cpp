#include "models/core/jobs.hpp"
#include "models/core/prepare.hpp"
#include "support/runs.hpp"
#include "support/trial.hpp"

#include <foldspan/foldspan.hpp>

namespace foldspan::test {
namespace {

std::vector<double> predictions_of(const Model& model, const Dataset& data, Options options = {}) {
    std::vector<double> all;
    options.on_predictions = [&](const SplitPredictions& split) {
        const Rows outputs = split.scored.outputs;
        all.insert(all.end(), outputs.data, outputs.data + outputs.rows * outputs.cols);
        CHECK(split.train_rows + split.rows.size() == data.features().rows);
    };
    static_cast<void>(evaluate(data, {model}, LeaveOneOut{}, options));
    return all;
}

/// The last class has one row, the first column one value that is not 0, and one group lies at both ends.
Dataset awkward(bool classes, bool grouped) {
    constexpr std::size_t rows = 110;
    Random random(4, "left out");
    Matrix features = normal_matrix(rows, 5, random);
    std::vector<int> labels(rows);
    std::vector<double> values(rows);
    std::vector<int> groups(rows);
    for (std::size_t row = 0; row < rows; ++row) {
        features[row][0] = row == 50 ? 1 : 0;
        labels[row] = row == 70 ? 2 : static_cast<int>(row % 2);
        values[row] = 1e3 + features[row][1] + random.uniform();
        groups[row] = row + 1 == rows ? 1 : static_cast<int>(row / 3);
    }
    const Dataset data = classes ? classes_of(features, labels) : values_of(features, values);
    return grouped ? data.grouped_by(groups) : data;
}

TEST_CASE(
    "leaving one out of tall data gives the plain fits, with the same bits on any threads and with train scores") {
    for (const bool classes : {false, true}) {
        for (const bool grouped : {false, true}) {
            const Dataset data = awkward(classes, grouped);
            for (const char* spec : {"ridge(alpha=2)", "scale | ridge(relative_alpha=0.01)",
                                     classes ? "snv | plsda(components=2)" : "pareto | pls(components=3)"}) {
                CAPTURE(spec);
                const Model model = parse_model(spec);
                const std::vector<double> fast = predictions_of(model, data, {.threads = 1});
                const Trial plain = try_out(model, data, splits_of(data, LeaveOneOut{}), {.plain = true});
                CHECK(max_difference(fast, plain.outputs) < 1e-9);
                CHECK(predictions_of(model, data, {.train_scores = true, .threads = 3}) == fast);
            }
        }
    }
}

TEST_CASE("leaving a row out needs no list of the others, and does not read its target") {
    const Dataset data = awkward(false, false);
    const Model model = parse_model("snv | ridge(alpha=2)");
    const auto prepared = prepare({.features = data.features(), .candidates = {&model, 1}});
    const auto predict = [&](const std::vector<double>& targets, Index row) {
        const Labels labels{.targets = targets};
        const auto leaving = models::unlisted(prepared.get(), labels, false);
        REQUIRE(leaving);
        const Split split{.test = {row}};
        double out = 0;
        Job job = models::new_job(split, {}, {&out, 1, 1});
        leaving->predict(labels, {&job, 1});
        CHECK(job.failure.empty());
        return out;
    };
    for (const Index row : {0U, 31U, 32U, 109U}) {
        std::vector<double> changed = data.observations().targets;
        changed[row] = 1e30;
        CHECK(predict(changed, row) == predict(data.observations().targets, row));
    }
}

}  // namespace
}  // namespace foldspan::test
