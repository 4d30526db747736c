#include "base/parallel.hpp"
#include "base/text.hpp"
#include "models/core/fitted.hpp"
#include "models/trees/bins.hpp"
#include "spec/built_in.hpp"
#include "support/check.hpp"
#include "support/datasets.hpp"
#include "support/folds.hpp"
#include "support/reference.hpp"
#include "support/trial.hpp"

#include <foldspan/check.hpp>
#include <foldspan/spec.hpp>
#include <foldspan/trees.hpp>

#include <cmath>
#include <set>

namespace foldspan::test {
namespace {

using Numbers = std::vector<double>;

Dataset table_of(Matrix features, const Numbers& targets, bool has_classes) {
    return has_classes ? classes_of(std::move(features), {targets.begin(), targets.end()})
                       : values_of(std::move(features), targets);
}

/// The columns of `numbers`, and then a one-hot column for each of so many levels.
Dataset with_category(Rows numbers, std::span<const Index> codes, std::size_t levels, const Numbers& targets,
                      bool has_classes) {
    Matrix features(numbers.rows, numbers.cols + levels);
    for (std::size_t row = 0; row < numbers.rows; ++row) {
        std::ranges::copy(numbers[row], features[row].begin());
        features[row][numbers.cols + codes[row]] = 1;
    }
    FeatureColumns columns;
    for (std::size_t col = 0; col < features.cols(); ++col) {
        columns.levels.push_back(col < numbers.cols ? "" : "L" + std::to_string(col));
        columns.names.push_back(col < numbers.cols ? "x" + std::to_string(col) : "kind=" + columns.levels.back());
    }
    return table_of(std::move(features), targets, has_classes).with_columns(columns);
}

/// Three numbers, a tenth of the second missing if asked, and a category whose level decides the target.
/// A share of the rows, `noise`, take the target of a random level.
Dataset mixed_data(std::size_t rows, std::size_t levels, std::size_t classes, bool has_gaps, double noise = 0) {
    Random random(rows);
    Matrix numbers = normal_matrix(rows, 3, random);
    const std::vector<Index> codes =
        mapped(rows, [&](std::size_t /*row*/) { return random.below(static_cast<Index>(levels)); });
    const Numbers targets = mapped(rows, [&](std::size_t row) {
        const Index code = random.uniform() < noise ? random.below(static_cast<Index>(levels)) : codes[row];
        const auto kind = static_cast<double>(std::size_t{code} * 7 % std::max<std::size_t>(classes, 2));
        numbers[row][1] = has_gaps && row % 10 == 3 ? NAN : numbers[row][1];
        return classes > 0 ? kind : kind + 0.1 * numbers[row][0];
    });
    return with_category(numbers.view(), codes, levels, targets, classes > 0);
}

Numbers predicted(const Model& model, const Dataset& data, const Split& split, bool plain = false) {
    const Trial trial = try_out(model, data, {&split, 1}, {.plain = plain, .columns = data.columns()});
    CHECK(trial.failures == std::vector<std::string>());
    return trial.outputs;
}

Numbers fitted_values(const Model& model, const Dataset& data) {
    const std::vector<Index> all = first_indices(data.matrix().rows);
    return predicted(model, data, {all, std::vector<Index>(all.size(), 1), all});
}

/// Calls `check` with each kind of binned model, on values, two classes and three.
void for_each_case(const std::function<void(const Dataset&, const Model&)>& check) {
    for (const std::size_t classes : {0U, 2U, 3U}) {
        for (const std::string spec : {"boost(trees=6,leaves=7,rows=0.7,features=0.8)", "boost(trees=4,bins=8)",
                                       "boost(trees=auto,rate=1,l2=1,bins=16)", "forest(trees=4,bins=255)"}) {
            CAPTURE(classes);
            CAPTURE(spec);
            check(mixed_data(500, 12, classes, spec.starts_with("boost"), 0.4), parse_model(spec));
        }
    }
}

TEST_CASE("binned trees: boosting gives scikit-learn's fitted values, with missing values and with a category") {
    const Reference reference("trees");
    const Numbers& signal = reference.numbers("binned/signal");
    const Rows stored{reference.numbers("binned/features").data(), signal.size(), 4};
    Matrix numbers = gather(stored, first_indices(stored.rows), std::array<Index, 3>{0, 1, 2});
    std::replace(numbers.data(), numbers.data() + 3 * stored.rows, -1.0, std::nan(""));
    const auto check = [&](const std::string& key, const Dataset& data, const std::string& spec) {
        CAPTURE(key);
        // scikit-learn keeps its gradients in single precision.
        CHECK(max_difference(fitted_values(parse_model(spec), data), reference.numbers("binned/" + key)) < 1e-6);
    };
    check("squared", table_of(numbers, signal, false), "boost(trees=10,leaves=6,min_leaf=25,l2=2)");
    check("classes2", table_of(numbers, mapped(signal, [](double y) { return y > 2 ? 1.0 : 0.0; }), true),
          "boost(trees=10,leaves=6,min_leaf=25,l2=2)");
    check("classes3",
          table_of(numbers, mapped(signal, [](double y) { return (y >= 1 ? 1.0 : 0.0) + (y >= 3 ? 1 : 0); }), true),
          "boost(trees=10,leaves=6,min_leaf=25)");
    const auto codes = mapped(stored.rows, [&](std::size_t row) { return static_cast<Index>(stored[row][3]); });
    check("category", with_category(numbers.view(), codes, 4, signal, false), "boost(trees=5,leaves=2,min_leaf=20)");
}

TEST_CASE("binned trees: with a bin for each value, they fit the training rows as the exact trees do") {
    Random random(1);
    Matrix features = normal_matrix(900, 1, random);
    std::for_each_n(features.data(), 900, [](double& x) { x = std::round(20 * x); });
    const Numbers targets =
        mapped(900U, [&](std::size_t row) { return std::sin(features[row][0] / 9) + random.uniform(); });
    const Dataset values = table_of(features, targets, false);
    const Dataset classes = table_of(features, mapped(targets, [](double y) { return std::floor(y + 1); }), true);
    const auto differ = [](const Dataset& data, const std::string& start) {
        return max_difference(fitted_values(parse_model(start + ",bins=255)"), data),
                              fitted_values(parse_model(start + ",bins=0)"), data));
    };
    CHECK(differ(values, "boost(trees=10,min_leaf=5") < 1e-9);
    CHECK(differ(values, "boost(trees=10,quantile=0.37,max_depth=1") < 1e-9);
    // Nodes of 512 samples or more are searched by histograms.
    CHECK(differ(values, "forest(trees=5,max_depth=2,min_leaf=150") < 1e-9);
    CHECK(differ(classes, "forest(trees=5,max_depth=1") < 1e-9);
}

TEST_CASE("binned trees: bins hold equal shares of the training rows, and a common value has its own") {
    // Half of the rows are 0, and the others are 1 to 500. The last row is held out.
    Matrix features(1001, 1);
    std::iota(features.data() + 500, features.data() + 1001, 1.0);
    const Numbers targets(1001);
    const Split split{first_indices(1000), std::vector<Index>(1000, 1), {1000}};
    Context context;
    const models::trees::Ranks ranks(features.view(), nullptr, {});
    const models::trees::BinnedProblem binned({features.view(), &ranks, {targets}, &split, &context, split.test}, 6,
                                              models::trees::Levels::apart);
    CHECK(max_difference(binned.binning.tables[0], Numbers{0.5, 100.5, 200.5, 300.5, 400.5}) < 1e-6);
    for (const auto& [value, bin] :
         {std::pair(std::nan(""), 0), {-HUGE_VAL, 1}, {0.5, 1}, {0.6, 2}, {300, 4}, {301, 5}, {1e9, 6}}) {
        CHECK(binned.binning.bin_of(0, std::array{value}) == bin);
    }
    CHECK(binned.view().value(1000, 0) == 6);
}

TEST_CASE("binned trees: one cut parts any sets of levels, also after scaling") {
    const Dataset data = mixed_data(1500, 30, 2, false);
    const Split split = fold_of(data, 0);
    for (const std::string spec : {"boost(trees=1,rate=1,leaves=2)", "scale | boost(trees=1,rate=1,leaves=2)",
                                   "forest(trees=3,max_depth=1,features=1,bins=255)"}) {
        CAPTURE(spec);
        const Numbers out = predicted(parse_model(spec), data, split);
        CHECK(std::ranges::all_of(first_indices(split.test.size()), [&](std::size_t i) {
            return out[2 * i + static_cast<std::size_t>(data.observations().targets[split.test[i]])] > 0.8;
        }));
    }
}

TEST_CASE("binned trees: more levels than bins are taken, and a forest orders those of several classes") {
    const Dataset data = mixed_data(4000, 300, 3, false);
    const Split split = fold_of(data, 0);
    const Numbers out = predicted(parse_model("forest(trees=10,features=1,bins=255)"), data, split);
    const auto hits = std::ranges::count_if(first_indices(split.test.size()), [&](std::size_t i) {
        return out[3 * i + static_cast<std::size_t>(data.observations().targets[split.test[i]])] > 0.5;
    });
    CHECK(hits > 760);  // Of 800.
}

TEST_CASE("binned trees: the fast path, the plain fit and its saved form give the same bits") {
    for_each_case([](const Dataset& data, const Model& model) {
        const Split split = fold_of(data, 0);
        CHECK(predicted(model, data, split) == predicted(model, data, split, true));

        Context context;
        const Labels labels = data.observations().labels();
        const std::vector<Index> counts(labels.targets.size(), 1);
        const auto fitted = model.learner().fit({labels, data.features(), counts, data.columns()}, context);
        const std::size_t width = std::max<std::size_t>(labels.classes, 1);
        const models::Loading loading{spec::built_ins(), data.matrix().cols, width};
        const auto all_from = [&](const Fitted& one) {
            Numbers out(counts.size() * width);
            one.predict(data.features(), {out.data(), counts.size(), width});
            return out;
        };
        models::Operator saved = models::save(*fitted);
        CHECK(all_from(*loading.model(saved)) == all_from(*fitted));
        saved.arrays["tables"].back() = 256;
        CHECK_ERROR(loading.model(saved), "tables");
    });
}

TEST_CASE("binned trees: a held-out row changes no other prediction") {
    for_each_case([](const Dataset& data, const Model& model) {
        const Split split = fold_of(data, 0);
        Matrix features = gather(data.features(), first_indices(data.matrix().rows));
        Numbers targets = data.observations().targets;
        for (const Index row : std::span(split.test).subspan(50)) {
            std::ranges::fill(features[row], 0);
            features[row][0] = -1e6 * row;
            features[row][4] = 1;
            targets[row] = 1;
        }
        const Dataset changed =
            table_of(features, targets, data.task() == Task::classification).with_columns(*data.columns());
        const auto first_half = [](Numbers out) { return Numbers(out.begin(), out.begin() + std::ssize(out) / 2); };
        CHECK(first_half(predicted(model, data, split)) == first_half(predicted(model, changed, split)));
    });
}

TEST_CASE("binned trees: threads that share out the rows change no bit") {
    const Dataset data = mixed_data(32'000, 12, 2, true);
    const Model model = parse_model("boost(trees=3,leaves=9,rows=0.9)");
    std::set<Numbers> outputs;
    for (const std::size_t threads : {1U, 2U, 5U}) {
        with_threads(threads, [&] { outputs.insert(predicted(model, data, fold_of(data, 0))); });
    }
    CHECK(outputs.size() == 1);
}

TEST_CASE("binned trees: they keep a model's promises") {
    for (const std::string spec : {"boost(trees=5,bins=255)", "boost(trees=5,leaves=4,l2=1,features=0.5,rows=0.8)",
                                   "boost(trees=auto,rate=1,bins=16)", "forest(trees=5,bins=255)"}) {
        CAPTURE(spec);
        CHECK(joined(check_model(parse_model(spec)), " ") == "");
    }
}

TEST_CASE("binned trees: trees=auto stops early on noise, unless copies of a group were to fall in other folds") {
    // Each row has four copies. Only a fold that has seen one of them can gain by more trees.
    Random random(3);
    const Matrix distinct = normal_matrix(100, 4, random);
    const std::vector<Index> origins = mapped(400U, [](std::size_t row) { return static_cast<Index>(row / 4); });
    const Dataset data = values_of(gather(distinct.view(), origins, std::array<Index, 3>{0, 1, 2}),
                                   mapped(origins, [&](Index row) { return distinct[row][3]; }));
    const auto trees_for = [](const Dataset& rows) {
        const Split split{first_indices(396), std::vector<Index>(396, 1), {399}};
        return std::stoi(
            try_out(parse_model("boost(trees=auto,rate=0.3,bins=64)"), rows, {&split, 1}).choices.at(0).value);
    };
    CHECK(trees_for(data.grouped_by(std::vector<int>(origins.begin(), origins.end()))) < 10);
    CHECK(trees_for(data) > 50);
}

TEST_CASE("binned trees: leaves lifts the default depth, and settings that cannot hold are refused") {
    CHECK_CONTAINS(parse_model("boost(leaves=31)").traits().identity, "max_depth=0");
    CHECK_CONTAINS(parse_model("boost(leaves=31,max_depth=4)").traits().identity, "max_depth=4");
    CHECK_CONTAINS(parse_model("boost(trees=[auto,50])").traits().identity, "trees=[50,auto]");
    CHECK_ERROR(parse_model("boost(bins=0,l2=1)"), "bins=0");
    CHECK_ERROR(parse_model("boost(bins=256)"), "up to 255");
    CHECK_ERROR(parse_model("boost(bins=1)"), "bins");
    CHECK_ERROR(parse_model("forest(trees=auto)"), "trees cannot be");
    CHECK_ERROR(boost({.rows = 0}), "rows cannot be");
}

}  // namespace
}  // namespace foldspan::test
