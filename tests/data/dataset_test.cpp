#include "data/checks.hpp"
#include "data/inspection.hpp"
#include "support/check.hpp"
#include "support/datasets.hpp"
#include "support/files.hpp"

#include <cmath>
#include <limits>
#include <numeric>

using namespace foldspan;
using Names = std::vector<std::string>;

namespace {

Dataset labelled(const Names& labels) {
    static const std::vector<double> features{0, 1, 2, 3, 4, 5, 6, 7};
    return Dataset::classification(view(features.data(), labels.size(), 1), labels);
}

std::string positive_of(const Names& labels) { return data::summarise_data(labelled(labels)).positive; }

}  // namespace

TEST_CASE("dense row-major doubles are borrowed, and other layouts give the same rows") {
    const std::vector<double> by_rows{1, 2, 3, 4, 5, 6};
    const std::vector<float> by_columns{1, 4, 2, 5, 3, 6};
    const std::vector<double> padded_upside_down{4, 5, 6, 0, 1, 2, 3, 0};
    CHECK(Dataset::regression(view(by_rows.data(), 2, 3), {0, 1}).features().data == by_rows.data());
    for (const auto& matrix :
         {view(by_columns.data(), 2, 3, Layout::column_major), MatrixView{&padded_upside_down[4], 2, 3, -4, 1}}) {
        const Dataset data = Dataset::regression(matrix, {0, 1});
        CHECK(test::max_difference({data.features().data, 6}, by_rows) == 0);
    }
}

TEST_CASE("classes sort as numbers if all are numbers, else by bytes") {
    CHECK(labelled({"10", "9", "-1.5"}).observations().classes == Names{"-1.5", "9", "10"});
    CHECK(labelled({"10", "9", "b", "B"}).observations().classes == Names{"10", "9", "B", "b"});
    CHECK(labelled({"10", "9", "10"}).observations().targets == std::vector<double>{1, 0, 1});
}

TEST_CASE("the positive class is the affirmative of a known pair, else the rarer one") {
    CHECK(positive_of({"1", "1", "0"}) == "1");
    CHECK(positive_of({"1", "1", "-1"}) == "1");
    CHECK(positive_of({"Yes", "Yes", "no"}) == "Yes");
    CHECK(positive_of({"TRUE", "TRUE", "FALSE"}) == "TRUE");
    CHECK(positive_of({"pos", "pos", "neg"}) == "pos");
    CHECK(positive_of({"1", "1", "2"}) == "2");
    CHECK(positive_of({"b", "b", "a"}) == "a");
    CHECK(data::summarise_data(labelled({"b", "b", "a"}).with_positive_class("b")).positive == "b");
    CHECK_ERROR(labelled({"a", "b"}).with_positive_class("c"), "Valid: a and b");
    CHECK_ERROR(labelled({"a", "b", "c"}).with_positive_class("c"), "two classes");
}

TEST_CASE("bad data is refused with its place") {
    const std::vector<double> features{1, 2, std::numeric_limits<double>::infinity(), 4};
    CHECK_ERROR(Dataset::regression(view(features.data(), 2, 2), {0, 1}), "row 1, column 0 is infinite");
    CHECK_ERROR(Dataset::regression(view(features.data(), 2, 1), {0, std::nan("")}), "target of row 1");
    CHECK_ERROR(Dataset::regression(view(features.data(), 2, 1), {0}), "2 rows but there are 1 targets");
    CHECK_ERROR(Dataset::regression(view(features.data(), 0, 1), {}), "0 x 1");
    CHECK_ERROR(labelled({"a", "b"}).grouped_by(std::vector<int>{1}), "group labels");
    CHECK_ERROR(labelled({"a", "b"}).ordered_by({0, std::nan("")}), "time of row 1");
}

TEST_CASE("gaps are counted") {
    const Dataset data = test::values_of(test::matrix_of({{1, std::nan("")}, {std::nan(""), 2}}), {0, 1});
    CHECK(data.gaps() == 2);
    CHECK(data::summarise_data(data).missing_values == 2);
}

TEST_CASE("copies in a caller's own matrix draw a warning unless they share a group, and stay as given") {
    constexpr std::size_t rows = 12;
    constexpr std::size_t cols = 21;
    Matrix features(rows, cols);
    std::vector<double> targets(rows);
    std::iota(targets.begin(), targets.end(), 0.0);
    std::iota(features.data(), features.data() + rows * cols, 0.5);
    std::ranges::copy(features[2], features[11].begin());
    const auto mended = [](const Dataset& data) { return data::mended_for(data, false); };
    const Dataset data = test::values_of(features, targets);
    CHECK_CONTAINS(mended(data).source().warnings.at(0), "row 11 repeats row 2");
    CHECK(mended(data).observations().groups.empty());
    CHECK(mended(data.grouped_by(std::vector{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 2})).source().warnings.empty());
    for (std::size_t col = 0; col < cols; ++col) {
        Matrix changed = features;
        changed[11][col] += 1;
        CHECK(mended(test::values_of(changed, targets)).source().warnings.empty());
    }
}

TEST_CASE("the manual lists every check, with its action") {
    const std::string manual = test::read_file("docs/checks.md");
    for (const data::CheckInfo& check : data::all_checks()) {
        CAPTURE(check.name);
        const std::size_t start = manual.find("\n| `" + std::string(check.name) + "` |");
        REQUIRE(start != std::string::npos);
        CHECK(manual.substr(0, manual.find('\n', start + 1)).ends_with("| stop |") ==
              (check.action == data::Action::stop));
    }
}

TEST_CASE("the checksum follows features, targets and groups") {
    const auto checksum = [](double feature, double target, int group) {
        const Dataset data = test::values_of(test::matrix_of({{1}, {feature}}), {0, target});
        return data::summarise_data(data.grouped_by(std::vector<int>{0, group})).checksum;
    };
    CHECK(checksum(2, 1, 1) == checksum(2, 1, 5));
    CHECK(checksum(2, 1, 1) != checksum(3, 1, 1));
    CHECK(checksum(2, 1, 1) != checksum(2, 2, 1));
    CHECK(checksum(2, 1, 1) != checksum(2, 1, 0));
}

TEST_CASE("a test set joins by class name, and keeps its units apart") {
    const Dataset data = labelled({"b", "c", "c"}).grouped_by(Names{"x", "y", "y"});
    const Dataset joined = data::join_test_set(data, labelled({"a", "c"}).grouped_by(Names{"y", "z"}));
    CHECK(joined.observations().targets == std::vector<double>{1, 2, 2, 0, 2});
    CHECK(joined.observations().units == std::vector<Index>{0, 1, 1, 2, 3});
    CHECK(joined.observations().row_numbers == std::vector<Index>{0, 1, 2, 0, 1});
    CHECK_CONTAINS(joined.source().warnings.at(0), "training rows lack, which cannot be predicted: a");
    CHECK_CONTAINS(joined.source().warnings.at(1), "share 1 group");
    CHECK(data::summarise_data(data::join_test_set(data, labelled({"b", "b", "b"}))).positive == "b");
    CHECK_ERROR(data::join_test_set(data, test::random_classes(4, 2, 2, 0)), "2 features");
}
