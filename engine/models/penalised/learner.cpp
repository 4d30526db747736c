#include "models/penalised/learner.hpp"

#include "base/text.hpp"
#include "models/core/jobs.hpp"
#include "models/core/logits.hpp"
#include "models/linear/plain.hpp"

namespace foldspan::models::penalised {
namespace {

/// Of a squared distance to a class's mean, only a linear part differs between the classes. It is a sum over the
/// components, whose scores are uncorrelated.
void add_component(const Algebra& algebra, const Cases& cases, std::span<const double> rotation, bool mahalanobis,
                   Dense& by_class) {
    std::vector<double> scores(cases.size());
    for (std::size_t col = 0; col < cases.cols(); ++col) {
        algebra.add_scaled(scores.data(), rotation[col], cases.columns[col], scores.size());
    }
    std::vector<double> sums(by_class.rows());
    std::vector<double> totals(by_class.rows());
    double variance = 0;
    for (std::size_t i = 0; i < scores.size(); ++i) {
        sums[static_cast<std::size_t>(cases.targets[i])] += cases.weights[i] * scores[i];
        totals[static_cast<std::size_t>(cases.targets[i])] += cases.weights[i];
        variance += cases.weights[i] * scores[i] * scores[i] / cases.total;
    }
    for (std::size_t label = 0; label < by_class.rows(); ++label) {
        const double mean = sums[label] / totals[label];
        const double slope = mean / (mahalanobis ? variance : 1);
        algebra.add_scaled(by_class[label], slope, rotation.data(), cases.cols());
        by_class[label][cases.cols()] -= slope * mean / 2;
    }
}

using linear::Coefficients;

/// Linear scores, and perhaps probabilities from them. Of two classes, each score is that class's log odds.
struct FittedScores final : FittedData {
    Coefficients coefficients;
    bool gives_probabilities;
    CpuLevel cpu;
    bool is_sparse = false;

    FittedScores(Coefficients linear, bool probabilities, CpuLevel level)
        : coefficients(std::move(linear)), gives_probabilities(probabilities), cpu(level) {}

    void predict(Features features, const Index* rows, MutableRows out) const {
        coefficients.predict(Algebra(cpu), features, rows, {&out, 1});
        for (std::size_t row = 0; gives_probabilities && row < out.rows; ++row) {
            out[row][0] = out.cols == 2 ? 0 : out[row][0];
            to_probabilities(out[row]);
        }
    }
    void predict(Rows features, MutableRows out) const override { predict(features, nullptr, out); }

    [[nodiscard]] Operator save() const override {
        Operator saved = coefficients.save("linear_scores");
        saved.arrays["probabilities"] = {gives_probabilities ? 1.0 : 0.0};
        return saved;
    }

    void explain(FeatureVectors& vectors) const override {
        coefficients.explain(vectors);
        vectors.has_link = gives_probabilities;
        vectors.kept.resize(is_sparse ? vectors.coefficients.cols() : 0);
        for (std::size_t output = 0; output < vectors.coefficients.rows(); ++output) {
            std::ranges::transform(vectors.kept, vectors.coefficients[output], vectors.kept.begin(),
                                   [](double kept, double slope) { return slope != 0 ? 1 : kept; });
        }
    }
};

std::unique_ptr<Fitted> load(const Operator& saved, const Loading& loading) {
    return std::make_unique<FittedScores>(Coefficients(saved, loading), saved.index("probabilities", 2) == 1,
                                          loading.cpu);
}

/// From a solution's scores to all of the model's outputs.
Decoder decoder_of(const Cases& cases, std::span<const double> intercepts) {
    const std::size_t outputs = std::max<std::size_t>(cases.labels.classes, 1);
    Decoder decoder{std::vector(outputs, absent_logit), Matrix(outputs, cases.scores())};
    const auto give = [&](std::size_t output, std::size_t score, double factor) {
        decoder.loadings[output][score] = factor;
        decoder.means[output] = factor * intercepts[score];
    };
    if (cases.present.empty()) {
        give(0, 0, 1);
    } else if (cases.present.size() == 1) {
        decoder.means[cases.present[0]] = -absent_logit;
    } else if (cases.present.size() == 2) {
        give(cases.present[0], 0, outputs == 2 ? -1 : -0.5);
        give(cases.present[1], 0, outputs == 2 ? 1 : 0.5);
    }
    for (std::size_t score = 0; cases.present.size() > 2 && score < cases.scores(); ++score) {
        give(cases.present[score], score, 1);
    }
    return decoder;
}

/// Rows as the solvers get them. Centred wide rows are R'Q' with orthonormal Q, and R' has only as many columns as
/// rows.
class RowSpace {
public:
    RowSpace(const Algebra& algebra, Features features, std::size_t covariates, bool may_rotate)
        : features_(features), covariates_(covariates) {
        if (!may_rotate || this->features() <= features.rows) {
            return;
        }
        centre_ = column_means(algebra, kernels::centred(features, nullptr), static_cast<double>(features.rows));
        reflectors_ = Dense(features.rows, features.cols);
        algebra.copy(kernels::centred(features, centre_.data()), reflectors_.block());
        factors_ = kernels::householder_qr(algebra, rotated(reflectors_), features.rows);
        reduced_ = Matrix(features.rows, features.rows + covariates);
        for (std::size_t row = 0; row < features.rows; ++row) {
            std::copy_n(reflectors_[row], row + 1, reduced_[row].begin());
            std::copy_n(reflectors_[row] + this->features(), covariates, reduced_[row].last(covariates).begin());
        }
    }

    /// For rows that stand for those of `origin`, as that reads them.
    RowSpace(Features stand_ins, const Selection& origin) : features_(stand_ins), origin_(origin) {}

    [[nodiscard]] Features rows() const { return centre_.empty() ? features_ : Features(reduced_.view()); }
    [[nodiscard]] std::size_t features() const { return features_.cols - covariates_; }
    [[nodiscard]] std::size_t covariates() const { return covariates_; }

    /// The model over rows(), or over the features themselves.
    [[nodiscard]] Coefficients coefficients(const Algebra& algebra, const Cases& cases, const Solution& solution,
                                            bool over_features) const {
        const bool expands = over_features && !centre_.empty();
        Dense slopes(solution.rows(), expands ? features_.cols : cases.cols());
        std::vector<double> intercepts;
        for (std::size_t score = 0; score < solution.rows(); ++score) {
            std::copy_n(solution[score], cases.penalised, slopes[score]);
            std::copy_n(solution[score] + cases.penalised, covariates_, slopes[score] + slopes.cols() - covariates_);
            intercepts.push_back(solution[score][cases.cols()] -
                                 (expands ? algebra.dot(cases.centre.data(), solution[score], cases.cols()) : 0));
        }
        if (expands) {
            kernels::multiply_by_q(rotated(reflectors_), factors_, rotated(slopes));
        }
        if (origin_) {
            return {algebra, *origin_, cases.centre.data(), slopes.block(), decoder_of(cases, intercepts)};
        }
        const std::vector<double> zeros(slopes.cols());
        return {algebra,
                expands ? kernels::centred(features_, centre_.data()) : kernels::centred(rows(), cases.centre.data()),
                zeros.data(), slopes.block(), decoder_of(cases, intercepts)};
    }

private:
    [[nodiscard]] Block rotated(const Dense& all) const { return all.block().part(0, 0, all.rows(), features()); }

    Features features_;
    std::size_t covariates_ = 0;
    std::optional<Selection> origin_;
    std::vector<double> centre_;
    Dense reflectors_;
    std::vector<double> factors_;
    Matrix reduced_;
};

/// The fits of one split, for some settings.
class Fits {
public:
    Fits(const Family& family, const RowSpace& span, const Labels& labels, const Split& split,
         std::span<const double> settings, Context& context)
        : family_(family),
          span_(span),
          algebra_(context.cpu, context.stop),
          cases_(algebra_, span.rows(), labels, split, family.balance, span.features(), span.covariates()),
          solutions_(cases_.present.size() == 1 ? std::vector(settings.size(), Solution(1, cases_.cols() + 1))
                                                : family.solve(cases_, settings, context)) {}

    [[nodiscard]] FittedScores fitted(std::size_t position, bool over_features) const {
        FittedScores model(span_.coefficients(algebra_, cases_, solutions_[position], over_features),
                           cases_.labels.classes > 0 && family_.traits.classification == Output::probabilities,
                           algebra_.level());
        model.is_sparse = !family_.ignores_rotation;
        return model;
    }

private:
    const Family& family_;
    const RowSpace& span_;
    Algebra algebra_;
    Cases cases_;
    std::vector<Solution> solutions_;
};

/// The candidates of a family.
struct Candidates {
    std::shared_ptr<const Family> family;
    std::vector<double> settings;

    /// Fits the rows of `split` in `span`, and predicts the job's test rows of `features`.
    void serve(const RowSpace& span, const Labels& labels, const Split& split, Features features, Job& job) const {
        const std::vector<double> wanted = wanted_of(job, settings);
        const Fits fits(*family, span, labels, split, wanted, job.context);
        for (std::size_t position = 0; position < wanted.size(); ++position) {
            fits.fitted(position, false).predict(features, job.split->test.data(), candidate_rows(job, position));
        }
        if (job.vectors != nullptr) {
            fits.fitted(0, true).explain(*job.vectors);
        }
    }
};

class SharedRowSpace final : public JobByJob {
public:
    SharedRowSpace(Candidates candidates, const Preparation& preparation)
        : candidates_(std::move(candidates)),
          span_(Algebra(preparation.cpu, preparation.stop), features_of(preparation),
                covariates_in(preparation.columns), candidates_.family->ignores_rotation) {}

private:
    void serve(const Labels& labels, Job& job) const override {
        candidates_.serve(span_, labels, *job.split, span_.rows(), job);
    }

    Candidates candidates_;
    RowSpace span_;
};

/// Fits each split from the sums of its large units.
class SharedSums final : public JobByJob {
public:
    SharedSums(Candidates candidates, const Preparation& preparation, Divisor divisor)
        : candidates_(std::move(candidates)),
          features_(features_of(preparation)),
          divisor_(divisor),
          products_(Algebra(preparation.cpu, preparation.stop), features_, {}, false, preparation.units,
                    preparation.weights),
          plain_(prepare_plain(preparation)),
          reserve_(preparation.spare_memory) {}

    static std::size_t plain_bytes(Features features) { return 3 * bytes_of(features); }

private:
    void serve(const Labels& labels, Job& job) const override {
        const Algebra algebra(job.context.cpu, job.context.stop);
        const UnitSums& units = *products_.units();
        const std::vector<Index> copies =
            units.serves(labels) ? units.copies_in({labels, *job.split}) : std::vector<Index>();
        const auto few =
            copies.empty()
                ? std::nullopt
                : StandIns::of(algebra, units.of(algebra, copies, labels, units.targets_of(algebra, labels).get()),
                               labels.classes, products_.design(), divisor_);
        if (!few) {
            ++job.context.notes.fallbacks;
            reserve_.run(plain_bytes(features_), [&] { plain_->predict(labels, {&job, 1}); });
            return;
        }
        Selection all = products_.design().all();
        all.factors = few->factors.data();
        const Labels own{.targets = few->targets, .classes = labels.classes, .weights = few->weights};
        candidates_.serve({few->rows.view(), all}, own, whole_split(few->rows.rows()), features_, job);
    }

    Candidates candidates_;
    Features features_;
    Divisor divisor_;
    ColumnProducts products_;
    std::unique_ptr<Prepared> plain_;
    Reserve reserve_;
};

SpecTree with_first(SpecTree tree, const std::string& parameter, double value) {
    tree.parameters.insert(tree.parameters.begin(), setting(parameter, value));
    return tree;
}

class FamilyLearner final : public BuiltInLearner {
public:
    FamilyLearner(Family family, const std::string& parameter, double setting)
        : BuiltInLearner(with_first(family.tree, parameter, setting), family.traits,
                         identity_of(family.tree) + " by " + parameter),
          family_(std::make_shared<Family>(std::move(family))),
          setting_(setting) {}

    [[nodiscard]] std::optional<Model> explained_as() const override { return family_->explained_as; }

    [[nodiscard]] std::unique_ptr<Fitted> train(const Training& training, Context& context) const override {
        const RowSpace span(Algebra(context.cpu, context.stop), training.features, covariates_in(training.columns),
                            family_->ignores_rotation);
        const Split all = whole_split(training);
        return std::make_unique<FittedScores>(
            Fits(*family_, span, training, all, {&setting_, 1}, context).fitted(0, true));
    }

    [[nodiscard]] double path_depth(Rows shape) const override {
        const bool is_costly = family_->is_sparse_path && shape.cols > shape.rows && shape.rows >= 1000;
        return is_costly ? std::round(-4 * std::log10(setting_)) : 0;
    }

    [[nodiscard]] bool folds_steps(const Preparation& preparation) const override {
        const std::optional<Folding> folding = Folding::of(preparation);
        return folding && !folding->moves_rows() && !family_->balance && !preparation.single_use &&
               covariates_in(preparation.columns) == 0 &&
               family_->rests_on_products == Labels{.classes = preparation.classes}.task() &&
               preparation.classes <= preparation.features.cols &&
               UnitSums::count_in(preparation.features, preparation.units) > 0;
    }

    [[nodiscard]] std::unique_ptr<Prepared> prepare(const Preparation& preparation) const override {
        Candidates all{family_, mapped(kin_of(this, preparation), &FamilyLearner::setting_)};
        if (folds_steps(preparation)) {
            return std::make_unique<SharedSums>(std::move(all), preparation, Folding::of(preparation).value().divisor);
        }
        return preparation.steps.empty() ? std::make_unique<SharedRowSpace>(std::move(all), preparation) : nullptr;
    }

    [[nodiscard]] Footprint footprint(const Preparation& preparation) const override {
        const Rows features = preparation.features;
        const std::size_t side = std::min(features.rows, features.cols) + 1;
        const std::size_t squares = (4 + preparation.classes) * side * side * sizeof(double);
        if (folds_steps(preparation)) {
            return {ColumnProducts::doubles(features, preparation.units) * sizeof(double),
                    2 * squares + Reserve::counted(SharedSums::plain_bytes(features))};
        }
        if (family_->is_sparse_path && preparation.classes == 0 && features.cols > features.rows) {
            return {.per_call = bytes_of(features) + 5 * side * side * sizeof(double) / 2};
        }
        return {.shared = family_->ignores_rotation && features.cols > features.rows ? 2 * bytes_of(features) : 0,
                .per_call = 2 * bytes_of(features) + squares};
    }

private:
    std::shared_ptr<const Family> family_;
    double setting_;
};

}  // namespace

Model make_model(Family family, const std::string& parameter, double setting) {
    if (family.balance) {
        family.tree.parameters.emplace_back("balance", "true");
    }
    return Model(std::make_shared<FamilyLearner>(std::move(family), parameter, setting));
}

Model plsda_by_centroids(const PlsdaOptions& options, bool mahalanobis) {
    const auto solve = [=](const Cases& cases, std::span<const double> counts, Context& context) {
        const Algebra algebra(context.cpu, context.stop);
        refuse_if(cases.penalised < cases.cols(), "this rule of plsda cannot take covariates. Use rule=max");
        const Response response(cases.labels, cases.split, options.balance, Coding::zero_one);
        const Matrix rotations =
            linear::pls_components({algebra, cases.rows, response}, std::ranges::max(counts)).rotations;
        Dense by_class(cases.present.size(), cases.cols() + 1);
        std::size_t added = 0;
        const auto add_up_to = [&](double count) {
            for (; added < rotations.rows() && static_cast<double>(added) < count; ++added) {
                add_component(algebra, cases, rotations[added], mahalanobis, by_class);
            }
            return as_solution(by_class);
        };
        return along_path(counts, add_up_to, std::less());
    };
    return make_model({{"plsda", {setting("rule", mahalanobis ? "mahalanobis" : "centroid")}},
                       serving_classes(Output::scores),
                       options.balance,
                       true,
                       solve,
                       plsda(options)},
                      "components", static_cast<double>(options.components));
}

}  // namespace foldspan::models::penalised

namespace foldspan::models {

Descriptor describe_linear_scores() { return {.name = "linear_scores", .load_model = penalised::load}; }

}  // namespace foldspan::models
