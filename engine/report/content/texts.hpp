#pragma once

#include "report/content/view.hpp"

/// What was done and what was found, for the tables, the figures and the text alike.
namespace foldspan::report {

/// What was read, what was noticed on the way, and the plan.
std::vector<Fact> facts_of(const View& view);

inline std::size_t tested_rows(const Result& result) {
    return result.plan.test_rows > 0 ? result.plan.test_rows : result.data.rows;
}

/// Whether foldspan drew the splits, and so can vouch for them.
bool has_own_splits(const Result& result);

/// "stratified 10-fold cross-validation, repeated 20 times"
std::string describe_plan(const Result& result);

/// The methods behind these metrics' intervals, each once.
inference::Groups<std::string> interval_methods(const View& view, const std::vector<std::string>& metrics);
/// "95% intervals (adaptive)", or nothing if there are none.
std::string describe_intervals(const View& view, const std::vector<std::string>& metrics);

/// "lower is better"
std::string_view better_phrase(Better better);

/// "4 repeats of 10 folds"; empty if none were added.
std::string describe_added_folds(const PlanSummary& plan);

/// "age, sex=F and sex=M"
std::string describe_covariates(const DataSummary& data);

/// Whether the predictions were made elsewhere.
bool is_imported(const Result& result);

/// The result in plain words.
struct Verdict {
    std::string headline{};
    std::vector<std::string> sentences{};
};

Verdict verdict_of(const View& view);

/// That of a result of several targets or windows.
Verdict problems_verdict(const View& view);

/// "0.91 (95% interval 0.85 to 0.95; remark)", for the main metric.
std::string spelled(const View& view, const Value& value, const std::string& remark = {});

/// What was done, as one paragraph that cites its sources by author and year.
std::string methods_paragraph(const View& view);

/// What was found, as one paragraph.
std::string results_paragraph(const View& view);

/// The full entries of the works that a text cites by author and year, in alphabetical order.
std::vector<std::string> references_in(std::string_view text);

struct Explained {
    const ModelResult& model;
    const Explanation& explanation;
};

/// The best `most` of the models that have an explanation, the best first.
std::vector<Explained> explained_models(const View& view, std::size_t most = std::string::npos);

/// After a crop, the features are only some of the data's columns.
FeatureColumns explained_columns(const DataSummary& data, const Explanation& explanation);

/// The measure by which a model's features are drawn and ranked.
struct Weight {
    std::string title{};
    const Explanation::Estimates* values = nullptr;  ///< Null if the model has none.
    bool is_signed = false;
};
Weight main_weight(const View& view, const Explanation& explanation);

/// The coefficients of the target or of the positive class. Null if there are none, or more than two classes.
const Explanation::Coefficients* main_coefficients(const View& view, const Explanation& explanation);

// Undefined where a list is empty.
inline double number_at(const std::vector<double>& values, std::size_t index) {
    return values.empty() ? undefined : values[index];
}
Value value_at(const Explanation::Estimates& estimates, std::size_t feature);

/// At most `most` features, the weightiest first. Coefficients differ in their units, so they are set against their
/// intervals. Without a weight, the test of each feature ranks it. Of a spectrum, only the peaks count.
std::vector<std::size_t> top_features(const View& view, const Explanation& explanation, std::size_t most);

/// Whether a feature's family-wise p passes at the result's level.
bool is_related(const View& view, const Explanation& explanation, std::size_t feature);

/// The bands from the largest rise down.
std::vector<const Explanation::Band*> top_bands(const Explanation& explanation, std::size_t most);
/// "900 to 940", or one name.
std::string band_label(const View& view, const Explanation::Band& band);
/// Whether the rise is above 0 even after Bonferroni's correction for the number of bands.
bool is_relied_on(const View& view, const Explanation& explanation, const Explanation::Band& band);
/// "mean squared error" and so on.
std::string loss_phrase(const Explanation& explanation);

/// The row's name, or else "row 12".
std::string row_label(const View& view, Index row, const std::string& name);

/// What the explanation shows, in sentences.
std::vector<std::string> findings_of(const View& view, const Explained& explained);
/// Whether more samples would help.
std::string learning_finding(const View& view, const LearningCurve& curve);

}  // namespace foldspan::report
