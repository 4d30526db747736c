#include "report/figures/svg.hpp"
#include "support/check.hpp"
#include "support/datasets.hpp"
#include "support/files.hpp"

#include <foldspan/evaluate.hpp>
#include <foldspan/json.hpp>
#include <foldspan/linear.hpp>
#include <foldspan/predict.hpp>
#include <foldspan/report.hpp>
#include <foldspan/spec.hpp>

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

using namespace foldspan;

namespace {

/// Hostile names first, then long ones.
std::vector<std::string> awkward_names(std::size_t count) {
    std::vector<std::string> names{"<b>",
                                   "a&b",
                                   "=1+1",
                                   "\"><img src=x onerror=alert(1)>",
                                   "</svg><script>alert(1)</script>",
                                   "&amp;",
                                   std::string(120, 'W'),
                                   "Château Grand Cru, récolte tardive, première presse"};
    while (names.size() < count) {
        names.push_back("snv | savgol(window=11,order=2,deriv=1) | variety " + std::to_string(names.size()));
    }
    names.resize(count);
    return names;
}

Result classified(std::size_t classes, std::size_t models) {
    const Dataset numbered = test::random_classes(std::max<std::size_t>(80, 8 * classes), 30, classes, 1, 2.5);
    const std::vector<std::string> names = awkward_names(std::max(classes, models));
    std::vector<std::string> labels;
    for (const double target : numbered.observations().targets) {
        labels.push_back(names[static_cast<std::size_t>(target)]);
    }
    const Rows features = numbered.features();
    const Dataset data =
        Dataset::classification(features, labels)
            .with_source({.name = "</title><b>", .target = "a&b", .notices = {"<i>"}, .warnings = {"<u>"}});
    std::vector<Model> list{parse_model("plsda(components=1..4)").named(names[0])};
    while (list.size() < models) {
        list.push_back(plsda({.components = list.size() + 1}).named(names[list.size()]));
    }
    return evaluate(data, list, KFold{.folds = 4, .repeats = 3},
                    {.permutations = models < 5 ? 19U : 0U, .train_scores = true});
}

Result regressed(std::size_t models, double scale) {
    const Dataset plain = test::random_values(120, 6, 2);
    std::vector<double> targets = plain.observations().targets;
    std::ranges::for_each(targets, [&](double& target) { target *= scale; });
    const Rows features = plain.features();
    const Dataset data = Dataset::regression(features, targets).with_source({.unit = "<b>µg/L"});
    std::vector<Model> list;
    for (const std::string& name : awkward_names(models)) {
        list.push_back(
            with_prediction_intervals(ridge({.alpha = 1 + 40 * static_cast<double>(list.size())})).named(name));
    }
    return evaluate(data, list, KFold{.folds = 5, .repeats = 2});
}

/// With hostile names for the features and the rows, of which many are odd.
Result explained(const Dataset& plain, const std::string& spec) {
    const Rows rows = plain.features();
    Matrix features(rows.rows, rows.cols);
    std::copy_n(rows.data, rows.rows * rows.cols, features.data());
    for (std::size_t row = 0; row < 20; ++row) {
        features[row][row] += 12 + static_cast<double>(row);
    }
    const std::vector<double>& targets = plain.observations().targets;
    const Dataset data = plain.task() == Task::regression
                             ? test::values_of(features, targets)
                             : test::classes_of(features, {targets.begin(), targets.end()});
    return evaluate(data.with_source({.features = awkward_names(rows.cols), .ids = awkward_names(rows.rows)}),
                    {parse_model(spec), parse_model("forest(trees=3)")}, KFold{4, 2},
                    {.explain = true, .learning_curve = true});
}

Result explained_spectra() {
    return evaluate(test::real_data("tecator", "fat").value(), {parse_model("snv | pls(components=1..4)")}, KFold{4, 2},
                    {.explain = true, .learning_curve = true});
}

Result ranked(std::size_t models) {
    Result result = read_json("tests/io/format1_compare.json");
    Across& across = result.across.value();
    across.models = across.data_sets = awkward_names(models);
    across.scores.assign(models, std::vector(models, 0.5));
    across.mean_ranks.clear();
    for (std::size_t i = 0; i < models; ++i) {
        across.mean_ranks.push_back(1 + 0.9 * static_cast<double>(i));
    }
    across.critical_difference = 6.5;
    result.comparisons.clear();
    return result;
}

struct Page {
    std::string name;
    std::string html;
    std::string labels;  ///< Between tabs.
};

/// Report text as an attribute's value.
std::string quoted_lines(const std::string& html) {
    std::string text;
    for (std::size_t start = 0; start < html.size();) {
        const std::size_t end = std::min(html.find_first_of("\n\t", start), html.size());
        text += report::escaped(html.substr(start, end - start)) + html.substr(end, 1);
        start = end + 1;
    }
    return text;
}

/// What check_pages.js finds, a line a page.
std::string inspect(const std::string& browser, const std::vector<Page>& pages) {
    std::string harness = "<!DOCTYPE html><meta charset=utf-8><script>" +
                          test::read_file("tests/report/check_pages.js") + "</script><body>";
    for (const auto& [name, html, labels] : pages) {
        harness += "<iframe name=\"" + name + "\" data-labels=\"" + quoted_lines(labels) + "\" srcdoc=\"" +
                   quoted_lines(html) + "\"></iframe>";
        if (const char* folder = std::getenv("FOLDSPAN_KEEP_PAGES")) {
            std::ofstream(std::filesystem::path(folder) / (name + ".html")) << html;
        }
    }
    const test::TempFolder folder;
    const test::ShellResult run =
        test::shell("timeout 300 '" + browser +
                    "' --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
                    "--disable-component-update --disable-sync --hide-scrollbars --dump-dom" +
                    (geteuid() == 0 ? " --no-sandbox" : "") + " --user-data-dir='" + folder.path("profile") +
                    "' 'file://" + folder.write("harness.html", harness) + "'");
    REQUIRE_MESSAGE(run.status == 0, run.err);
    return run.out.substr(run.out.rfind("<body>"), 20000);
}

}  // namespace

TEST_CASE("the page has the verdict, then the warnings, then every section") {
    const std::string html = html_report(read_json("tests/io/format1_run.json"));
    std::size_t at = 0;
    for (const char* part : {"smooth leads on accuracy",
                             "About the data.",
                             "About the machine.",
                             "Accuracy of each model",
                             "no pivot",
                             "Paired differences",
                             "Confusion matrices",
                             "<details>",
                             "Each class",
                             "ROC curves",
                             "</details>",
                             "Predicted against measured",
                             "Prediction intervals (vertical",
                             "target permuted",
                             "<details>",
                             "What tuning chose",
                             "The spread of accuracy",
                             "</details>",
                             "<h2>Methods",
                             "Barnes RJ",
                             "Log loss"}) {
        at = html.find(part, at);
        REQUIRE_MESSAGE(at != std::string::npos, std::string(part));
    }
    for (const char* outside : {"<script", "http:", "https:", "url(", "src=", "href="}) {
        CHECK(html.find(outside) == std::string::npos);
    }
}

TEST_CASE("the page of one explained model has its figures, and none of one dot") {
    const std::string html = html_report(explained_spectra(), {{"rmse", "mae", "r2"}});
    std::size_t at = 0;
    for (const char* part :
         {"<h2>Inside", "The coefficients for", "Importance along the axis", "<details>",
          "The mean spectrum of each third", "peaks that weigh most", "orthogonal 1", "Q, off the plane", "</details>",
          "Would more samples help?", "only a part of its rows", "on the inner folds", "The RMSE of the model is"}) {
        at = html.find(part, at);
        REQUIRE_MESSAGE(at != std::string::npos, std::string(part));
    }
    CHECK(html.find("of each model") == std::string::npos);
}

TEST_CASE("the diagram of ranks joins the models that the pairs' tests do not set apart") {
    Result result = read_json("tests/io/format1_compare.json");
    const auto bars = [&] {
        const std::string html = html_report(result);
        std::size_t count = 0;
        for (std::size_t at = 0; (at = html.find("class=\"clique\"", at + 1)) != std::string::npos;) {
            ++count;
        }
        return count;
    };
    CHECK(bars() == 1);
    result.comparisons.at(0).p_adjusted = 0.01;  // Of A and C.
    CHECK(bars() == 2);
}

TEST_CASE("a page made from the JSON is the page made from the result") {
    for (const Result& result : {classified(3, 2), regressed(2, 1), explained_spectra()}) {
        CHECK((html_report(from_json(to_json(result))) == html_report(result)));
    }
}

TEST_CASE("the page stays small with many splits") {
    Result result = read_json("tests/io/format1_run.json");
    std::vector<double>& scores = result.models[0].metrics[0].per_split;
    for (int i = 0; i < 200000; ++i) {
        scores.push_back(i / 2e5);
    }
    result.models[0].permutation.value().scores = scores;
    CHECK(html_report(result).size() < 60000);
}

TEST_CASE("in a browser, labels stay text and nothing overflows or overlaps") {
    std::string browser = test::shell("command -v chromium || command -v google-chrome").out;
    if (browser.empty()) {
        test::missing("the layout test needs chromium on the PATH");
        return;
    }
    browser.pop_back();
    const std::string three = "<b>\ta&b\t=1+1";
    const std::string all = three + "\t&amp;\t</svg><script>alert(1)</script>\t" + std::string(120, 'W');
    std::vector<Page> pages{
        {"1-model-2-classes", html_report(classified(2, 1)), "<b>\ta&b\t<i>\t<u>"},
        {"20-models-2-classes", html_report(classified(2, 20)), all},
        {"4-models-7-classes", html_report(classified(7, 4), {{"all"}}), all},
        {"20-models-30-classes", html_report(classified(30, 20)), all},
        {"1-model-large-values", html_report(regressed(1, 1e9)), "<b>µg/L"},
        {"8-models-small-values", html_report(regressed(8, 1e-9)), all},
        {"explained-classes", html_report(explained(test::random_classes(120, 24, 3, 1), "plsda(components=1..3)")),
         three},
        {"explained-values", html_report(explained(test::random_values(120, 24, 1), "select(k=5) | ridge")), three},
        {"explained-spectra", html_report(explained_spectra()), "Inside"},
        {"3-ranks", html_report(ranked(3)), three},
        {"20-ranks", html_report(ranked(20)), all}};
    const std::size_t sound_pages = pages.size();
    pages.push_back({"faulty",
                     "<i onclick=x>a</i><p style='width:2000px'>b</p><svg width=50 height=50>"
                     "<text y=20>overlong text</text><text y=22>over it</text></svg>",
                     "absent"});

    const std::string findings = inspect(browser, pages);
    for (std::size_t i = 0; i < sound_pages; ++i) {
        CHECK_CONTAINS(findings, "\n" + pages[i].name + ": sound\n");
    }
    const std::string of_faulty = findings.substr(findings.find("\nfaulty: "));
    for (const char* fault : {"stray element", "stray attribute", "missing label", "too wide", "cut off", "overlap"}) {
        CHECK_CONTAINS(of_faulty, fault);
    }
}
