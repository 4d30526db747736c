#include "io/predictions/csv_writer.hpp"

#include "io/formats/cell_syntax.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <ostream>

namespace foldspan::io {
namespace {

/// Where a plan tests only some rows, their rarer class may not be the data's, so the file has to name the positive
/// one.
bool names_positive_class(const SplitPredictions& split) {
    return split.observations->classes.size() == 2 && split.plan != PlanKind::kfold &&
           split.plan != PlanKind::leave_one_out && split.plan != PlanKind::bootstrap;
}

}  // namespace

void CsvWriter::start_cell() {
    if (in_row_) {
        line_ += ',';
    }
    in_row_ = true;
}

CsvWriter& CsvWriter::text(std::string_view value) {
    start_cell();
    // Spreadsheets in many countries split at semicolons, which would let a formula start in the middle of a cell.
    append_cell(line_, guarded(value), value.find(';') == std::string_view::npos ? ',' : ';');
    return *this;
}

CsvWriter& CsvWriter::number(double value) {
    start_cell();
    if (!std::isnan(value)) {
        fmt::format_to(std::back_inserter(line_), "{}", value);
    }
    return *this;
}

CsvWriter& CsvWriter::count(std::size_t value) {
    start_cell();
    line_ += std::to_string(value);
    return *this;
}

void CsvWriter::end_row() {
    line_ += '\n';
    *out_ << line_;
    line_.clear();
    in_row_ = false;
}

void CsvWriter::row(const std::vector<std::string>& cells) {
    for (const std::string& cell : cells) {
        text(cell);
    }
    end_row();
}

PredictionsWriter::PredictionsWriter(std::ostream& out, const std::vector<Output>& outputs)
    : csv_(out),
      probabilities_(std::ranges::count(outputs, Output::probabilities) > 0),
      quantiles_(std::ranges::count(outputs, Output::quantiles) > 0) {}

void PredictionsWriter::write_header(const SplitPredictions& split) {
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

}  // namespace foldspan::io
