#include "base/text.hpp"
#include "models/core/cell_error.hpp"
#include "models/core/chain.hpp"
#include "models/core/prepare.hpp"
#include "models/core/training.hpp"
#include "models/core/wrapper.hpp"

#include <set>

namespace foldspan::models {
namespace {

/// "a | b | ", to stand before a model.
std::string prefix_of(std::span<const Step> steps) {
    std::string prefix;
    for (const Step& step : steps) {
        prefix += step->identity() + " | ";
    }
    return prefix;
}

bool same_step(const Step& a, const Step& b) { return a == b || a->identity() == b->identity(); }

class FittedPipeline final : public Fitted {
public:
    FittedPipeline(FittedChain chain, std::unique_ptr<Fitted> model)
        : chain_(std::move(chain)), model_(std::move(model)) {}

    void predict(Rows features, MutableRows out) const override { model_->predict(chain_.apply(features).view(), out); }

private:
    FittedChain chain_;
    std::unique_ptr<Fitted> model_;
};

class Pipeline final : public Wrapper {
public:
    Pipeline(std::vector<Step> steps, Model model) : steps_(std::move(steps)), model_(std::move(model)) {}

    [[nodiscard]] std::span<const Step> steps() const { return steps_; }
    [[nodiscard]] std::span<const Model> wrapped() const override { return {&model_, 1}; }

    [[nodiscard]] Traits traits() const override {
        Traits traits = model_.traits();
        traits.identity = prefix_of(steps_) + traits.identity;
        traits.uses_counts = true;
        const auto decisive = std::ranges::find_if(steps_, [](const Step& step) { return step->gaps() != Gaps::kept; });
        if (decisive != steps_.end()) {
            traits.accepts_gaps = (*decisive)->gaps() == Gaps::filled;
        }
        return traits;
    }

    [[nodiscard]] std::unique_ptr<Fitted> fit(const Training& training, Context& context) const override {
        Matrix transformed;
        FittedChain chain(steps_, training, context, transformed);
        auto model = fit_model(model_, {training, transformed.view(), training.counts}, context);
        return std::make_unique<FittedPipeline>(std::move(chain), std::move(model));
    }

    [[nodiscard]] bool shares_work_with(const Learner& other) const override {
        const auto* sibling = dynamic_cast<const Pipeline*>(&other);
        return sibling != nullptr && same_step(steps_.front(), sibling->steps_.front());
    }

    [[nodiscard]] std::unique_ptr<Prepared> prepare(const Preparation& preparation) const override {
        return foldspan::prepare(peel(preparation).applied_to(preparation));
    }

    [[nodiscard]] Footprint footprint(const Preparation& preparation) const override {
        return footprint_of(peel(preparation).applied_to(preparation));
    }

    [[nodiscard]] std::shared_ptr<const Learner> for_quantile(double quantile) const override {
        auto aimed = model_.learner().for_quantile(quantile);
        return aimed ? std::make_shared<Pipeline>(steps_, Model(std::move(aimed))) : nullptr;
    }

private:
    /// The steps that all candidates begin with, and what is left of each candidate.
    struct Peeled {
        std::vector<Step> steps;
        std::vector<Model> tails;

        [[nodiscard]] Preparation applied_to(const Preparation& preparation) const {
            Preparation rest = with_candidates(preparation, tails);
            rest.steps = steps;
            return rest;
        }
    };

    [[nodiscard]] Peeled peel(const Preparation& preparation) const {
        std::vector<const Pipeline*> siblings{this};
        for (std::size_t i = 1; i < preparation.candidates.size(); ++i) {
            siblings.push_back(&dynamic_cast<const Pipeline&>(preparation.candidates[i].learner()));
        }
        auto common = std::ssize(steps_);
        for (const Pipeline* sibling : siblings) {
            common = std::min(common, std::ranges::mismatch(steps_, sibling->steps_, same_step).in1 - steps_.begin());
        }
        Peeled peeled{{preparation.steps.begin(), preparation.steps.end()}, {}};
        peeled.steps.insert(peeled.steps.end(), steps_.begin(), steps_.begin() + common);
        for (const Pipeline* sibling : siblings) {
            peeled.tails.push_back(
                pipeline({sibling->steps_.begin() + common, sibling->steps_.end()}, sibling->model_));
        }
        return peeled;
    }

    std::vector<Step> steps_;
    Model model_;
};

void check_steps(std::span<const Step> steps, const Dataset& data) {
    constexpr std::size_t rows_at_once = 256;
    const Rows features = data.features();
    for (std::size_t first = 0; first < features.rows; first += rows_at_once) {
        std::vector<Index> rows;
        for (std::size_t row = first; row < std::min(first + rows_at_once, features.rows); ++row) {
            rows.push_back(static_cast<Index>(row));
        }
        try {
            apply_row_wise(steps, {features[first].data(), rows.size(), features.cols}, default_cpu_level());
        } catch (const CellError& error) {
            throw error.among(rows).in(data.source());
        }
    }
}

void check_heads(const Model& model, const Dataset& data, std::set<std::string>& checked) {
    if (const auto* line = dynamic_cast<const Pipeline*>(&model.learner())) {
        const auto head = line->steps().first(leading_row_wise(line->steps()));
        if (!head.empty() && checked.insert(prefix_of(head)).second) {
            check_steps(head, data);
        }
    } else if (const auto* wrapper = dynamic_cast<const Wrapper*>(&model.learner())) {
        for (const Model& inner : wrapper->wrapped()) {
            check_heads(inner, data, checked);
        }
    }
}

}  // namespace

void check_leading_steps(const Model& model, const Dataset& data) {
    std::set<std::string> checked;
    try {
        check_heads(model, data, checked);
    } catch (const Error& error) {
        throw Error("model " + in_quotes(model.name()) + ": " + error.what());
    }
}

}  // namespace foldspan::models

namespace foldspan {

Model pipeline(std::vector<Step> steps, const Model& model) {
    if (std::ranges::find(steps, nullptr) != steps.end()) {
        throw Error("a step of the pipeline is a null pointer");
    }
    return steps.empty() ? model : Model(std::make_shared<models::Pipeline>(std::move(steps), model));
}

}  // namespace foldspan
