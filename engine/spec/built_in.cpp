#include "spec/entry.hpp"

#include <foldspan/linear.hpp>
#include <foldspan/trees.hpp>

namespace foldspan::spec {
namespace {

using Kind = Parameter::Kind;
using Simpler = Parameter::Simpler;

constexpr double unbounded = std::numeric_limits<double>::infinity();

Parameter flag(std::string name) { return {std::move(name), Kind::flag, "false"}; }

Parameter at_least_one(std::string name, std::string default_value, double most = unbounded) {
    return {std::move(name), Kind::count, std::move(default_value), 1, most};
}

Parameter components() { return at_least_one("components", "1..20", 10'000); }
Parameter trees() { return at_least_one("trees", "100", 1'000'000); }
Parameter min_leaf() { return {"min_leaf", Kind::count, "1", 1, unbounded, Simpler::higher}; }

Parameter max_depth(std::string default_value) {
    return {"max_depth", Kind::count, std::move(default_value), 0, unbounded, Simpler::lower_except_zero};
}

Model make_ridge(const Arguments& given) {
    const bool relative = given.has("relative_alpha");
    return ridge({.alpha = given.number(relative ? "relative_alpha" : "alpha"),
                  .relative = relative,
                  .balance = given.flag("balance")});
}

Model make_pls(const Arguments& given) { return pls({.components = given.count("components")}); }

Model make_plsda(const Arguments& given) {
    return plsda({.components = given.count("components"), .balance = given.flag("balance")});
}

Model make_forest(const Arguments& given) {
    return forest({.trees = given.count("trees"),
                   .features = given.number("features"),
                   .min_leaf = given.count("min_leaf"),
                   .max_depth = given.count("max_depth"),
                   .balance = given.flag("balance")});
}

Model make_boost(const Arguments& given) {
    return boost({.trees = given.count("trees"),
                  .rate = given.number("rate"),
                  .max_depth = given.count("max_depth"),
                  .min_leaf = given.count("min_leaf"),
                  .quantile = given.number("quantile"),
                  .balance = given.flag("balance")});
}

Step make_savgol(const Arguments& given) {
    return savgol({.window = given.count("window"), .order = given.count("order"), .deriv = given.count("deriv")});
}

std::vector<RegistryEntry> models() {
    // Ten times the trace shrinks every direction by over 90%, so nothing is to be found beyond it.
    const Parameter relative_alpha{
        "relative_alpha", Kind::number, "[10,1,0.1,0.01,1e-3,1e-4,1e-5,1e-6,1e-7,1e-8,1e-9,1e-10,1e-11]", 0, 10,
        Simpler::higher};
    const Parameter alpha{"alpha", Kind::number, "", 0, unbounded, Simpler::higher};
    return {
        {.name = "baseline", .make_model = [](const Arguments& /*given*/) { return baseline(); }},
        {.name = "boost",
         .parameters = {trees(),
                        {"rate", Kind::number, "0.1", 0, 1},
                        max_depth("3"),
                        min_leaf(),
                        {"quantile", Kind::number, "0", 0, 1},
                        flag("balance")},
         .make_model = make_boost},
        {.name = "forest",
         .parameters = {trees(), {"features", Kind::number, "0", 0, 1}, min_leaf(), max_depth("0"), flag("balance")},
         .make_model = make_forest},
        {.name = "pls", .parameters = {components()}, .make_model = make_pls},
        {.name = "plsda",
         .parameters = {components(), flag("balance"), flag("probability")},
         .make_model = make_plsda,
         .offers_softmax = true},
        {.name = "ridge",
         .parameters = {alpha, relative_alpha, flag("balance"), flag("probability")},
         .make_model = make_ridge,
         .alternatives = {"relative_alpha", "alpha"},
         .offers_softmax = true},
    };
}

std::vector<RegistryEntry> steps() {
    return {
        {.name = "impute", .make_step = [](const Arguments& /*given*/) { return impute(); }},
        {.name = "log",
         .parameters = {{"offset", Kind::number, "0", -unbounded, unbounded, Simpler::higher}},
         .make_step = [](const Arguments& given) { return logarithm(given.number("offset")); }},
        {.name = "msc", .make_step = [](const Arguments& /*given*/) { return msc(); }},
        {.name = "pca",
         .parameters = {at_least_one("components", "")},
         .make_step = [](const Arguments& given) { return pca(given.count("components")); },
         .nested_in = "components"},
        {.name = "savgol",
         .parameters = {{"window", Kind::odd_count, "11", 1, unbounded, Simpler::higher},
                        {"order", Kind::count, "2", 0, 12},
                        {"deriv", Kind::count, "0", 0, 12}},
         .make_step = make_savgol},
        {.name = "scale", .make_step = [](const Arguments& /*given*/) { return scale(); }},
        {.name = "select",
         .parameters = {at_least_one("k", "")},
         .make_step = [](const Arguments& given) { return select_best(given.count("k")); }},
        {.name = "snv", .make_step = [](const Arguments& /*given*/) { return snv(); }},
    };
}

}  // namespace

std::vector<RegistryEntry> built_in_entries() {
    std::vector<RegistryEntry> entries = models();
    for (RegistryEntry& step : steps()) {
        entries.push_back(std::move(step));
    }
    return entries;
}

}  // namespace foldspan::spec
