#include "base/text.hpp"
#include "support/check.hpp"
#include "support/files.hpp"

#include <nlohmann/json.hpp>

namespace foldspan::test {
namespace {

using Texts = std::vector<std::string>;
using nlohmann::json;

/// oil = 1 + 2 x 900, and starch = 3 x 906, which every fifth row lacks.
struct Grain {
    TempFolder folder;
    std::string path;

    Grain() {
        std::string table = "oil,starch,kind,900,902,904,906\n";
        for (int row = 0; row < 40; ++row) {
            const auto cell = [](int value) { return std::to_string(value + 0.25) + ","; };
            table += std::to_string(1.5 + 2 * (row % 9)) + "," +
                     (row % 5 == 0 ? "" : std::to_string(0.75 + 3 * (row % 11))) + (row % 2 == 0 ? ",p," : ",q,") +
                     cell(row % 9) + cell(row % 4) + cell(row % 7) + std::to_string(row % 11 + 0.25) + "\n";
        }
        path = folder.write("grain.csv", table);
    }

    [[nodiscard]] ShellResult run(const std::string& flags) const {
        return shell("foldspan run " + path +
                     " --features 900..906 --model 'ridge(alpha=1e-9)' --folds 4 --repeats 1 " + "--accept restates " +
                     flags);
    }
    [[nodiscard]] json result(const std::string& flags) const {
        const ShellResult done = run(flags + " --json -");
        REQUIRE_MESSAGE(done.status == 0, done.err);
        return json::parse(done.out);
    }
    [[nodiscard]] std::string refusal(const std::string& flags) const {
        const ShellResult done = run(flags);
        CHECK(done.status == 2);
        return done.err;
    }
};

}  // namespace

TEST_CASE("--targets evaluates each target on its own rows, and saves one model of all") {
    const Grain grain;
    const std::string model = grain.folder.path("model.json");
    const json result = grain.result("--targets oil..starch --save " + model);
    CHECK(result["problems"]["names"] == Texts{"oil", "starch"});
    CHECK(result["results"][0]["data"]["rows"] == 40);
    CHECK(result["results"][1]["data"]["rows"] == 32);

    const std::string rows = grain.folder.write("new.csv", "900,902,904,906\n4,1,2,5\n");
    const std::string out = shell("foldspan predict " + model + " --new " + rows).out;
    CHECK_CONTAINS(out, "row,prediction_oil,low_oil,high_oil,prediction_starch,low_starch,high_starch,flag,distance\n");
    const Texts cells = to_list(out.substr(out.find('\n') + 1), ',');
    CHECK(std::stod(cells.at(1)) == doctest::Approx(9));
    CHECK(std::stod(cells.at(4)) == doctest::Approx(15));
}

TEST_CASE("--scan and --scan-file find the columns that hold the target") {
    const Grain grain;
    const json scan = grain.result("--target oil --scan 2:1")["problems"];
    CHECK(scan["names"] == Texts{"900..902", "902..904", "904..906"});
    CHECK(scan["positions"] == std::vector{901, 903, 905});
    CHECK(scan["best"]["name"] == "900..902");
    for (const char* text :
         {"set,column\nmiddle,902..904\nends,900\nends,906\n",
          "\xef\xbb\xbfSet;Column\r\nmiddle;902\r\nends;906\r\nMiddle;904\r\nmiddle;904\r\nends;900\r\n"}) {
        const json sets = grain.result("--target oil --scan-file " + grain.folder.write("sets.csv", text))["problems"];
        CHECK(sets["names"] == Texts{"middle", "ends"});
        CHECK(sets["best"]["columns"] == std::vector{0, 3});
    }
}

TEST_CASE("predictions of several problems are not scored as if they were of one") {
    const Grain grain;
    const std::string predictions = grain.folder.path("predictions.csv");
    CHECK(grain.run("--targets oil,starch --predictions " + predictions).status == 0);
    const ShellResult scored = shell("foldspan score " + predictions);
    CHECK(scored.status == 2);
    CHECK_CONTAINS(scored.err, "'problem'");
    const std::string one = shell("foldspan score " + predictions + " --where problem=starch --json -").out;
    CHECK(json::parse(one)["data"]["rows"] == 32);

    std::string table = "size,shade,x\n";
    for (std::size_t row = 0; row < 30; ++row) {
        table +=
            std::string(row % 2 == 0 ? "big," : "small,") + "pqr"[row % 3] + "," + std::to_string(row * 7 % 11) + "\n";
    }
    const std::string both =
        shell("foldspan run " + grain.folder.write("kinds.csv", table) +
              " --targets size,shade --group none --model lda --json - --predictions " + predictions)
            .out;
    const std::string shade = shell("foldspan score " + predictions + " --where problem=shade --json -").out;
    CHECK(json::parse(shade)["models"][0]["metrics"]["log_loss"]["estimate"] ==
          json::parse(both)["results"][1]["models"][0]["metrics"]["log_loss"]["estimate"]);
}

TEST_CASE("targets and scans that make no sense are refused") {
    const Grain grain;
    CHECK_CONTAINS(grain.refusal("--targets oil,kind"), "all values or all classes");
    CHECK_CONTAINS(grain.refusal("--targets oil,starch --target oil"), "--targets");
    CHECK_CONTAINS(grain.refusal("--targets oil,starch --scan 2"), "takes one target");
    CHECK_CONTAINS(grain.refusal("--target oil --scan 4"), "nothing to scan");
    CHECK_CONTAINS(grain.refusal("--target oil --scan 2:x"), "as in 20 or 20:5");
    CHECK_CONTAINS(
        grain.refusal("--target oil --scan-file " + grain.folder.write("s.csv", "set,column\na,900\nb,oil\n")),
        "line 3");
}

}  // namespace foldspan::test
