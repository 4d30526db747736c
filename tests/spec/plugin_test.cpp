#include "support/check.hpp"
#include "support/files.hpp"

#include <foldspan/version.hpp>

#include <nlohmann/json.hpp>

namespace foldspan::test {
namespace {

std::string plugin(const std::string& name) { return PLUGIN_FOLDER "/lib" + name + ".so"; }

ShellResult run_on_fat(const std::string& flags) {
    return shell(
        "foldspan run data/tecator.csv --target fat --ignore grade --group sample --folds 5 --repeats 1 --json - " +
        flags);
}

nlohmann::json models_of(const ShellResult& result) {
    REQUIRE_MESSAGE(result.status == 0, result.err);
    return nlohmann::json::parse(result.out).at("models");
}

double estimate_of(const nlohmann::json& model, const char* metric) {
    return model.at("metrics").at(metric).at("estimate");
}

}  // namespace

TEST_CASE("a plug-in's model is named in specs, follows steps and is tuned") {
    const TempFolder folder;
    const std::string table = folder.write("line.csv", "x,y\n0,0\n1,1\n3,3\n7,7\n15,15\n");
    const auto models =
        models_of(shell("foldspan run " + table + " --target y --task regression --leave-one-out --json - --plugin " +
                        plugin("knn") + " --model 'knn(k=1)'"));
    // The nearest other rows are 1, 1, 2, 4 and 8 away.
    CHECK(difference(estimate_of(models[0], "mae"), 16.0 / 5) < 1e-12);

    const auto tuned =
        models_of(run_on_fat("--plugin " + plugin("knn") +
                             " --model 'snv | select(k=10) | knn(k=[3,100])' --model 'snv | select(k=10) | knn(k=3)'"));
    CHECK(estimate_of(tuned[0], "rmse") == estimate_of(tuned[1], "rmse"));
}

TEST_CASE("a plug-in's model is saved if it opts in, and is otherwise refused before the work") {
    const TempFolder folder;
    const std::string table = folder.write("line.csv", "x,y\n0,0\n1,1\n3,3\n7,7\n15,15\n");
    const std::string model = folder.path("model.json");
    const std::string knn = " --plugin " + plugin("knn");
    REQUIRE(shell("foldspan fit " + table + " --target y --task regression --model 'knn(k=2)' --save " + model + knn)
                .status == 0);
    const std::string predict = "foldspan predict " + model + " --new " + folder.write("new.csv", "x\n6\n");
    CHECK_CONTAINS(shell(predict + knn).out, "\n0,5,");
    CHECK_CONTAINS(shell(predict).err, "Load the plug-in that made it");

    const ShellResult refused =
        run_on_fat("--plugin " + plugin("serial_plugin") + " --model pls --model serial --save " + model);
    CHECK(refused.status == 2);
    CHECK(refused.out.empty());
    CHECK_CONTAINS(refused.err, "'serial' cannot be saved");
}

TEST_CASE("the example plug-in passes the checker") {
    const ShellResult result = shell("check_plugin " + plugin("knn") + " 'knn(k=3)'");
    CHECK(result.status == 0);
    CHECK_CONTAINS(result.out, "is sound");
}

TEST_CASE("a changed plug-in has another identity, and a moved one does not") {
    const TempFolder folder;
    const std::string bytes = read_file(plugin("knn"));
    const auto identity = [&](const std::string& name, const std::string& content) {
        folder.write(name, content);
        return shell("cd " + folder.path() + " && check_plugin " + name + " knn").out;
    };
    const std::string original = identity("a.so", bytes);
    CHECK_CONTAINS(original, "knn(k=5) #");
    CHECK(identity("b.so", bytes) == original);
    const std::string changed = identity("c.so", bytes + "rebuilt");
    CHECK_CONTAINS(changed, "knn(k=5) #");
    CHECK(changed != original);
}

TEST_CASE("a plug-in that is rebuilt while the program runs gives its new code") {
    const TempFolder folder;
    const ShellResult done =
        shell("reload " + folder.path("own.so") + " " + plugin("knn") + " " + plugin("serial_plugin") + " serial");
    CHECK_MESSAGE(done.out.starts_with("serial(guess=0) #"), done.err);
}

TEST_CASE("what is no plug-in for this version is refused by name") {
    const auto refusal = [](const std::string& flags) {
        const ShellResult result = run_on_fat("--model baseline " + flags);
        CHECK(result.status == 2);
        return result.err;
    };
    const std::string stale = refusal("--plugin " + plugin("stale_plugin"));
    CHECK_CONTAINS(stale, "libstale_plugin.so");
    CHECK_CONTAINS(stale, "built against foldspan 0.0.7, and this is " + std::string(version));
    CHECK_CONTAINS(refusal("--plugin absent.so"), "'absent.so': cannot read it");
    CHECK_CONTAINS(refusal("--plugin data"), "'data': cannot read it");
    CHECK_CONTAINS(refusal("--plugin data/tecator.csv"), "not a foldspan plug-in");
    CHECK_CONTAINS(refusal("--plugin " + plugin("foldspan")), "not a foldspan plug-in");

    const TempFolder folder;
    const std::string bytes = read_file(plugin("knn"));
    CHECK_CONTAINS(refusal("--plugin " + folder.write("broken.so", "?" + bytes)), "cannot load it");
    CHECK_CONTAINS(refusal("--plugin " + plugin("knn") + " --plugin " + folder.write("other.so", bytes + "?")),
                   "the name knn is taken");
    CHECK(run_on_fat("--model baseline --plugin " + plugin("knn") + " --plugin " + plugin("knn")).status == 0);
}

TEST_CASE("no two fits of a model that is not thread-safe overlap, in whatever specs it stands") {
    const ShellResult result = run_on_fat("--threads 4 --plugin " + plugin("serial_plugin") +
                                          " --model serial --model 'standardise | serial(guess=[0,18])'");
    CHECK(models_of(result).size() == 2);
    CHECK_MESSAGE((result.out + result.err).find("overlapped") == std::string::npos, result.err);
}

TEST_CASE("with no --model, run takes the built-in families and the baseline") {
    std::vector<std::string> names;
    for (const nlohmann::json& model : models_of(run_on_fat(""))) {
        names.push_back(model.at("name"));
    }
    CHECK(names == std::vector<std::string>{"pls", "ridge", "forest", "baseline"});
}

TEST_CASE("the XGBoost plug-in is sound and learns") {
#ifdef HAS_XGBOOST
    const ShellResult checked = shell("check_plugin " + plugin("xgboost_plugin") + " 'xgboost(trees=3)'");
    CHECK_CONTAINS(checked.out + checked.err, "is sound");
    const auto models = models_of(run_on_fat("--plugin " + plugin("xgboost_plugin") +
                                             " --model 'snv | xgboost(trees=15,max_depth=3)' --model baseline"));
    CHECK(estimate_of(models[0], "rmse") < estimate_of(models[1], "rmse") / 3);
#else
    missing("XGBoost was not found when the tests were built");
#endif
}

}  // namespace foldspan::test
