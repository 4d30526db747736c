// Rows to predict that differ from the training rows in form or in kind.

#include "cli/faults.hpp"
#include "support/datasets.hpp"

#include <algorithm>

namespace foldspan::test {
namespace {

double flagged_share(const io::Table& predictions) {
    const std::vector<std::string> flags = texts_in(predictions, "flag");
    return static_cast<double>(std::ranges::count(flags, "unlike-training")) / static_cast<double>(flags.size());
}

TEST_CASE("a new row's category is matched regardless of case, and a new value is flagged") {
    const Faults faults;
    const io::Table found = faults.table("predict site.csv --target y --model ridge --new site_new.csv");
    CHECK(difference(numbers_in(found, "prediction").at(1), 49.7) < 0.1);
    CHECK(texts_in(found, "flag") == std::vector<std::string>{"", "", "unlike-training"});

    faults.must("sed -E 's/south/TRUE/; s/north|west/FALSE/' site.csv > bool.csv");
    faults.folder.write("new.csv", "va,vb,site\n0,0,TRUE\n0,0,True\n0,0,False\n");
    const auto answers =
        numbers_in(faults.table("predict bool.csv --target y --model ridge --new new.csv"), "prediction");
    CHECK(answers.at(0) == answers.at(1));
    CHECK(answers.at(0) > answers.at(2) + 10);
}

TEST_CASE("lines that are left out of the training file are samples in another") {
    const Faults faults;
    const std::string data = "units_row.csv --drop-lines 2 --target y --model pls ";
    CHECK(faults.table("predict " + data + "--new new4.csv").rows() == 4);
    faults.folder.write("test.csv", "va,vb,vc,vd,y\n9,9,9,9,27\n10,9,11,9,30\n11,10,9,8,31\n8,11,10,10,26\n");
    CHECK(faults.result("run " + data + "--test test.csv").plan.test_rows == 4);
    faults.must("head -5 units_row.csv > alike.csv");
    CHECK(faults.table("predict " + data + "--new alike.csv").rows() == 3);
}

TEST_CASE("an axis in another unit, and a name that stands twice, stop the prediction") {
    const Faults faults;
    CHECK_CONTAINS(faults.refusal("predict nm.csv --target y --model pls --new new_cm.csv"), "Wavenumber");
    CHECK_CONTAINS(faults.refusal("predict twice.csv --target y --model pls --new twice_new.csv"), "'mass'");
    faults.must("foldspan fit nm.csv --target y --model pls --save model.json");
    CHECK_CONTAINS(faults.refusal("predict model.json --new new_cm.csv"), "Wavenumber");
}

TEST_CASE("a new value in a constant column is flagged") {
    CHECK(texts_in(Faults().table("predict constant.csv --target y --model svm --new constant_new.csv"), "flag") ==
          std::vector<std::string>{"", "unlike-training"});
}

/// Every third sample of a table of spectra goes to new.csv, moved along the axis, and the others to train.csv.
void hold_out_shifted(const Faults& faults, const std::filesystem::path& file, int sample_column, int first_channel,
                      double channels) {
    faults.must(fmt::format(
        R"(awk -F, -v OFS=, 'NR == 1 {{print > "train.csv"; print; next}} !(${3} in n) {{n[${3}] = ++samples}}
               n[${3}] % 3 {{print > "train.csv"; next}}
               {{for (i = {1}; i < NF; ++i) {{step = $(i + 1) - $i; $i += {2} * step}} $NF += {2} * step; print}}' CONVFMT=%.9g {0} > new.csv)",
        std::filesystem::absolute(file).string(), first_channel, channels, sample_column));
}

TEST_CASE("a spectrum that is shifted along its axis is flagged") {
    const Faults faults;
    const auto flagged = [&](const std::string& flags) {
        return flagged_share(faults.table("predict train.csv --group sample --new new.csv " + flags));
    };
    // Tecator's own spectra differ by up to a channel, so only a stricter guard tells such a shift.
    const std::string strict = "--target fat --ignore grade --model pls --guard-level 0.9";
    hold_out_shifted(faults, "data/tecator.csv", 1, 4, 0);
    CHECK(flagged(strict) < 0.2);
    hold_out_shifted(faults, "data/tecator.csv", 1, 4, 1);
    CHECK(flagged(strict) > 0.8);
    if (const auto oils = real_file("olive_oil_ftir")) {
        hold_out_shifted(faults, *oils, 2, 3, 0);
        CHECK(flagged("--target origin --model plsda") < 0.1);
        hold_out_shifted(faults, *oils, 2, 3, 0.05);
        CHECK(flagged("--target origin --model plsda") > 0.9);
    }
}

TEST_CASE("coefficients give the model's own classes, with its threshold") {
    const Faults faults;
    const io::Table rows = io::Table::read(faults.folder.path("threshold.csv"));
    for (const std::string model : {"logistic(c=1,threshold=0.15)", "lda(shrinkage=0.1,threshold=0.9)",
                                    "ridge(alpha=1,probability=true,threshold=0.2)"}) {
        CAPTURE(model);
        faults.must("foldspan fit threshold.csv --target y --coefficients c.csv --save m.json --model '" + model + "'");
        const io::Table table = io::Table::read(faults.folder.path("c.csv"));
        const auto answers = texts_in(faults.table("predict m.json --new threshold.csv"), "prediction");
        for (std::size_t row = 0; row < rows.rows(); ++row) {
            const auto score = [&](const char* label) {
                const std::vector<double> weights = numbers_in(table, label);
                return weights.at(0) + weights.at(1) * rows.numbers(0)[row] + weights.at(2) * rows.numbers(1)[row];
            };
            CHECK(answers.at(row) == (score("yes") > score("no") ? "yes" : "no"));
        }
    }
}

TEST_CASE("a row is flagged where its distance passes 1, and a lower guard level flags more of another meat") {
    const Faults faults;
    CHECK_CONTAINS(faults.refusal("fit site.csv --target y --model ridge --save m.json --guard-level 95"),
                   "--guard-level");
    const auto meats = real_file("fresh_meat_ftir");
    if (!meats) {
        return;
    }
    faults.must(
        fmt::format("grep -v ^Pork, {0} > birds.csv && sed -n '1p; /^Pork,/p' {0} > pork.csv", meats->string()));
    const std::string predict = "predict birds.csv --target meat --group sample --model plsda --new pork.csv";
    const io::Table found = faults.table(predict);
    for (std::size_t row = 0; row < found.rows(); ++row) {
        CHECK((numbers_in(found, "distance")[row] > 1) == !texts_in(found, "flag")[row].empty());
    }
    CHECK(flagged_share(found) > 0.5);
    CHECK(flagged_share(faults.table(predict + " --guard-level 0.9")) > flagged_share(found));
}

TEST_CASE("saving a model that holds training rows says so") {
    const Faults faults;
    const auto says_so = [&](const std::string& command, const std::string& model) {
        const ShellResult done =
            faults.sh(fmt::format("foldspan {} site.csv --target y --save m.json --model '{}'", command, model));
        REQUIRE(done.status == 0);
        return done.err.find("holds rows of the training data") != std::string::npos;
    };
    for (const char* model : {"knn(k=3)", "svm(c=1,relative_gamma=1)", "impute(method=knn) | ridge"}) {
        CHECK(says_so("fit", model));
    }
    CHECK(says_so("run", "knn(k=3)"));
    CHECK_FALSE(says_so("fit", "ridge"));
}

}  // namespace
}  // namespace foldspan::test
