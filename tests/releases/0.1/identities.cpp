// Prints the identity of each kind of model that release 0.1 could make. Checkpoints know models by these.

#include <foldspan/foldspan.hpp>

#include <iostream>

int main() {
    using namespace foldspan;
    const Model own = baseline().with_identity("my own (model)");
    std::vector<Model> models{
        baseline(),
        ridge({.alpha = 0.25, .relative = true, .balance = true}),
        ridge(),
        pls(),
        plsda({.components = 3, .balance = true}),
        forest({.features = 0.5}),
        boost({.quantile = 0.1}),
        pipeline({logarithm(1), impute(), snv(), msc(), savgol(), scale(), pca(4), select_best(2)}, own),
        pipeline({impute()}, pipeline({snv()}, pls())),
        tuned({{pls()}, {pipeline({scale()}, ridge())}}, {.folds = 3}),
        with_probabilities(pipeline({snv()}, plsda()))};
    for (const char* method : {"cv+", "jackknife+", "split", "quantile", "cqr"}) {
        models.push_back(with_prediction_intervals(pipeline({snv()}, boost()), {.method = interval_method(method)}));
    }
    Registry registry;
    registry.add_model("mine", {},
                       [](const Arguments& /*given*/) { return parse_model("pca(components=[2,3]) | ridge"); });
    registry.add_step("step", {}, [](const Arguments& /*given*/) { return snv(); });
    for (const char* spec : {"ridge", "pls", "plsda(probability=true)", "forest", "boost(rate=[0.1,0.3])", "baseline",
                             "log | savgol(window=5..9) | pca(components=2..4) | ridge(alpha=1)", "snv | mine",
                             "step | pca(components=[2,3]) | plsda(components=1..2,probability=true)"}) {
        models.push_back(registry.parse(spec));
    }
    for (const Model& model : models) {
        std::cout << model.traits().identity << '\n' << model.learner().traits().identity << '\n';
    }
}
