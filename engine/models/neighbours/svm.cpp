#include "models/core/built_in_learner.hpp"
#include "models/core/jobs.hpp"
#include "models/core/parameters.hpp"
#include "models/core/training.hpp"
#include "models/neighbours/libsvm.hpp"
#include "models/products/moments.hpp"
#include "models/products/row_products.hpp"

#include <map>

namespace foldspan::models::neighbours {
namespace {

/// Beyond this many rows, the whole kernel would take over half a gigabyte.
constexpr std::size_t most_with_kernel = 5000;

/// The squared distances among some rows.
struct AllDistances {
    AllDistances(const Algebra& algebra, Features features) : values(features.rows, features.rows) {
        lengths = for_each_among(algebra, features, keeper());
    }
    AllDistances(const Block& gram, std::size_t cols) : values(gram.rows, gram.rows) {
        lengths = for_each_among(gram, cols, keeper());
    }

    Reference::Visit keeper() {
        return [this](std::size_t row, std::span<const double> distances, double /*error*/) {
            std::ranges::copy(distances, values[row].begin());
        };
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

    /// A row has a part in few of the machines of many classes, so only the duals that are not 0 are listed.
    [[nodiscard]] Operator save() const override {
        const std::vector<double> duals = as_array(machines_.duals);
        const std::vector<Index> places = indices_where(duals.size(), [&](Index place) { return duals[place] != 0; });
        Operator saved{"svm",
                       {{"gamma", {machines_.gamma}},
                        {"rows", as_array(support_)},
                        {"width", {static_cast<double>(support_.cols())}},
                        {"duals", outputs_ > 2 ? gather<double>(duals, places) : duals},
                        {"intercepts", machines_.intercepts}}};
        if (outputs_ > 2) {
            saved.arrays["dual_places"] = as_array(places);
        }
        return saved;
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

std::unique_ptr<Fitted> load_svm(const Operator& saved, const Loading& loading) {
    Matrix support = saved.matrix("rows", loading.columns);
    const std::vector<double>& intercepts = saved.array("intercepts", Machines::count_for(loading.outputs));
    Machines machines{saved.number("gamma"), Matrix(intercepts.size(), support.rows()), intercepts};
    const std::size_t cells = intercepts.size() * support.rows();
    const auto places =
        saved.arrays.contains("dual_places") ? saved.indices("dual_places", cells) : first_indices(cells);
    for (std::size_t i = 0; const double dual : saved.array("duals", places.size())) {
        machines.duals.data()[places[i++]] = dual;
    }
    return std::make_unique<FittedSvm>(std::move(support), std::move(machines), loading.outputs, loading.cpu);
}

/// Keeps the training rows that any machine uses, and at least one.
std::unique_ptr<FittedSvm> fitted_from(Machines machines, Features features, std::span<const Index> rows,
                                       std::size_t classes, CpuLevel cpu) {
    const std::vector<Index> all = first_indices(machines.duals.rows());
    std::vector<Index> used = indices_where(rows.size(), [&](Index row) {
        return std::ranges::any_of(all, [&](Index machine) { return machines.duals[machine][row] != 0; });
    });
    used.resize(std::max<std::size_t>(used.size(), 1));
    machines.duals = gather(machines.duals.view(), all, used);
    return std::make_unique<FittedSvm>(gather(features, gather(rows, used)), std::move(machines),
                                       std::max<std::size_t>(classes, 1), cpu);
}

/// One matrix of distances serves every split and setting, and one kernel every c. After a step that moves rows, each
/// split corrects one XX' instead.
class SharedDistances final : public Prepared {
public:
    SharedDistances(const Preparation& preparation, const Folding& folding, std::vector<SvmOptions> candidates)
        : features_(features_of(preparation)), candidates_(std::move(candidates)), plain_(prepare_plain(preparation)) {
        const Algebra algebra(preparation.cpu, preparation.stop);
        if (folding.moves_rows()) {
            products_.emplace(algebra, features_, folding);
        } else {
            shared_.emplace(algebra, features_);
        }
    }

    void predict(const Labels& labels, std::span<Job> jobs) const override {
        for (Job& job : jobs) {
            // Vectors over the columns need the step itself.
            bool is_served = false;
            if (shared_ || job.vectors == nullptr) {
                attempt(job, [&] { is_served = shared_ ? serve(labels, job, *shared_) : serve_moved(labels, job); });
                job.context.notes.fallbacks += !is_served && job.failure.empty() ? 1U : 0U;
            }
            if (!is_served && job.failure.empty()) {
                plain_->predict(labels, {&job, 1});
            }
        }
    }

private:
    bool serve_moved(const Labels& labels, Job& job) const {
        const Algebra algebra(job.context.cpu, job.context.stop);
        const RowWeights weights(labels, *job.split);
        const auto own = products_->for_split(algebra, weights);
        Dense scratch;
        return own && serve(labels, job, {products_->matrix(algebra, *own, scratch), features_.cols});
    }

    /// False if held-out rows far away have moved the centre, and taken the digits of the training rows' distances.
    bool serve(const Labels& labels, Job& job, const AllDistances& all) const {
        constexpr double far = 1e6;
        const double variance = all.variance_in(*job.split);
        if (std::ranges::none_of(job.split->train, [&](Index row) { return all.lengths[row] <= far * variance; })) {
            return false;
        }
        const Split& split = *job.split;
        const std::vector<SvmOptions> wanted = wanted_of(job, candidates_);
        std::map<double, std::vector<std::size_t>> by_gamma;
        for (std::size_t position = 0; position < wanted.size(); ++position) {
            by_gamma[wanted[position].gamma_for(variance)].push_back(position);
        }
        const Algebra algebra(job.context.cpu);
        for (const auto& [gamma, positions] : by_gamma) {
            const SvmRows rows(all.values, split.train, gamma, job.context.cpu);
            std::vector<Machines> trained = mapped(positions, [&](std::size_t position) {
                return train_machines(rows, labels, split, wanted[position], variance, job.context);
            });
            std::vector<double> kernel(split.train.size());
            for (std::size_t place = 0; place < split.test.size(); ++place) {
                const std::span<const double> distances = all.values[split.test[place]];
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
        return true;
    }

    Features features_;
    std::vector<SvmOptions> candidates_;
    std::optional<AllDistances> shared_;
    std::optional<RowProducts> products_;
    std::unique_ptr<Prepared> plain_;
};

SpecTree tree_of(const SvmOptions& options) {
    return {"svm",
            {setting(options.relative_c ? "relative_c" : "c", options.c),
             options.gamma > 0 ? setting(options.relative_gamma ? "relative_gamma" : "gamma", options.gamma)
                               : setting("kernel", "linear"),
             setting("epsilon", options.epsilon), setting("balance", options.balance)}};
}

/// Nothing if the steps cannot be folded into the distances.
std::optional<Folding> folding_for(const Preparation& preparation) {
    const std::optional<Folding> folding = Folding::of(preparation);
    const bool folds = folding && !folding->scales() && (!folding->moves_rows() || suits_gram(preparation.features));
    return folds && preparation.features.rows <= most_with_kernel ? folding : std::nullopt;
}

class Svm final : public BuiltInLearner {
public:
    explicit Svm(const SvmOptions& options)
        : BuiltInLearner(tree_of(options), serving_both(Output::scores, options.balance), "svm"), options_(options) {}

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

    [[nodiscard]] std::unique_ptr<Prepared> prepare(const Preparation& preparation) const override {
        std::optional<Folding> folding = folding_for(preparation);
        folding = folding ? folding->for_values(features_of(preparation)) : std::nullopt;
        if (!folding) {
            return nullptr;
        }
        return std::make_unique<SharedDistances>(preparation, *folding,
                                                 mapped(kin_of(this, preparation), &Svm::options_));
    }

    [[nodiscard]] Footprint footprint(const Preparation& preparation) const override {
        const std::size_t rows = preparation.features.rows;
        const std::size_t square = sizeof(double) * std::min(rows * rows, most_with_kernel * most_with_kernel);
        // LIBSVM's kernel has an index beside each number, and it caches the numbers again.
        const std::optional<Folding> folding = folding_for(preparation);
        const std::size_t copy = bytes_of(preparation.features);
        const bool moves = folding && folding->moves_rows();
        return {.shared = (rows > most_with_kernel ? 0 : square) + (moves ? 2 * copy : 0),
                .per_call = (moves ? 5 : 3) * square + 4 * copy};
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
    const auto positive = [](const char* name, const char* values, const char* phrase) -> Declaration {
        return number_parameter(name, values, phrase).within(1e-100, 1e100);
    };
    return {
        .name = "svm",
        .meaning = "a support vector machine",
        .citation = "Chang and Lin, 2011",
        .reference =
            "Chang CC, Lin CJ (2011). LIBSVM: a library for support vector machines. ACM Transactions on "
            "Intelligent Systems and Technology 2, 27.",
        .parameters =
            {word_parameter("kernel", {"rbf", "linear"}, "a * kernel").worded("rbf", "a radial kernel"),
             positive("c", "", "a cost C of *").instead_of("relative_c"),
             positive("relative_c", "geom(0.1,1000,5)", "a cost C of * for standardised data").going_on("[0.01,1e4]"),
             positive("gamma", "", "a kernel parameter gamma of *")
                 .instead_of("relative_gamma")
                 .only_with("kernel=rbf"),
             positive("relative_gamma", "geom(0.01,10,4)", "a gamma of * over the features' total variance")
                 .going_on("[1e-4,1e-3,100]")
                 .only_with("kernel=rbf"),
             number_parameter("epsilon", "0.1", "errors within * ignored")
                 .within(0)
                 .simplest(Parameter::Simpler::higher)
                 .optional()
                 .worded("relative_c", "errors within * standard deviations of the target ignored"),
             balance_parameter(), probability_parameter()},
        .make_model = neighbours::make_svm,
        .load_model = neighbours::load_svm,
        .flexibility = 2};
}

}  // namespace foldspan::models
