#include "models/linear/left_out.hpp"

#include "base/indices.hpp"
#include "models/core/jobs.hpp"
#include "models/linear/primal.hpp"

#include <numeric>

namespace foldspan::models::linear {
namespace {

/// Sums of the rows, by class or times their targets. A last column sums the ones, or the targets themselves.
///
/// They are kept from each end up to every so many rows, so that those of a split need no subtraction, and so no
/// held-out target. Values are measured from the first row's.
class TargetSums {
public:
    TargetSums(const Algebra& algebra, const Selection& rows, const Labels& labels)
        : rows_(rows), labels_(labels), groups_(std::max<std::size_t>(labels.classes, 1)), stretch_(32 * groups_) {
        const std::size_t stretches = divided_up(rows.count, stretch_);
        before_.assign(stretches + 1, Dense(groups_, rows.cols + 1));
        after_ = before_;
        for (std::size_t i = 0; i < stretches; ++i) {
            add(algebra, i, i + 1, {}, after_[i]);
            before_[i + 1] = sum_of(algebra, before_[i], after_[i]);
        }
        for (std::size_t i = stretches; i-- > 0;) {
            after_[i] = sum_of(algebra, after_[i], after_[i + 1]);
        }
    }

    [[nodiscard]] Dense without(const Algebra& algebra, std::span<const Index> left_out) const {
        const std::size_t first = left_out.front() / stretch_;
        const std::size_t end = left_out.back() / stretch_ + 1;
        Dense sums = sum_of(algebra, before_[first], after_[end]);
        add(algebra, first, end, left_out, sums);
        return sums;
    }

private:
    static Dense sum_of(const Algebra& algebra, Dense sums, const Dense& more) {
        algebra.add_scaled(sums[0], 1, more[0], sums.rows() * sums.block().stride);
        return sums;
    }

    void add(const Algebra& algebra, std::size_t first, std::size_t end, std::span<const Index> skipped,
             Dense& sums) const {
        const bool by_class = labels_.classes > 0;
        std::vector<std::vector<Index>> members(groups_);
        for (auto row = static_cast<Index>(first * stretch_); row < std::min(end * stretch_, rows_.count); ++row) {
            if (!std::ranges::binary_search(skipped, row)) {
                members[by_class ? static_cast<std::size_t>(labels_.targets[row]) : 0].push_back(row);
            }
        }
        for (std::size_t group = 0; group < groups_; ++group) {
            std::vector<double> amounts(members[group].size());
            std::ranges::transform(members[group], amounts.begin(),
                                   [&](Index row) { return by_class ? 1 : labels_.targets[row] - labels_.targets[0]; });
            algebra.add_rows(kernels::select_rows(rows_, members[group], amounts.data()), sums[group]);
            sums[group][rows_.cols] += std::reduce(amounts.begin(), amounts.end());
        }
    }

    Selection rows_;
    Labels labels_;
    std::size_t groups_;
    std::size_t stretch_;
    std::vector<Dense> before_;
    std::vector<Dense> after_;
};

class LeftOut final : public Prepared {
public:
    LeftOut(const Problem& problem, const SharedProducts& shared, const Labels& labels, const Prepared& ordinary)
        : problem_(problem),
          shared_(shared),
          ordinary_(ordinary),
          targets_(problem.algebra(), shared.features().all(), labels) {}

    void predict(const Labels& labels, std::span<Job> jobs) const override {
        const std::size_t rows = problem_.features.rows;
        for (Job& job : jobs) {
            const Split& split = *job.split;
            const std::vector<Index> left_out = split.train.empty() ? split.test : other_rows(split.train, rows);
            if (left_out.front() > 0 && 2 * left_out.size() < rows && serve(labels, left_out, job)) {
                continue;
            }
            const Split whole{other_rows(left_out, rows), std::vector<Index>(rows - left_out.size(), 1), split.test};
            Job rest = child_of(job);
            rest.split = &whole;
            ordinary_.predict(labels, {&rest, 1});
            absorb(job, rest);
        }
    }

private:
    bool serve(const Labels& labels, std::span<const Index> left_out, const Job& job) const {
        const Algebra algebra(problem_.cpu, job.context.stop);
        const std::size_t cols = problem_.features.cols;
        const auto rows = static_cast<Index>(problem_.features.rows - left_out.size());
        RowSums sums = shared_.without(algebra, left_out);
        const Dense by_target = targets_.without(algebra, left_out);
        sums.by_group = Dense(by_target.rows(), cols);

        // One row for each class, or one at the mean, drawn as often as there are rows, makes the same Response.
        Split stand_ins{.test = job.split->test};
        std::vector<double> targets;
        for (Index group = 0; group < by_target.rows(); ++group) {
            const double total = by_target[group][cols];
            std::copy_n(by_target[group], cols, sums.by_group[group]);
            targets.push_back(labels.classes > 0 ? group : labels.targets[0] + total / rows);
            if (labels.classes == 0) {
                algebra.add_scaled(sums.by_group[0], -total / rows, sums.values.data(), cols);
            }
            if (labels.classes == 0 || total > 0) {
                stand_ins.train.push_back(group);
                stand_ins.counts.push_back(labels.classes > 0 ? static_cast<Index>(total) : rows);
            }
        }
        Job own = new_job(stand_ins, job.context, job.out);
        Fit fit(problem_, {.targets = targets, .classes = labels.classes}, own);
        CrossProducts products = std::move(sums).centred(algebra, fit.response(), shared_.features());
        products.rows = rows;
        if (!problem_.recipe.scaled() || scale(products)) {
            serve_from_products(problem_.recipe, products, shared_.features().all(), fit);
        }
        return !fit.drop_served();
    }

    /// False if a variance has too few digits left.
    bool scale(CrossProducts& products) const {
        std::vector<double> factors(products.means.size());
        for (std::size_t col = 0; col < factors.size(); ++col) {
            const double squares = products.features[col][col];
            if (squares < least_variance_share * products.magnitudes[col]) {
                return false;
            }
            factors[col] = scale_factor(shared_.features().all().centre[col] + products.means[col],
                                        squares / static_cast<double>(products.rows), problem_.recipe.divisor);
        }
        products.scale(std::move(factors));
        return true;
    }

    const Problem& problem_;
    const SharedProducts& shared_;
    const Prepared& ordinary_;
    TargetSums targets_;
};

}  // namespace

std::unique_ptr<Prepared> prepare_left_out(const Problem& problem, const SharedProducts& shared, const Labels& labels,
                                           const Prepared& ordinary) {
    return std::make_unique<LeftOut>(problem, shared, labels, ordinary);
}

}  // namespace foldspan::models::linear
