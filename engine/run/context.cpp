#include "run/context.hpp"

#include "models/compose/pipeline.hpp"
#include "models/core/jobs.hpp"
#include "models/core/prepare.hpp"

namespace foldspan::run {
namespace {

void keep_common_start(std::vector<Step>& steps, std::span<const Step> others) {
    const auto same = [](const Step& a, const Step& b) { return a->identity() == b->identity(); };
    steps.erase(std::ranges::mismatch(steps, others, same).in1, steps.end());
}

/// The row-wise steps that all of a model's pipelines begin with.
std::vector<Step> start_of(const Model& model) {
    std::optional<std::vector<Step>> common;
    models::with_edited_steps(model, [&](std::vector<Step>& steps, const Model& /*last*/) {
        keep_common_start(common ? *common : common.emplace(steps),
                          std::span(steps).first(models::leading_row_wise(steps)));
    });
    return common.value_or(std::vector<Step>());
}

}  // namespace

SharedSteps::SharedSteps(const std::vector<Model>& models) {
    std::vector<std::vector<Step>> starts;
    std::map<std::string, std::vector<std::size_t>> by_first_step;
    for (std::size_t model = 0; model < models.size(); ++model) {
        if (!starts.emplace_back(start_of(models[model])).empty()) {
            by_first_step[starts.back().front()->identity()].push_back(model);
        }
    }
    for (const auto& [first, alike] : by_first_step) {
        if (alike.size() < 2) {
            continue;
        }
        ++copies_;
        const auto start = std::make_shared<Start>();
        start->steps = starts[alike.front()];
        for (const std::size_t model : alike) {
            keep_common_start(start->steps, starts[model]);
        }
        const auto drop_start = [&](std::vector<Step>& steps, const Model& /*last*/) {
            steps.erase(steps.begin(), steps.begin() + std::ssize(start->steps));
        };
        for (const std::size_t model : alike) {
            sharers_.emplace(model, Sharer{start, models::with_edited_steps(models[model], drop_start)});
        }
    }
}

const models::LeadingSteps& SharedSteps::Start::applied_to(const Preparation& whole) {
    const std::scoped_lock lock(mutex);
    return applied ? *applied : applied.emplace(steps, whole);
}

void SharedSteps::apply(std::size_t model, const Preparation& whole) const {
    if (const auto found = sharers_.find(model); found != sharers_.end()) {
        static_cast<void>(models::failure_of([&] { found->second.start->applied_to(whole); }));
    }
}

std::unique_ptr<Prepared> SharedSteps::prepare(std::size_t model, const Preparation& whole) const {
    const auto found = sharers_.find(model);
    if (found == sharers_.end()) {
        return foldspan::prepare(whole);
    }
    return foldspan::prepare(
        found->second.start->applied_to(whole).after(models::with_candidates(whole, {&found->second.rest, 1})));
}

}  // namespace foldspan::run
