#include "inference/test_set/tested_rows.hpp"
#include "metrics/scorer.hpp"

namespace foldspan::inference {

TestedRows::TestedRows(const Observations& observations, Output output, std::span<const HeldOut> splits)
    : format{observations.classes.size(), observations.positive, output} {
    constexpr Index unseen = ~Index{0};
    std::vector<Index> numbers(observations.unit_count(), unseen);
    const std::size_t rows = sum_over(splits, [](const HeldOut& split) { return split.rows.size(); });
    predicted.reserve(rows);
    data_rows.reserve(rows);
    outputs.reserve(output == Output::values ? 0 : rows * output_width(output, format.classes));
    for (const HeldOut& split : splits) {
        append(predicted, split.predicted);
        if (output != Output::values) {
            append(outputs, split.outputs);
        }
        append(data_rows, split.rows);
    }
    truth = gather<double>(observations.targets, data_rows);
    weights = gather<double>(observations.relative_weights, data_rows);
    units = mapped(data_rows, [&](Index row) {
        Index& number = numbers[observations.units[row]];
        return number = number == unseen ? static_cast<Index>(unit_count++) : number;
    });
}

Scored TestedRows::scored() const {
    const Rows all{(outputs.empty() ? predicted : outputs).data(), size(), output_width(format.output, format.classes)};
    return {truth, predicted, all, format.output, format.classes, format.positive, data_rows, weights};
}

EffectiveUnits TestedRows::effective_units() const {
    EffectiveUnits counts;
    const Labels rows{.classes = format.classes, .units = units, .weights = weights};
    counts.all = units_by_class(rows, {})[0];
    counts.positive = format.positive;
    counts.actual = units_by_class(rows, {truth});
    counts.predicted = units_by_class(rows, {predicted});
    const std::vector<double> either = units_by_class(rows, {truth, predicted});
    for (std::size_t label = 0; label < format.classes; ++label) {
        counts.hits.push_back(counts.actual[label] + counts.predicted[label] - either[label]);
    }
    return counts;
}

TestedRows tested_rows(const StudyInfo& study, const ModelOutcomes& outcomes, std::size_t split) {
    return {*study.observations, outcomes.model().output, {&outcomes.kept().at(split), 1}};
}

RowLosses row_losses(const Observations& data, const ModelOutcomes& outcomes, MetricId id) {
    const metrics::RowTerm loss = metrics::row_loss(id);
    RowLosses losses{std::vector<double>(data.targets.size()), std::vector<double>(data.targets.size())};
    for (const HeldOut& split : outcomes.kept()) {
        const metrics::ScoredRows scored(metrics::scoring_labels(data), split, outcomes.format().output);
        for (std::size_t i = 0; i < split.rows.size(); ++i) {
            losses.sums[split.rows[i]] += scored.weight(i) * loss(scored, i);
            losses.tests[split.rows[i]] += scored.weight(i);
        }
    }
    return losses;
}

}  // namespace foldspan::inference
