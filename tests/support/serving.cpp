#include "support/serving.hpp"

#include "models/products/moments.hpp"

namespace foldspan::test {
namespace {

std::unique_ptr<Prepared> prepared_by(decltype(&prepare) preparer, const Setup& setup, Rows features,
                                      const Labels& labels) {
    const std::vector<Step> steps(setup.scaled ? 1 : 0, scale());
    return preparer({.features = features,
                     .classes = labels.classes,
                     .candidates = setup.models,
                     .steps = steps,
                     .single_use = setup.single_use,
                     .cpu = setup.cpu});
}

}  // namespace

std::unique_ptr<Prepared> fast(const Setup& setup, Rows features, const Labels& labels) {
    return prepared_by(prepare, setup, features, labels);
}

std::unique_ptr<Prepared> plain(const Setup& setup, Rows features, const Labels& labels) {
    return prepared_by(prepare_plain, setup, features, labels);
}

std::vector<Served> serve(const Prepared& prepared, std::size_t models, const Labels& labels,
                          std::span<const Split> splits) {
    std::vector<Served> served(splits.size());
    std::vector<Job> jobs;
    for (std::size_t i = 0; i < splits.size(); ++i) {
        served[i].out = Matrix(models * splits[i].test.size(), std::max<std::size_t>(labels.classes, 1));
        jobs.push_back({.split = &splits[i], .out = served[i].out.mutable_view()});
    }
    prepared.predict(labels, jobs);
    for (std::size_t i = 0; i < splits.size(); ++i) {
        served[i].notes = jobs[i].context.notes;
        served[i].failure = jobs[i].failure;
    }
    return served;
}

Served serve_fast(const Setup& setup, const Dataset& data, const Split& split) {
    const Labels labels = data.observations().labels();
    return serve(*fast(setup, data.features(), labels), setup.models.size(), labels, {&split, 1}).front();
}

Served serve_plain(const Setup& setup, const Dataset& data, const Split& split) {
    const Labels labels = data.observations().labels();
    return serve(*plain(setup, data.features(), labels), setup.models.size(), labels, {&split, 1}).front();
}

Split split_of(std::span<const Index> counts, std::vector<Index> test) {
    Split split{.test = std::move(test)};
    for (Index row = 0; row < counts.size(); ++row) {
        if (counts[row] > 0) {
            split.train.push_back(row);
            split.counts.push_back(counts[row]);
        }
    }
    return split;
}

std::vector<Model> ridges(std::span<const double> alphas, RidgeOptions options) {
    std::vector<Model> models;
    for (const double alpha : alphas) {
        options.alpha = alpha;
        models.push_back(ridge(options));
    }
    return models;
}

std::vector<Model> pls_models(std::span<const double> components, std::size_t classes, bool balance) {
    std::vector<Model> models;
    for (const double setting : components) {
        const auto count = static_cast<std::size_t>(setting);
        models.push_back(classes > 0 ? plsda({.components = count, .balance = balance}) : pls({.components = count}));
    }
    return models;
}

double target_spread(const Labels& labels) {
    const std::vector<Index> ones(labels.targets.size(), 1);
    return labels.classes > 0
               ? 0.5
               : std::sqrt(models::column_moments({labels.targets.data(), ones.size(), 1}, ones).variances[0]);
}

}  // namespace foldspan::test
