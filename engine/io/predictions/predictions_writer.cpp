#include "io/formats/csv_writer.hpp"

#include <foldspan/csv.hpp>

#include <algorithm>

namespace foldspan::io {
namespace {

/// Where a plan tests only some rows, their rarer class may not be the data's, so the file has to name the positive
/// one.
bool names_positive_class(const SplitPredictions& split) {
    return split.observations->classes.size() == 2 && split.plan != PlanKind::kfold &&
           split.plan != PlanKind::leave_one_out && split.plan != PlanKind::bootstrap;
}

/// Writes the file of held-out predictions, whose header goes out with the first split. It has prob_<class> if any
/// model gives probabilities, and low and high if any gives quantiles. Other models leave those empty.
class PredictionsWriter {
public:
    explicit PredictionsWriter(std::ostream& out) : csv_(out) {}

    void write(const SplitPredictions& split);

private:
    void write_header(const SplitPredictions& split);
    void write_outputs(const Scored& scored, std::size_t row);

    CsvWriter csv_;
    bool probabilities_ = false;
    bool quantiles_ = false;
    bool started_ = false;
};

void PredictionsWriter::write_header(const SplitPredictions& split) {
    probabilities_ = std::ranges::count(split.outputs, Output::probabilities) > 0;
    quantiles_ = std::ranges::count(split.outputs, Output::quantiles) > 0;
    const std::vector<std::string>& classes = split.observations->classes;
    std::vector<std::string> names{"model", "plan", "repeat", "fold", "n_train", "row", "group", "truth", "prediction"};
    for (const std::string& label : classes) {
        names.push_back("score_" + label);
    }
    for (std::size_t k = 0; probabilities_ && k < classes.size(); ++k) {
        names.push_back("prob_" + classes[k]);
    }
    if (quantiles_) {
        names.insert(names.end(), {"low", "high"});
    }
    if (names_positive_class(split)) {
        names.emplace_back("positive");
    }
    csv_.row(names);
}

void PredictionsWriter::write_outputs(const Scored& scored, std::size_t row) {
    const auto write_cells = [&](std::size_t first, std::size_t end, bool present) {
        for (std::size_t k = first; k < end; ++k) {
            present ? csv_.number(scored.outputs[row][k]) : csv_.text({});
        }
    };
    write_cells(0, scored.classes, scored.output != Output::values);
    if (probabilities_) {
        write_cells(0, scored.classes, scored.output == Output::probabilities);
    }
    if (quantiles_) {
        write_cells(1, 3, scored.output == Output::quantiles);
    }
}

void PredictionsWriter::write(const SplitPredictions& split) {
    const Observations& observations = *split.observations;
    if (!started_) {
        write_header(split);
        started_ = true;
    }
    for (std::size_t i = 0; i < split.rows.size(); ++i) {
        const Index row = split.rows[i];
        csv_.text(split.model).text(to_string(split.plan)).count(split.repeat).count(split.fold);
        csv_.count(split.train_rows).count(observations.row_numbers[row]);
        csv_.text(observations.groups.empty() ? std::string_view() : observations.groups[observations.units[row]]);
        for (const double value : {split.scored.truth[i], split.scored.predicted[i]}) {
            observations.classes.empty() ? csv_.number(value)
                                         : csv_.text(observations.classes[static_cast<std::size_t>(value)]);
        }
        write_outputs(split.scored, i);
        if (names_positive_class(split)) {
            csv_.text(observations.classes[observations.positive]);
        }
        csv_.end_row();
    }
}

}  // namespace
}  // namespace foldspan::io

namespace foldspan {

std::function<void(const SplitPredictions&)> predictions_writer(std::ostream& out) {
    return [writer = std::make_shared<io::PredictionsWriter>(out)](const SplitPredictions& split) {
        writer->write(split);
    };
}

void write_predicted_rows(std::ostream& out, const NewRows& rows, const PredictedRows& predicted) {
    io::CsvWriter csv(out);
    std::vector<std::string> names{"row", "prediction", "low", "high"};
    if (!rows.id_column.empty()) {
        names.push_back(std::ranges::count(names, rows.id_column) > 0 ? "id" : rows.id_column);
    }
    csv.row(names);
    for (std::size_t i = 0; i < rows.row_numbers.size(); ++i) {
        csv.count(rows.row_numbers[i])
            .number(predicted.prediction[i])
            .number(predicted.low[i])
            .number(predicted.high[i]);
        if (!rows.id_column.empty()) {
            csv.text(rows.ids[i]);
        }
        csv.end_row();
    }
}

}  // namespace foldspan
