#include "data/checks.hpp"
#include "io/reading.hpp"
#include "support/datasets.hpp"

#include <algorithm>
#include <map>

namespace foldspan::test {
namespace {

using Counts = std::map<std::string, int>;

Counts class_counts(const Dataset& data) {
    Counts counts;
    for (const std::string& label : labels_of(data)) {
        ++counts[label];
    }
    return counts;
}

bool has_shape(const Dataset& data, std::size_t rows, std::size_t cols) {
    return data.features().rows == rows && data.features().cols == cols;
}

bool same_data(const Dataset& a, const Dataset& b) {
    const Rows features = b.features();
    return holds(a.features(), {features.data, features.data + features.rows * features.cols}) &&
           a.observations().targets == b.observations().targets && a.observations().units == b.observations().units &&
           a.observations().classes == b.observations().classes;
}

TEST_CASE("no guess changes a clean file, and none draws a warning") {
    struct Clean {
        std::string name;
        ReadOptions options;
        Task task = Task::classification;
    };
    const std::vector<Clean> files{
        {"tecator", {.target = "grade", .group = "sample", .ignore = {"fat"}}},
        {"tecator", {.target = "fat", .group = "sample", .ignore = {"grade"}}, Task::regression},
        {"olive_oil_ftir", {.target = "origin", .group = "sample"}},
        {"wine_ftir", {.target = "variety", .group = "bottle"}},
        {"fresh_meat_ftir", {.target = "meat", .group = "sample"}},
        {"breast_cancer", {.target = "diagnosis"}},
        {"digits", {.target = "digit"}},
        {"diabetes", {.target = "progression"}, Task::regression},
        {"spam", {.target = "type"}},
    };
    for (const Clean& file : files) {
        CAPTURE(file.name);
        if (const auto path = real_file(file.name)) {
            const Dataset data = read_dataset(*path, file.options);
            CHECK(data.task() == file.task);
            CHECK(same_data(data, *real_data(file.name, file.options.target)));
            CHECK(warnings_of(data) == "");
            CHECK(error_of([&] { data::checked_for(data, KFold{}); }) == "");
        }
    }
}

TEST_CASE("neither of Tecator's two targets is a feature for the other") {
    for (const char* target : {"grade", "fat"}) {
        const Dataset data = read_dataset("data/tecator.csv", {.target = target});
        CHECK(same_data(data, *real_data("tecator", target)));
    }
}

TEST_CASE("public files, as their authors saved them") {
    const auto olive_oils = real_file("olive_oil_ftir");
    if (!olive_oils || !std::filesystem::exists(olive_oils->parent_path() / "../files")) {
        test::missing("there is no folder 'files' beside FOLDSPAN_DATA");
        return;
    }
    const auto read = [&](const std::string& name, const ReadOptions& options) {
        return read_dataset(olive_oils->parent_path() / "../files" / name, options);
    };

    SUBCASE("spectra in columns") {
        const std::string name = "FTIR_Spectra_olive_oils.csv";
        ReadOptions options{.target = "Wavenumbers", .group = "Sample Number"};
        CHECK_ERROR(read(name, options), "FileFormat::transpose");
        options.format.transpose = true;
        CHECK(same_data(read(name, options), *real_data("olive_oil_ftir", "origin")));
        CHECK(read_dataset(*olive_oils, {.target = "origin"}).source().group == "sample");
    }
    SUBCASE("R's write.csv") {
        const Dataset data = read("Heart.csv", {.target = "AHD"});
        CHECK(class_counts(data) == Counts{{"No", 164}, {"Yes", 139}});
        CHECK_CONTAINS(notices_of(data), "13 columns give 19 features");
        CHECK_CONTAINS(notices_of(data), "6 cells are missing");
    }
    SUBCASE("R's write.table") {
        const Dataset data = read("gasoline.csv", {.target = "octane"});
        CHECK(has_shape(data, 60, 401));
        CHECK(data.observations().targets.front() == 85.3);
    }
    SUBCASE("semicolons, decimal commas and a code for gaps") {
        const Dataset data = read("AirQualityUCI.csv", {.target = "C6H6(GT)", .format = {.missing = {"-200"}}});
        CHECK(has_shape(data, 9357 - 366, 12));
        CHECK(data.observations().targets.front() == 11.9);
        CHECK_ERROR(read("AirQualityUCI.csv", {.target = "C6H6(GT)"}), "give FileFormat::missing = -200");
    }
    SUBCASE("ARFF") {
        const Dataset data = read("labor.arff", {.target = "class"});
        CHECK(class_counts(data) == Counts{{"bad", 20}, {"good", 37}});
        CHECK_CONTAINS(notices_of(data), "16 columns give");
    }
    SUBCASE("tabs without a header") {
        const Dataset data = read("Coffee_TRAIN.tsv", {.target = "1"});
        CHECK(has_shape(data, 19, 286));
        CHECK(std::min(class_counts(data)["0"], class_counts(data)["1"]) == 8);
    }
    SUBCASE("a workbook") {
        const Dataset data = read("GastricCancer_NMR.xlsx", {.target = "Class", .features = {"M1..M149"}});
        CHECK(has_shape(data, 140, 149));
        CHECK(class_counts(data) == Counts{{"BN", 40}, {"GC", 43}, {"HE", 40}, {"QC", 17}});
        CHECK(same_data(read("GastricCancer_NMR.xlsx", {.target = "Class", .ignore = {"SampleType"}}), data));
        CHECK_ERROR(read("GastricCancer_NMR.xlsx", {.target = "Class"}), "'SampleType' restates the target");
    }
}

}  // namespace
}  // namespace foldspan::test
