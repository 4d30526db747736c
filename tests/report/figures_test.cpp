#include "report/content/texts.hpp"
#include "report/figures/svg.hpp"
#include "support/check.hpp"
#include "support/datasets.hpp"
#include "support/files.hpp"

#include <foldspan/evaluate.hpp>
#include <foldspan/report.hpp>
#include <foldspan/spec.hpp>

#include <fmt/core.h>
#include <pugixml.hpp>

#include <cmath>
#include <set>

namespace foldspan::test {
namespace {

/// Spectra of 100 channels, named by `pattern`. The target is the sum of the heights of the peaks at 30 and 70.
Result two_peaks(const std::string& pattern) {
    Random random(1, "test data");
    Matrix spectra = normal_matrix(120, 100, random);
    const Matrix heights = normal_matrix(120, 2, random);
    std::vector<double> targets;
    FeatureColumns columns;
    for (std::size_t row = 0; row < 120; ++row) {
        for (std::size_t col = 0; col < 100; ++col) {
            const auto peak = [&](double middle) {
                return std::exp(-std::pow((static_cast<double>(col) - middle) / 15, 2));
            };
            spectra[row][col] = 1e-4 * spectra[row][col] + heights[row][0] * peak(30) + heights[row][1] * peak(70);
        }
        targets.push_back(heights[row][0] + heights[row][1]);
    }
    for (std::size_t col = 0; col < 100; ++col) {
        columns.names.push_back(fmt::format(fmt::runtime(pattern), 1000 + col));
        columns.positions.push_back(static_cast<double>(1000 + col));
    }
    return evaluate(values_of(spectra, targets).with_columns(columns),
                    {parse_model("pls(components=2)").named("<b>&\x01")}, KFold{5, 4}, {.explain = true});
}

TEST_CASE("each figure of the page is a file of well-formed SVG, in which names stay text") {
    const Result result = two_peaks("{} nm");
    const TempFolder folder;
    const auto paths = write_figures(folder.path("new/figures"), result);
    const std::string page = html_report(result);
    CHECK_CONTAINS(page, fmt::format("Figure {}.", paths.size()));
    CHECK(page.find(fmt::format("Figure {}.", paths.size() + 1)) == std::string::npos);
    std::set<std::string> texts;
    for (const auto& path : paths) {
        pugi::xml_document file;
        REQUIRE(file.load_file(path.c_str()));
        CHECK(std::string(file.child("svg").attribute("xmlns").value()) == "http://www.w3.org/2000/svg");
        CHECK_CONTAINS(file.child("svg").child_value("style"), ".axis{");
        for (const auto& text : file.select_nodes("//text")) {
            texts.insert(text.node().child_value());
        }
    }
    for (const char* text : {"<b>&\\x01", "Wavelength (nm)", "Coefficient", "VIP"}) {
        CHECK_MESSAGE(texts.contains(text), std::string(text));
    }
    CHECK_ERROR(write_figures(paths[0] / "within", result), "cannot make the folder");
}

TEST_CASE("an export of figures leaves none of an earlier and longer one, and keeps other files") {
    const TempFolder folder;
    const std::string own = folder.write("figure-own.svg", "mine");
    const auto before = write_figures(folder.path(), evaluate(random_classes(40, 3, 2, 1), {parse_model("lda")}));
    const auto after = write_figures(folder.path(), two_peaks("{} nm"));
    REQUIRE(after.size() < before.size());
    CHECK(std::ranges::count_if(before, [](const auto& path) { return exists(path); }) == std::ssize(after));
    CHECK(read_file(own) == "mine");
}

TEST_CASE("a spectrum's axis has the unit in its names, or the title that is given") {
    CHECK_CONTAINS(html_report(two_peaks("NIR {} cm-1")), ">Wavenumber (cm⁻¹)<");
    const Result plain = two_peaks("x{}");
    CHECK_CONTAINS(html_report(plain), ">Columns x1000 to x1099<");
    const std::string named = html_report(plain, {.axis = "Time (s)", .signal = "Counts"});
    CHECK_CONTAINS(named, ">Time (s)<");
    CHECK_CONTAINS(named, ">Counts<");
}

TEST_CASE("the leading features of a spectrum are its peaks") {
    const Result result = two_peaks("{}");
    const report::View view(result, {}, report::Medium::page);
    std::vector<std::size_t> leading = report::top_features(view, result.models[0].explanation.value(), 2);
    std::ranges::sort(leading);
    CHECK(leading == std::vector<std::size_t>{30, 70});
}

TEST_CASE("no two names are cut to the same text") {
    const std::string stem = "concentration_in_plasma_of_the_";
    const auto shown = report::fitted_apart({stem + "lactate_at_rest", stem + "citrate_at_rest", "age"}, 190);
    CHECK_CONTAINS(shown.at(stem + "lactate_at_rest"), "lactate");
    CHECK_CONTAINS(shown.at(stem + "citrate_at_rest"), "citrate");
    CHECK(shown.at("age") == "age");

    // Each bit of a number spells a long word, so the names differ in places far apart.
    const auto names = mapped(64U, [](std::size_t number) {
        return joined(mapped(6U,
                             [&](std::size_t bit) {
                                 return std::string((number >> bit) % 2 == 0 ? "éééééééééééé" : "éééééééééééè");
                             }),
                      "_");
    });
    std::set<std::string> texts;
    for (const auto& [name, text] : report::fitted_apart(names, 150)) {
        CHECK(report::text_width(text) <= 150);
        CHECK(text.find("\\x") == std::string::npos);
        texts.insert(text);
    }
    CHECK(texts.size() == names.size());

    const Dataset data = random_values(40, 2, 1).with_source({.features = {stem + "lactate", stem + "citrate"}});
    const Result result = evaluate(data, {parse_model("ridge(alpha=1)")}, KFold{5, 4}, {.explain = true});
    CHECK_CONTAINS(text_report(result), "the_lactate");
    CHECK_CONTAINS(html_report(result), "the_citrate");
}

}  // namespace
}  // namespace foldspan::test
