#include "spec/built_in.hpp"

#include "models/core/spec_tree.hpp"

// Each is defined beside its model or step.
namespace foldspan::models {

std::vector<Descriptor> describe_columnwise();
std::vector<Descriptor> describe_imputations();
std::vector<Descriptor> describe_filters();
std::vector<Descriptor> describe_scatter_corrections();
std::vector<Descriptor> describe_normalisations();
Descriptor describe_asls();
Descriptor describe_covariates();
Descriptor describe_savgol();
Descriptor describe_pca();
Descriptor describe_plsda();
Descriptor describe_pls();
Descriptor describe_ridge();
Descriptor describe_forest();
Descriptor describe_boost();
Descriptor describe_baseline();
Descriptor describe_logistic();
Descriptor describe_enet();
Descriptor describe_lda();
Descriptor describe_svm();
Descriptor describe_knn();
Descriptor describe_linear_scores();
Descriptor describe_threshold();

Descriptor describe_pipeline();
Descriptor describe_softmax();
Descriptor describe_distances();
Descriptor describe_tuning();
std::vector<Descriptor> describe_interval_methods();

}  // namespace foldspan::models

namespace foldspan::spec {

std::span<const models::Descriptor> built_ins() {
    using namespace models;
    static const std::vector<Descriptor> all = [] {
        std::vector list{describe_asls(),          describe_savgol(),   describe_pca(),       describe_plsda(),
                         describe_pls(),           describe_ridge(),    describe_forest(),    describe_boost(),
                         describe_logistic(),      describe_enet(),     describe_lda(),       describe_svm(),
                         describe_knn(),           describe_baseline(), describe_pipeline(),  describe_threshold(),
                         describe_linear_scores(), describe_softmax(),  describe_distances(), describe_tuning(),
                         describe_covariates()};
        for (const auto describe : {describe_columnwise, describe_imputations, describe_filters,
                                    describe_scatter_corrections, describe_normalisations, describe_interval_methods}) {
            append(list, describe());
        }
        list.push_back({.name = std::string(choice_node)});
        list.push_back({.name = std::string(no_step), .meaning = "nothing"});
        return list;
    }();
    return all;
}

std::unique_ptr<Fitted> load_model(const models::Operator& saved, std::size_t columns, std::size_t outputs,
                                   CpuLevel cpu, std::span<const Loader> loaders) {
    return models::Loading{built_ins(), columns, outputs, cpu, loaders}.model(saved);
}

}  // namespace foldspan::spec
