#include "io/formats/limits.hpp"
#include "io/reading.hpp"
#include "support/files.hpp"

#include <functional>

namespace foldspan::test {
namespace {

/// A header, then what `row` gives for 0 to `rows` - 1.
std::string table_of(const std::string& header, int rows, const std::function<Texts(int)>& row) {
    std::string text = header + '\n';
    for (int i = 0; i < rows; ++i) {
        for (const std::string& cell : row(i)) {
            text.append(cell) += ',';
        }
        text.back() = '\n';
    }
    return text;
}

std::string str(int number) { return std::to_string(number); }
std::string noise(int i) { return str(i * i * 7 % 23) + ".5"; }

Texts chosen(const std::string& text, const Texts& features) {
    return read_text(text, {.target = "y", .features = features}).source().features;
}

TEST_CASE("columns are found despite case and spaces, and a slip gets a suggestion") {
    const std::string text = "Fat Content ,x,X,dup,dup\n1.5,1,2,3,4\n2.5,5,6,7,8\n";
    CHECK(read_text(text, {.target = "fat  content"}).source().target == "Fat Content");
    CHECK(labels_of(read_text(text, {.target = "X"})) == Texts{"2", "6"});
    CHECK_ERROR(read_text(text, {.target = "fat contnet"}), "Did you mean 'Fat Content'?");
    CHECK_ERROR(read_text(text, {.target = "dup"}), "columns 4 and 5 are both named 'dup'");
    CHECK_ERROR(read_text(text, {}), "name the column to predict with ReadOptions::target");
    CHECK_ERROR(read_text(text, {.target = "x", .group = "x"}), "both the target and the group");
}

TEST_CASE("features by name, position, range and span") {
    const std::string named = "y,M1,M2,M3,a-b\na,1,2,3,4\nb,5,6,7,8\n";
    CHECK(chosen(named, {"m2..M3"}) == Texts{"M2", "M3"});
    CHECK(chosen(named, {"2..3", "a-b"}) == Texts{"M1", "M2", "a-b"});
    CHECK(chosen(named, {"1..-1"}).size() == 4);
    CHECK_ERROR(chosen(named, {"M1..M9"}), "no column 'M9'");
    CHECK_ERROR(chosen(named, {"y"}), "no column left");
    CHECK(read_text(named, {.target = "y", .ignore = {"M1:M3"}}).source().features == Texts{"a-b"});

    const std::string spectra = "y,1800.5,1500.1,1200.7,900.2\na,1,2,3,4\nb,5,6,7,8\n";
    CHECK(chosen(spectra, {"1000..1600"}) == Texts{"1500.1", "1200.7"});
    CHECK(chosen(spectra, {"2000-1500", "900.20"}) == Texts{"1800.5", "1500.1", "900.2"});
    CHECK_ERROR(chosen(spectra, {"3000..4000"}), "no column '3000'");
    CHECK(chosen("y,NIR.900 nm,NIR.902 nm,NIR.904 nm\na,1,2,3\nb,5,6,7\n", {"901..950"}).size() == 2);
}

TEST_CASE("rows are filtered, rows without a target are counted, and the rest keep their numbers") {
    const std::string text = "y,site,x\na,n,1\nb,n,2\nc,n,oops\nNA,n,4\na,s,5\nb,n,6\n";
    const Dataset data = read_text(text, {.target = "y", .where = {{"y", {"A", "b"}}, {"site", {"n"}}}});
    CHECK(holds(data.features(), {1, 2, 6}));
    CHECK(data.observations().row_numbers == std::vector<Index>{0, 1, 5});
    CHECK_CONTAINS(notices_of(data), "Left out for holding one value only: site");
    CHECK_ERROR(read_text(text, {.target = "y", .where = {{"y", {"d"}}}}), "no row has 'd' in column 'y'");

    const std::string gaps = "y,x\na,1\nNA,2\n,3\nb,4\n";
    CHECK(read_text(gaps).observations().row_numbers == std::vector<Index>{0, 3});
    CHECK_CONTAINS(notices_of(read_text(gaps)), "Left out 2 rows with no 'y', starting at line 3, which holds 'NA'");
    CHECK(labels_of(read_text("y,x\nEU,1\nNA,2\n", {.target = "y", .format = {.not_missing = {"NA"}}})) ==
          Texts{"EU", "NA"});
    CHECK_ERROR(read_text("y,x\n,1\n?,2\n"), "no row has a value for 'y'");
}

TEST_CASE("gaps are NaN, and infinities and stray words are errors with their place") {
    const Dataset data = read_text("y;x\na;\nb;NA\na;NaN\nb;?\na;#N/A\nb;-200,0\na;lost\nb;1,5\n",
                                   {.target = "y", .format = {.missing = {"-200", "lost"}}});
    CHECK(holds(data.features(), {gap, gap, gap, gap, gap, gap, gap, 1.5}));
    CHECK_CONTAINS(notices_of(data), "7 cells are missing, in x");
    for (const std::string infinite : {"inf", "-Inf", "Infinity", "1e999"}) {
        CHECK_ERROR(read_text("y,x\na,1\nb," + infinite + "\n"),
                    "line 3, column 2 ('x'): '" + infinite + "' is infinite");
    }
    for (const int stray : {0, 333, 499}) {
        const auto row = [&](int i) { return Texts{noise(i), i == stray ? "n.d." : noise(i + 1)}; };
        CHECK_ERROR(read_text(table_of("y,x", 500, row)), "line " + str(stray + 2) + ", column 2 ('x'): 'n.d.'");
        CHECK_ERROR(read_text(table_of("x,y", 500, row)), "give ReadOptions::task = Task::classification");
    }
    CHECK_ERROR(read_text(table_of("y,x", 30, [](int i) { return Texts{noise(i), str(i) + " kg"}; })),
                "'0 kg' is not a number");
    CHECK_ERROR(read_text("y,x\na,(1.5)\nb,(2)\na,3\n"), "'(1.5)' is a number formatted for display");
    CHECK_ERROR(read_text("y,u,v\n%,kg,m\n1.5,2,3\n2.5,3,4\n"), "If that row gives units");
    const auto censored = [](int i) { return Texts{noise(i), i % 3 == 0 ? str(i) + ".5" : "<LOD"}; };
    CHECK_ERROR(read_text(table_of("y,x", 60, censored)), "'<LOD' is not a number");
    CHECK_ERROR(read_text("y,x\na,5%\nb,7%\n"), "'5%' is a number formatted for display");
    CHECK_ERROR(read_text("y,g,x\na,p,1\nb,,2\n", {.target = "y", .group = "g"}),
                "line 3, column 2 ('g'): the group is missing");
    CHECK(labels_of(read_text("y,x\nInf,1\nCtrl,2\nInf,3\n")) == Texts{"Inf", "Ctrl", "Inf"});
}

TEST_CASE("text is coded one-hot, in sorted order") {
    const Dataset data = read_text("y,colour,x,blank\na,red,1,\nb,blue,2,\na,NA,3,\nb,red,4,\n");
    CHECK(data.source().features == Texts{"colour=blue", "colour=red", "colour=(missing)", "x"});
    CHECK(holds(data.features(), {0, 1, 0, 1, 1, 0, 0, 2, 0, 0, 1, 3, 0, 1, 0, 4}));
    CHECK_CONTAINS(notices_of(data), "1 cell is missing, in colour");
    CHECK_CONTAINS(notices_of(data), "Left out for being empty: blank");
    CHECK(read_text("y,n\na,10\nb,2\na,3+\n", {.target = "y", .categorical = {"n"}}).features().cols == 3);
}

TEST_CASE("ids and dates are left out, and repeating ids group the rows") {
    const std::string text = table_of("y,tube,vial,day,x", 24, [](int i) {
        return Texts{i < 12 ? "a" : "b", "t" + str(i / 2), "v" + str(i), "2024-03-0" + str(i % 3 + 1), noise(i)};
    });
    const Dataset data = read_text(text);
    CHECK(data.source().features == Texts{"x"});
    CHECK(data.source().group == "tube");
    CHECK_CONTAINS(notices_of(data), "Left out 'vial', which looks like an id");

    CHECK_CONTAINS(notices_of(data), "Left out 'day', which holds dates");
    CHECK(read_text(text, {.target = "y", .categorical = {"tube"}}).features().cols == 13);
}

TEST_CASE("columns that count rows, restate the target or hold a code are found") {
    const auto remarks = [](bool classes, const std::function<std::string(int)>& cell) {
        const std::string text = table_of("y,x,z", 40, [&](int i) {
            const int amount = i * 17 % 41;
            return Texts{classes ? std::string(amount < 20 ? "low" : "high") : str(amount) + ".5", noise(i), cell(i)};
        });
        const std::string stop = error_of([&] { read_text(text); });
        return stop.empty() ? notices_of(read_text(text)) + warnings_of(read_text(text)) : stop;
    };
    const auto amount = [](int i) { return i * 17 % 41; };
    CHECK(remarks(true, [](int i) { return noise(i + 5); }).empty());
    CHECK(remarks(false, [](int i) { return str(i % 3); }).empty());
    CHECK_CONTAINS(remarks(true, [](int i) { return str(i + 1); }), "numbering the rows or samples: 'z'");
    CHECK_CONTAINS(remarks(true, [](int i) { return str(i * 7 % 40); }), "numbering the rows or samples: 'z'");
    // Pairs that do not share their target may be a measured amount.
    CHECK(remarks(true, [](int i) { return str(i / 2); }).empty());
    CHECK_CONTAINS(remarks(true, [&](int i) { return str(amount(i) < 20 ? 1 : 2); }), "'z' restates the target 'y'");
    CHECK_CONTAINS(remarks(true, [&](int i) { return amount(i) < 20 ? "L" : "H"; }), "'z' restates");
    CHECK_CONTAINS(remarks(true, [&](int i) { return str(amount(i)) + ".25"; }), "Each class has its own range");
    CHECK_CONTAINS(remarks(false, [&](int i) { return str(-amount(i) * amount(i)); }), "'z' restates");
    CHECK_CONTAINS(remarks(false, [&](int i) { return amount(i) < 20 ? "L" : "H"; }), "'z' restates");
    CHECK_CONTAINS(remarks(true, [](int i) { return i % 9 == 0 ? "-999" : noise(i); }),
                   "give FileFormat::missing = -999");
    CHECK_ERROR(read_text("id,y,x\np,1.5,2\nq,2,1\nTotal,3.5,3\n"), "line 4: the last row is called 'Total'");
}

TEST_CASE("labels that nearly agree are one") {
    CHECK(labels_of(read_text("y,x\nitaly,1\nItaly,2\nItaly,3\n")) == Texts(3, "Italy"));
    for (const std::string other : {"ESPA\u00d1A", "Espan\u0303a", "Espa\u00f1a.", "\uff25spa\u00f1a"}) {
        CHECK(read_text("y,x\nEspa\u00f1a,1\n" + other + ",2\n").observations().classes.size() == 1);
    }
    const Dataset spaced = read_text("y,x\nItaly,1\nItaly ,2\nSpain,3\n");
    CHECK(spaced.observations().classes == Texts{"Italy", "Spain"});
    CHECK_CONTAINS(notices_of(spaced), "'Italy' differ only in the spaces around them");
    CHECK(labels_of(read_text("y,x\n1.0,1\n+1,2\n-1.000e+00,3\n-1,4\n")) == Texts{"1", "1", "-1", "-1"});
    const std::string digits = "y,g,x\na,1.1,1\nb,1.10,2\na,007,3\n";
    CHECK_ERROR(read_text(digits, {.target = "y", .group = "g"}), "lookalikes");
    CHECK(
        read_text(digits, {.target = "y", .group = "g", .format = {.accept = {"lookalikes"}}}).observations().groups ==
        Texts{"1.1", "1.10", "007"});
}

TEST_CASE("a few whole numbers are classes, unless the task says otherwise") {
    const std::string few = table_of("y,x", 12, [](int i) { return Texts{str(i % 3), noise(i)}; });
    CHECK(read_text(few).task() == Task::classification);
    CHECK_CONTAINS(notices_of(read_text(few)), "ReadOptions::task = Task::regression overrules");
    CHECK(read_text(few, {.target = "y", .task = Task::regression}).task() == Task::regression);
    CHECK(read_text("y,x\n1,1\n2,2\n2,3\n4,4\n5,5\n").task() == Task::regression);
    CHECK(read_text("y,x\n0.5,1\n1.5,2\n0.5,3\n1.5,4\n").task() == Task::regression);
    CHECK_ERROR(read_text("y,x\na,1\nb,2\n", {.target = "y", .task = Task::regression}), "'a' is not a number");
    const auto many = [](int i) { return Texts{"c" + str(i / 2), noise(i)}; };
    CHECK_ERROR(read_text(table_of("y,x", 2002, many)), "1001 classes; the limit is 1000");
}

TEST_CASE("times are numbers or dates") {
    const auto times = [](const Texts& cells) {
        const std::string text =
            table_of("y,t,x", 2, [&](int i) { return Texts{noise(i), cells[static_cast<std::size_t>(i)], "1"}; });
        return read_text(text, {.target = "y", .time = "t"}).observations().times;
    };
    CHECK(times({"3", "1.5"}) == std::vector{3.0, 1.5});
    // As `date -u +%s` gives them.
    CHECK(times({"2024-02-29", "2024-03-01T01:30:00.5+01:00"}) == std::vector{1709164800.0, 1709253000.5});
    CHECK(times({"29.02.2024", "01.03.2024 00:30"}) == std::vector{1709164800.0, 1709253000.0});
    CHECK(times({"2/29/2024", "3/1/2024 12:30 AM"}) == std::vector{1709164800.0, 1709253000.0});
    CHECK_ERROR(times({"01/02/2024", "02/02/2024"}), "either the day or the month may come first");
    CHECK_ERROR(times({"2024-02-28", "2024-02-30"}), "line 3, column 2 ('t'): '2024-02-30' is not a number or a date");
    CHECK_ERROR(times({"1", "NA"}), "the time is missing");
}

TEST_CASE("test and new files are matched by name, and coded as the data is") {
    const TempFolder folder;
    const DataFile file(folder.write("train.csv", "y,colour,900.5,x\n0,red,1,2\n1,blue,3,4\n1,red,5,6\n"),
                        {.target = "y"});
    CHECK(file.data().source().name == "train");

    const Dataset test =
        file.read_matching(folder.write("test.csv", "X;extra;900,50;Y;colour\n7,5;u;8;1,0;red\n1;v;2;2;teal\n"));
    CHECK(holds(test.features(), {0, 1, 8, 7.5, 0, 0, 2, 1}));
    CHECK(labels_of(test) == Texts{"1", "2"});
    CHECK_CONTAINS(warnings_of(test), "test.csv: 'colour' has values that the training data lacks");

    CHECK_ERROR(file.read_matching(folder.write("short.csv", "y,color,900.5,x\n0,red,1,2\n")),
                "colour. Did you mean 'color'?");

    const std::string fresh_path = folder.write("new.csv", "x,tube,colour,900.5\n1,007b,blue,\n2,k2,red,4\n");
    const NewRows fresh = file.read_new(fresh_path);
    CHECK(holds(fresh.features(), {1, 0, gap, 1, 0, 1, 4, 2}));
    CHECK(fresh.id_column == "tube");
    CHECK(fresh.ids == Texts{"007b", "k2"});
    CHECK_ERROR(file.read_matching(fresh_path), "has no column 'y'");
}

TEST_CASE("files without names are matched by position") {
    const TempFolder folder;
    const DataFile file(folder.write("train.tsv", "0\t1.5\t2\n1\t3\t4\n0\t5\t7\n"), {.target = "1"});
    CHECK(holds(file.read_matching(folder.write("test.tsv", "1\t8\t9\n")).features(), {8, 9}));
    CHECK(holds(file.read_new(folder.write("new.tsv", "8\t9\n")).features(), {8, 9}));
    CHECK_ERROR(file.read_new(folder.write("wide.tsv", "1\t2\t3\t4\n")), "has 4 columns, and the training data has 3");
}

TEST_CASE("a splits file counts the file's rows, also those that were left out") {
    const TempFolder folder;
    const Dataset data = read_text("y,x\na,1\nNA,2\nb,3\na,4\nNA,5\n");
    const auto splits = [&](const std::string& lines, const Dataset& of) {
        return read_splits(folder.write("splits.csv", "repeat,fold,row,role\n" + lines), of);
    };
    const CustomSplits plan = splits(
        "1,0,0,test\n1,0,2,train\n0,0,3,train\n0,0,0,train\n0,0,3,train\n0,0,1,train\n"
        "0,0,2,test\n0,0,4,test\n0,1,0,train\n0,1,3,test\n",
        data);
    CHECK(plan.folds == std::vector<std::size_t>{2, 1});
    const Split first = plan.make(0, 0);
    CHECK(first.train == std::vector<Index>{0, 2});
    CHECK(first.counts == std::vector<Index>{1, 2});
    CHECK(first.test == std::vector<Index>{1});

    const Dataset whole = read_text("y,x\na,1\nb,2\n");
    CHECK_ERROR(splits("0,0,1,train\n0,0,2,test\n", whole), "line 3: the data has no row 2. Rows count from 0");
    CHECK_ERROR(splits("0,0,0,train\n0,0,0,test\n", whole), "both trains and tests on row 0");
    CHECK_ERROR(splits("0,0,0,train\n", whole), "repeat 0, fold 0: the split has no test rows");
    CHECK_ERROR(splits("0,0,0,train\n0,0,1,valid\n", whole), "line 3, column 4 ('role'): the role is 'valid'");
    CHECK_ERROR(splits("0,0,-1,train\n", whole), "expected a whole number");

    std::string too_many;
    for (std::size_t repeat = 0; repeat <= io::read_limits::splits; ++repeat) {
        too_many += std::to_string(repeat) + ",0,0,test\n";
    }
    CHECK_ERROR(splits(too_many, whole), "line 1000002: the file has more than the limit of 1000000 splits");
}

}  // namespace
}  // namespace foldspan::test
