#include "report/content/digits.hpp"
#include "support/check.hpp"
#include "support/datasets.hpp"
#include "support/files.hpp"

#include <foldspan/evaluate.hpp>
#include <foldspan/json.hpp>
#include <foldspan/read.hpp>
#include <foldspan/report.hpp>
#include <foldspan/spec.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

using namespace foldspan;

namespace {

Result wine() { return read_json("tests/io/format1_run.json"); }

/// Two models on one metric, with nothing else to report.
Result duel(const std::string& metric, Better better, double first, double second, Comparison pair) {
    Result result;
    result.statistics.metric = metric;
    result.plan.splits = 10;
    for (const auto& [name, score] : {std::pair{"first", first}, std::pair{"second", second}}) {
        result.models.push_back(
            {.name = name, .metrics = {{{score, score - 1, score + 1, "adaptive"}, metric, better}}});
    }
    pair.a = "first";
    pair.b = "second";
    pair.metric = metric;
    pair.difference = first - second;
    result.comparisons = {pair};
    return result;
}

/// With single spaces for all layout.
std::string words_of(std::string text) {
    std::ranges::replace(text, '\n', ' ');
    const auto repeats = std::ranges::unique(text, [](char a, char b) { return a == ' ' && b == ' '; });
    text.erase(repeats.begin(), repeats.end());
    return text;
}

std::string table_of(const Result& result, std::string_view name, TableFormat format,
                     const ReportOptions& options = {}) {
    std::ostringstream out;
    write_table(out, result, name, format, options);
    return out.str();
}

std::string rounded(const report::Value& value) {
    report::Digits digits;
    digits.include(value);
    return digits.round(value).estimate + " " + digits.round(value).range();
}

bool holds(const std::string& text, std::string_view fragment) { return text.find(fragment) != std::string::npos; }

}  // namespace

TEST_CASE("digits suit the scale and the interval's width") {
    CHECK(rounded({0.91234, 0.85, 1}) == "0.912 [0.850, 1.000]");
    CHECK(rounded({2.6149, 2.2, 3.1}) == "2.61 [2.20, 3.10]");
    CHECK(rounded({54321.9, 50000, 60000}) == "54322 [50000, 60000]");
    CHECK(rounded({0.99912, 0.99901, 0.99923}) == "0.99912 [0.99901, 0.99923]");
    CHECK(rounded({1.234e-9, 1e-9, 2e-9}) == "1.23e-9 [1.00e-9, 2.00e-9]");
    CHECK(rounded({-1.234e12, -2e12, 1e12}) == "-1.23e12 [-2.00e12, 1.00e12]");
    CHECK(rounded({-1e-7, -0.5, 0.5}) == "0.000 [-0.500, 0.500]");
    CHECK(rounded({0, 0, 0}) == "0.000 [0.000, 0.000]");
    CHECK(rounded({}) == "n/a ");
    CHECK(report::Digits::for_shares().round(0.0612) == "0.061");

    report::Digits column;
    column.include({14.5, 12.9, 16.3});
    column.include({2.61, 2, 3.5});
    column.include({3e12, 1e12, 9e12});
    CHECK(column.round({14.5, 12.9, 16.3}).estimate == "14.50");
    CHECK(column.round({3e12, 1e12, 9e12}).estimate == "3.00e12");
    CHECK(column.round({-4e-16, -3e-12, 3e-12}).range() == "[0.00, 0.00]");

    CHECK(report::p_value(0.00004) == "<0.0001");
    CHECK(report::p_value(0.0012) == "0.0012");
    CHECK(report::percent_of(1, 1000) == "<1%");
    CHECK(report::percent_of(999, 1000) == ">99%");
}

TEST_CASE("the text begins with what was read, and names the plan and the interval") {
    const std::string text = words_of(text_report(wine())) + words_of(text_report(wine(), {{"all"}}));
    CHECK(text.starts_with(
        "Data wine: 20 rows, 235 features, 10 groups (bottle) Target variety, 2 classes: Cab (12), Syr (8); "
        "positive class: Syr Note The column 'id' is left out. Plan stratified 2-fold cross-validation, "
        "repeated 2 times"));
    for (const char* fragment :
         {"95% intervals (adaptive)", "smooth 0.900 [0.750, 0.960]", "ridge * 0.700 [0.500, 0.850]",
          "from 3 of 4 folds", "Syr 8 0.870 [0.600, 0.970] 0.880 [0.550, 0.980]", "Cab 11.0 1.0",
          "training rows model accuracy ------- -------- smooth 0.980 ridge * n/a", "components 8 (75%), 9 (25%) 25%",
          "0.200 [-0.050, 0.450]", "0.900 0.517 3 0.250", "ridge * on 1: no pivot",
          "(bbc-cv), the accuracy is 0.880 (95% interval 0.700 to 0.950).", "3 permutations are too few"}) {
        CHECK_CONTAINS(text, fragment);
    }
}

TEST_CASE("the scores and the verdict come before the details, and the classes only on request") {
    const std::string text = text_report(wine());
    CHECK(text.find("== Scores") < text.find("== Verdict"));
    CHECK(text.find("== Verdict") < text.find("== Details"));
    for (const char* table : {"Each class,", "Confusion of", "Spread of"}) {
        CHECK_FALSE(holds(text, table));
        CHECK_CONTAINS(text_report(wine(), {{"all"}}), table);
    }
}

TEST_CASE("an undefined score comes with its reason, and a wrong name is refused") {
    CHECK_CONTAINS(words_of(text_report(wine(), {{"log_loss"}})),
                   "smooth n/a ridge * n/a log_loss of smooth: needs probabilities.");
    CHECK_ERROR(text_report(wine(), {{"acuracy"}}), "Did you mean 'accuracy'?");
}

TEST_CASE("a class's notes share a line, and say which scores they are about") {
    Result result = wine();
    for (ModelResult& model : result.models) {
        model.per_class.resize(2);
        ClassResult& first = model.per_class.front();
        first.precision.note = "from 7 of 9 splits";
        first.recall.note = first.f1.note = "from 8 of 9 splits";
    }
    CHECK_CONTAINS(words_of(text_report(result, {{"all"}})),
                   ": from 7 of 9 splits (precision); from 8 of 9 splits (recall and F1).");
}

TEST_CASE("the verdict follows the metric's direction and the adjusted p") {
    const auto verdict = [](const Result& result) { return words_of(text_report(result)); };

    const std::string clear =
        verdict(duel("rmse", Better::lower, 5, 3, {.low = 1.5, .high = 2.75, .p_adjusted = 0.01}));
    CHECK_CONTAINS(clear, "second leads on rmse, and the evidence supports its lead.");
    CHECK_CONTAINS(clear, "margin over first is 2.00 (95% interval 1.50 to 2.75; p = 0.010)");
    CHECK_CONTAINS(clear, "b is better");

    const std::string turned =
        verdict(duel("rpd", Better::higher, 3, 5, {.low = -2.75, .high = -1.5, .p_adjusted = 0.01}));
    CHECK_CONTAINS(turned, "margin over first is 2.00 (95% interval 1.50 to 2.75");

    const std::string open =
        verdict(duel("r2", Better::higher, 5, 3, {.low = 0.1, .high = 3.9, .p = 0.03, .p_adjusted = 0.05}));
    CHECK_CONTAINS(open, "first leads on r2, but the evidence does not set it apart from second.");
    CHECK_CONTAINS(open, "0.030 borderline");
    CHECK_CONTAINS(open, "its interval against second excludes 0, but that is no evidence");
    CHECK_FALSE(holds(open, "equivalent"));

    CHECK_CONTAINS(verdict(duel("r2", Better::higher, 5, 3, {.low = 1, .high = 3})), "the evidence supports its lead.");
    CHECK_CONTAINS(verdict(duel("r2", Better::higher, 5, 3, {})), "its lead was not tested");
    CHECK_CONTAINS(verdict(duel("r2", Better::higher, 5, 5, {.p_adjusted = 1})), "first and second tie");
    CHECK_CONTAINS(verdict(duel("bias", Better::nearer_zero, -5, 3, {})), "second leads");
    CHECK_CONTAINS(verdict(duel("r2", Better::higher, 5, 3, {.test = "paired-t", .p_adjusted = 0.001})), "overstates");
    CHECK_CONTAINS(verdict(duel("r2", Better::higher, undefined, undefined, {})), "No model has a defined r2.");
}

TEST_CASE("across data sets, the verdict follows the pairs' tests") {
    const std::string text = words_of(text_report(read_json("tests/io/format1_compare.json")));
    CHECK_CONTAINS(text, "A 1.00 B 2.00 C 3.00 Friedman's statistic is 10.00 (p = 0.0067)");
    CHECK_CONTAINS(text, "no evidence of a difference: 5 data sets are too few");
}

TEST_CASE("the verdict names the simplest of the models that tie") {
    const auto verdict = [](const std::string& first, const std::string& second, double p = 0.5) {
        Result result = duel("r2", Better::higher, 5, 3, {.p_adjusted = p});
        result.models[0].identity = first;
        result.models[1].identity = second;
        return words_of(text_report(result));
    };
    const std::vector<std::string> rising{
        "baseline",       "pls(components=2)", "pls(components=10)", "pls(components=1..5)", "snv | pls(components=1)",
        "forest(trees=5)"};
    for (std::size_t i = 1; i < rising.size(); ++i) {
        CHECK_CONTAINS(verdict(rising[i], rising[i - 1]),
                       "The simplest of the models that tie is second, which scores 3");
        CHECK_CONTAINS(verdict(rising[i - 1], rising[i]), "none is simpler than first");
    }
    CHECK_CONTAINS(verdict("ridge(alpha=1)", "ridge(alpha=10)"), "that tie is second");
    CHECK_CONTAINS(verdict("my own", "baseline"), "that tie is second");
    CHECK_FALSE(holds(verdict("my own", "pls(components=2)"), "simple"));
    CHECK_FALSE(holds(verdict("forest(trees=5)", "baseline", 0.01), "simple"));
}

TEST_CASE("the leader beats chance only if it beats the best model of each permutation") {
    Result result = duel("r2", Better::higher, 5, 3, {});
    result.models[0].permutation = {"r2", 5, 0.01, std::vector(99, 0.0)};
    result.models[1].permutation = {"r2", 3, 0.01, std::vector(99, 0.0)};
    CHECK_CONTAINS(words_of(text_report(result)), "It does better than chance (99 permutations, p = 0.010)");
    std::fill_n(result.models[1].permutation->scores.begin(), 9, 6.0);
    CHECK_CONTAINS(words_of(text_report(result)),
                   "no evidence that it beats chance (99 permutations, p = 0.100 for the best of 2");
}

TEST_CASE("confusion counts are means for readers, and sums in CSV") {
    CHECK_CONTAINS(words_of(table_of(wine(), "confusion", TableFormat::markdown)), "11.0");
    CHECK_CONTAINS(html_report(wine()), ">11.0<");
    CHECK_CONTAINS(table_of(wine(), "confusion", TableFormat::csv), "Cab,22,2");
}

TEST_CASE("long and hostile names neither widen the text nor steer the terminal") {
    Result result = wine();
    result.models[0].name = result.comparisons[0].a = std::string(300, 'x') + " | plsda";
    result.models[1].name = result.comparisons[0].b = "\x1b[2J漢字漢字漢字漢字漢字漢字漢字\n";
    result.data.notices = {std::string(500, 'y')};
    const std::string text = text_report(result, {{"all"}});
    CHECK_FALSE(holds(text, "\x1b"));
    CHECK_CONTAINS(text, "M1 ...plsda");
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
        CHECK_MESSAGE(report::columns_of(line) <= 104, line);
    }
}

TEST_CASE("CSV tables hold one number a cell, in full") {
    CHECK(table_of(wine(), "splits", TableFormat::csv) ==
          "model,split,repeat,fold,train_accuracy,test_accuracy\n"
          "smooth,0,0,0,1,1\nsmooth,1,0,1,0.96,0.8\nsmooth,2,1,0,0.99,0.95\nsmooth,3,1,1,0.97,0.85\n"
          "ridge,0,0,0,,0.8\nridge,1,0,1,,\nridge,2,1,0,,0.6\nridge,3,1,1,,0.7\n");
    CHECK(table_of(wine(), "metrics", TableFormat::csv, {{"accuracy"}}) ==
          "model,metric,estimate,low,high,fold_mean,fold_sd,training_mean,method,failed_splits,note\n"
          "smooth,accuracy,0.9,0.75,0.96,0.91,0.1,0.98,adaptive,0,\n"
          "ridge,accuracy,0.7,0.5,0.85,0.7,0.1,,adaptive,1,from 3 of 4 folds\n");
    CHECK(table_of(wine(), "confusion", TableFormat::csv) ==
          "model,true_class,predicted_Cab,predicted_Syr\nsmooth,Cab,22,2\nsmooth,Syr,2,14\n");
    CHECK_ERROR(table_of(wine(), "split", TableFormat::csv), "Did you mean 'splits'?");
    CHECK_ERROR(table_of(wine(), "ranks", TableFormat::csv), "nothing for the table 'ranks'");
}

TEST_CASE("names stay text in every table format") {
    Result result = wine();
    result.models[0].name = R"(=1+1 <b> a&b | [x]_\ 5% $)";
    CHECK_CONTAINS(table_of(result, "summary", TableFormat::csv), "\n'=1+1 <b> a&b");
    CHECK_CONTAINS(table_of(result, "summary", TableFormat::markdown),
                   R"(| =1+1 \<b\> a\&b \| \[x\]\_\\ 5% \$ | 0.900 [0.750, 0.960] |)");
    CHECK_CONTAINS(
        table_of(result, "summary", TableFormat::latex),
        R"(=1+1 \textless{}b\textgreater{} a\&b \textbar{} {[}x{]}\_\textbackslash{} 5\% \$ & $0.900$ [$0.750$, $0.960$] \\)");
}

TEST_CASE("the methods paragraph names the rows, the columns and the imputation in words") {
    const test::TempFolder folder;
    std::string text = "id,site,y,a,b\n";
    for (int row = 0; row < 40; ++row) {
        text += fmt::format("s{},{},{},{},{}\n", row, row % 4, row % 7 + 0.5, row % 5,
                            row == 4 ? "" : std::to_string(row % 9));
    }
    const Dataset data = read_dataset(folder.write("table.csv", text),
                                      {.target = "y", .features = {"a", "b"}, .where = {{"site", {"0", "1"}}}});
    Registry names;
    names.set_tuning({3, TuningRule::one_se});
    const std::string methods =
        methods_text(evaluate(data, {names.parse("scale | ridge(alpha=[1,10])")}, KFold{4, 2}, {.explain = true}));
    for (const char* fragment :
         {"20 rows (those whose site was 0 or 1) of 2 features (a and b)", "1 (3%) was missing",
          "The model was the replacement of missing values", "with a penalty of 10 or 1", "3-fold inner",
          "within one standard error", "\nWestfall PH", "The RMSE of the model is"}) {
        CHECK_CONTAINS(methods, fragment);
    }
    CHECK_FALSE(holds(methods, "|"));
}

TEST_CASE("every part of an explanation exports as CSV") {
    const Result result =
        evaluate(test::real_data("tecator", "fat").value(), {parse_model("pls(components=2..3)").named("m")},
                 KFold{3, 2}, {.explain = true, .learning_curve = true});
    const Explanation found = result.models[0].explanation.value_or(Explanation());
    const std::vector<std::tuple<std::string, std::string, std::size_t>> tables{
        {"features", "model,feature,vip,vip_low,vip_high,selectivity_ratio,", 100},
        {"coefficients", "model,output,feature,coefficient,coefficient_low,coefficient_high\n", 101},
        {"reliance", "model,from,to,loss,rise,rise_low,rise_high\n", 20},
        {"components", "model,component,r2x\n", 6},
        {"component_scores", "model,row,name,target,component,score\n", 6 * 215},
        {"loadings", "model,component,feature,loading\n", 600},
        {"distances", "model,row,name,target,q,q_limit,t2,t2_limit\n", 215},
        {"outliers", "model,row,name,reason\n", found.outliers.size()},
        {"spectra", "model,rows,feature,mean,sd\n", 300},
        {"tuning_curve", "model,parameter,value,mean,se\nm,components,2,", 2},
        {"learning_curve", "model,training_rows,estimate,low,high\n", 6}};
    for (const auto& [name, head, rows] : tables) {
        const std::string csv = table_of(result, name, TableFormat::csv);
        CHECK(csv.substr(0, head.size()) == head);
        CHECK(std::ranges::count(csv, '\n') == rows + 1);
    }
    CHECK_CONTAINS(table_of(result, "features", TableFormat::csv),
                   fmt::format("\nm,{},{},", found.features.at(7), found.vip.estimate.at(7)));
}

TEST_CASE("the methods paragraph cites what was used, and nothing else") {
    const std::string text = methods_text(wine());
    for (const char* fragment :
         {"20 rows of 235 features in 10 groups (bottle)",
          "The model smooth was the standard normal variate (Barnes et al., 1989); then partial least squares",
          "with 1 to 9 components.", "\n\nsmooth leads on accuracy",
          "stratified 2-fold cross-validation, repeated 2 times", "stayed together", "5-fold inner cross-validation",
          "foldspan's own", "constants are empirical", "calibration study", "3 permutations",
          "foldspan 1.0.0 with seed 18446744073709551615", "\nBarnes RJ", "\nBarker M", "\nTsamardinos I"}) {
        CHECK_CONTAINS(text, fragment);
    }
    CHECK_FALSE(holds(text, "Wold"));
    CHECK_FALSE(holds(text, "Breiman"));
    CHECK_CONTAINS(methods_text(read_json("tests/io/format1_compare.json")), "\nDemšar J (2006)");
}
