#include "io/formats/csv_writer.hpp"
#include "io/formats/limits.hpp"
#include "io/reading.hpp"
#include "support/files.hpp"

#include <foldspan/csv.hpp>
#include <foldspan/random.hpp>

#include <array>
#include <bit>
#include <cmath>
#include <sstream>

namespace foldspan::test {
namespace {

std::string utf16(std::string_view ascii, bool big_endian) {
    std::string wide = big_endian ? "\xfe\xff" : "\xff\xfe";
    for (const char byte : ascii) {
        wide += big_endian ? std::string{'\0', byte} : std::string{byte, '\0'};
    }
    return wide;
}

TEST_CASE("every way of saving a table gives the same data") {
    const std::string clean = "y,u,v\na,1.5,2000\nb,-0.25,4\na,5,6\n";
    const Texts forms{
        clean,
        "y,u,v\r\na,1.5,2000\r\nb,-0.25,4\r\na,5,6",
        "y,u,v\ra,1.5,2000\rb,-0.25,4\ra,5,6\r",
        "\xef\xbb\xbf" + clean,
        clean + "\x1a",
        utf16(clean, false),
        utf16(clean, true),
        "y;u;v\na;1,5;2000\nb;-0,25;4\na;5;6\n",
        "y;u;v\na;1,5;2.000,0\nb;-0,25;4\na;5;6\n",
        "y;u;v\na;1,5;2\u00a0000\nb;\u22120,25;+4\na;5;6\n",
        "sep=;\ny;u;v\na;1.5;2e3\nb;-.25;4.\na;5;6\n",
        "y\tu\tv\na\t1,5\t2000\nb\t-0,25\t4\na\t5\t6\n",
        "y|u|v\na|1.5|2000\nb|-0.25|4\na|5|6\n",
        "  y     u    v\n  a   1.5 2000 \n  b -0.25\t4\n  a     5    6\n",
        "y u v\na 1,5 2000\nb -0,25 4\na 5 6\n",
        "y, u, v\na, 1.5, 2000\nb, -0.25, 4\na, 5, 6\n",
        "\"y\",\"u\",\"v\"\n\"a\",\"1.5\",\"2,000.0\"\n\"b\",\"-0.25\",\"4\"\n\"a\",\"5\",\"6\"\n",
        "y,u,v\na,\"1,5\",2000\nb,\"-0,25\",4\na,5,6\n",
        "Spectra of the first harvest, as exported on Monday\n\n# by: the lab\n" + clean,
        "Export,,\nDate:,today,\n,,\n" + clean,
        "Harvest, first lot, March\n" + clean,
        "# one, two, three\n" + clean,
        "# y u v\na 1.5 2000\nb -0.25 4\na 5 6\n",
        "y,u,v\n\na,1.5,2000\n,,\n# checked\nb,-0.25,4\na,5,6\n\nEnd of export\n",
        "y,u,v,\na,1.5,2000,\nb,-0.25,4,\na,5,6,\n",
        "y,u,v\na,1.5,2000,\nb,-0.25,4,,\na,5,6,\n",
        ",y,u,v\n0,a,1.5,2000\n1,b,-0.25,4\n2,a,5,6\n",
        "Unnamed: 0,y,u,v\n0,a,1.5,2000\n1,b,-0.25,4\n2,a,5,6\n",
        "\"y\" \"u\" \"v\"\n\"1\" \"a\" 1.5 2000\n\"2\" \"b\" -0.25 4\n\"3\" \"a\" 5 6\n",
        " Y ,u,v\na,1.5,2000\nb,-0.25,4\na,5,6\n",
    };
    for (const std::string& form : forms) {
        CAPTURE(form);
        REQUIRE(error_of([&] { read_text(form); }) == "");
        const Dataset data = read_text(form);
        CHECK(holds(data.features(), {1.5, 2000, -0.25, 4, 5, 6}));
        CHECK(labels_of(data) == Texts{"a", "b", "a"});
        CHECK(data.source().features == Texts{"u", "v"});
        CHECK(data.observations().row_numbers == std::vector<Index>{0, 1, 2});
    }
    CHECK(notices_of(read_text(clean)).empty());
    CHECK_CONTAINS(notices_of(read_text("Title\n" + clean)), "Skipped 1 line above the table, starting with 'Title'");
}

TEST_CASE("quoted cells keep delimiters, quotes and line breaks, and later lines keep their numbers") {
    const io::Table table =
        io::Table::parse("y,x\n\"a,b\",1\n\"say \"\"hi\"\"\",2\n\"two\r\nlines\",3\n5\" pipe,oops\n", "t.csv");
    CHECK(table.texts(0) == Texts{"a,b", "say \"hi\"", "two\r\nlines", "5\" pipe"});
    CHECK_ERROR(table.numbers(1), "t.csv, line 6, column 2 ('x'): 'oops' is not a number");
    CHECK_ERROR(read_text("y,x\na,1\n\"b,2\na,3\n"), "line 3: the quote that opens cell 1 is not closed");
    CHECK_ERROR(read_text("y,x\na,1\n\"b,2\n\"a,3\nb,4\n"), "line 3: the quote");
}

TEST_CASE("text is UTF-8 unless a byte-order mark or the caller names its encoding") {
    const std::string text = "y,x\ncaf\xe9,1\n\x80,2\n";
    const auto read_as = [](const std::string& bytes, const char* encoding) {
        return labels_of(read_text(bytes, {.target = "y", .format = {.encoding = encoding}}));
    };
    CHECK_ERROR(read_text(text), "line 2");
    CHECK_ERROR(read_text(text), "FileFormat::encoding = Windows-1252");
    CHECK_ERROR(read_as(text, "UTF-8"), "line 2");
    CHECK_ERROR(read_as(text, "runes"), "unknown encoding 'runes'");
    CHECK(read_as(text, "Windows-1252") == Texts{"caf\u00e9", "\u20ac"});
    CHECK(read_as(text, "Windows-1251").front() == "caf\u0439");
    // A guess would garble the first, and split one class of the second in two.
    const std::string chinese = "y,x\n\xba\xec,1\n\xb0\xd7,2\n";
    CHECK_ERROR(read_text(chinese), "line 2");
    CHECK(read_as(chinese, "GBK") == Texts{"\u7ea2", "\u767d"});
    CHECK_ERROR(read_text("y,x\ncaf\xc3\xa9,1\ntea,2\ncaf\xe9,3\n"), "line 4");
}

TEST_CASE("text in a named encoding is not taken for a vendor's binary file") {
    std::string text = "Moisture,y\n";
    for (int row = 0; row < 40; ++row) {
        text += std::to_string(row) + (row % 2 == 0 ? ",a\n" : ",b\n");
    }
    std::string wide;
    for (const char letter : text) {
        wide += {'\0', letter};
    }
    CHECK(read_text(wide, {.target = "y", .format = {.encoding = "UTF-16BE"}}).features().rows == 40);
}

TEST_CASE("a header is told from data") {
    const ReadOptions first{.target = "1"};
    CHECK(read_text("0,1.5,2\n1,2.5,1\n0,3,7\n", first).features().rows == 3);
    CHECK(read_text("a,1.5,2\nb,2.5,1\na,3,7\n", first).features().rows == 3);
    CHECK(read_text("kind,u,v\na,1.5,2\nb,2.5,1\n", first).features().rows == 2);
    CHECK(read_text("kind,900,902,904,906\na,1,5,2,3\nb,2,2,1,9\n", first).source().features.front() == "900");
    CHECK(read_text("0,1,2,3\n1,0.5,0.7,0.1\n0,0.2,0.9,0.3\n", {.target = "0"}).features().rows == 2);
    CHECK(holds(read_text("1,2,a\n3,4,b\n5,6,a\n", {.target = "-1"}).features(), {1, 2, 3, 4, 5, 6}));
    CHECK(read_text("1,,,,,a\n3,4,1,1,2,b\n5,6,2,1,9,a\n", {.target = "-1"}).features().rows == 3);
    CHECK_ERROR(read_text("0,1.5,2\n1,2.5,1\n", {.target = "label"}), "give a position from 1 to 3");

    const std::string either = "kind,450,520\na,1,2\nb,3,4\na,5,6\nb,7,8\n";
    CHECK_ERROR(read_text(either, first), "line 1: this row may be the header or data");
    CHECK(read_text(either, {.target = "1", .format = {.header = true}}).features().rows == 4);
    CHECK(read_text(either, {.target = "1", .format = {.header = false}}).features().rows == 5);
}

TEST_CASE("a real ambiguity is named, and a flag settles it") {
    const std::string commas = "y\tx\na\t1,234\nb\t2,500\n";
    CHECK_ERROR(read_text(commas), "line 2: the comma in '1,234' may be a decimal mark or a thousands mark");
    CHECK(holds(read_text(commas, {.target = "y", .format = {.decimal = ','}}).features(), {1.234, 2.5}));
    CHECK(holds(read_text(commas, {.target = "y", .format = {.thousands = ','}}).features(), {1234, 2500}));
    CHECK_ERROR(read_text("y,x\na,0.5\nb,\"1,234\"\n"),
                "line 3, column 2 ('x'): '1,234' does not fit the decimal point");
    CHECK_ERROR(read_text("y;x\na;0,5\nb;1.234\n"), "'1.234' does not fit the decimal comma");

    const std::string both = "p;q,r\na;b,c\nd;e,f\n";
    CHECK_ERROR(io::Table::parse(both, "t.csv"), "both commas and semicolons could separate");
    CHECK(io::Table::parse(both, "t.csv", {.delimiter = ';'}).names() == Texts{"p", "q,r"});
}

TEST_CASE("flags overrule the guesses about titles and row names") {
    CHECK(read_text("p,q\nr,s\ny,x\na,1\nb,2\n", {.target = "y", .format = {.skip = 2}}).features().rows == 2);
    CHECK(holds(read_text(",y\n7,a\n9,b\n", {.target = "y", .format = {.row_names = false}}).features(), {7, 9}));
    CHECK(holds(read_text("n,y,x\n7,a,1\n9,b,2\n", {.target = "y", .format = {.row_names = true}}).features(), {1, 2}));
}

TEST_CASE("one column stays one column") {
    CHECK(io::Table::parse("fat\n1,5\n2,5\n", "t.csv", {}, {"fat"}).numbers(0) == std::vector{1.5, 2.5});
    CHECK(io::Table::parse("y\nNew York\nLos Angeles\n", "t.csv", {}, {"y"}).texts(0) ==
          Texts{"New York", "Los Angeles"});
}

TEST_CASE("a row of the wrong width is refused, never shifted or dropped") {
    CHECK_ERROR(read_text("y,u,v\na,1,2\nb,3\na,5,6\n"), "line 3: the row has 2 cells, but the header has 3");
    CHECK_ERROR(read_text("y,u,v\na,1,2\nb,3,4,5\na,5,6\n"), "line 3: the row has 4 cells");
    CHECK_ERROR(read_text("y,u,v\na,1,2\nb,3,4\nb"), "line 4: the row has 1 cell");
    CHECK_ERROR(read_text("y,u,v\na,1,2\nsecond batch\nb,3,4\n"), "line 3: the row has 1 cell");
    CHECK_ERROR(read_text("y,u\na,1,5\nb,2,5\na,3,5\n"), "line 2: the row has 3 cells");
    CHECK_ERROR(read_text("y,u\na,1\nb,2\ny,u\na,3\n"), "'u' repeats the header");
}

TEST_CASE("what is no table is refused by name") {
    CHECK_ERROR(read_text(""), "t.csv holds no rows");
    CHECK_ERROR(read_text("y,x\n"), "has a header but no rows");
    CHECK_ERROR(read_text(std::string("y,x\n\0\0\0", 7)), "zero bytes");
    CHECK_ERROR(read_text("\xd0\xcf\x11\xe0\xa1\xb1"), "old .xls workbook");
    CHECK_ERROR(read_dataset("no/such.csv", {.target = "y"}), "cannot open no/such.csv: No such file");
    CHECK_ERROR(read_dataset("tests", {.target = "y"}), "folders within a folder");
}

TEST_CASE("cells and rows beyond the limits are refused") {
    CHECK_ERROR(read_text("y,x\na,1\nb," + std::string(io::read_limits::cell_bytes + 1, '7')),
                "line 3: cell 2 is longer");
    CHECK_ERROR(
        read_text("y" + std::string(io::read_limits::columns, ','), {.target = "y", .format = {.delimiter = ','}}),
        "limit of 2000000 columns");
}

TEST_CASE("spectra in columns") {
    const std::string text = "Sample:,1,1,2,2\ny,a,a,b,b\n900,1,2,3,4\n902,5,6,7,8\n";
    const ReadOptions options{.target = "y", .group = "sample", .format = {.transpose = true}};
    const Dataset data = read_text(text, options);
    CHECK(holds(data.features(), {1, 5, 2, 6, 3, 7, 4, 8}));
    CHECK(labels_of(data) == Texts{"a", "a", "b", "b"});
    CHECK(data.observations().groups == Texts{"1", "2"});
    CHECK_ERROR(read_text(text),
                "line 2: 'y' names this row, not a column. If each column is a sample, give FileFormat::transpose");
    CHECK_ERROR(read_text("y,a,a,b,b\n900,1,2,3,4\n902,5,6,7,8\n"), "FileFormat::transpose");
    CHECK_ERROR(read_text("sample,1,1,2,2\n900,1,2,3,4\n902,5,6,7,8\n"), "FileFormat::transpose");
    CHECK_ERROR(read_text("y,1.5,0.2,7.1\np,1,2,3\nq,5,6,7\nr,1,1,2\n"), "FileFormat::transpose");
    CHECK_ERROR(read_text(text + "904,1,2,x,4\n", options), "line 5 ('904'), column 4: 'x' is not a number");
    CHECK(
        holds(read_text("s1 s2\ny a b\n900 1 2\n902 3 4\n", {.target = "y", .format = {.transpose = true}}).features(),
              {1, 3, 2, 4}));
}

TEST_CASE("a file of many runs is read in order, and its first error is the one reported") {
    constexpr std::size_t rows = 150'000;
    std::string text = "y,x,padding\n";
    std::vector<double> expected;
    for (std::size_t row = 0; row < rows; ++row) {
        text += "a," + std::to_string(row) + ".5,0.000000000000\n";
        expected.push_back(static_cast<double>(row) + 0.5);
    }
    const TempFolder folder;
    CHECK(max_difference(io::Table::read(folder.write("long.csv", text)).numbers(1), expected) == 0);
    text.replace(text.find(",60000.5"), 2, ",x").replace(text.find(",140000.5"), 2, ",z");
    CHECK_ERROR(io::Table::parse(text, "t.csv").numbers(1), "line 60002,");
}

TEST_CASE("the writer quotes as RFC 4180 does, and keeps text from becoming a formula") {
    std::ostringstream out;
    io::CsvWriter csv(out);
    csv.row({"plain", "a,b", "say \"hi\"", "=1+1", "@x", "-1", "+", "-x", "a;=b", ""});
    csv.number(0.1).number(-1e-300).number(gap).number(-std::numeric_limits<double>::infinity()).count(7).end_row();
    CHECK(out.str() == "plain,\"a,b\",\"say \"\"hi\"\"\",'=1+1,'@x,-1,+,'-x,\"a;=b\",\n0.1,-1e-300,,-inf,7\n");
}

TEST_CASE("any text and any number that is written reads back the same") {
    const Texts pieces{"=", "+", "-", "@", "'", "\"", ",", ";", "a\nb", "NA", "?", "1", "#", "\u00e9", "x y"};
    Random random(3);
    Texts labels;
    std::vector<double> numbers;
    std::ostringstream out;
    io::CsvWriter csv(out);
    csv.row({"label", "number"});
    while (labels.size() < 2000) {
        std::string label;
        for (std::size_t length = random.below(3) + 1; length > 0; --length) {
            label += pieces[random.below(static_cast<Index>(pieces.size()))];
        }
        if (const auto number = std::bit_cast<double>(random.next()); std::isfinite(number)) {
            csv.text(labels.emplace_back(label)).number(numbers.emplace_back(number)).end_row();
        }
    }
    const io::Table table = io::Table::parse(out.str(), "t.csv", {}, {"label"});
    CHECK(table.texts(0) == labels);
    CHECK(table.numbers(1) == numbers);
}

TEST_CASE("predictions have the columns of every model, and the file's row numbers") {
    const Observations observations{
        .targets = {0, 1}, .classes = {"-1", "=x"}, .units = {0, 0}, .groups = {"g,1"}, .row_numbers = {4, 9}};
    const std::vector<Index> rows{1};
    const std::vector<double> truth{1};
    const std::vector<double> predicted{0};
    const std::vector<double> outputs{0.75, 0.25};
    SplitPredictions split{"m",
                           PlanKind::kfold,
                           2,
                           3,
                           8,
                           rows,
                           &observations,
                           {truth, predicted, {outputs.data(), 1, 2}, Output::scores, 2}};
    std::ostringstream out;
    const std::array run_outputs{Output::scores, Output::probabilities};
    split.outputs = run_outputs;
    const auto write = predictions_writer(out);
    write(split);
    split.scored.output = Output::probabilities;
    write(split);
    CHECK(out.str() ==
          "model,plan,repeat,fold,n_train,row,group,truth,prediction,score_-1,score_=x,prob_-1,prob_=x\n"
          "m,kfold,2,3,8,9,\"g,1\",'=x,-1,0.75,0.25,,\n"
          "m,kfold,2,3,8,9,\"g,1\",'=x,-1,0.75,0.25,0.75,0.25\n");

    std::ostringstream held_out;
    split.plan = PlanKind::holdout;
    predictions_writer(held_out)(split);
    CHECK_CONTAINS(held_out.str(), ",prob_=x,positive\nm,holdout,");
    CHECK(held_out.str().ends_with(",0.25,-1\n"));
}

}  // namespace
}  // namespace foldspan::test
