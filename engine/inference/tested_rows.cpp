#include "inference/tested_rows.hpp"

namespace foldspan {

TestedRows::TestedRows(const Observations& observations, Output output, std::span<const HeldOut> splits)
    : format{observations.classes.size(), observations.positive, output} {
    constexpr Index unseen = ~Index{0};
    std::vector<Index> numbers(observations.unit_count(), unseen);
    for (const HeldOut& split : splits) {
        predicted.insert(predicted.end(), split.predicted.begin(), split.predicted.end());
        outputs.insert(outputs.end(), split.outputs.begin(), split.outputs.end());
        for (const Index row : split.rows) {
            Index& number = numbers[observations.units[row]];
            if (number == unseen) {
                number = static_cast<Index>(unit_count++);
            }
            units.push_back(number);
            truth.push_back(observations.targets[row]);
        }
    }
}

Scored TestedRows::scored() const {
    const Rows all{outputs.data(), size(), output_width(format.output, format.classes)};
    return {truth, predicted, all, format.output, format.classes, format.positive};
}

TestedRows tested_rows(const Subject& subject, const Evidence& evidence, std::size_t split) {
    return {subject.observations, evidence.model().output, {&evidence.kept().at(split), 1}};
}

}  // namespace foldspan
