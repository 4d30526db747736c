#pragma once

#include <foldspan/cpu.hpp>
#include <foldspan/dataset.hpp>
#include <foldspan/error.hpp>
#include <foldspan/metric.hpp>
#include <foldspan/random.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

namespace foldspan {

class Prepared;
struct Preparation;
struct Footprint;

/// The training rows of one fit, and nothing else. Borrowed until fit() returns.
struct Training : Labels {
    Rows features{};
    std::span<const Index> counts{};  ///< Copies of each row. All 1 unless the model's traits ask for counts.
    std::shared_ptr<const FeatureColumns> columns{};  ///< Those of `features`; null if nothing is known of them.
};

/// A value that tuning picked.
struct Choice {
    std::string parameter{};
    std::string value{};
    bool on_edge = false;  ///< It lies at an end of its grid, and a wider grid is possible.
    TuningCurve curve{};
};

/// What a fit has to say besides its predictions.
struct Notes {
    std::vector<Choice> choices{};
    std::vector<std::string> warnings{};  ///< Equal texts are counted over splits, so leave out what varies.
    std::uint32_t fallbacks = 0;          ///< Fits that a fast path handed to the plain one.
};

/// What one fit may use. A fit that draws from `random` alone is repeatable.
struct Context {
    Random random{};
    std::stop_token stop{};
    CpuLevel cpu = default_cpu_level();
    const Metric* metric = nullptr;  ///< What tuning aims at; null means accuracy or RMSE.
    Notes notes{};

    /// Long fits call this a few times a second.
    void throw_if_stopped() const {
        if (stop.stop_requested()) {
            throw Stopped();
        }
    }
};

/// What a model declares about itself.
struct Traits {
    std::string identity{};                  ///< Names the model and every setting; checkpoints know it by this.
    std::optional<Output> classification{};  ///< Scores or probabilities, maybe with sets; unset if no classifier.
    std::optional<Output> regression{};      ///< Values or quantiles; unset if it does not regress.
    bool thread_safe = true;                 ///< If not, no two calls into the model overlap.
    bool uses_counts = false;                ///< If not, a row drawn twice arrives twice.
    bool accepts_gaps = false;               ///< If not, missing features are imputed first.
    double quantile_level = 0;               ///< With quantiles or sets: the coverage that they aim at.
    std::string classes_only{};  ///< For messages: the setting, such as "balance=true", that rules out regression.
    /// For a model that keeps its own data. To fit and to predict, it gets one column in place of the features: each
    /// row's place in the Dataset. No step can come before it, and it is neither explained nor saved.
    bool takes_row_numbers = false;
    bool uses_weights = false;  ///< It fits with Training::weights. If not, data with weights is refused.
};

/// The structure of a model or a step, from which its identity is written.
///
/// A node is written as `name(parameter=value,...; child; ...)`. Three names are written between their children
/// instead: "|" for steps and their model, "with" for a model and its prediction intervals, and "#" for a model and the
/// checksum of a plug-in. A caller's own model or step is a bare node, named by its identity.
struct SpecTree {
    std::string name{};
    std::vector<std::pair<std::string, std::string>> parameters{};
    std::vector<SpecTree> children{};

    bool operator==(const SpecTree&) const = default;
};

/// A trained model. It owns all that it needs.
class FOLDSPAN_API Fitted {
public:
    virtual ~Fitted() = default;
    /// Fills one row of `out` for each row of `features`, as the model's Output says.
    virtual void predict(Rows features, MutableRows out) const = 0;
};

/// The interface behind a Model: immutable, and called from many threads. An exception fails that one fit.
class FOLDSPAN_API Learner {
public:
    virtual ~Learner() = default;

    [[nodiscard]] virtual Traits traits() const = 0;
    [[nodiscard]] virtual std::unique_ptr<Fitted> fit(const Training& training, Context& context) const = 0;

    /// The optional fast path (see prepared.hpp). Null declines, as the default does.
    [[nodiscard]] virtual std::unique_ptr<Prepared> prepare(const Preparation& preparation) const;
    /// Whether one prepare() can serve `other` too. By default it cannot.
    [[nodiscard]] virtual bool shares_work_with(const Learner& other) const;
    /// Memory needed, from the shape of the features alone. By default, two copies of them for each call.
    [[nodiscard]] virtual Footprint footprint(const Preparation& preparation) const;
    /// This model, aimed at a quantile of the target. Null, the default, if it has no such form.
    [[nodiscard]] virtual std::shared_ptr<const Learner> for_quantile(double quantile) const;
};

/// A named recipe: immutable, and cheap to copy.
class FOLDSPAN_API Model {
public:
    /// Its name starts as the learner's identity.
    explicit Model(std::shared_ptr<const Learner> learner);

    [[nodiscard]] Model named(std::string name) const;
    /// The same model, known to checkpoints by another identity, which must name every setting too.
    [[nodiscard]] Model with_identity(std::string identity) const;
    /// As with_identity(), for an identity that is written from `tree`.
    [[nodiscard]] Model with_spec_tree(SpecTree tree) const;

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] const Traits& traits() const { return traits_; }
    [[nodiscard]] const SpecTree& spec_tree() const { return *tree_; }
    [[nodiscard]] const Learner& learner() const { return *learner_; }
    /// Throws Error if the model does not support `task`.
    [[nodiscard]] Output output(Task task) const;

private:
    std::shared_ptr<const Learner> learner_;
    Traits traits_;
    std::shared_ptr<const SpecTree> tree_;
    std::string name_;
};

using Predictor = std::function<void(Rows features, MutableRows out)>;

/// A model from a function that trains and returns a function that predicts.
FOLDSPAN_API Model make_model(Traits traits, std::function<Predictor(const Training&, Context&)> fit);

/// Turns the numbers of a trained model into a function that predicts.
struct Loader {
    /// Model files know the loader by this. When the numbers change their meaning, take a new name.
    std::string name{};
    /// For rows of `columns` features and `outputs` outputs. The numbers are borrowed, and may come from a damaged
    /// file: throw Error unless they fit.
    std::function<Predictor(std::span<const double> numbers, std::size_t columns, std::size_t outputs)> load{};
};

/// A model that can be saved, since all that `fit` learns is finite numbers. To read its files, give the loader to
/// Registry::add_loader().
FOLDSPAN_API Model make_savable_model(Traits traits, std::function<std::vector<double>(const Training&, Context&)> fit,
                                      Loader loader);

/// Ignores the features: predicts the training rows' mean, or their class shares and so their majority class.
/// Where the largest classes are close in size, or the folds are tiny, evaluate() gives it the class shares of all
/// rows instead, since holding rows out would bias it against them. Forward splits and test sets never do that.
FOLDSPAN_API Model baseline();

}  // namespace foldspan
