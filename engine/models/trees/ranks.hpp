#pragma once

#include "base/matrix.hpp"

#include <foldspan/matrix.hpp>

#include <stop_token>

namespace foldspan::models::trees {

/// Each value's place among the distinct values of its column, column after column.
///
/// Trees only compare ranks. Further rows, such as held-out ones, therefore change no tree.
class Ranks {
public:
    /// Throws Error if a value is missing.
    Ranks(Features features, const std::stop_token& stop);

    static std::size_t bytes(Features features);

    /// One of the two is null.
    [[nodiscard]] const std::uint16_t* narrow() const { return narrow_.empty() ? nullptr : narrow_.data(); }
    [[nodiscard]] const std::uint32_t* wide() const { return wide_.empty() ? nullptr : wide_.data(); }

private:
    std::vector<std::uint16_t> narrow_;
    std::vector<std::uint32_t> wide_;
};

void require_no_gaps(Features features);

}  // namespace foldspan::models::trees
