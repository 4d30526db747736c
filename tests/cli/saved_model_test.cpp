#include "io/formats/table.hpp"
#include "support/check.hpp"
#include "support/files.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace foldspan::test {
namespace {

using Texts = std::vector<std::string>;

const std::string grade = " data/tecator.csv --target grade --ignore fat --group sample ";

ShellResult done(const std::string& arguments) {
    ShellResult result = shell("foldspan " + arguments);
    REQUIRE_MESSAGE(result.status == 0, arguments, "\n", result.err);
    return result;
}

/// y = 1 + 2 x 900 + 3 x 904, and 10 more at the site q. The mark of a gap is -200.
struct LineModel {
    TempFolder folder;
    std::string path = folder.path("line.json");

    explicit LineModel(const std::string& flags = "") {
        std::string table = "y,site,900,902,904\n";
        for (int row = 0; row < 40; ++row) {
            table += std::to_string(1 + 2 * (row % 5) + 3 * (row % 7) + 10 * (row % 2)) +
                     (row % 2 == 0 ? ",p," : ",q,") + std::to_string(row % 5) + "," + std::to_string(row % 3) + "," +
                     std::to_string(row % 7) + "\n";
        }
        const std::string data = folder.write("line.csv", table);
        done("fit " + data + " --target y --task regression --missing -200 --model 'ridge(alpha=1e-9)' --save " + path +
             flags);
        std::filesystem::remove(data);
    }

    [[nodiscard]] std::string command(const std::string& rows) const {
        return "predict " + path + " --new " + folder.write("new.csv", rows);
    }
    [[nodiscard]] io::Table predict(const std::string& rows, const std::string& flags = "") const {
        return io::Table::parse(done(command(rows) + flags).out, "output");
    }
    [[nodiscard]] double error(const std::string& rows, const std::vector<double>& expected,
                               const std::string& flags = "") const {
        return max_difference(predict(rows, flags).numbers(1), expected);
    }
};

TEST_CASE("a saved model finds its columns by name or place on the axis, and codes them as in training") {
    const LineModel model;
    CHECK(model.error("site,900,902,904\nq,1,1,2\n", {19}) < 1e-6);
    CHECK(model.error("904;extra;902;Site;900\n2,5;7;1;p;1\n2,5;7;1;q;1\n", {10.5, 20.5}) < 1e-6);
    const std::string rounded = "NIR.904.01 nm,NIR.901.99 nm,NIR.900.02 nm,site\n2,1,1,p\n";
    CHECK(model.error(rounded, {9}) < 1e-6);
    CHECK_CONTAINS(done(model.command(rounded)).err, "3 columns were matched by place on the axis");
    CHECK(model.error("p,1,1,2\n", {9}, " --header no") < 1e-6);
    CHECK(model.error("name,a,b\nsite,p,q\n900,1,1\n902,1,1\n904,2,2\n", {9, 19}, " --transpose") < 1e-6);

    CHECK_CONTAINS(refusal(model.command("site,901,903,905\np,1,1,2\n")), "lacks 3 feature columns");
    CHECK_CONTAINS(refusal(model.command("900,902,904\n1,1,2\n")), "site");
    CHECK_CONTAINS(done(model.command("site,900,902,904\nr,1,1,2\n")).err, "values that the training data lacks");
}

TEST_CASE("predictions name their rows, flag them, and can be given for each sample") {
    const LineModel model;
    const std::string rows =
        "id,jar,site,900,902,904\nr1,A,p,1,1,2\nr2,B,p,1,-200,2\nr3,A,p,3,1,2\nr4,C,p,,,\nr5,D,p,90,1,2\n";
    const io::Table each = model.predict(rows);
    CHECK(each.names() == Texts{"row", "prediction", "low", "high", "id", "flag", "distance"});
    CHECK(each.texts(5) == Texts{"", "missing-values", "", "missing-values", "unlike-training"});
    CHECK_CONTAINS(done(model.command(rows)).out, "\n3,,,,r4,missing-values,\n");
    CHECK(model.predict(rows, " --id jar").texts(4) == Texts{"A", "B", "A", "C", "D"});

    const io::Table jars = model.predict(rows, " --group jar");
    CHECK(jars.texts(0) == Texts{"0", "1", "3", "4"});
    CHECK(jars.texts(4) == Texts{"A", "B", "C", "D"});
    CHECK(difference(jars.numbers(1).front(), 11) < 1e-6);
    CHECK_CONTAINS(refusal(model.command(rows) + " --group jars"), "Did you mean 'jar'");
}

TEST_CASE("fit writes a linear model's coefficients, and can leave out the intervals") {
    const TempFolder folder;
    const LineModel model(" --method none --coefficients " + folder.path("c.csv"));
    const io::Table table = io::Table::read(folder.path("c.csv"));
    CHECK(table.names() == Texts{"feature", "y"});
    CHECK(table.texts(0) == Texts{"(intercept)", "site=p", "site=q", "900", "902", "904"});
    CHECK(max_difference(table.numbers(1), std::vector<double>{6, -5, 5, 2, 0, 3}) < 1e-4);
    CHECK(model.predict("site,900,902,904\nq,1,1,2\n").texts(2) == Texts{""});
}

TEST_CASE("classes are predicted alike from data and from a saved model, and their names stay text") {
    const TempFolder folder;
    const std::string model = "--model 'snv | plsda(probability=true)' ";
    done("fit" + grade + model + "--save " + folder.path("m.json"));
    const std::string saved = done("predict " + folder.path("m.json") + " --new data/tecator.csv").out;
    CHECK(saved.starts_with("row,prediction,sample,prob_fatty,prob_lean,set,flag,distance\n0,fatty,s001,"));
    CHECK(saved == done("predict" + grade + model + "--new data/tecator.csv").out);

    const std::string odd = folder.write("odd.csv", "y,x\n=a,1\nb|c,5\n=a,2\nb|c,6\n=a,1.5\nb|c,7\n");
    const std::string out = done("predict " + odd + " --target y --model 'ridge(alpha=1)' --new " + odd).out;
    CHECK(out.starts_with("row,prediction,score_=a,score_b|c,set,flag,distance\n0,'=a,"));
    CHECK_CONTAINS(out, ",'=a|b\\|c,,");
}

TEST_CASE("run saves its leader with the score that it reports, and scores sets") {
    const TempFolder folder;
    const std::string run = "run" + grade + "--model baseline --model 'plsda(components=8)' --repeats 2 --json - ";
    const auto result = nlohmann::json::parse(done(run + "--prediction-interval 0.9 --save " + folder.path("m.json") +
                                                   " --predictions " + folder.path("p.csv"))
                                                  .out);
    const auto saved = nlohmann::json::parse(read_file(folder.path("m.json")));
    const auto& metrics = result.at("models").at(1).at("metrics");
    CHECK(saved.at("name") == "plsda(components=8)");
    CHECK(saved.at("level") == 0.9);
    CHECK(saved.at("validation").at("score").at("low") == metrics.at("accuracy").at("low"));
    CHECK(saved.at("data").at("checksum") == result.at("data").at("checksum"));
    CHECK_CONTAINS(done("predict " + folder.path("m.json") + " --new data/tecator.csv").err,
                   "its validated accuracy is 0.9");

    const io::Table lines = io::Table::read(folder.path("p.csv"));
    const Texts models = lines.texts(lines.column("model"));
    const Texts truths = lines.texts(lines.column("truth"));
    const Texts sets = lines.texts(lines.column("set"));
    double covered = 0;
    for (std::size_t line = 0; line < lines.rows(); ++line) {
        covered += models[line] != "baseline" && sets[line].find(truths[line]) != std::string::npos ? 1.0 / 430 : 0;
    }
    CHECK(difference(metrics.at("set_coverage").at("estimate"), covered) < 1e-12);
    const auto scored = nlohmann::json::parse(done("score " + folder.path("p.csv") + " --json -").out);
    CHECK(scored.at("models").at(1).at("metrics").at("accuracy").at("estimate") ==
          metrics.at("accuracy").at("estimate"));
}

TEST_CASE("flags that cannot apply to saving or to a saved model are refused") {
    const LineModel model;
    const std::string predict = model.command("site,900,902,904\nq,1,1,2\n");
    const std::string other = model.folder.path("other.json");
    CHECK_CONTAINS(refusal(predict + " --level 0.8"), "--level is settled when a model is fitted");
    CHECK_CONTAINS(refusal(predict + " --predictions " + model.path), "would replace the input");
    CHECK_CONTAINS(refusal("predict data/tecator.csv --new data/tecator.csv"), "exactly one --model");
    CHECK_CONTAINS(refusal("predict data/tecator.csv --new " + model.path), "the saved model comes first");
    CHECK_CONTAINS(refusal("predict " + model.path + " data/tecator.csv"), "--new today.csv");
    CHECK_CONTAINS(refusal("fit" + grade + "--model plsda"), "needs --save");
    CHECK_CONTAINS(refusal("fit" + grade + "--model plsda --save data/tecator.csv"), "would replace the input");
    CHECK_CONTAINS(refusal("run" + grade + "--save " + other + " --json " + other), "both write to");
    CHECK_CONTAINS(refusal("run" + grade + "--save -"), "standard output");
    CHECK_CONTAINS(refusal("run" + grade + "--save " + other + " --method cqr"), "such as boost");
    CHECK_CONTAINS(refusal("run" + grade + "--save " + other + " --shard 0/2 --checkpoint " + model.folder.path("c")),
                   "without --shard");
    CHECK_FALSE(std::filesystem::exists(other));

    CHECK_CONTAINS(refusal("fit" + grade + "--model 'forest(trees=2)' --save " + other + " --coefficients -"),
                   "not linear");
    CHECK(std::filesystem::exists(other));
}

TEST_CASE("every classifier can be saved though a fold lacks a class") {
    const TempFolder folder;
    std::string table = "kind,x\nrare,50\n";
    for (int row = 0; row < 30; ++row) {
        table += (row < 15 ? "low," : "high,") + std::to_string(row) + "\n";
    }
    const std::string fit =
        "fit " + folder.write("kinds.csv", table) + " --target kind --save " + folder.path("m.json");
    const std::string predict = "predict " + folder.path("m.json") + " --new " + folder.write("new.csv", "x\n1\n");
    for (const char* model : {" --model boost", " --model forest", " --model logistic", " --model enet", " --model lda",
                              " --model svm", " --model knn", " --model plsda", " --model ridge"}) {
        done(fit + model);
        CHECK_CONTAINS(done(predict).out, "\n0,low,");
    }
}

}  // namespace
}  // namespace foldspan::test
