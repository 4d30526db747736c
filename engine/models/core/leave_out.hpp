#pragma once

#include <foldspan/prepared.hpp>

namespace foldspan::models {

/// Shared work that can leave out a few rows at a cost that does not grow with the others.
class OffersLeaveOut {
public:
    virtual ~OffersLeaveOut() = default;

    /// Serves jobs for these labels alone, which it borrows, as it does this object. Each job trains on every row once,
    /// but for a few. If those are its test rows, by rising index, it need not list its training rows. Null declines.
    [[nodiscard]] virtual std::unique_ptr<Prepared> leaving_out(const Labels& labels) const = 0;
};

inline std::unique_ptr<Prepared> leaving_out(const Prepared* prepared, const Labels& labels) {
    const auto* offer = dynamic_cast<const OffersLeaveOut*>(prepared);
    return offer != nullptr ? offer->leaving_out(labels) : nullptr;
}

}  // namespace foldspan::models
