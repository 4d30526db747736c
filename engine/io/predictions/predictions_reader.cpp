#include "base/file.hpp"
#include "base/text.hpp"
#include "data/observations.hpp"
#include "io/datasets/selection.hpp"
#include "io/formats/names.hpp"
#include "io/json/fields.hpp"
#include "io/predictions/readers.hpp"

#include <cmath>

namespace foldspan::io {
namespace {

std::vector<Index> numbered(const Factor& factor, std::span<const double> numbers) {
    return mapped(factor.codes, [&](Index code) { return static_cast<Index>(numbers[code]); });
}

/// Numbers the factor's levels by the sorted order of `names`, which has one for each.
std::vector<Index> numbered(const Factor& factor, const std::vector<std::string>& names) {
    return numbered(factor, data::observe_classes(names, data::sorted_classes(names)).targets);
}

bool names_splits(const std::string& name) {
    const std::string key = name_key(name);
    return key == "cv" || key == "rep" || key == "iter" ||
           mentions(name, {"fold", "resampl", "repeat", "repetition", "iteration", "split"});
}

class PredictionsReader {
public:
    PredictionsReader(Table table, const PredictionFileOptions& options)
        : table_(std::move(table)), remarks_(options.format.accept), selector_(table_.names(), table_.file()) {
        remarks_.notices = table_.notices();
        options_ = with_known_names(table_, options, remarks_.notices);
        settled_ = selector_.many(options.ignore);
    }

    PredictionTable read() && {
        const std::size_t prediction = needed(options_.prediction, "PredictionFileOptions::prediction");
        const Roles roles = find_roles();
        refuse_if(roles.target == prediction, "the truth and the prediction are the same column. Name two.");
        std::vector<ClassColumn> class_columns = find_columns();
        const auto low = take("low");
        const auto high = take("high");
        const std::optional<Task> task =
            options_.task ? options_.task : evident_task(roles.target, prediction, !class_columns.empty(), low && high);
        Outcomes outcomes = read_outcomes(table_, roles, task, remarks_);
        rows_ = outcomes.rows;
        keep_to_one_problem(class_columns);
        result_.group = outcomes.groups.labels();
        result_.weights = outcomes.weights;
        result_.by = outcomes.by;
        if (outcomes.task == Task::classification) {
            read_classes(table_, outcomes, prediction, class_columns, result_, remarks_);
        } else {
            result_.truth = std::move(outcomes.targets);
            read_values(prediction, low, high);
        }
        read_design();
        describe(roles);
        return std::move(result_);
    }

private:
    std::size_t needed(const std::string& name, std::string_view flag) {
        try {
            const std::size_t column = selector_.one(name);
            settled_[column] = true;
            return column;
        } catch (const Error& error) {
            throw_error("{} Name the right one with {}.", error.what(), flag);
        }
    }

    /// Settles the columns that have unusual names, and returns those of the classes.
    std::vector<ClassColumn> find_columns() {
        const std::vector<std::string> parts{"model", "plan", "repeat", "fold",    "n_train",
                                             "row",   "low",  "high",   "positive"};
        std::vector<ClassColumn> classes;
        for (const auto& [usual, name] : options_.columns) {
            const std::size_t column = selector_.one(name);
            settled_[column] = true;
            if (const auto of_class = class_column(usual, column)) {
                classes.push_back(*of_class);
            } else if (contains(parts, usual)) {
                renamed_[usual] = column;
            } else {
                throw_unknown("column of predictions", usual, parts);
            }
        }
        for (std::size_t column = 0; column < settled_.size(); ++column) {
            if (const auto of_class = class_column(table_.names()[column], column); of_class && !settled_[column]) {
                classes.push_back(*of_class);
                settled_[column] = true;
            }
        }
        return classes;
    }

    /// An optional column, unless it is ignored or has another part.
    std::optional<std::size_t> take(std::string_view name) {
        const auto renamed = renamed_.find(name);
        const auto column = renamed != renamed_.end() ? renamed->second : table_.find(name);
        if (!column || (settled_[*column] && renamed == renamed_.end())) {
            return std::nullopt;
        }
        settled_[*column] = true;
        // A file may have every column of the format, and fill only some.
        return table_.census(*column).gaps < table_.rows() ? column : std::nullopt;
    }

    Roles find_roles() {
        Roles roles{needed(options_.truth, "PredictionFileOptions::truth")};
        roles.group = options_.group.empty() ? take("group") : needed(options_.group, "PredictionFileOptions::group");
        for (const RowFilter& filter : options_.where) {
            const Field field{selector_.one(filter.column)};
            roles.filters.push_back({field, filter});
        }
        roles.weights = options_.weights.empty() ? take("sample_weight")
                                                 : needed(options_.weights, "PredictionFileOptions::weights");
        roles.by = options_.by.empty() ? std::nullopt : std::optional(Field{selector_.one(options_.by)});
        return roles;
    }

    /// What the other columns say about the task; empty if the truth has to decide.
    [[nodiscard]] std::optional<Task> evident_task(std::size_t truth, std::size_t prediction, bool has_class_columns,
                                                   bool has_ends) const {
        if (has_class_columns || has_ends) {
            return has_class_columns ? Task::classification : Task::regression;
        }
        if (const Census truths = table_.census(truth); truths.words > truths.numbers) {
            return Task::classification;
        }
        return holds_fractions(table_, prediction) ? std::optional(Task::regression) : std::nullopt;
    }

    void read_values(std::size_t prediction, std::optional<std::size_t> low, std::optional<std::size_t> high) {
        result_.prediction = read_numbers(table_, rows_, prediction);
        refuse_if(low.has_value() != high.has_value(),
                  "{} fills only one of the columns low and high. Give both ends, or neither.", table_.file());
        if (low) {
            result_.low = read_numbers(table_, rows_, *low, Table::Infinities::allow);
            result_.high = read_numbers(table_, rows_, *high, Table::Infinities::allow);
        }
        if (!options_.task && std::ranges::all_of(result_.truth, [](double y) { return y == 0 || y == 1; })) {
            remarks_.warnings.emplace_back(
                "The truth is 0 or 1 and the predictions are fractions, so they are scored as regression. For metrics "
                "of classes, put the predicted class in 'prediction' and these numbers in 'prob_1' or 'score_1'.");
        }
    }

    [[nodiscard]] Factor factor(std::size_t column) const {
        return read_filled(table_, rows_, column, "the cell is empty. Fill this column on every line, or on none.");
    }

    /// Whole numbers as they are. With `names_too`, names such as Fold03 are numbered in their sorted order.
    std::vector<Index> indices(std::string_view name, bool names_too) {
        const auto column = take(name);
        if (!column) {
            return {};
        }
        const Factor found = factor(*column);
        const auto is_whole = [](const std::string& level) {
            const double number = to_number(level).value_or(-1);
            return number >= 0 && number < Factor::gap && number == std::floor(number);
        };
        const auto odd = std::ranges::find_if_not(found.levels, is_whole);
        if (odd == found.levels.end()) {
            return numbered(found, mapped(found.levels, [](const std::string& level) { return *to_number(level); }));
        }
        if (!names_too) {
            const std::size_t line = position_of(found.codes, static_cast<Index>(odd - found.levels.begin()));
            throw_error("{}: expected a whole number from 0, not {}.", table_.place(rows_[line], *column),
                        in_quotes(*odd));
        }
        return numbered(found, found.levels);
    }

    /// The value of a column that must say the same on every line.
    [[nodiscard]] std::string constant(std::size_t column) const {
        const Factor values = factor(column);
        if (values.levels.size() > 1) {
            const std::size_t line = position_of(values.codes, Index{1});
            throw_error(
                "{}: it says {} here and {} before. Score one at a time, as with PredictionFileOptions::where = {}={}.",
                table_.place(rows_[line], column), in_quotes(values.levels[1]), in_quotes(values.levels[0]),
                printable(table_.names()[column]), printable(values.levels[0]));
        }
        return values.levels[0];
    }

    [[nodiscard]] PlanKind read_plan(std::size_t column) const {
        const std::string plan = constant(column);
        const std::vector<std::string> names = json::names_of(PlanKind{});
        if (const auto found = std::ranges::find(names, lower_case(plan)); found != names.end()) {
            return static_cast<PlanKind>(found - names.begin());
        }
        throw_error("{}: unknown plan {}.{} Valid: {}.", table_.place(rows_[0], column), in_quotes(plan),
                    did_you_mean(plan, names), listed(names));
    }

    /// caret names a fold together with its repeat, as in Fold2.Rep01.
    void find_repeats_in_names(const Factor& folds) {
        const auto repeat_at = [](const std::string& name) { return name.find(".Rep"); };
        if (!contains(folds.levels, std::string::npos, repeat_at)) {
            result_.fold =
                numbered(folds, mapped(folds.levels, [&](auto& name) { return name.substr(0, repeat_at(name)); }));
            result_.repeat =
                numbered(folds, mapped(folds.levels, [&](auto& name) { return name.substr(repeat_at(name)); }));
        }
    }

    void read_design() {
        if (const auto column = take("model")) {
            result_.model = factor(*column).labels();
        }
        if (const auto column = take("plan")) {
            result_.plan = read_plan(*column);
        }
        const auto positive = take("positive");
        result_.positive = positive && options_.positive.empty() ? constant(*positive) : options_.positive;
        result_.repeat = indices("repeat", true);
        result_.fold = indices("fold", true);
        if (const auto fold = renamed_.find("fold");
            fold != renamed_.end() && result_.repeat.empty() && !result_.fold.empty()) {
            find_repeats_in_names(factor(fold->second));
        }
        result_.row = indices("row", true);
        result_.train_rows = indices("n_train", false);
    }

    /// Pooled, the predictions of several targets or windows would give a score that means nothing.
    void keep_to_one_problem(std::vector<ClassColumn>& classes) {
        if (const auto column = take("problem")) {
            static_cast<void>(constant(*column));
            // The other targets may have other classes.
            std::erase_if(classes, [&](const ClassColumn& own) {
                return take_census(table_, rows_, {&own.column, 1}).front().gaps == rows_.size();
            });
        }
    }

    /// Lines that predict one sample several times would count as independent, and make intervals too narrow.
    void check_repeated_lines(std::size_t unused) {
        const std::string& name = table_.names()[unused];
        const bool is_id = is_id_name(name) && result_.row.empty() && result_.group.empty() && result_.model.empty();
        if (!result_.fold.empty() || !result_.repeat.empty() || !(is_id || names_splits(name))) {
            return;
        }
        if (const std::size_t values = read_factor(table_, rows_, unused).levels.size();
            values > 1 && values < rows_.size()) {
            remarks_.report(Check::levels,
                            fmt::format("Each line would count as an independent row, but the unused column {} looks "
                                        "like {}. If so, intervals would be too narrow: name it with {}.",
                                        in_quotes(name), is_id ? "an id that repeats" : "a fold or a repeat",
                                        is_id ? "PredictionFileOptions::group" : "PredictionFileOptions::columns"));
        }
    }

    void describe(const Roles& roles) {
        for (const auto& filter : roles.filters) {
            settled_[filter.field.column] = true;
        }
        std::vector<std::string> unused;
        for (std::size_t column = table_.has_row_names() ? 1 : 0; column < settled_.size(); ++column) {
            if (!settled_[column] && (!roles.by || column != roles.by->column)) {
                unused.push_back(table_.names()[column]);
                check_repeated_lines(column);
            }
        }
        if (!unused.empty()) {
            remarks_.notices.push_back("These columns are not used: " + listed(unused, 8) + ".");
        }
        result_.source = remarks_.applied_to({.name = options_.name,
                                              .unit = options_.unit,
                                              .group = roles.group ? table_.names()[*roles.group] : "",
                                              .weights = roles.weights ? table_.names()[*roles.weights] : ""});
        result_.place = [table = table_, rows = std::move(rows_)](std::size_t line) {
            return line < rows.size() ? table.place(rows[line]) : table.file();
        };
    }

    Table table_;
    Remarks remarks_;
    PredictionFileOptions options_;
    ColumnSelector selector_;
    std::vector<bool> settled_;  ///< The columns that are ignored, or have been given a part.
    std::map<std::string, std::size_t, std::less<>> renamed_;  ///< By their usual names.
    std::vector<Index> rows_;
    PredictionTable result_;
};

}  // namespace

PredictionTable predictions_in(const Table& table, const PredictionFileOptions& options) {
    return PredictionsReader(table, options).read();
}

}  // namespace foldspan::io

namespace foldspan {

PredictionTable read_predictions(const std::filesystem::path& path, const PredictionFileOptions& options) {
    PredictionTable table = io::reading_file(path, [&] {
        return io::predictions_in(io::Table::read(path, options.format, io::header_hints(options)), options);
    });
    if (table.source.name.empty() && path != "-") {
        table.source.name = data_name(path);
    }
    return table;
}

}  // namespace foldspan
