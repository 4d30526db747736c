#pragma once

#include "models/core/chain.hpp"

#include <foldspan/prepared.hpp>

#include <mutex>

namespace foldspan::run {

/// The row-wise steps that several models of a run begin with. They are applied once, when the first model needs them.
class SharedSteps {
public:
    explicit SharedSteps(const std::vector<Model>& models);

    /// Applies the steps that a model shares, unless that is done. A failure is left for prepare() to report.
    void apply(std::size_t model, const Preparation& whole) const;
    /// Prepares one of the models. `whole` is its preparation on the data as it is.
    [[nodiscard]] std::unique_ptr<Prepared> prepare(std::size_t model, const Preparation& whole) const;

    /// The number of copies of the features that it comes to hold.
    [[nodiscard]] std::size_t copies() const { return copies_; }

private:
    struct Start {
        std::vector<Step> steps;
        std::mutex mutex;
        std::optional<models::Transformed> rows;

        const models::Transformed& applied_to(const Preparation& whole);
    };
    struct Sharer {
        std::shared_ptr<Start> start;
        Model rest;
    };

    std::map<std::size_t, Sharer> sharers_;
    std::size_t copies_ = 0;
};

}  // namespace foldspan::run
