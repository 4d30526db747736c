#include "base/clocks.hpp"
#include "data/inspection.hpp"
#include "inference/summary/problems.hpp"
#include "models/core/jobs.hpp"
#include "run/fitting/fitter.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

namespace foldspan::run {

BlockFitter::BlockFitter(const RunContext& context, std::size_t model, const Allowance& allowance, std::stop_token stop)
    : context_(&context), model_(model), allowance_(allowance), stop_(std::move(stop)) {
    const std::span<const RunContext> parts = context.problems ? std::span(context.parts) : std::span(&context, 1);
    fitters_.reserve(parts.size());
    for (const RunContext& part : parts) {
        const auto kin =
            std::ranges::find(fitters_, part.family, [](const Fitter& own) { return own.context().family; });
        fitters_.emplace_back(part, model, allowance, stop_, kin != fitters_.end() ? &*kin : nullptr);
    }
}

void BlockFitter::fill(Block& block) const {
    const Stopwatch stopwatch;
    const CpuClock clock;
    std::vector<Entry>& entries = block.entries;
    // With tasks enough for every thread, dividing them would only cost time.
    const bool spreads =
        context_->models[model_].traits().thread_safe && current_threads() > 1 &&
        count_of(context_->spec, model_, block.kind) - entries.front().index < 2 * current_threads() * entries.size();
    if (block.kind == TaskKind::problems) {
        std::map<Index, std::vector<Entry*>> families;
        for (Entry& entry : entries) {
            families[context_->problems->families()[entry.index]].push_back(&entry);
        }
        for (const auto& [family, members] : families) {
            for_each_part(std::span(members), widths().problems, [&](auto some) { fill_lines(some, spreads); });
        }
    } else if (context_->problems) {
        fill_parts(block, spreads);
    } else {
        entries = std::move(fill_family(std::array{&first()}, block.kind, entries, spreads).front());
    }
    data::require_unchanged(context_->data);
    block.seconds = stopwatch.seconds();
    const double seconds = clock.seconds() / static_cast<double>(entries.size());
    for (Entry& entry : entries) {
        entry.seconds = seconds;
    }
}

std::vector<std::vector<Entry>> BlockFitter::fill_family(Family family, TaskKind kind, std::span<const Entry> wanted,
                                                         bool spreads) const {
    std::vector<std::vector<Entry>> entries = mapped(family, [&](const Fitter* fitter) {
        const std::size_t count = count_of(fitter->context().spec, model_, kind);
        return std::vector<Entry>(wanted.begin(), std::ranges::lower_bound(wanted, count, {}, &Entry::index));
    });
    const Fitter& lead = *family.front();
    if (kind != TaskKind::permutations && !lead.shares_splits(kind)) {
        for (std::size_t i = 0; i < family.size(); ++i) {
            family[i]->fill(kind, entries[i]);
        }
        return entries;
    }
    std::vector<Fitter::Task> tasks;
    for (std::size_t place = 0; place < entries.front().size(); ++place) {
        for (std::size_t i = 0; i < family.size(); ++i) {
            tasks.push_back({family[i], &entries[i].at(place)});
        }
        if (kind != TaskKind::permutations) {
            for_each_part(std::span(std::as_const(tasks)), lead.widths().problems,
                          [&](auto some) { Fitter::fill_together(kind, some); });
            tasks.clear();
        }
    }
    // Equal parts, since each repeats the work that its permutations share.
    const std::size_t parts = std::max<std::size_t>(divided_up(tasks.size(), lead.widths().permutations), 1);
    for_each_part(std::span(std::as_const(tasks)), divided_up(tasks.size(), parts),
                  [&](auto some) { Fitter::permute(some, spreads); });
    return entries;
}

void BlockFitter::fill_parts(Block& block, bool spreads) const {
    const std::vector<Entry> wanted = block.entries;
    std::map<Index, std::vector<const Fitter*>> families;
    for (const Fitter& fitter : fitters_) {
        families[fitter.context().family].push_back(&fitter);
    }
    std::ranges::for_each(block.entries, [&](Entry& entry) { entry.outcome.parts.resize(fitters_.size()); });
    for (const auto& [number, family] : families) {
        std::vector<std::vector<Entry>> filled = fill_family(family, block.kind, wanted, spreads);
        for (std::size_t i = 0; i < family.size(); ++i) {
            for (std::size_t place = 0; place < filled[i].size(); ++place) {
                metrics::SplitOutcome& whole = block.entries[place].outcome;
                metrics::SplitOutcome& own = filled[i][place].outcome;
                whole.failure = whole.failure.empty() ? own.failure : whole.failure;
                whole.notes.fallbacks += own.notes.fallbacks;
                whole.parts[static_cast<std::size_t>(family[i] - fitters_.data())] = std::move(own);
            }
        }
    }
}

/// The entries are of one family.
void BlockFitter::fill_lines(std::span<Entry* const> entries, bool spreads) const {
    const ProblemSource& source = *context_->problems;
    const bool is_typical = source.families()[entries.front()->index] == first().context().family;
    std::optional<RunContext> base;
    std::optional<Fitter> own_kin;
    const std::string failure = is_typical ? "" : models::failure_of([&] {
        own_kin.emplace(base.emplace(source.plan(entries.front()->index)), model_, allowance_, stop_);
    });
    if (!failure.empty()) {
        for (Entry* entry : entries) {
            entry->outcome.line = {
                {.failed_splits = context_->splitter.size(), .warnings = {"It has no scores: " + failure}}};
        }
        return;
    }
    const Fitter& kin = own_kin ? *own_kin : first();
    const bool is_alone = kin.context().family_size == 1;
    const std::vector<RunContext> contexts = mapped(is_alone ? 0 : entries.size(), [&](std::size_t i) {
        return source.plan_beside(kin.context(), entries[i]->index);
    });
    const std::vector<Fitter> fitters =
        mapped(contexts, [&](const RunContext& context) { return Fitter(context, model_, allowance_, stop_, &kin); });
    const std::vector<const Fitter*> family =
        is_alone ? std::vector{&kin} : mapped(fitters, [](const Fitter& fitter) { return &fitter; });
    std::vector<metrics::ModelOutcomes> outcomes = mapped(family, [&](const Fitter* fitter) {
        return metrics::ModelOutcomes(fitter->context().spec.study, fitter->context().spec.models[model_]);
    });

    for (const TaskKind kind : {TaskKind::plan, TaskKind::extra, TaskKind::added_folds, TaskKind::permutations}) {
        const auto count_in = [&](const Fitter* fitter) { return count_of(fitter->context().spec, model_, kind); };
        const RunSpec& longest = (*std::ranges::max_element(family, {}, count_in))->context().spec;
        const std::size_t count = count_of(longest, model_, kind);
        const bool is_permuted = kind == TaskKind::permutations;
        const std::size_t batch = divided_up(kin.widths().of(kind), family.size());
        const auto fill_batch = [&](std::size_t part) {
            const std::vector<Entry> wanted = mapped(std::min(batch, count - part * batch), [&](std::size_t i) {
                const std::size_t index = part * batch + i;
                return Entry{{0, index, needs_predictions(longest, model_, kind, index, false)}, 0, {}};
            });
            return fill_family(family, kind, wanted, spreads && is_permuted);
        };
        make_in_order<std::vector<std::vector<Entry>>>(
            divided_up(count, batch), spreads && !is_permuted, fill_batch, [&](std::vector<std::vector<Entry>> filled) {
                for (std::size_t i = 0; i < family.size(); ++i) {
                    for (Entry& entry : filled[i]) {
                        metrics::SplitOutcome& whole = entries[i]->outcome;
                        whole.failure = whole.failure.empty() ? entry.outcome.failure : whole.failure;
                        whole.notes.fallbacks += entry.outcome.notes.fallbacks;
                        info_of(kind).gather(outcomes[i], std::move(entry.outcome));
                    }
                }
            });
    }
    for (std::size_t i = 0; i < family.size(); ++i) {
        Context{.stop = stop_}.throw_if_stopped();
        const metrics::StudyInfo& study = family[i]->context().spec.study;
        const ModelResult result = inference::summarise_model(study, outcomes[i]);
        entries[i]->outcome.line = {inference::line_of(study, outcomes[i], result, !context_->spec.scan.empty())};
        entries[i]->outcome.line.front().warnings = inference::model_cautions(study, outcomes[i], result);
    }
}

}  // namespace foldspan::run
