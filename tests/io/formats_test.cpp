#include "io/reading.hpp"
#include "support/files.hpp"

#include <zip.h>
#include <zlib.h>

#include <map>

namespace foldspan::test {
namespace {

using namespace std::string_literals;

std::string gzipped(const std::string& text) {
    const TempFolder folder;
    gzFile file = gzopen(folder.path("t.gz").c_str(), "wb");
    gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
    gzclose(file);
    return read_file(folder.path("t.gz"));
}

std::string zipped(const std::map<std::string, std::string>& members) {
    const TempFolder folder;
    zip_t* archive = zip_open(folder.path("t.zip").c_str(), ZIP_CREATE, nullptr);
    for (const auto& [name, content] : members) {
        zip_file_add(archive, name.c_str(), zip_source_buffer(archive, content.data(), content.size(), 0), 0);
    }
    zip_close(archive);
    return read_file(folder.path("t.zip"));
}

/// A cover sheet, then one with these rows. Style 1 is a date, and style 2 a number with a unit.
std::string workbook(const std::string& rows) {
    return zipped({
        {"xl/workbook.xml",
         R"(<workbook><sheets><sheet name="About" r:id="b"/><sheet name="Data" r:id="a"/></sheets></workbook>)"},
        {"xl/_rels/workbook.xml.rels",
         R"(<Relationships><Relationship Id="a" Target="/xl/one.xml"/><Relationship Id="b" Target="two.xml"/></Relationships>)"},
        {"xl/sharedStrings.xml",
         "<sst><si><t>y</t></si><si><r><t>x </t></r><r><t>&amp; z</t></r></si><si><t>day</t></si></sst>"},
        {"xl/styles.xml",
         R"(<styleSheet><numFmts><numFmt numFmtId="164" formatCode="0.0 &quot;days&quot;"/></numFmts>)"
         R"(<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="164"/></cellXfs></styleSheet>)"},
        {"xl/one.xml", "<worksheet><sheetData>" + rows + "</sheetData></worksheet>"},
        {"xl/two.xml", R"(<x:worksheet><x:sheetData><x:row><x:c t="str"><x:v>note</x:v></x:c></x:row>)"
                       R"(<x:row><x:c t="b"><x:v>1</x:v></x:c></x:row></x:sheetData></x:worksheet>)"},
    });
}

constexpr std::string_view header_row =
    R"(<row r="2"><c r="A2" t="s"><v>0</v></c><c t="s"><v>2</v></c><c r="C2" t="s"><v>1</v></c></row>)";

std::string npy(const std::string& type, const std::string& shape, const std::string& items, bool fortran = false) {
    std::string header =
        "{'descr': " + type + ", 'fortran_order': " + (fortran ? "True" : "False") + ", 'shape': " + shape + ", }";
    header.resize(117, ' ');
    return "\x93NUMPY\x01\x00\x76\x00"s + header + '\n' + items;
}

template <class T>
std::string bytes_of(const std::vector<T>& items) {
    return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T)};
}

TEST_CASE("gzip is unpacked, member after member, within a limit") {
    const std::string packed = gzipped("y,x\na,1\n") + gzipped("b,2\n");
    CHECK(holds(read_text(packed).features(), {1, 2}));
    CHECK_ERROR(read_text(packed.substr(0, packed.size() - 5)), "damaged or cut short");

    const std::string member = gzipped(std::string(std::size_t{1} << 20, '1'));
    std::string bomb;
    for (int copy = 0; copy < 300; ++copy) {
        bomb += member;
    }
    CHECK_ERROR(read_text(bomb), "expands beyond the limit of 256 MiB");
}

TEST_CASE("a workbook's sheet is found by the target, and its cells keep their meaning") {
    const std::string book = workbook(
        std::string(header_row) +
        R"(<row r="3"><c t="inlineStr"><is><t>a</t></is></c><c s="1"><v>45351.5</v></c><c s="2"><v>1.1000000000000001</v></c></row>)"
        R"(<row r="7"><c t="str"><f>B1</f><v>b</v></c><c s="1"><v>45352</v></c></row>)"
        R"(<row r="8"><c t="s"><v>2</v></c><c s="1"><v>45353</v></c><c t="e"><v>#N/A</v></c></row>)"
        R"(<row r="9"><c t="s"><v>2</v></c><c s="1"><v>45353</v></c><c><f>1+1</f><v>2</v></c></row>)");
    const Dataset data = read_text(book);
    CHECK(labels_of(data) == Texts{"a", "b", "day", "day"});
    CHECK(data.source().features == Texts{"x & z"});
    CHECK(holds(data.features(), {1.1, gap, gap, 2}));
    CHECK_CONTAINS(notices_of(data), "Read the sheet 'Data', of About and Data");

    const io::Table table = io::Table::parse(book, "t.xlsx", {.sheet = "data"});
    CHECK(table.texts(1) == Texts{"2024-02-29 12:00:00", "2024-03-01", "2024-03-02", "2024-03-02"});
    CHECK(table.place(1, 1) == "t.xlsx, sheet 'Data', row 7, column 2 ('day')");
    CHECK(io::Table::parse(book, "t.xlsx", {.sheet = "1"}).texts(0) == Texts{"TRUE"});
    CHECK_ERROR(io::Table::parse(book, "t.xlsx", {.sheet = "Date"}), "Did you mean 'Data'?");
    CHECK_ERROR(read_text(book.substr(0, book.size() / 2)), "damaged or cut short");
}

TEST_CASE("a workbook that cannot be read for certain is refused") {
    const auto read_rows = [](const std::string& rows) { return read_text(workbook(std::string(header_row) + rows)); };
    CHECK_ERROR(read_rows("<row><c><f>1+1</f><v/></c></row>"), "row 3, column 1: the formula has no saved value");
    CHECK_ERROR(read_rows(R"(<row><c t="s"><v>9</v></c></row>)"), "refers to a text that it lacks");
    CHECK_ERROR(read_rows(R"(<row r="1"/>)"), "out of order");
    CHECK_ERROR(read_text(zipped({{"data.csv", "y,x\n"}})), "no .xlsx workbook");

    std::string corners = R"(<row><c r="XFD3"><v>1</v></c></row>)";
    for (int row = 0; row < 50'000; ++row) {
        corners += "<row><c><v>1</v></c></row>";
    }
    CHECK_ERROR(read_rows(corners), "expands beyond the limit");
}

TEST_CASE("ARFF: comments, quotes, gaps, declared categories and sparse rows") {
    const std::string head =
        "% about\n@RELATION r\n@attribute 'the size' REAL\n@attribute grade {1, 2}\n"
        "@attribute y {NA,'it\\'s, ok'}\n@data\n";
    const Dataset data = read_text(head + "1.5, 2, NA % first\n?,1,'it\\'s, ok'\n\n{0 3}\n{1 2, 2 ?}\n");
    CHECK(data.source().features == Texts{"the size", "grade=1", "grade=2"});
    CHECK(holds(data.features(), {1.5, 0, 1, gap, 1, 0, 3, 1, 0}));
    CHECK(labels_of(data) == Texts{"NA", "it's, ok", "NA"});

    CHECK_ERROR(read_text(head + "1,3,NA\n"), "line 7: '3' is not a declared value of 'grade'");
    CHECK_ERROR(read_text(head + "1,1,NA\n1,2\n"), "line 8: the row has fewer values");
    CHECK_ERROR(read_text(head + "1,1,NA\n2,1,NA\nbig,2,NA\n"), "line 9, column 1 ('the size'): 'big' is not a number");
    CHECK_ERROR(read_text(head + "1,1,NA,{2}\n"), "weights");
    CHECK_ERROR(read_text(head + "{3 1}\n"), "'3' is not an attribute's index");
    CHECK_ERROR(read_text("@relation r\n@attribute x real\n"), "ends before its @data line");
}

TEST_CASE(".npy matrices of every real type, with a table of labels") {
    const TempFolder folder;
    const ReadOptions options{.target = "y", .group = "g", .labels = folder.write("labels.csv", "g,y\np,a\nq,b\n")};
    const Texts files{
        npy("'<f8'", "(2, 2)", bytes_of<double>({1, -2, 3, 4})),
        npy("'<f4'", "(2, 2)", bytes_of<float>({1, 3, -2, 4}), true),
        npy("'<f2'", "(2, 2)", bytes_of<std::uint16_t>({0x3c00, 0xc000, 0x4200, 0x4400})),
        npy("'<i8'", "(2, 2)", bytes_of<std::int64_t>({1, -2, 3, 4})),
        npy("'>i2'", "(2, 2)", "\0\x01\xff\xfe\0\x03\0\x04"s),
    };
    for (const std::string& content : files) {
        const Dataset data = read_dataset(folder.write("x.npy", content), options);
        CHECK(holds(data.features(), {1, -2, 3, 4}));
        CHECK(labels_of(data) == Texts{"a", "b"});
        CHECK(data.observations().groups == Texts{"p", "q"});
    }
    const io::Bytes bytes(files.front());
    CHECK(static_cast<const void*>(io::read_data(bytes, "x.npy", options).data.features().data) ==
          bytes.view().data() + 128);

    CHECK_ERROR(read_text(npy("'<f8'", "(3, 1)", bytes_of<double>({1, 2, 3})), options), "has 3 rows but");
    const double infinite = std::numeric_limits<double>::infinity();
    CHECK_ERROR(read_text(npy("'<f8'", "(2, 1)", bytes_of<double>({1, infinite})), options),
                "row 2, column 1: the value is infinite");
    CHECK_ERROR(read_text(npy("'<f8'", "(4611686018427387904, 4)", ""), options), "too short");
    CHECK_ERROR(read_text(npy("'|O'", "(2, 2)", ""), options), "neither real numbers nor text");
    CHECK_ERROR(read_text(npy("'<f8'", "(2, 2, 2)", ""), options), "has 3 dimensions");
}

TEST_CASE(".npy labels, and a matrix that holds its own target") {
    const TempFolder folder;
    const std::string matrix = folder.write("x.npy", npy("'<f8'", "(3, 2)", bytes_of<double>({0.1, 0, gap, 1, 5, 1})));
    const std::string labels =
        folder.write("y.npy", npy("'<U2'", "(3,)", bytes_of<char32_t>({0xe9, 0, 'b', 'c', 0, 0})));
    const DataFile file(matrix, {.labels = labels});
    CHECK(labels_of(file.data()) == Texts{"\u00e9", "bc"});
    CHECK(holds(file.data().features(), {0.1, 0, gap, 1}));
    CHECK(holds(file.read_new(matrix).features(), {0.1, 0, gap, 1, 5, 1}));
    CHECK(file.read_matching(matrix, labels).features().rows == 2);
    CHECK_ERROR(file.read_matching(matrix), "read_matching::labels");

    const Dataset alone = read_dataset(matrix, {.target = "-1"});
    CHECK(labels_of(alone) == Texts{"0", "1", "1"});
    CHECK(holds(alone.features(), {0.1, gap, 5}));
}

}  // namespace
}  // namespace foldspan::test
