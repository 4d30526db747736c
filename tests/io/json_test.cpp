#include "support/check.hpp"
#include "support/files.hpp"

#include <foldspan/error.hpp>
#include <foldspan/json.hpp>
#include <foldspan/random.hpp>
#include <foldspan/report.hpp>

#include <bit>
#include <cmath>
#include <sstream>

using namespace foldspan;

namespace {

// These two files did not come from the writer, and hold every key of format 1. They must never change.
constexpr const char* run_file = "tests/io/format1_run.json";
constexpr const char* compare_file = "tests/io/format1_compare.json";

std::string replaced(std::string text, std::string_view from, std::string_view to) {
    const std::size_t at = text.find(from);
    REQUIRE(at != std::string::npos);
    return text.replace(at, from.size(), to);
}

void make_every_report(const Result& result) {
    std::ostringstream out;
    out << text_report(result) << html_report(result) << methods_text(result);
    for (const std::string& name : table_names(result)) {
        write_table(out, result, name, TableFormat::latex);
    }
}

}  // namespace

TEST_CASE("json: a format 1 result opens whole") {
    const Result result = read_json(run_file);
    CHECK(to_json(result) == test::read_file(run_file));

    CHECK(result.data.groups == 10);
    CHECK(result.data.task == Task::classification);
    CHECK(result.data.unit == "µg");
    CHECK(result.plan.redrawn == 7);
    CHECK(result.statistics.seed == UINT64_MAX);
    REQUIRE(result.models.size() == 2);
    const ModelResult& model = result.models[0];
    CHECK(model.metric("accuracy").low == 0.75);
    CHECK(model.metric("accuracy").point632_plus == 0.92);
    CHECK(model.metric("accuracy").train_per_split == std::vector{1.0, 0.96, 0.99, 0.97});
    CHECK(std::isnan(model.metric("log_loss").estimate));
    CHECK(model.metric("log_loss").better == Better::lower);
    CHECK(model.per_class.at(1).name == "Syr");
    CHECK(model.per_class.at(1).recall.estimate == 0.88);
    CHECK(model.confusion.at(1).at(1) == 14);
    CHECK(model.tuning.at(0).chosen.at(0).text == "8");
    CHECK(model.permutation.value().p == 0.25);
    CHECK(std::isnan(result.models[1].metric("accuracy").per_split.at(1)));
    CHECK(result.comparisons.at(0).p_adjusted == 0.125);
    CHECK(result.winner.value().estimate == 0.88);
    CHECK(result.run.fallbacks == 1);
}

TEST_CASE("json: a format 1 comparison across data sets opens whole") {
    const Result result = read_json(compare_file);
    CHECK(to_json(result) == test::read_file(compare_file));
    CHECK(result.across.value().friedman_statistic == 10);
    CHECK(result.across.value().scores.at(4).at(2) == 0.82);
}

TEST_CASE("json: every finite number reads back exactly, and the others are null") {
    Result result;
    std::vector<double>& numbers = result.models.emplace_back().metrics.emplace_back().per_split;
    numbers = {0.1, -0.0, HUGE_VAL, -HUGE_VAL, undefined, 5e-324, 1.7976931348623157e308, 0x1p63, 0x1p64, -0x1p63};
    Random random(1);
    for (int i = 0; i < 50000; ++i) {
        numbers.push_back(std::bit_cast<double>(random.next()));
    }
    const std::string text = to_json(result);
    CHECK(text.find("[0.1, 0, null, null, null, 5e-324, ") != std::string::npos);

    const Result again = from_json(text);
    CHECK((to_json(again) == text));
    const auto kept = [](double written, double read) {
        return std::isfinite(written) ? read == written : std::isnan(read);
    };
    const std::vector<double>& read = again.models.at(0).metrics.at(0).per_split;
    CHECK(std::equal(numbers.begin(), numbers.end(), read.begin(), read.end(), kept));
}

TEST_CASE("json: any bytes in a name give valid JSON") {
    Result result;
    result.data.name = std::string("a\"b\\c\n\x1b\x7f é 🙂") + '\0';
    result.data.target = "caf\xe9 \xed\xa0\x80 \xf0\x9f";
    for (int byte = 0; byte < 256; ++byte) {
        result.warnings.emplace_back(2, static_cast<char>(byte));
    }
    const std::string text = to_json(result);
    const Result again = from_json(text);
    CHECK(again.data.name == result.data.name);
    CHECK(again.data.target == R"(caf\xe9 \xed\xa0\x80 \xf0\x9f)");
    CHECK(to_json(again) == text);
}

TEST_CASE("json: data without groups has null for them") { CHECK_CONTAINS(to_json({}), R"("groups": null)"); }

TEST_CASE("json: keys of later versions are ignored") {
    const std::string text = test::read_file(run_file);
    CHECK(to_json(from_json(replaced(text, R"("rows")", R"("later": [1, {"a": true}], "rows")"))) == text);
}

TEST_CASE("json: a damaged, foreign or newer file is refused with the cause") {
    const std::string text = test::read_file(run_file);
    CHECK_ERROR(from_json(""), "not valid JSON");
    CHECK_ERROR(from_json("a,b\n1,2\n"), "line 1, column 1");
    CHECK_ERROR(from_json(text.substr(0, 1000)), "cut short");
    CHECK_ERROR(from_json(text + text), "not valid JSON");
    for (const char* foreign : {"null", "3", "[]", "{}", R"({"format": "png"})"}) {
        CHECK_ERROR(from_json(foreign), "not a foldspan result");
    }
    CHECK_ERROR(from_json(std::string(1000000, '[')), "nested too deeply");
    CHECK_ERROR(from_json(R"({"format": 2})"), "newer foldspan");
    CHECK_ERROR(from_json(R"({"format": 1})"), "data is missing");
    CHECK_ERROR(from_json(replaced(text, R"("rows": 20)", R"("rows": -1)")), "data.rows should be a whole number");
    CHECK_ERROR(from_json(replaced(text, R"("kfold")", R"("jackknife")")), "plan.kind should be one of kfold");
    CHECK_ERROR(from_json(replaced(text, "[1, 0.8,", R"([1, "x",)")), "models[0].metrics.accuracy.per_split");
    CHECK_ERROR(from_json(replaced(text, "[22, 2]", "[22]")), "models[0].confusion has 1 entry, not 2");
    CHECK_ERROR(from_json(replaced(text, "[22, 2]", "[22, 2.5]")), "whole numbers");
    CHECK_ERROR(read_json("no/such.json"), "cannot read no/such.json");
    CHECK_ERROR(read_json("tests"), "tests");
    CHECK_ERROR(read_json("data/tecator.csv"), "data/tecator.csv: not valid JSON");
}

TEST_CASE("json: whatever value is altered, the file is refused or can be reported") {
    std::size_t reported = 0;
    std::size_t refused = 0;
    for (const char* file : {run_file, compare_file}) {
        const std::string text = test::read_file(file);
        for (std::size_t at = text.find_first_of(":[,"); at != std::string::npos;
             at = text.find_first_of(":[,", at + test::stride)) {
            const std::size_t end = text.find_first_of(",]\n", at + 1);
            for (const char* value : {"null", "0", "-1e308", "1e308", "1e-320", "18446744073709551615", "[]", "\"\""}) {
                const std::string altered = text.substr(0, at + 1) + value + text.substr(end);
                ++(test::error_of([&] { make_every_report(from_json(altered)); }).empty() ? reported : refused);
            }
        }
    }
    CHECK(reported > 500 / test::stride);
    CHECK(refused > 500 / test::stride);
}
