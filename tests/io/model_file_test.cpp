#include "io/saved/model_file.hpp"
#include "io/formats/table.hpp"
#include "support/reference.hpp"
#include "support/runs.hpp"

#include <foldspan/linear.hpp>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <sstream>

namespace foldspan::test {
namespace {

std::string text_of(const FittedModel& model) {
    std::ostringstream out;
    model.save(out);
    return out.str();
}

FittedModel loaded(const std::string& text, const Registry& registry = {}) {
    const TempFolder folder;
    return FittedModel::load(folder.write("model.json", text), registry);
}

bool same_answers(const PredictedRows& a, const PredictedRows& b) {
    return a.prediction == b.prediction && a.scores == b.scores && a.sets == b.sets && a.flags == b.flags &&
           (std::isnan(a.low[0]) ? std::isnan(b.low[0]) : a.low == b.low && a.high == b.high);
}

bool is_new(Index row) { return row % 5 == 0; }

/// Tecator as tests/reference/refits.py has it.
Dataset tecator(bool classes, bool gaps) {
    const Dataset fat = real_data("tecator", "fat").value();
    Matrix features(215, 100);
    for (std::size_t cell = 0; cell < features.rows() * features.cols(); ++cell) {
        features.data()[cell] = gaps && cell % 97 == 0 ? undefined : fat.features().data[cell];
    }
    std::vector<int> thirds;
    for (const double value : fat.observations().targets) {
        thirds.push_back((value >= 10 ? 1 : 0) + (value >= 25 ? 1 : 0));
    }
    return classes ? classes_of(features, thirds) : values_of(features, fat.observations().targets);
}

FittedModel small_model() {
    const TempFolder folder;
    const std::string table = "y,site,900,902,904\na,p,1,2,4\nb,q,2,1,5\na,q,1,3,3\nb,p,3,1,2\na,p,0,2,7\nb,q,4,2,1\n";
    const Dataset data = read_dataset(folder.write("t.csv", table), {.target = "y"});
    const std::vector models{parse_model("snv | scale | boost(trees=1,max_depth=[1,2])")};
    return fit_leader(data, models, evaluate(data, models, KFold{2, 1}), {.intervals = {.level = 0.5, .folds = 2}});
}

Loader constant_loader() {
    return {"constant", [](std::span<const double> numbers, std::size_t /*columns*/, std::size_t outputs) -> Predictor {
                if (numbers.size() != 1 || outputs != 1) {
                    throw Error("it needs one number");
                }
                return [value = numbers[0]](Rows /*features*/, MutableRows out) {
                    std::fill_n(out.data, out.rows, value);
                };
            }};
}

Model constant_model(double value) {
    return make_savable_model(
        {.identity = "constant", .regression = Output::values},
        [value](const Training& /*training*/, Context& /*context*/) { return std::vector{value}; }, constant_loader());
}

TEST_CASE("a saved pipeline predicts the same bits as before, and agrees with a refit by scikit-learn") {
    const std::string stumps = "snv | pca(components=3) | boost(trees=20,max_depth=1,min_leaf=12)";
    const std::vector<std::pair<std::string, std::string>> cases{
        {"baseline", "baseline"},
        {"spectral", "snv | savgol(window=11,order=2,deriv=1) | scale | pls(components=5)"},
        {"log.msc", "log | msc | pls(components=8)"},
        {"select", "savgol(window=9,order=2,deriv=2) | select(k=10) | ridge(alpha=1e-6)"},
        {"gaps", "impute | ridge(alpha=0.01)"},
        {"linear", "savgol(window=7,order=2,deriv=1) | scale | pca(components=12) | ridge(alpha=1e-3)"},
        {"boost", stumps},
        {"plsda", "snv | plsda(components=6)"},
        {"ridge.classes", "msc | select(k=30) | ridge(alpha=1e-3)"},
        {"boost.classes", stumps}};
    const Reference reference("refits");
    for (const auto& [key, spec] : cases) {
        INFO(key, ": ", spec);
        const bool classes = key == "plsda" || key.ends_with("classes");
        const Dataset all = tecator(classes, key == "gaps");
        const Dataset fresh = rows_where(all, is_new);
        const FittedModel model = fit(rows_where(all, std::not_fn(is_new)), parse_model(spec));
        const PredictedRows after = loaded(text_of(model)).predict(view_of(fresh));
        CHECK(same_answers(after, model.predict(view_of(fresh))));
        CHECK(max_difference(classes ? after.scores : after.prediction, reference.numbers(key)) < 1e-6);
    }
}

TEST_CASE("random pipelines with every interval method are saved, loaded and saved again unchanged") {
    const std::vector<std::string> steps{"",
                                         "log(offset=20) | ",
                                         "impute | ",
                                         "snv | ",
                                         "msc | ",
                                         "savgol(window=5,deriv=1) | ",
                                         "scale | ",
                                         "pca(components=[5,6]) | ",
                                         "select(k=6) | ",
                                         "impute(method=knn) | asls | ",
                                         "[emsc,pqn] | ",
                                         "detrend | normalize | pareto | "};
    const std::vector<std::string> of_values{"pls", "ridge", "forest(trees=2)", "boost(trees=2)", "baseline"};
    const std::vector<std::string> of_classes{"plsda", "ridge(alpha=1,probability=true)",
                                              "plsda(components=1..2,probability=true)", "forest(trees=2,balance=true)",
                                              "boost(trees=2)"};
    for (std::uint64_t seed = 0; seed < 60; ++seed) {
        Random random(seed, "saved");
        const bool classes = seed % 2 == 0;
        const std::string last = (classes ? of_classes : of_values)[seed / 2 % 5];
        const std::string spec = steps[seed % steps.size()] + (random.below(2) == 0 ? "" : "scale | ") + last;
        auto method = static_cast<IntervalMethod>(random.below(6));
        if ((method == IntervalMethod::quantile || method == IntervalMethod::cqr) &&
            (classes || last != "boost(trees=2)")) {
            method = IntervalMethod::split;
        }
        INFO(spec, " by ", to_string(method));
        const Dataset data = classes ? random_classes(21, 12, 3, seed) : random_values(21, 12, seed);
        const Dataset fresh = random_values(20, 12, seed + 100);
        const FittedModel model = fit(data, parse_model(spec), {.intervals = {0.6, method, 3}, .seed = seed});
        const std::string text = text_of(model);
        const FittedModel again = loaded(text);
        CHECK(same_answers(again.predict(view_of(fresh)), model.predict(view_of(fresh))));
        CHECK(text_of(again) == text);
    }
}

TEST_CASE("coefficients are written in the units of the columns, and say when they are not") {
    const Dataset known = rows_where(tecator(false, false), std::not_fn(is_new));
    const auto fitted = [&](const char* spec) {
        return loaded(text_of(fit(known, parse_model(spec), {.intervals = {.folds = 2}})));
    };
    std::ostringstream out;
    CHECK(fitted("savgol(window=7,order=2,deriv=1) | scale | pca(components=12) | ridge(alpha=1e-3)")
              .write_coefficients(out));
    const io::Table table = io::Table::parse(out.str(), "coefficients");
    CHECK(table.texts(0).front() == "(intercept)");
    // They are of the order of 10,000.
    CHECK(max_difference(table.numbers(1), Reference("refits").numbers("linear.coefficients")) < 1e-4);
    CHECK_FALSE(fitted("snv | pls(components=2)").write_coefficients(out));
    CHECK_ERROR(fitted("forest(trees=1)").write_coefficients(out), "is not linear");
}

TEST_CASE("a model file may be reformatted, but any other change is refused") {
    const std::string text = text_of(small_model());
    const nlohmann::json sound = nlohmann::json::parse(text);
    CHECK(text_of(loaded(sound.dump())) == text);
    CHECK(text_of(loaded("\xEF\xBB\xBF" + sound.dump(4) + "\r\n")) == text);

    const std::vector<double> row{1, 0, 1, 2, 3};
    const nlohmann::json cells = sound.flatten();
    for (const auto& [place, value] : cells.items()) {
        for (const nlohmann::json& other :
             {nlohmann::json(1e9), nlohmann::json(-1), nlohmann::json(3), nlohmann::json("?"), nlohmann::json()}) {
            if (other == value) {
                continue;
            }
            nlohmann::json damaged = sound;
            damaged[nlohmann::json::json_pointer(place)] = other;
            bool accepted = false;
            // What only the checksum can tell must still be safe to use.
            error_of([&] {
                const io::ModelFile file = io::read_model_file(damaged.dump(), {});
                accepted = file.is_intact;
                static_cast<void>(study::predict_rows(file.state, view(row.data(), 1, 5)));
            });
            CHECK_MESSAGE(!accepted, place);
        }
    }
}

TEST_CASE("a damaged, foreign or newer model file gets an error that says which") {
    const std::string text = text_of(small_model());
    const auto changed = [&](const std::string& place, const nlohmann::json& value) {
        nlohmann::json file = nlohmann::json::parse(text);
        file[nlohmann::json::json_pointer(place)] = value;
        return loaded(file.dump());
    };
    CHECK_ERROR(loaded(text.substr(0, text.size() / 2)), "model.json: not valid JSON, or cut short");
    CHECK_ERROR(loaded(""), "model.json");
    CHECK_ERROR(loaded("[1, 2]"), "not a foldspan model");
    CHECK_ERROR(loaded(std::string(100'000, '[')), "nested too deeply");
    CHECK_ERROR(loaded(to_json({})), "but a result");
    CHECK_ERROR(FittedModel::load("no-such-model.json"), "no-such-model.json");
    CHECK_ERROR(changed("/foldspan_model", 3), "newer foldspan, in model format 3");
    CHECK_ERROR(changed("/predictor/version", 2), "version 2 of the operator 'cv+'");
    CHECK_ERROR(changed("/predictor/version", (std::uint64_t{1} << 32U) + 1), "predictor.version should be");
    CHECK_ERROR(changed("/predictor/operator", "system"), "the operator 'system'");
    CHECK_ERROR(changed("/data/features", std::uint64_t{1} << 60U), "means does not suit data.features");
    CHECK_ERROR(changed("/file/features/0", 5), "file.features");
    CHECK_ERROR(changed("/means/1", nullptr), "'means' holds a null");
    CHECK_ERROR(changed("/data/classes/0", "c"), "changed since it was saved");
}

TEST_CASE("a caller's model is saved if it has a loader, and is otherwise refused before any fit") {
    const Dataset data = random_values(30, 2, 1);
    const Model model = pipeline({scale()}, constant_model(0.1));
    check_savable(model);
    const std::string text = text_of(fit(data, model));
    CHECK_ERROR(loaded(text), "'constant' of a plug-in, which is not loaded");
    Registry registry;
    registry.add_loader(constant_loader());
    CHECK_ERROR(registry.add_loader(constant_loader()), "constant");
    CHECK(loaded(text, registry).predict(view_of(data)).prediction == std::vector(30, 0.1));

    CHECK_ERROR(check_savable(with_prediction_intervals(pipeline({scale()}, mean_model("mine")))),
                "'mine' is not built in");
    CHECK_ERROR(text_of(fit(data, mean_model("mine"))), "make_savable_model()");
    CHECK_ERROR(text_of(fit(data, constant_model(HUGE_VAL), {.intervals = {.method = IntervalMethod::none}})),
                "not finite");
}

}  // namespace
}  // namespace foldspan::test
