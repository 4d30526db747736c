#pragma once

#include "report/content/table.hpp"
#include "report/content/texts.hpp"

/// The tables of a report. One that the result has nothing for comes back without rows.
namespace foldspan::report {

/// A row a model, and a column for each of `metrics`.
Table summary_table(const View& view, const std::vector<std::string>& metrics);
/// A row for each model and metric, with all that is known of it.
Table metrics_table(const View& view, const std::vector<std::string>& metrics);
/// The main metric's mean and standard deviation over single splits.
Table spread_table(const View& view);
Table training_table(const View& view);
/// The .632 and .632+ estimates, and those that are corrected for their optimism.
Table bootstrap_table(const View& view);

/// The head of the table of each split's scores. Its rows may be millions, so they come one at a time.
Table splits_table(const View& view);
void for_each_split_row(const View& view, const std::function<void(const Row&)>& take);
bool has_split_scores(const Result& result);

Table subgroups_table(const View& view, const Models& models);
Table classes_table(const View& view, const Models& models);
/// A confusion count as it is shown: for readers the mean over the repeats, and in CSV the sum.
TableCell confusion_cell(const View& view, std::uint64_t count);
/// ", averaged over the repeats" or the like, for the end of a caption.
std::string confusion_basis(const View& view);

Table confusion_table(const View& view, const Models& models);
/// The most frequent mistakes, for when the classes are too many for a matrix.
Table mistakes_table(const View& view, const Models& models);

/// A row for each value that tuning chose.
Table tuning_table(const View& view);
/// A row a parameter, with its most frequent values.
Table tuning_overview(const View& view);
/// A row for each value that tuning tried.
Table tuning_curve_table(const View& view);
Table learning_curve_table(const View& view);
Table permutations_table(const View& view);
Table failures_table(const View& view);

/// These hold all that the models' explanations have of their kind.
Table features_table(const View& view);
Table coefficients_table(const View& view);
Table reliance_table(const View& view);
Table components_table(const View& view);
Table component_scores_table(const View& view);
Table loadings_table(const View& view);
Table distances_table(const View& view);
Table outliers_table(const View& view);
Table spectra_table(const View& view);
/// These two are for reading.
Table top_features_table(const View& view, const Explained& explained, std::size_t most);
Table top_outliers_table(const View& view, const Explained& explained, std::size_t most);

/// All pairs if they are at most `most`, else those with the leading model.
std::vector<const Comparison*> pairs_shown(const View& view, std::size_t most);
Table comparisons_table(const View& view, std::size_t most_pairs = std::string::npos);
Table ranks_table(const View& view);
/// Each model's score on each data set.
Table scores_table(const View& view);

/// For a study: a row for each data set and model, with its interval and its time.
Table study_table(const View& view);

/// A row for each target or window and each model. Beyond `most` problems, those of the best that many.
Table problems_table(const View& view, std::size_t most = std::string::npos);

/// The same table with a column for each row; for tables with one label column.
Table transposed(const Table& table);

/// Builds a table in which each column is declared once, beside its cell. Every row must name the same columns.
class TableBuilder : public Table {
public:
    /// Without a key, the title is capitalised outside the terminal, and the key has underscores for its spaces.
    struct Heading {
        std::string_view title;
        std::optional<std::string_view> key{};

        Heading(const char* name) : title(name) {}
        Heading(std::string_view name, std::optional<std::string_view> in_csv) : title(name), key(in_csv) {}
    };

    TableBuilder(const View& view, std::string text, std::size_t labels = 1)
        : Table{.caption = std::move(text), .label_columns = labels}, view_(view) {}

    TableBuilder& row();
    /// A row that begins with the model's name.
    TableBuilder& row(const ModelResult& model) { return row().text("model", view_.model(model.name)); }

    TableBuilder& cell(const Heading& heading, Content content, TableCell value);
    TableBuilder& text(const Heading& heading, std::string value) {
        return cell(heading, Content::text, text_cell(std::move(value)));
    }
    TableBuilder& number(const Heading& heading, TableCell value) {
        return cell(heading, Content::number, std::move(value));
    }
    TableBuilder& number(const Heading& heading, double value, const Digits& digits) {
        return number(heading, value_cell({value}, digits));
    }
    TableBuilder& count(const Heading& heading, std::uint64_t value) { return number(heading, count_cell(value)); }
    TableBuilder& interval(const Heading& heading, TableCell value) {
        return cell(heading, Content::interval, std::move(value));
    }

    [[nodiscard]] Table take() { return std::move(*this); }

private:
    const View& view_;
};

}  // namespace foldspan::report
