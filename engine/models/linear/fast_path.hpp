#pragma once

#include "models/core/jobs.hpp"
#include "models/linear/coefficients.hpp"
#include "models/linear/components.hpp"
#include "models/linear/many_targets.hpp"
#include "models/products/design.hpp"

namespace foldspan::models::linear {

/// All that a path is chosen and prepared from.
struct Problem {
    Features features{};
    std::size_t width = 1;  ///< Target columns, at most.
    Recipe recipe{};
    std::vector<double> settings{};
    bool single_use = false;
    CpuLevel cpu = CpuLevel::baseline;
    std::stop_token stop{};
    Folding folding{};

    std::shared_ptr<const Prepared> per_split{};  ///< Fits a step that moves rows plainly.
    std::span<const Index> units{};
    std::size_t spare_memory = SIZE_MAX;
    std::span<const double> weights{};  ///< They last only while a path is prepared.

    [[nodiscard]] bool is_wide() const { return features.cols > features.rows; }
    [[nodiscard]] Algebra algebra() const { return Algebra(cpu, stop); }
};

/// One job under way, with the candidates that it still waits for.
class Fit {
public:
    struct Wanted {
        std::size_t candidate = 0;
        double setting = 0;
        MutableRows out{};
        bool served = false;
    };

    Fit(const Problem& problem, const Labels& labels, Job& job);

    [[nodiscard]] Job& job() const { return job_; }
    [[nodiscard]] const Algebra& algebra() const { return algebra_; }
    [[nodiscard]] const Response& response() const { return response_; }
    [[nodiscard]] std::span<const Wanted> wanted() const { return wanted_; }
    [[nodiscard]] std::vector<double> settings() const { return mapped(wanted_, &Wanted::setting); }
    /// Whether the job asks for the vectors of wanted().front(). A path that serves it from predictions must explain()
    /// it.
    [[nodiscard]] bool wants_vectors() const {
        return job_.vectors != nullptr && !wanted_.empty() && wanted_.front().candidate == first_;
    }
    void explain(const Coefficients& coefficients) const { coefficients.explain(*job_.vectors); }

    /// Serves wanted()[position] from centred predictions: a row for each target column, and in it all data rows.
    void serve(std::size_t position, const Block& predictions);
    /// Serves the candidates that `trusted` marks. `coefficients` holds a model for each of wanted().
    /// After a folded step, `tested` holds the test rows as that step leaves them.
    void serve(const Coefficients& coefficients, const std::vector<bool>& trusted, const Matrix* tested = nullptr);

    /// Removes from wanted() what has been served, and says whether any is left.
    bool drop_served() {
        std::erase_if(wanted_, [](const Wanted& wanted) { return wanted.served; });
        return !wanted_.empty();
    }

private:
    Job& job_;
    Features features_;
    Algebra algebra_;
    Response response_;
    Decoder decoder_;
    std::vector<Wanted> wanted_;
    std::size_t first_;  ///< The first candidate that the job asks for.
};

/// Hands to the plain fit whatever serve() leaves.
class FastPath : public Prepared, public SharesSplits {
public:
    FastPath(Problem problem, std::size_t block_width)
        : problem_(std::move(problem)), block_width_(block_width), reserve_(problem_.spare_memory) {}

    [[nodiscard]] std::size_t block_width() const final { return block_width_; }
    void predict(const Labels& labels, std::span<Job> jobs) const final;
    [[nodiscard]] std::size_t targets_at_once(const Targets& targets) const final;
    void predict_targets(const Targets& targets, std::span<Job> jobs) const final;

protected:
    [[nodiscard]] const Problem& problem() const { return problem_; }
    /// Serves what it can vouch for, of at most block_width() fits. Unless overridden, each gets one plain fit.
    virtual void serve(std::span<Fit> fits) const;
    /// Whether so many targets of a split are faster by serve_targets().
    [[nodiscard]] virtual bool gains_from(std::size_t /*targets*/) const { return false; }
    /// Serves what it can vouch for, of the targets of one split. `response` is that of any of them.
    virtual void serve_targets(const Split& /*split*/, const Response& /*response*/, std::size_t /*in_run*/,
                               std::span<TargetBlock> /*blocks*/) const {}

private:
    /// Serves all that a fit still wants.
    void serve_plainly(const Labels& labels, Fit& fit) const;

    Problem problem_;
    std::size_t block_width_;
    Reserve reserve_;
};

/// The weights of some fits, as the products take them.
inline std::vector<const RowWeights*> weights_of(std::span<const Fit> fits) {
    return mapped(fits, [](const Fit& fit) -> const RowWeights* { return &fit.response(); });
}

/// Wide ridge after `scale` or `pareto`, by conjugate gradients on each split's own dual system. `inverse` is the
/// corrected one for this candidate, of the rows as scaled on all of them. It only speeds the way to the solution.
/// A fit that does not converge is left unserved.
void serve_by_gradients(const SharedDesign& design, const Dense& inverse, std::size_t candidate, std::span<Fit> fits);

/// A way to serve a problem.
struct Path {
    std::unique_ptr<Prepared> (*prepare)(const Problem& problem);
    /// In doubles, leaving out a fallback.
    Footprint (*doubles)(const Problem& problem);
};

/// Ridge or PLS from X'X, for data with no more columns than rows.
extern const Path tall_path;
/// Ridge from XX'.
extern const Path wide_ridge_path;
/// PLS from products with XX'.
extern const Path kernel_pls_path;

/// It depends on the recipe, the steps and the shape of the features alone.
const Path& path_for(const Problem& problem);

Footprint footprint_of(const Problem& problem);

/// At most `most` jobs of this many multiply-adds each, and few enough to end within about half a second.
std::size_t block_width_for(double work, std::size_t most);

}  // namespace foldspan::models::linear
