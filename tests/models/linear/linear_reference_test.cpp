#include "support/check.hpp"
#include "support/datasets.hpp"
#include "support/reference.hpp"
#include "support/serving.hpp"

namespace foldspan::test {
namespace {

struct RealSet {
    std::string name;
    std::string file;
    std::string target;
    bool spectra = false;
};

void check_against(const Reference& reference, const std::string& key, const Setup& setup, Rows features,
                   const Labels& labels, const Split& split) {
    INFO(key);
    for (const auto& prepared : {fast(setup, features, labels), plain(setup, features, labels)}) {
        const Served served = serve(*prepared, setup.models.size(), labels, {&split, 1}).front();
        CHECK(max_difference(served.values(), reference.numbers(key)) < 1e-6 * target_spread(labels));
    }
}

void check_split(const Reference& reference, const RealSet& set, const Dataset& data, const std::string& plan) {
    const std::string prefix = set.name + "." + plan;
    const std::vector<Index> counts = reference.indices(prefix + ".counts");
    const Split split = split_of(counts, reference.indices(prefix + ".test"));
    const Rows features{data.features().data, counts.size(), data.features().cols};
    Labels labels = data.observations().labels();
    labels.targets = labels.targets.first(counts.size());
    labels.units = labels.units.first(counts.size());

    for (const bool scaled : {false, true}) {
        const auto check = [&](const std::string& model, std::vector<Model> models) {
            const std::string key = prefix + (scaled ? ".scaled." : ".raw.");
            check_against(reference, key + model, {std::move(models), scaled}, features, labels, split);
        };
        check("ridge", ridges(reference.numbers("alphas")));
        check("pls", pls_models(reference.numbers("components"), labels.classes));
        if (labels.classes > 0) {
            check("balanced", {ridge({.alpha = reference.numbers("alphas")[1], .balance = true})});
        }
        if (set.spectra) {
            check("long_pls", pls_models(reference.numbers("many_components"), labels.classes));
        }
    }
}

TEST_CASE("ridge and PLS match scikit-learn on real data, and a long-double refit beyond 20 components") {
    const Reference reference("linear");
    const std::vector<RealSet> sets{{"olive", "olive_oil_ftir", "origin", true},
                                    {"wine", "wine_ftir", "variety", true},
                                    {"meat", "fresh_meat_ftir", "meat", true},
                                    {"tecator80", "tecator", "fat", true},
                                    {"tecator", "tecator", "fat", true},
                                    {"cancer", "breast_cancer", "diagnosis"},
                                    {"digits", "digits", "digit"},
                                    {"diabetes", "diabetes", "progression"},
                                    {"spam", "spam", "type"}};
    for (const RealSet& set : sets) {
        if (const auto data = real_data(set.file, set.target)) {
            check_split(reference, set, *data, "fold");
            check_split(reference, set, *data, "bootstrap");
        }
    }
}

}  // namespace
}  // namespace foldspan::test
