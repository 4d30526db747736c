// Files that invite a silent misread.

#include "io/formats/delimited.hpp"
#include "io/reading.hpp"
#include "support/datasets.hpp"
#include "support/files.hpp"

#include <foldspan/foldspan.hpp>

#include <fmt/core.h>

#include <cmath>

namespace foldspan::test {
namespace {

using namespace std::string_literals;

std::string input(const std::string& name) { return "tests/inputs/" + name; }

Dataset read_input(const std::string& name, const ReadOptions& options = {.target = "y"}) {
    return read_dataset(input(name), options);
}

ReadOptions formatted(const std::string& target, const std::string& labels, FileFormat format) {
    ReadOptions options{.target = target, .labels = labels.empty() ? labels : input(labels)};
    options.format = std::move(format);
    return options;
}

std::string shape_of(const Dataset& data) { return fmt::format("{} x {}", data.features().rows, data.features().cols); }

Dataset with_labels(const std::string& data, const std::string& labels, const std::string& id = "") {
    const TempFolder folder;
    return read_text(
        data,
        {.target = "y", .labels = folder.write("labels.csv", labels), .format = {.accept = {"levels"}}, .id = id});
}

TEST_CASE("labels are joined by id") {
    const auto read = [](const std::string& labels) {
        return read_input("labels_x.csv", {.target = "status", .labels = input(labels)});
    };
    CHECK(labels_of(read("labels_meta_sorted.csv")) == labels_of(read("labels_meta_same.csv")));
    CHECK(read("labels_meta_sorted.csv").source().ids[1] == "S2");

    const std::string data = "sample,x\n7,1\n8,2\n8,3\n9,4\n";
    const Dataset replicates = with_labels(data, "y,Sample\nc,9\nb,8\nd,10\na,7\n");
    CHECK(labels_of(replicates) == Texts{"a", "b", "b", "c"});
    CHECK(holds(replicates.features(), {1, 2, 3, 4}));
    CHECK_CONTAINS(notices_of(replicates), "The data lacks 1 of them: 10");
    CHECK_CONTAINS(notices_of(replicates), "a column that may be a group");
    CHECK_ERROR(with_labels(data, "y,sample\na,7\nb,8\nb,19\n"),
                "no labels for 1 row of t.csv: 9. Its own unmatched ids are 19");
    CHECK_ERROR(with_labels(data, "y,sample\na,8\nb,8\nb,7\na,9\n"), "several rows for the id '8'");
    CHECK(labels_of(with_labels(data, "y,sample\na,8\nb,8\nb,7\na,9\n", "none")) == Texts{"a", "b", "b", "a"});
    CHECK(labels_of(with_labels(data, "y,sample\na,7\nb,8\nc,8\na,9\n")) == Texts{"a", "b", "c", "a"});
    CHECK(labels_of(with_labels("x,tube\n1,p\n2,q\n", "y,tube\nb,q\na,p\n", "tube")) == Texts{"a", "b"});
    // A message keeps the line of the file.
    CHECK_ERROR(with_labels("id,x\np,1\nq,2\nr,3\n", "id,y\nr,oops\nq,1.5\np,2.5\n"), "labels.csv, line 2");
}

TEST_CASE("row numbers in another order may be ids or not") {
    const std::string data = ",x\n2,1\n0,2\n1,3\n";
    const std::string labels = ",y\n0,a\n1,b\n2,b\n";
    CHECK_ERROR(with_labels(data, labels), "the same numbers in another order");
    CHECK(labels_of(with_labels(data, labels, "column 1")) == Texts{"b", "a", "b"});
    CHECK(labels_of(with_labels(data, labels, "none")) == Texts{"a", "b", "b"});
    CHECK(labels_of(with_labels(",x\n12,1\n0,2\n7,3\n", labels)) == Texts{"a", "b", "b"});
}

TEST_CASE("the sacurine files give the same data with their metadata shuffled") {
    const auto beside = real_file("olive_oil_ftir");
    if (!beside || !std::filesystem::exists(beside->parent_path() / "../files")) {
        test::missing("there is no folder 'files' beside FOLDSPAN_DATA");
        return;
    }
    const std::string stem = (beside->parent_path() / "../files/sacurine_").string();
    const std::string text = read_file(stem + "sampleMetadata.tsv");
    Texts lines;
    for (std::string_view rest = text; !rest.empty();) {
        lines.emplace_back(io::take_line(rest));
    }
    Random random(1, "shuffle");
    for (std::size_t last = lines.size() - 1; last > 1; --last) {
        std::swap(lines[last], lines[1 + random.below(static_cast<std::uint32_t>(last))]);
    }
    const auto read = [&](const std::string& labels) {
        return read_dataset(stem + "dataMatrix.tsv",
                            {.target = "gender", .labels = labels, .format = {.transpose = true}});
    };
    const TempFolder folder;
    const Dataset shuffled = read(folder.write("shuffled.tsv", joined(lines)));
    CHECK(shape_of(shuffled) == "183 x 109");
    CHECK(std::ranges::count(labels_of(shuffled), "M") == 100);
    CHECK(labels_of(shuffled) == labels_of(read(stem + "sampleMetadata.tsv")));
}

TEST_CASE("a range follows the axis, whatever its unit") {
    const auto chosen = [](const std::string& name, const std::string& range) {
        return notices_of(read_input(name, {.target = "y", .features = {range}}));
    };
    CHECK_CONTAINS(chosen("range_exponent.csv", "120..125"), "is 6 columns, from '120.00cm-1'");
    CHECK_CONTAINS(chosen("range_exponent.csv", "290..299"), "is 10 columns, from '2.900e+02cm-1' to '2.990e+02cm-1'");
    CHECK_CONTAINS(chosen("range_mz.csv", "60..105"), "is 46 columns, from 'm/z 60' to 'm/z 105'");
    CHECK_CONTAINS(chosen("range_ppm.csv", "2..5"), "is 7 columns, from '2.0 ppm' to '5.0 ppm'");
    CHECK_ERROR(chosen("range_mz.csv", "2..60"), "could be positions");
    CHECK(read_text("y,-0.5 ppm,0.5 ppm,1 ppm\na,1,2,3\nb,4,5,6\n", {.target = "y", .features = {"0..1"}})
              .source()
              .features == Texts{"0.5 ppm", "1 ppm"});
    CHECK(read_text("y,M5,M9,M12\na,1,2,3\nb,4,5,6\n", {.target = "y", .features = {"2..3"}}).source().features ==
          Texts{"M5", "M9"});
}

TEST_CASE("a measurement that is mostly a mark does not become categories") {
    CHECK_ERROR(read_input("mostly_nd.csv", {.target = "status"}), "FileFormat::missing = 'ND'");
    CHECK(read_input("mostly_nd.csv", formatted("status", "", {.missing = {"ND"}})).features().cols == 8);
    CHECK_ERROR(read_text("y,x\na,<LOD\nb,<LOD\na,4\n"), "FileFormat::missing = '<LOD'");
    CHECK(read_text("y,rooms\na,more\nb,more\na,4\n").features().cols == 2);
}

TEST_CASE("a row that may be an axis is not read as a sample") {
    for (const std::string labels : {"uneven_y.csv", "uneven_y_header0.csv"}) {
        CHECK_ERROR(read_input("uneven_x.csv", formatted("", labels, {})),
                    "line 1: this row may be the header or data");
        const Dataset data = read_input("uneven_x.csv", formatted("", labels, {.header = true}));
        CHECK(data.features().rows == 35);
        CHECK(data.observations().targets.front() == 5.12);
    }
    const std::string labels = "two_axis_labels.csv";

    CHECK_ERROR(read_input("two_axis_rows.csv", formatted("k", labels, {.header = true})),
                "FileFormat::drop_lines = 2");
    CHECK(read_input("two_axis_rows.csv", formatted("k", labels, {.drop_lines = {"2"}})).features().rows == 12);
    CHECK_ERROR(read_input("numeric_feature_ids.csv", formatted("k", labels, {.transpose = true})),
                "column 1 is no sample, give FileFormat::header = true");
    CHECK(read_input("numeric_feature_ids.csv", formatted("k", labels, {.header = true, .transpose = true}))
              .features()
              .rows == 12);
}

/// Twelve rows with a counter, a category and a covariate. Rows 2 and 7 have no feature, and row 5 has one.
std::string with_empty_rows() {
    std::string text = "id,a,b,c,kind,age,y\n";
    for (int row = 0; row < 12; ++row) {
        const std::string own =
            fmt::format("{}.5,{}.25,{}.75,{}", row * 5 % 7, row * 3 % 11, row * row % 13, row % 2 == 0 ? "u" : "v");
        text += fmt::format("{},{},{},{}.1\n", row + 1,
                            row % 5 == 2 ? ",NA,,"
                            : row == 5   ? ",,,u"
                                         : own,
                            30 + row * 7 % 9, row * 4 % 9);
    }
    return text;
}

TEST_CASE("a row without any feature is left out, in a second file too") {
    const TempFolder folder;
    const std::string path = folder.write("t.csv", with_empty_rows());
    ReadOptions options{.target = "y"};
    options.covariates = {"age"};
    const DataFile file(path, options);
    const std::vector<Index> kept{0, 1, 3, 4, 5, 6, 8, 9, 10, 11};
    CHECK(file.data().source().row_numbers == kept);
    CHECK_CONTAINS(notices_of(file.data()), "Left out 2 rows without any feature");
    CHECK_CONTAINS(notices_of(file.data()), "line 4");
    CHECK(file.read_matching(path).source().row_numbers == kept);
    CHECK(file.read_new(path).row_numbers.size() == 12);
    options.format.accept = {"empty"};
    CHECK(read_dataset(path, options).matrix().rows == 12);
}

TEST_CASE("a matrix with a row without any feature stops, since its rows keep their numbers") {
    Random random(1, "empty");
    Matrix features = normal_matrix(12, 4, random);
    std::ranges::fill(features[3], gap);
    const Dataset data =
        values_of(features, mapped(12U, [&](std::size_t /*row*/) { return resample::normal(random); }));
    CHECK_ERROR(checked(data), "Every feature is missing in 1 row");
    CHECK(checked(data, {"empty"}).matrix().rows == 12);
}

TEST_CASE("a frame needs no labels, and any that it has must be as many as its rows") {
    const std::vector<double> cells{1, 2, 3};
    const auto table = [&](std::size_t rows) {
        return io::Table({.name = "X", .numbers = view(cells.data(), rows, 1)}, {});
    };
    CHECK(io::Inputs(table(3), {}).labels().rows() == 3);
    CHECK_ERROR(io::Inputs(table(3), {}, table(2)), "one label for each row");
}

TEST_CASE("names that are typed as one are told to be a list") {
    CHECK_ERROR(read_text("a,b,c,y\n1,2,3,4.5\n2,1,5,3.5\n", {.target = "y", .ignore = {"a,b"}}), "as a list");
}

TEST_CASE("lines and columns that are no samples can be left out") {
    CHECK_ERROR(read_input("orange.tab", {.target = "kind"}), "FileFormat::drop_lines");
    CHECK(shape_of(read_input("orange.tab", formatted("kind", "", {.drop_lines = {"2"}}))) == "12 x 6");
    const Dataset orange = read_input("orange.tab", formatted("kind", "", {.drop_lines = {"2..3"}}));
    CHECK(shape_of(orange) == "12 x 6");
    const std::vector<double> values(orange.features().data, orange.features().data + 72);
    CHECK_ERROR(read_input("peak_table.csv", formatted("k", "two_axis_labels.csv", {.transpose = true})),
                "FileFormat::annotations");
    CHECK(holds(read_input("peak_table.csv",
                           formatted("k", "two_axis_labels.csv", {.transpose = true, .annotations = {"mz", "rt"}}))
                    .features(),
                values));
    CHECK(
        holds(read_input("workbench.txt", formatted("Factors", "", {.transpose = true, .drop_lines = {"1..5", "14.."}}))
                  .features(),
              values));
    CHECK_ERROR(read_input("orange.tab", formatted("kind", "", {.drop_lines = {"3..2"}})), "takes lines from 1");
    CHECK_ERROR(read_input("orange.tab", formatted("kind", "", {.annotations = {"2"}})),
                "goes with FileFormat::transpose");
}

TEST_CASE("formats that are not read are named") {
    CHECK_ERROR(read_input("dense.libsvm"), "LIBSVM's format");
    CHECK_ERROR(read_input("spectrum.jdx"), "JCAMP-DX");
    CHECK_ERROR(read_text("\n\n\xfe\xfe" + std::string(30, '\0')), "Bruker OPUS");
    CHECK_ERROR(read_text("\0K"s + std::string(510, '\0')), "Galactic SPC");
    CHECK_ERROR(read_text("RDX3\nX\n"), "write.csv()");
}

TEST_CASE("cells are read as the program that wrote them means them") {
    CHECK(read_input("quoted_labels.csv", {.target = "-1"}).observations().classes == Texts{"'-1'", "'1'"});
    CHECK(io::Table::read(input("bool_feature.xlsx")).texts(2).front() == "FALSE");
    CHECK(labels_of(read_input("err_target.xlsx")) == Texts{"hi", "lo", "hi", "lo"});
    CHECK(io::Table::read(input("date31.xlsx")).texts(2).front() == "2023-03-15");
    CHECK(io::Table::read(input("escape.xlsx")).names() == Texts{"y", "a b", "nm_x0900_raw", "c_x000D_d"});
    CHECK(shape_of(read_input("codename.xlsx")) == "6 x 1");

    CHECK(read_input("string.arff").source().features == Texts{"zip=02139", "zip=94110", "x"});
    CHECK(read_input("date_num.arff").source().features == Texts{"x"});
    CHECK(io::Table::read(input("date_num.arff")).texts(0).front() == "2023-12-30");
    CHECK(io::Table::read(input("date_dmy.arff")).texts(0)[1] == "2024-02-01");
    CHECK_ERROR(read_text("@relation r\n@attribute y date 'dd/MM/yyyy'\n@data\n2024\n"), "line 4: '2024' is no date");

    CHECK(read_input("f32miss.npy", formatted("1", "", {.missing = {"-999.9"}})).gaps() == 1);
    CHECK(io::Table::read(input("r_table.txt")).texts(3).front() == "5\" pipe, a");
    CHECK(io::Table::parse("a b\n\"C:\\dir\\\" \"x y\"\n", "t.txt", {.delimiter = ' ', .header = true}).texts(0) ==
          Texts{"C:\\dir\\"});
    CHECK(max_difference(io::Table::read(input("y_gap.csv")).numbers(0), std::vector{1.5, gap, 0.5, 3.5, 2.75, 0.25}) ==
          0);
}

TEST_CASE("numbers too small to compute with are refused") {
    CHECK_ERROR(evaluate(read_input("x1e-170.csv"), {ridge()}, KFold{}), "the features are all below 1e-70");
    CHECK_ERROR(fit(read_input("y1e-100.csv"), ridge()), "the targets are all below 1e-70");
    CHECK_ERROR(evaluate(read_text("y,x,p\n1.5,1,1e-200\n2,3,3e-200\n3,2,0\n4,5,1e-190\n"), {ridge()}, KFold{2, 1}),
                "feature 'p' are all below");
}

TEST_CASE("a target, a group and a filter may be parts of a name") {
    const std::string text = "name,x\nCab_03_1,1\nCab_03_2,2\nSyr_03_1,3\nMer_04_1,4\n";
    const Dataset data = read_text(text, {.target = "name:1", .group = "name:1..2", .where = {{"name:2", {"03"}}}});
    CHECK(labels_of(data) == Texts{"Cab", "Cab", "Syr"});
    CHECK(data.observations().groups == Texts{"Cab_03", "Syr_03"});
    CHECK(data.source().ids.front() == "Cab_03_1");
    CHECK(holds(data.features(), {1, 2, 3}));
    CHECK(labels_of(read_text(text, formatted("name:2", "", {.name_separator = "_0"}))) ==
          Texts{"3_1", "3_2", "3_1", "4_1"});
    CHECK_ERROR(read_text(text, {.target = "name:4"}), "line 2, column 1 ('name'): 'Cab_03_1' has no part 4");
    CHECK(labels_of(read_text("y:1,y\na,1\nb,2\n", {.target = "y:1"})) == Texts{"a", "b"});
}

TEST_CASE("a folder or a list of files gives one spectrum a file") {
    const TempFolder folder;
    folder.write("b_1.csv", "nm;abs\n904;6,5\n902;5\n900;4\n");
    folder.write("a_1.txt", "# made up\n900 1\n902 2\n904.01 NA\n");
    folder.write(".hidden", "x");
    const Dataset data = read_dataset(folder.path(), {.target = "file:1"});
    CHECK(labels_of(data) == Texts{"a", "b"});
    CHECK(holds(data.features(), {1, 2, gap, 4, 5, 6.5}));
    CHECK(data.columns()->positions == std::vector{900.0, 902.0, 904.01});

    const std::string labels = folder.write("labels.csv", "file,y\nb_1,q\na_1,p\n");
    CHECK(labels_of(read_dataset(folder.path(), {.target = "y", .labels = labels})) == Texts{"p", "q"});
    CHECK_ERROR(read_dataset(folder.path(), {.target = "file:1"}), "labels.csv, line 2");

    const std::string list = folder.write("list.csv", "y,path\nq,b_1.csv\np,a_1.txt\n");
    CHECK(holds(read_dataset(list, {.target = "y", .format = {.files = "path"}, .id = "path"}).features(),
                {6.5, 5, 4, gap, 2, 1}));
    const std::string bare = folder.write("bare.txt", "a_1.txt\nb_1.csv\n");
    CHECK(labels_of(read_dataset(bare, formatted("file:1", "", {.files = "1"}))) == Texts{"a", "b"});
    folder.write("b_1.csv", "901,1\n903,2\n905,3\n");
    CHECK_ERROR(read_dataset(bare, formatted("file:1", "", {.files = "1"})), "Resample the spectra");
}

}  // namespace
}  // namespace foldspan::test
