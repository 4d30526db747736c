#include "models/linear/fast_path.hpp"

#include "models/linear/plain.hpp"

namespace foldspan::models::linear {
namespace {

void hand_over(const Prepared& other, const Labels& labels, Job& job, std::span<const Fit::Wanted> wanted) {
    const std::vector<std::size_t> candidates = mapped(wanted, &Fit::Wanted::candidate);
    Job rest = child_of(job);
    Matrix out(candidates.size() * rest.split->test.size(), rest.out.cols);
    rest.candidates = candidates;
    rest.out = out.mutable_view();
    other.predict(labels, {&rest, 1});
    absorb(job, rest);
    for (std::size_t position = 0; position < candidates.size(); ++position) {
        const Rows rows = candidate_rows(rest, position);
        std::copy_n(rows.data, rows.rows * rows.cols, wanted[position].out.data);
    }
}

/// One plain fit for all candidates. Nothing is faster for a single job of wide PLS, or beside covariates.
std::unique_ptr<Prepared> prepare_plainly(const Problem& problem) { return std::make_unique<FastPath>(problem, 1); }

constexpr Path plain_path{
    .prepare = prepare_plainly, .doubles = [](const Problem& problem) {
        return Footprint{0, problem.recipe.covariates > 0 ? 4 * problem.features.rows * problem.features.cols : 0};
    }};

std::size_t plain_doubles(const Problem& problem) {
    const std::size_t rows = problem.features.rows;
    const std::size_t cols = Dense::stride_for(problem.features.cols);
    const std::size_t vectors = (problem.width + 3) * rows + 2 * (problem.settings.size() + 1) * problem.width * cols;
    if (problem.recipe.method == Method::pls) {
        return vectors + (rows + 2 * most_components(problem.settings, rows, cols)) * cols;
    }
    const std::size_t size = std::min(rows, cols);
    return vectors + 3 * size * size + (std::min(rows, qr_tile_rows(cols)) + size) * cols;
}

}  // namespace

Fit::Fit(const Problem& problem, const Labels& labels, Job& job)
    : job_(job),
      features_(problem.features),
      algebra_(problem.cpu, job.context.stop),
      response_(problem.recipe.response(labels, *job.split)),
      decoder_(response_.decoder()),
      first_(job.candidates.empty() ? 0 : job.candidates.front()) {
    algebra_.throw_if_stopped();
    for (const std::size_t candidate : wanted_candidates(job, problem.settings.size())) {
        wanted_.push_back({candidate, problem.settings[candidate], candidate_rows(job, wanted_.size())});
    }
}

void Fit::serve(std::size_t position, const Block& predictions) {
    const std::vector<Index>& test = job_.split->test;
    for (std::size_t i = 0; i < test.size(); ++i) {
        decoder_.decode(predictions.data + test[i], predictions.stride, wanted_[position].out[i]);
    }
    wanted_[position].served = true;
}

void Fit::serve(const Coefficients& coefficients, const std::vector<bool>& trusted, const Matrix* tested) {
    if (!contains(trusted, true)) {
        return;
    }
    if (wants_vectors() && trusted.front()) {
        explain(coefficients);
    }
    std::vector<MutableRows> outs;
    for (Wanted& wanted : wanted_) {
        wanted.served = trusted[outs.size()];
        outs.push_back({wanted.served ? wanted.out.data : nullptr, wanted.out.rows, wanted.out.cols});
    }
    if (tested != nullptr) {
        coefficients.predict(algebra_, tested->view(), nullptr, outs);
    } else {
        coefficients.predict(algebra_, features_, job_.split->test.data(), outs);
    }
}

void FastPath::predict(const Labels& labels, std::span<Job> jobs) const {
    for (std::size_t first = 0; first < jobs.size(); first += block_width_) {
        std::vector<Fit> fits;
        fits.reserve(block_width_);
        for (Job& job : jobs.subspan(first, std::min(block_width_, jobs.size() - first))) {
            if (problem_.per_split && job.vectors != nullptr) {
                // Vectors over the columns need the step itself.
                problem_.per_split->predict(labels, {&job, 1});
            } else {
                attempt(job, [&] { fits.emplace_back(problem_, labels, job); });
            }
        }
        if (!fits.empty()) {
            serve(fits);
        }
        for (Fit& fit : fits) {
            if (fit.drop_served() && fit.job().failure.empty()) {
                ++fit.job().context.notes.fallbacks;
                serve_plainly(labels, fit);
            }
        }
    }
}

std::size_t FastPath::targets_at_once(const Targets& targets) const {
    // Balanced classes weigh the rows by their target.
    if (problem_.recipe.balance || !gains_from(targets.in_run)) {
        return 0;
    }
    // More repay ridge's factorisation better, and fewer stay in the cache.
    const std::size_t size = std::min(problem_.features.rows, problem_.features.cols);
    return problem_.recipe.method == Method::ridge
               ? std::clamp<std::size_t>(size * size / 16, 128, most_targets_at_once)
               : 512;
}

void FastPath::predict_targets(const Targets& targets, std::span<Job> jobs) const {
    const Algebra algebra(problem_.cpu, jobs.front().context.stop);
    const Response response = problem_.recipe.response(targets.labels.front(), *jobs.front().split);
    std::vector<std::vector<Index>> alike;
    for (Index place = 0; place < jobs.size(); ++place) {
        const auto found = std::ranges::find_if(alike, [&](const std::vector<Index>& members) {
            return std::ranges::equal(jobs[members.front()].candidates, jobs[place].candidates);
        });
        (found == alike.end() ? alike.emplace_back() : *found).push_back(place);
    }
    std::vector<TargetBlock> blocks = mapped(alike, [&](const std::vector<Index>& members) {
        return TargetBlock(algebra, response, problem_.recipe.coding(), targets.labels, jobs, members,
                           wanted_of(jobs[members.front()], problem_.settings));
    });
    serve_targets(*jobs.front().split, response, targets.in_run, blocks);
    for (const TargetBlock& block : blocks) {
        for (std::size_t member = 0; member < block.members().size(); ++member) {
            const auto is_left = [&](Index position) { return !block.is_served(member, position); };
            if (const std::vector<Index> left = indices_where(block.settings().size(), is_left); !left.empty()) {
                const Labels& labels = targets.labels[block.members()[member]];
                const Fit fit(problem_, labels, jobs[block.members()[member]]);
                hand_over(*this, labels, fit.job(), gather(fit.wanted(), left));
            }
        }
    }
}

void FastPath::serve(std::span<Fit> fits) const {
    std::ranges::for_each(fits, [&](Fit& fit) { serve_plainly({}, fit); });
}

void FastPath::serve_plainly(const Labels& labels, Fit& fit) const {
    if (problem_.per_split) {
        hand_over(*problem_.per_split, labels, fit.job(), fit.wanted());
        return;
    }
    const auto refit = [&] {
        fit.serve(fit_plain(fit.algebra(), problem_.recipe, fit.settings(), problem_.features, fit.response(),
                            problem_.folding.divisor),
                  std::vector<bool>(fit.wanted().size(), true));
    };
    attempt(fit.job(),
            [&] { reserve_.run(problem_.single_use ? 0 : plain_doubles(problem_) * sizeof(double), refit); });
}

std::size_t block_width_for(double work, std::size_t most) {
    constexpr double work_per_block = 8e9;
    return static_cast<std::size_t>(std::clamp(work_per_block / (work + 1), 1.0, static_cast<double>(most)));
}

const Path& path_for(const Problem& problem) {
    if (problem.recipe.covariates > 0) {
        return plain_path;
    }
    if (!problem.is_wide()) {
        return tall_path;
    }
    if (problem.recipe.method == Method::ridge) {
        return wide_ridge_path;
    }
    return problem.single_use ? plain_path : kernel_pls_path;
}

Footprint footprint_of(const Problem& problem) {
    const Footprint doubles = path_for(problem).doubles(problem);
    // A folded step keeps a copy of the features, and a list of those that are missing.
    const std::size_t copy =
        problem.folding.moves_rows() ? problem.features.rows * (problem.features.cols * 9 / 8 + 2) : 0;
    const std::size_t plain = plain_doubles(problem) * sizeof(double);
    return {
        .shared = (doubles.shared + copy) * sizeof(double),
        .per_call = std::max(doubles.per_call * sizeof(double), problem.single_use ? plain : Reserve::counted(plain))};
}

}  // namespace foldspan::models::linear
