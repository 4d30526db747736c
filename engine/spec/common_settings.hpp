#pragma once

#include "spec/syntax.hpp"

#include <foldspan/spec.hpp>

namespace foldspan::spec {

/// What a spec may ask of any model, a caller's too.
struct CommonSettings {
    bool has_threshold = false;
    std::optional<double> threshold{};   ///< Unset if it is tuned.
    std::optional<std::size_t> draws{};  ///< How many of the grid's combinations to try.

    /// As an identity names them.
    [[nodiscard]] std::vector<std::pair<std::string, std::string>> parameters() const;
};

/// Takes them out of `model`, but for any that it has a parameter of its `own` for. Throws Error for a bad value.
CommonSettings take_common_settings(StageText& model, std::span<const Parameter> own);

}  // namespace foldspan::spec
