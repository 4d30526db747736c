#include "base/indices.hpp"
#include "models/core/built_in_learner.hpp"
#include "models/core/descriptor.hpp"
#include "models/core/jobs.hpp"
#include "models/core/training.hpp"
#include "models/neighbours/machines.hpp"
#include "models/steps/moments.hpp"

#include <map>
#include <numeric>

namespace foldspan::models::neighbours {
namespace {

/// Beyond this many rows, the whole kernel would take over half a gigabyte.
constexpr std::size_t most_with_kernel = 5000;

/// The squared distances among some rows.
struct AllDistances {
    AllDistances(const Algebra& algebra, Rows features) : values(features.rows, features.rows) {
        lengths = for_each_among(algebra, features,
                                 [&](std::size_t row, std::span<const double> distances, double /*error*/) {
                                     std::ranges::copy(distances, values[row].begin());
                                 });
    }

    /// The sum of the features' variances in the training rows, which is half of their mean distance.
    [[nodiscard]] double variance_in(const Split& split) const {
        double sum = 0;
        double total = 0;
        for (std::size_t i = 0; i < split.train.size(); ++i) {
            for (std::size_t j = 0; j < i; ++j) {
                sum += values[split.train[i]][split.train[j]] * split.counts[i] * split.counts[j];
            }
            total += split.counts[i];
        }
        return sum / (total * total);
    }

    Matrix values;
    std::vector<double> lengths;
};

class FittedSvm final : public FittedData {
public:
    /// The machines' duals are those of `support`.
    FittedSvm(Matrix support, Machines machines, std::size_t outputs, CpuLevel cpu)
        : support_(std::move(support)),
          machines_(std::move(machines)),
          outputs_(outputs),
          algebra_(cpu),
          reference_(algebra_, support_.view(), first_indices(support_.rows())) {}

    void predict(Rows features, MutableRows out) const override {
        std::vector<double> kernel(support_.rows());
        reference_.for_each(algebra_, features, first_indices(features.rows),
                            [&](std::size_t row, std::span<const double> distances, double /*error*/) {
                                std::ranges::copy(distances, kernel.begin());
                                to_kernels(kernel, machines_.gamma, algebra_.level());
                                machines_.predict(algebra_, kernel, out[row]);
                            });
    }

    [[nodiscard]] Operator save() const override {
        return {"svm",
                {{"gamma", {machines_.gamma}},
                 {"rows", as_array(support_)},
                 {"duals", as_array(machines_.duals)},
                 {"intercepts", machines_.intercepts}}};
    }

    /// Only one linear machine has coefficients.
    void explain(FeatureVectors& vectors) const override {
        if (machines_.gamma > 0 || outputs_ > 2) {
            return;
        }
        const std::size_t cols = support_.cols();
        vectors = {Matrix(outputs_, cols), std::vector<double>(outputs_)};
        predict({support_.data(), 1, cols}, {vectors.intercepts.data(), 1, outputs_});
        for (std::size_t output = 0; output < outputs_; ++output) {
            const double sign = output + 1 < outputs_ ? -1 : 1;
            for (std::size_t row = 0; row < support_.rows(); ++row) {
                for (std::size_t col = 0; col < cols; ++col) {
                    vectors.coefficients[output][col] +=
                        sign * machines_.duals[0][row] * (support_[row][col] - support_[0][col]);
                }
            }
            vectors.intercepts[output] -= algebra_.dot(vectors.coefficients[output].data(), support_.data(), cols);
        }
    }

private:
    Matrix support_;
    Machines machines_;
    std::size_t outputs_;
    Algebra algebra_;
    Reference reference_;
};

std::unique_ptr<Fitted> load(const Operator& saved, const Loading& loading) {
    Matrix support = saved.matrix("rows", loading.columns);
    Machines machines{saved.number("gamma"), saved.matrix("duals", support.rows()),
                      saved.array("intercepts", Machines::count_for(loading.outputs))};
    saved.require(machines.duals.rows() == machines.intercepts.size(), "duals");
    return std::make_unique<FittedSvm>(std::move(support), std::move(machines), loading.outputs, loading.cpu);
}

/// Keeps the training rows that any machine uses, and at least one.
std::unique_ptr<FittedSvm> fitted_from(Machines machines, Rows features, std::span<const Index> rows,
                                       std::size_t classes, CpuLevel cpu) {
    std::vector<Index> used = first_indices(rows.size());
    std::erase_if(used, [&](Index row) {
        return std::ranges::all_of(first_indices(machines.duals.rows()),
                                   [&](Index machine) { return machines.duals[machine][row] == 0; });
    });
    used.resize(std::max<std::size_t>(used.size(), 1));
    Matrix duals(machines.duals.rows(), used.size());
    for (std::size_t machine = 0; machine < duals.rows(); ++machine) {
        std::ranges::copy(gather<double>(machines.duals[machine], used), duals[machine].begin());
    }
    machines.duals = std::move(duals);
    return std::make_unique<FittedSvm>(gather(features, gather(rows, used)), std::move(machines),
                                       std::max<std::size_t>(classes, 1), cpu);
}

/// One matrix of distances serves every split and setting, and one kernel every c.
class SharedDistances final : public Prepared {
public:
    SharedDistances(const Preparation& preparation, std::vector<SvmOptions> candidates)
        : features_(preparation.features),
          candidates_(std::move(candidates)),
          distances_(Algebra(preparation.cpu, preparation.stop), features_),
          plain_(prepare_plain(preparation)) {}

    void predict(const Labels& labels, std::span<Job> jobs) const override {
        // Held-out rows far away would have moved the centre, and taken the digits of the training rows' distances.
        constexpr double far = 1e6;
        for (Job& job : jobs) {
            const double variance = distances_.variance_in(*job.split);
            if (std::ranges::any_of(job.split->train,
                                    [&](Index row) { return distances_.lengths[row] <= far * variance; })) {
                attempt(job, [&] { serve(labels, job, variance); });
            } else {
                ++job.context.notes.fallbacks;
                plain_->predict(labels, {&job, 1});
            }
        }
    }

private:
    void serve(const Labels& labels, Job& job, double variance) const {
        const Split& split = *job.split;
        const std::vector<std::size_t> wanted = wanted_candidates(job, candidates_.size());
        std::map<double, std::vector<std::size_t>> by_gamma;
        for (std::size_t position = 0; position < wanted.size(); ++position) {
            by_gamma[candidates_[wanted[position]].gamma_for(variance)].push_back(position);
        }
        const Algebra algebra(job.context.cpu);
        for (const auto& [gamma, positions] : by_gamma) {
            const SvmRows rows(distances_.values, split.train, gamma, job.context.cpu);
            std::vector<Machines> trained;
            for (const std::size_t position : positions) {
                trained.push_back(
                    train_machines(rows, labels, split, candidates_[wanted[position]], variance, job.context));
            }
            std::vector<double> kernel(split.train.size());
            for (std::size_t place = 0; place < split.test.size(); ++place) {
                const std::span<const double> distances = distances_.values[split.test[place]];
                std::ranges::transform(split.train, kernel.begin(), [&](Index row) { return distances[row]; });
                to_kernels(kernel, trained.front().gamma, job.context.cpu);
                for (std::size_t i = 0; i < positions.size(); ++i) {
                    trained[i].predict(algebra, kernel, candidate_rows(job, positions[i])[place]);
                }
            }
            if (job.vectors != nullptr && positions.front() == 0) {
                fitted_from(trained.front(), features_, split.train, labels.classes, job.context.cpu)
                    ->explain(*job.vectors);
            }
        }
    }

    Rows features_;
    std::vector<SvmOptions> candidates_;
    AllDistances distances_;
    std::unique_ptr<Prepared> plain_;
};

class Svm final : public BuiltInLearner {
public:
    explicit Svm(const SvmOptions& options) : options_(options) {}

    [[nodiscard]] SpecTree spec_tree() const override {
        return {"svm",
                {setting(options_.relative_c ? "relative_c" : "c", options_.c),
                 options_.gamma > 0 ? setting(options_.relative_gamma ? "relative_gamma" : "gamma", options_.gamma)
                                    : setting("kernel", "linear"),
                 setting("epsilon", options_.epsilon), setting("balance", options_.balance)}};
    }
    [[nodiscard]] Traits other_traits() const override { return serving_both(Output::scores, options_.balance); }

    [[nodiscard]] std::unique_ptr<Fitted> train(const Training& training, Context& context) const override {
        const Split all = whole_split(training);
        const std::vector<double> variances = column_moments(training.features, all.counts).variances;
        const double variance = std::accumulate(variances.begin(), variances.end(), 0.0);
        const double gamma = options_.gamma_for(variance);
        const SvmRows rows = all.train.size() > most_with_kernel
                                 ? SvmRows(training.features, gamma)
                                 : SvmRows(AllDistances(Algebra(context.cpu, context.stop), training.features).values,
                                           all.train, gamma, context.cpu);
        return fitted_from(train_machines(rows, training, all, options_, variance, context), training.features,
                           all.train, training.classes, context.cpu);
    }

    [[nodiscard]] bool shares_work_with(const Learner& other) const override {
        return dynamic_cast<const Svm*>(&other) != nullptr;
    }

    [[nodiscard]] std::unique_ptr<Prepared> prepare(const Preparation& preparation) const override {
        if (!preparation.steps.empty() || preparation.features.rows > most_with_kernel) {
            return nullptr;
        }
        std::vector<SvmOptions> candidates;
        candidates.reserve(preparation.candidates.size());
        for (const Model& candidate : preparation.candidates) {
            candidates.push_back(dynamic_cast<const Svm&>(candidate.learner()).options_);
        }
        return std::make_unique<SharedDistances>(preparation, std::move(candidates));
    }

    [[nodiscard]] Footprint footprint(const Preparation& preparation) const override {
        const std::size_t rows = preparation.features.rows;
        const std::size_t square = sizeof(double) * std::min(rows * rows, most_with_kernel * most_with_kernel);
        // LIBSVM's kernel has an index beside each number, and it caches the numbers again.
        return {.shared = rows > most_with_kernel ? 0 : square,
                .per_call = 3 * square + 4 * bytes_of(preparation.features)};
    }

private:
    SvmOptions options_;
};

Model make_svm(const Arguments& given) {
    SvmOptions options{.relative_c = given.has("relative_c"),
                       .relative_gamma = given.has("relative_gamma"),
                       .epsilon = given.number("epsilon"),
                       .balance = given.flag("balance")};
    options.c = given.number(options.relative_c ? "relative_c" : "c");
    if (given.word("kernel") == "rbf") {
        options.gamma = given.number(options.relative_gamma ? "relative_gamma" : "gamma");
    }
    return Model(std::make_shared<Svm>(options));
}

}  // namespace
}  // namespace foldspan::models::neighbours

namespace foldspan::models {

Descriptor describe_svm() {
    const auto positive = [](std::string name, std::string values) {
        return Parameter{std::move(name), Parameter::Kind::number, std::move(values), 1e-100, 1e100};
    };
    return {.name = "svm",
            .meaning = "a support vector machine",
            .citation = "Chang and Lin, 2011",
            .reference =
                "Chang CC, Lin CJ (2011). LIBSVM: a library for support vector machines. ACM Transactions on "
                "Intelligent Systems and Technology 2, 27.",
            .parameters = {word_parameter("kernel", {"rbf", "linear"}),
                           positive("c", ""),
                           positive("relative_c", "geom(0.1,1000,5)"),
                           positive("gamma", ""),
                           positive("relative_gamma", "geom(0.01,10,4)"),
                           {"epsilon", Parameter::Kind::number, "0.1", 0, unbounded, Parameter::Simpler::higher},
                           flag_parameter("balance"),
                           flag_parameter("probability")},
            .make_model = neighbours::make_svm,
            .load_model = neighbours::load,
            .alternatives = {{"relative_c", "c"}, {"relative_gamma", "gamma"}},
            .named_only_if_set = {"epsilon"},
            .unused_with = {{"kernel=linear", {"gamma", "relative_gamma"}}},
            .offers_softmax = true,
            .flexibility = 2};
}

}  // namespace foldspan::models
