#include "models/core/built_in_step.hpp"
#include "models/core/chain.hpp"
#include "support/runs.hpp"

#include <foldspan/predict.hpp>
#include <foldspan/read.hpp>
#include <foldspan/tuning.hpp>

#include <cmath>

namespace foldspan::test {
namespace {

using Values = std::vector<double>;

models::Transformed after(const std::vector<Step>& steps, const Matrix& features, FeatureColumns columns) {
    const Values targets(features.rows());
    const std::vector<Index> counts(features.rows(), 1);
    Context context;
    models::Transformed out;
    models::fit_chain(
        steps, {{.targets = targets}, features.view(), counts, std::make_shared<FeatureColumns>(std::move(columns))},
        context, out);
    return out;
}

Dataset spectra(const std::string& name, const std::vector<std::string>& features = {}) {
    return read_dataset("tests/inputs/" + name + ".csv",
                        {.target = "y", .features = features, .format = {.accept = {"extras"}}});
}

double rmse_of(const Dataset& data, const char* spec) {
    return evaluate(data, {parse_model(spec)}, KFold{5, 2}).models[0].metric("rmse").estimate;
}

}  // namespace

TEST_CASE("savgol follows the axis, stops at a cut, and passes other columns through") {
    // Twice the position up to 3, then 100 less five times the position.
    const Matrix row = matrix_of({{6, 77, 2, 50, 4, 45, 40}});
    const FeatureColumns columns{.positions = {3, undefined, 1, 10, 2, 11, 12}, .stretches = {0, 0, 0, 1, 0, 1, 1}};
    const Matrix slopes = after({savgol({3, 1, 1})}, row, columns).features;
    CHECK(max_difference(slopes[0], Values{2, 77, 2, -5, 2, -5, -5}) < 1e-12);
    CHECK_ERROR(after({savgol({5, 1, 1})}, row, columns), "3 features in the shortest stretch");
    // An axis that runs downwards is followed as it lies.
    CHECK(max_difference(after({savgol({3, 1, 1})}, matrix_of({{6, 4, 2}}), {.positions = {3, 2, 1}}).features[0],
                         Values{-2, -2, -2}) < 1e-12);
}

TEST_CASE("snv and msc take each stretch's own offset and gain out") {
    FeatureColumns columns{.positions = Values(21, undefined), .stretches = std::vector<Index>(21)};
    Matrix rows(2, 21);
    Values signs(21, 5);
    for (Index col = 0; col < 20; ++col) {
        columns.positions[col] = col;
        columns.stretches[col] = col / 10;
        signs[col] = col % 2 == 0 ? 1 : -1;
        rows[0][col] = col < 10 ? 3 * signs[col] + 10 : 7 * signs[col] - 2;
        rows[1][col] = col < 10 ? signs[col] : signs[col] + 4;
    }
    rows[0][20] = rows[1][20] = 5;
    const Matrix standard = after({snv()}, rows, columns).features;
    const Matrix corrected = after({msc()}, rows, columns).features;
    for (std::size_t row = 0; row < 2; ++row) {
        CHECK(max_difference(standard[row], signs) < 1e-12);
        for (std::size_t col = 0; col < 21; ++col) {
            CHECK(difference(corrected[row][col], (rows[0][col] + rows[1][col]) / 2) < 1e-12);
        }
    }
}

TEST_CASE("single wavelengths are one spectrum for snv, and log passes one-hot columns through") {
    const Matrix row = matrix_of({{1, 0, 3}});
    const FeatureColumns columns{.positions = {900, undefined, 950}, .stretches = {0, 0, 1}, .levels = {"", "a", ""}};
    CHECK(max_difference(after({snv()}, row, columns).features[0], Values{-1, 0, 1}) < 1e-12);
    CHECK(max_difference(after({logarithm()}, row, columns).features[0], Values{0, 0, std::log(3)}) < 1e-12);
}

TEST_CASE("a step has the form that it declares") {
    Random random(1);
    const Matrix rows = normal_matrix(3, 3, random);
    // Three points lie on one line if their slopes agree.
    const auto bend = [](const Values& x, const Values& y) {
        return difference((y[1] - y[0]) / (x[1] - x[0]), (y[2] - y[0]) / (x[2] - x[0]));
    };
    const auto first_column = [](const Matrix& m) { return Values{m[0][0], m[1][0], m[2][0]}; };
    const auto first_row = [](const Matrix& m) { return Values(m[0].begin(), m[0].end()); };
    for (const Step& step : {scale(), snv(), msc(), savgol({3, 1, 0}), logarithm(9)}) {
        INFO(step->identity());
        const Matrix out = after({step}, rows, {}).features;
        const models::Effect effect = models::traits_of(*step).effect;
        CHECK((bend(first_column(rows), first_column(out)) < 1e-9) == (effect == models::Effect::standardises_columns));
        CHECK((bend(first_row(rows), first_row(out)) < 1e-9) == (effect == models::Effect::rescales_rows));
    }
}

TEST_CASE("the reader finds the axis, its cuts and the one-hot columns") {
    const Dataset with_site = spectra("spectra_with_site", {"site", "1000..1008", "1144..1148"});
    const FeatureColumns& columns = *with_site.columns();
    const std::size_t sites = columns.names.size() - 5;
    CHECK(columns.names == with_site.source().features);
    CHECK(columns.names[0] == "site=" + columns.levels[0]);
    CHECK(std::isnan(columns.positions[sites - 1]));
    CHECK(max_difference(std::span(columns.positions).subspan(sites), Values{1000, 1004, 1008, 1144, 1148}) == 0);
    CHECK(std::ranges::equal(std::span(columns.stretches).subspan(sites), std::vector<Index>{0, 0, 0, 1, 1}));

    const TempFolder folder;
    const auto positions_in = [&](const std::string& header) {
        const std::string file = folder.write("t.csv", "y," + header + "\n0.5,1,2,3,4\n1.5,2,4,1,3\n");
        return read_dataset(file, {.target = "y", .format = {.header = true}}).columns()->positions;
    };
    CHECK(max_difference(positions_in("NIR.904 nm,mass,NIR.902 nm,NIR.900 nm"), Values{904, undefined, 902, 900}) == 0);

    CHECK(positions_in("bin98,bin100,bin102,bin104") == Values{98, 100, 102, 104});
    for (const std::string doubtful : {"a,b,2019,2020", "nir900,nir902,mir1000,mir1002", "age,s1,s2,s3", "1,2,2.0,3",
                                       "a1.5,a2.0,a2.1,a3.3", R"(992,996,"1,000","1,004")"}) {
        CHECK_MESSAGE(positions_in(doubtful).empty(), doubtful);
    }
}

TEST_CASE("a column beside the spectrum, or columns out of order, do not spoil a spectral step") {
    const double clean = rmse_of(spectra("spectra"), "savgol(deriv=1) | msc | pls(components=4)");
    CHECK(difference(rmse_of(spectra("spectra_text_sorted"), "savgol(deriv=1) | msc | pls(components=4)"), clean) <
          1e-9);
    for (const char* name : {"spectra_with_mass", "spectra_with_site"}) {
        const Dataset data = spectra(name);
        const Rows all = data.features();
        const Dataset plain = spectra("spectra");
        std::vector<Index> first{0};
        const Matrix found = after({snv()}, gather(all, first), *data.columns()).features;
        const std::size_t others = all.cols - plain.features().cols;
        CHECK(max_difference(found[0].first(others), all[0].first(others)) == 0);
        CHECK(max_difference(found[0].subspan(others),
                             after({snv()}, gather(plain.features(), first), {}).features[0]) == 0);
        CHECK_CONTAINS(evaluate(data, {parse_model("snv | pls(components=4)")}, KFold{2, 1}).data.notices.back(),
                       "Spectral steps follow the axis from 1000 to 1196, and pass");
    }
}

TEST_CASE("columns and row numbers reach a caller's model through steps, tuning and intervals") {
    // The target is the row's own number, and the second feature follows it.
    Random random(1);
    Matrix features = normal_matrix(24, 3, random);
    Values targets(24);
    for (std::size_t row = 0; row < 24; ++row) {
        features[row][1] = targets[row] = static_cast<double>(row);
    }
    const Dataset data = values_of(features, targets).with_columns({.names = {"a", "b", "c"}, .positions = {5, 6, 7}});
    const auto are_own_numbers = [](std::span<const Index> rows, std::span<const double> truth) {
        return std::ranges::equal(rows, truth);
    };
    const auto check = [&](const Training& training, Context& /*context*/) {
        if (!are_own_numbers(training.rows, training.targets) ||
            training.columns->names != std::vector<std::string>{"b"} || training.columns->positions != Values{6}) {
            throw Error("lost on the way");
        }
    };
    const Model inner = pipeline({scale(), select_best(1)}, mean_model("mine", check));
    const Metric own{"own", Better::higher, [&](const Scored& scored) {
                         return are_own_numbers(scored.rows, scored.truth) ? 1.0 : throw Error("wrong rows");
                     }};
    const Model wrapped =
        pipeline({logarithm(9), impute()}, with_prediction_intervals(tuned({{inner}, {inner}}), {.folds = 2}));
    for (const Plan& plan : {Plan(Bootstrap{3}), Plan(Holdout{0.3, 1})}) {
        const Result result = evaluate(data, {inner, wrapped}, plan,
                                       {.statistics = {.interval = "percentile", .metric = "own", .resamples = 20},
                                        .metrics = {own},
                                        .train_scores = true});
        for (const ModelResult& model : result.models) {
            CHECK(model.failed_splits == 0);
            CHECK(model.metric("own").train_mean == 1);
            CHECK(model.metric("own").low == 1);
        }
    }
    CHECK(predict(data, inner, view(features.data(), 2, 3)).prediction.size() == 2);
}

TEST_CASE("columns reach the journal and the result") {
    const TempFolder folder;
    const Dataset data = spectra("spectra_with_site", {"site", "1000..1008", "1144..1148"});
    static_cast<void>(evaluate(data, {baseline()}, KFold{2, 1}, {.checkpoint = folder.path()}));
    const FeatureColumns stored = from_json(to_json(merge({folder.path()}))).data.columns;
    CHECK(stored.names == data.columns()->names);
    CHECK(max_difference(stored.positions, data.columns()->positions) == 0);
    CHECK(stored.stretches == data.columns()->stretches);
    CHECK(stored.levels == data.columns()->levels);
    CHECK_ERROR(data.with_columns({.positions = {1, 2}}), "2 positions");
}

TEST_CASE("a checkpoint does not serve spectral steps once the axis has changed") {
    const TempFolder folder;
    const Dataset data = spectra("spectra");
    FeatureColumns cut = *data.columns();
    cut.stretches.resize(20, 0);
    cut.stretches.resize(cut.names.size(), 1);
    const std::vector models{parse_model("snv | ridge(alpha=1)"), parse_model("ridge(alpha=1)")};
    static_cast<void>(evaluate(data, models, KFold{2, 1}, {.checkpoint = folder.path()}));
    const Result again = evaluate(data.with_columns(cut), models, KFold{2, 1}, {.checkpoint = folder.path()});
    CHECK(again.run.splits_computed == 2);
    CHECK(again.run.warnings.empty());
}

}  // namespace foldspan::test
