#include "inference/summary/running_score.hpp"
#include "models/core/jobs.hpp"
#include "run/fitting/fitter.hpp"

#include <algorithm>

namespace foldspan::run {

struct Fitter::Shuffle {
    const Fitter* fitter;
    metrics::SplitOutcome* outcome;  ///< Its record is the one point estimate, from the fits that did not fail.
    const Labels* labels;
    inference::RunningScore score;

    void add(std::span<const Index> rows, MutableRows outputs, const std::string& failure, const Notes& notes) {
        const bool is_usable = failure.empty() ? score.add(rows, outputs) : score.add({}, {nullptr, 0, outputs.cols});
        outcome->notes.fallbacks += notes.fallbacks;
        if (outcome->failure.empty() && (!is_usable || !failure.empty())) {
            outcome->failure = is_usable ? failure : "a prediction is not a finite number";
        }
    }
};

void Fitter::permute(std::span<const Task> tasks, bool spreads) {
    const Fitter& first = *tasks.front().fitter;
    const metrics::Measure measure = metrics::main_measure(first.context_->spec.study);
    std::vector<std::vector<double>> targets(tasks.size());
    std::vector<std::vector<double>> weights(tasks.size());
    std::vector<Labels> labels(tasks.size());
    std::vector<Shuffle> shuffles = mapped(tasks.size(), [&](std::size_t i) {
        const auto [fitter, entry] = tasks[i];
        const metrics::StudyInfo& study = fitter->context_->spec.study;
        labels[i] = fitter->fixed_.value().labels();
        if (const std::size_t true_ones = study.fixed_folds ? 1 : 0; entry->index >= true_ones) {
            const std::vector<Index> sources =
                fitter->shuffler_.value().draw(Random(study.statistics.seed, "permutation", entry->index - true_ones));
            labels[i].targets = targets[i] = gather(labels[i].targets, sources);
            labels[i].weights = weights[i] = gather(labels[i].weights, sources);
        }
        return Shuffle{fitter, &entry->outcome, &labels[i], {study, *fitter->model_, measure, labels[i]}};
    });
    if (first.shuffles_at_once_ > 0) {
        first.permute_together(shuffles, spreads);
    }
    for (Shuffle& shuffle : shuffles) {
        if (first.shuffles_at_once_ == 0) {
            shuffle.fitter->permute_alone(shuffle, spreads);
        }
        shuffle.outcome->record = {shuffle.score.estimate()};
    }
}

void Fitter::permute_alone(Shuffle& shuffle, bool spreads) const {
    const resample::Splitter splitter = fixed_.value().with_targets(*shuffle.labels);
    const std::unique_ptr<Prepared> own = unlisted_for(splitter);
    const Pass pass = plan_pass(splitter, own.get(), false);
    const std::size_t columns = output_width(model_->output, splitter.labels().classes);
    const std::size_t batch = spreads ? width_ : batch_;
    make_in_order<std::vector<SplitWork>>(
        divided_up(splitter.size(), batch), spreads,
        [&](std::size_t part) {
            std::vector<SplitWork> fits;
            draw(TaskKind::plan, pass, part * batch, std::min(batch, splitter.size() - part * batch), fits);
            for_each_part(std::span(fits), width_, [&](std::span<SplitWork> together) { predict(pass, together); });
            return fits;
        },
        [&](std::vector<SplitWork> fits) {
            for (auto& [split, random, test_rows, outcome] : fits) {
                shuffle.add(split.test, {outcome.held_out.outputs.data(), split.test.size(), columns}, outcome.failure,
                            outcome.notes);
            }
        });
}

void Fitter::permute_together(std::span<Shuffle> shuffles, bool spreads) const {
    struct Predicted {
        std::vector<SplitWork> drawn;
        Matrix outputs;
        std::vector<Job> jobs;
    };
    const Pass pass{fixed_.value(), prepared_.get()};
    const std::vector<Labels> labels = mapped(shuffles, [](const Shuffle& shuffle) { return *shuffle.labels; });
    const auto predict_all = [&](std::size_t index) {
        Predicted all;
        draw(TaskKind::plan, pass, index, 1, all.drawn);
        const SplitWork& shared = all.drawn.front();
        const std::size_t rows = shared.split.test.size();
        all.outputs = Matrix(shuffles.size() * rows, output_width(model_->output, labels.front().classes));
        all.jobs = predict_targets({labels, usual_permutations}, shared.split, shared.random,
                                   mapped(shuffles.size(), [&](std::size_t i) {
                                       return MutableRows{all.outputs[i * rows].data(), rows, all.outputs.cols()};
                                   }));
        for (std::size_t i = 0; i < shuffles.size(); ++i) {
            if (Job& job = all.jobs[i]; !job.failure.empty()) {
                job = models::new_job(shared.split, job.context, job.out);
                job.context.random = shared.random;
                models::attempt(job, [&] { prepared_->predict(labels[i], {&job, 1}); });
            }
        }
        return all;
    };
    make_in_order<Predicted>(pass.splitter.size(), spreads, predict_all, [&](const Predicted& all) {
        for (std::size_t i = 0; i < shuffles.size(); ++i) {
            const Job& job = all.jobs[i];
            shuffles[i].add(job.split->test, job.out, job.failure, job.context.notes);
        }
    });
}

}  // namespace foldspan::run
