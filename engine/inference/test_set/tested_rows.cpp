#include "inference/test_set/tested_rows.hpp"
#include "metrics/scorer.hpp"

namespace foldspan::inference {

TestedRows::TestedRows(const Observations& observations, Output output, std::span<const metrics::HeldOut> splits)
    : format{observations.classes.size(), observations.positive, output} {
    constexpr Index unseen = ~Index{0};
    std::vector<Index> numbers(observations.unit_count(), unseen);
    const std::size_t rows = sum_over(splits, [](const metrics::HeldOut& split) { return split.rows.size(); });
    truth.reserve(rows);
    predicted.reserve(rows);
    data_rows.reserve(rows);
    units.reserve(rows);
    outputs.reserve(output == Output::values ? 0 : rows * output_width(output, format.classes));
    for (const metrics::HeldOut& split : splits) {
        predicted.insert(predicted.end(), split.predicted.begin(), split.predicted.end());
        if (output != Output::values) {
            outputs.insert(outputs.end(), split.outputs.begin(), split.outputs.end());
        }
        for (const Index row : split.rows) {
            Index& number = numbers[observations.units[row]];
            if (number == unseen) {
                number = static_cast<Index>(unit_count++);
            }
            units.push_back(number);
            data_rows.push_back(row);
            truth.push_back(observations.targets[row]);
        }
    }
}

Scored TestedRows::scored() const {
    const Rows all{(outputs.empty() ? predicted : outputs).data(), size(), output_width(format.output, format.classes)};
    return {truth, predicted, all, format.output, format.classes, format.positive, data_rows};
}

EffectiveUnits TestedRows::effective_units() const {
    EffectiveUnits counts;
    counts.all = static_cast<double>(unit_count);
    counts.positive = format.positive;
    counts.actual = units_by_class(units, format.classes, {truth});
    counts.predicted = units_by_class(units, format.classes, {predicted});
    const std::vector<double> either = units_by_class(units, format.classes, {truth, predicted});
    for (std::size_t label = 0; label < format.classes; ++label) {
        counts.hits.push_back(counts.actual[label] + counts.predicted[label] - either[label]);
    }
    return counts;
}

TestedRows tested_rows(const StudyInfo& study, const ModelOutcomes& outcomes, std::size_t split) {
    return {*study.observations, outcomes.model().output, {&outcomes.kept().at(split), 1}};
}

RowLosses row_losses(std::span<const double> targets, const ModelOutcomes& outcomes, MetricId id) {
    const metrics::RowTerm loss = metrics::row_loss(id);
    RowLosses losses{std::vector<double>(targets.size()), std::vector<double>(targets.size())};
    for (const metrics::HeldOut& split : outcomes.kept()) {
        const std::vector<double> truth = gather(targets, split.rows);
        const Scored scored = metrics::scored_of(split, truth, outcomes.format());
        for (std::size_t i = 0; i < truth.size(); ++i) {
            losses.sums[split.rows[i]] += loss(scored, i);
            ++losses.tests[split.rows[i]];
        }
    }
    return losses;
}

}  // namespace foldspan::inference
