#include "base/lists.hpp"
#include "io/formats/csv_writer.hpp"
#include "metrics/outputs.hpp"

#include <foldspan/csv.hpp>

#include <array>
#include <cmath>

namespace foldspan::io {
namespace {

/// Where a plan tests only some rows, their rarer class may not be the data's, so the file has to name the positive
/// one.
bool names_positive_class(const SplitPredictions& split) {
    return (split.problem.empty() ? split.scored.classes == 2 : split.scored.classes > 0) &&
           split.plan != PlanKind::kfold && split.plan != PlanKind::leave_one_out && split.plan != PlanKind::bootstrap;
}

/// The classes with | between them. Within a name, a backslash goes before | and before itself.
std::string set_text(const std::vector<std::string>& classes, std::span<const Index> set) {
    std::string text;
    for (const Index label : set) {
        text += text.empty() ? "" : "|";
        for (const char letter : classes.at(label)) {
            text += letter == '|' || letter == '\\' ? "\\" : "";
            text += letter;
        }
    }
    return text;
}

std::vector<Index> set_of(const Scored& scored, std::size_t row) {
    return indices_where(metrics::has_sets(scored.output) ? scored.classes : 0,
                         [&](Index label) { return scored.outputs[row][scored.classes + label] != 0; });
}

std::string_view flag_text(RowFlag flag) {
    constexpr auto texts = std::to_array<std::string_view>({"", "unlike-training", "missing-values"});
    return texts.at(static_cast<std::size_t>(flag));
}

std::span<const PredictedRows> targets_of(const PredictedRows& predicted) {
    return predicted.targets.empty() ? std::span(&predicted, 1) : predicted.targets;
}

std::vector<std::string> header_of(const NewRows& rows, const PredictedRows& predicted) {
    std::vector<std::string> names{"row"};
    const auto add = [&](const std::string& name, const PredictedRows& own, const std::string& ending = {}) {
        names.push_back(name + (predicted.targets.empty() ? "" : "_" + own.target) + ending);
    };
    for (const PredictedRows& own : targets_of(predicted)) {
        add("prediction", own);
        if (own.classes.empty()) {
            add("low", own);
            add("high", own);
        }
    }
    const auto id_place = std::ssize(names);
    for (const PredictedRows& own : targets_of(predicted)) {
        for (const std::string& label : own.classes) {
            add(own.has_probabilities ? "prob" : "score", own, "_" + label);
        }
        if (!own.classes.empty()) {
            add("set", own);
        }
    }
    names.insert(names.end(), {"flag", "distance"});
    if (!rows.id_column.empty()) {
        names.insert(names.begin() + id_place, std::ranges::count(names, rows.id_column) > 0 ? "id" : rows.id_column);
    }
    return names;
}

/// Writes the file of held-out predictions, whose header goes out with the first split. It has prob_<class> if any
/// model gives probabilities, low and high if any gives quantiles, and set if any gives sets. Other models leave those
/// empty.
class PredictionsWriter {
public:
    explicit PredictionsWriter(std::ostream& out) : csv_(out) {}

    void write(const SplitPredictions& split) {
        const Observations& observations = *split.observations;
        if (!started_) {
            write_header(split);
            started_ = true;
        }
        // A problem may lack some of the file's classes.
        const std::vector<std::size_t> columns = mapped(classes_, [&](const std::string& label) {
            return static_cast<std::size_t>(std::ranges::find(observations.classes, label) -
                                            observations.classes.begin());
        });
        for (std::size_t i = 0; i < split.rows.size(); ++i) {
            const Index row = split.rows[i];
            csv_.text(split.model).text(to_string(split.plan)).count(split.repeat).count(split.fold);
            csv_.count(split.train_rows).count(observations.row_numbers[row]);
            csv_.text(observations.groups.empty() ? std::string_view() : observations.groups[observations.units[row]]);
            for (const double value : {split.scored.truth[i], split.scored.predicted[i]}) {
                observations.classes.empty() ? csv_.number(value)
                                             : csv_.text(observations.classes[static_cast<std::size_t>(value)]);
            }
            write_outputs(split.scored, columns, i);
            if (names_positive_class(split)) {
                csv_.text(observations.classes.size() == 2 ? observations.classes[observations.positive] : "");
            }
            if (sets_) {
                csv_.text(set_text(observations.classes, set_of(split.scored, i)));
            }
            if (!split.problem.empty()) {
                csv_.text(split.problem);
            }
            csv_.end_row();
        }
    }

private:
    void write_header(const SplitPredictions& split) {
        probabilities_ = std::ranges::any_of(split.outputs, metrics::has_probabilities);
        sets_ = std::ranges::any_of(split.outputs, metrics::has_sets);
        quantiles_ = std::ranges::count(split.outputs, Output::quantiles) > 0;
        const std::span<const std::string> classes =
            split.problem.empty() ? split.observations->classes : split.classes;
        classes_.assign(classes.begin(), classes.end());
        std::vector<std::string> names{"model", "plan",  "repeat", "fold",      "n_train",
                                       "row",   "group", "truth",  "prediction"};
        const auto add_if = [&](bool is_wanted, const std::vector<std::string>& more) {
            if (is_wanted) {
                names.insert(names.end(), more.begin(), more.end());
            }
        };
        add_if(!classes.empty(), mapped(classes, [](const std::string& label) { return "score_" + label; }));
        add_if(probabilities_, mapped(classes, [](const std::string& label) { return "prob_" + label; }));
        add_if(quantiles_, {std::string("low"), "high"});
        add_if(names_positive_class(split), {"positive"});
        add_if(sets_, {"set"});
        add_if(!split.problem.empty(), {"problem"});
        csv_.row(names);
    }
    void write_outputs(const Scored& scored, std::span<const std::size_t> classes, std::size_t row) {
        const auto write_cells = [&](std::span<const std::size_t> columns, std::size_t end, bool present) {
            for (const std::size_t k : columns) {
                present&& k < end ? csv_.number(scored.outputs[row][k]) : csv_.text({});
            }
        };
        write_cells(classes, scored.classes, scored.output != Output::values);
        if (probabilities_) {
            write_cells(classes, scored.classes, metrics::has_probabilities(scored.output));
        }
        if (quantiles_) {
            write_cells(std::array<std::size_t, 2>{1, 2}, 3, scored.output == Output::quantiles);
        }
    }

    CsvWriter csv_;
    std::vector<std::string> classes_;
    bool probabilities_ = false;
    bool quantiles_ = false;
    bool sets_ = false;
    bool started_ = false;
};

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
    csv.row(io::header_of(rows, predicted));
    for (std::size_t i = 0; i < predicted.prediction.size(); ++i) {
        const std::size_t row = predicted.rows.at(i);
        csv.count(rows.row_numbers.at(row));
        for (const PredictedRows& own : io::targets_of(predicted)) {
            if (const double prediction = own.prediction.at(i); own.classes.empty()) {
                csv.number(prediction).number(own.low.at(i)).number(own.high.at(i));
            } else {
                csv.text(std::isnan(prediction) ? "" : own.classes.at(static_cast<std::size_t>(prediction)));
            }
        }
        if (!rows.id_column.empty()) {
            csv.text(rows.ids.at(row));
        }
        for (const PredictedRows& own : io::targets_of(predicted)) {
            for (std::size_t label = 0; label < own.classes.size(); ++label) {
                csv.number(own.scores.at(i * own.classes.size() + label));
            }
            if (!own.classes.empty()) {
                csv.text(io::set_text(own.classes, own.sets.at(i)));
            }
        }
        csv.text(io::flag_text(predicted.flags.at(i))).number(predicted.distances.at(i));
        csv.end_row();
    }
}

}  // namespace foldspan
