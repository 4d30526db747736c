// A plug-in around an outside library. It adds xgboost(trees=100,rate=0.3,max_depth=6) to specs.

#include <foldspan/plugin.hpp>

#include <xgboost/c_api.h>

#include <algorithm>
#include <cmath>

namespace {

/// Owns a matrix or a booster.
using Handle = std::shared_ptr<void>;

void check(int status) {
    if (status != 0) {
        const std::string message = XGBGetLastError();
        throw foldspan::Error("XGBoost: " + message.substr(0, message.find('\n')));
    }
}

std::vector<float> as_floats(std::span<const double> values) {
    std::vector<float> floats(values.size());
    std::ranges::transform(values, floats.begin(), [](double value) { return static_cast<float>(value); });
    return floats;
}

Handle matrix_of(foldspan::Rows rows) {
    const std::vector<float> values = as_floats({rows.data, rows.rows * rows.cols});
    DMatrixHandle matrix = nullptr;
    check(XGDMatrixCreateFromMat_omp(values.data(), rows.rows, rows.cols, NAN, &matrix, 1));
    return {matrix, XGDMatrixFree};
}

Handle train(const foldspan::Arguments& given, const foldspan::Training& training, foldspan::Context& context) {
    const Handle matrix = matrix_of(training.features);
    const std::vector<float> targets = as_floats(training.targets);
    DMatrixHandle data = matrix.get();
    check(XGDMatrixSetFloatInfo(data, "label", targets.data(), targets.size()));

    BoosterHandle created = nullptr;
    check(XGBoosterCreate(&data, 1, &created));
    Handle booster(created, XGBoosterFree);
    const auto set = [&](const char* name, const std::string& value) {
        check(XGBoosterSetParam(created, name, value.c_str()));
    };
    set("nthread", "1");  // foldspan already runs one fit on each core.
    set("verbosity", "0");
    set("seed", std::to_string(context.random.below(1U << 30U)));
    set("eta", given.word("rate"));
    set("max_depth", given.word("max_depth"));
    set("objective", training.classes > 0 ? "multi:softprob" : "reg:squarederror");
    if (training.classes > 0) {
        set("num_class", std::to_string(training.classes));
    }
    const auto rounds = static_cast<int>(given.count("trees"));
    for (int round = 0; round < rounds; ++round) {
        context.throw_if_stopped();
        check(XGBoosterUpdateOneIter(created, round, data));
    }
    return booster;
}

void predict(const Handle& booster, foldspan::Rows features, foldspan::MutableRows out) {
    const char* options =
        R"({"type": 0, "training": false, "iteration_begin": 0, "iteration_end": 0, "strict_shape": true})";
    const Handle matrix = matrix_of(features);
    const bst_ulong* shape = nullptr;
    bst_ulong dimensions = 0;
    const float* values = nullptr;
    check(XGBoosterPredictFromDMatrix(booster.get(), matrix.get(), options, &shape, &dimensions, &values));
    std::copy_n(values, out.rows * out.cols, out.data);
}

/// It goes into the identity, so that a checkpoint never mixes the results of two versions.
std::string library_version() {
    int major = 0;
    int minor = 0;
    int patch = 0;
    XGBoostVersion(&major, &minor, &patch);
    return std::to_string(major) + "." + std::to_string(minor) + "." + std::to_string(patch);
}

foldspan::Model xgboost(const foldspan::Arguments& given) {
    // The registry adds the parameters' values to the identity.
    const foldspan::Traits traits{.identity = "xgboost " + library_version(),
                                  .classification = foldspan::Output::probabilities,
                                  .regression = foldspan::Output::values,
                                  .accepts_gaps = true};
    return foldspan::make_model(traits, [given](const foldspan::Training& training, foldspan::Context& context) {
        return [booster = train(given, training, context)](foldspan::Rows features, foldspan::MutableRows out) {
            predict(booster, features, out);
        };
    });
}

}  // namespace

FOLDSPAN_PLUGIN(registry) {
    using Kind = foldspan::Parameter::Kind;
    registry.add_model("xgboost",
                       {{.name = "trees", .kind = Kind::count, .default_value = "100", .least = 1, .most = 1e6},
                        {.name = "rate", .kind = Kind::number, .default_value = "0.3", .least = 0, .most = 1},
                        {.name = "max_depth", .kind = Kind::count, .default_value = "6", .least = 1, .most = 30}},
                       xgboost);
}
