#pragma once

#include "models/linear/coefficients.hpp"
#include "models/linear/folded/msc_rows.hpp"
#include "models/linear/moments.hpp"
#include "models/linear/recipe.hpp"

#include <foldspan/prepared.hpp>

#include <limits>

namespace foldspan::models::linear {

/// The guard of every fast path. They square the condition number, so a pivot or a score's sum of squares counts only
/// if it exceeds this share of the sum of squares that it was computed from. About eight digits are left then.
inline constexpr double trusted_share = std::numeric_limits<double>::epsilon() / 1e-8;

/// False for NaN.
inline bool is_trusted(double remainder, double magnitude) { return remainder > trusted_share * magnitude; }

/// All that a path is chosen and prepared from.
struct Problem {
    Rows features{};
    std::size_t width = 1;  ///< Target columns, at most.
    Recipe recipe{};
    std::vector<double> settings{};
    bool single_use = false;
    CpuLevel cpu = CpuLevel::baseline;
    std::stop_token stop{};
    bool folds_step = false;  ///< Whether `impute` or `msc` comes first.
    /// Once that step is prepared, one of these two is set, and holds the `features`.
    std::shared_ptr<const MissingCells> missing{};
    std::shared_ptr<const MscRows> msc{};
    std::shared_ptr<const Prepared> per_split{};  ///< Fits the folded step plainly.

    [[nodiscard]] bool is_wide() const { return features.cols > features.rows; }
    [[nodiscard]] Algebra algebra() const { return Algebra(cpu, stop); }
    [[nodiscard]] CentredFeatures centred() const;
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
    [[nodiscard]] std::vector<double> settings() const;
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
    bool drop_served();

private:
    Job& job_;
    Rows features_;
    Algebra algebra_;
    Response response_;
    Decoder decoder_;
    std::vector<Wanted> wanted_;
    std::size_t first_;  ///< The first candidate that the job asks for.
};

/// Hands to the plain fit whatever serve() leaves.
class FastPath : public Prepared {
public:
    FastPath(Problem problem, std::size_t block_width) : problem_(std::move(problem)), block_width_(block_width) {}

    [[nodiscard]] std::size_t block_width() const final { return block_width_; }
    void predict(const Labels& labels, std::span<Job> jobs) const final;

protected:
    [[nodiscard]] const Problem& problem() const { return problem_; }
    /// Serves what it can vouch for, of at most block_width() fits.
    virtual void serve(std::span<Fit> fits) const = 0;
    /// Serves all that a fit still wants.
    void serve_plainly(const Labels& labels, Fit& fit) const;

private:
    Problem problem_;
    std::size_t block_width_;
};

/// At most `most` jobs of this many multiply-adds each, and few enough to end within about half a second.
std::size_t block_width_for(double work, std::size_t most);

}  // namespace foldspan::models::linear
