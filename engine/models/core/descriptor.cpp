#include "models/core/descriptor.hpp"

#include "base/text.hpp"
#include "models/core/savable.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace foldspan::models {
namespace {

auto load_by(auto Descriptor::* loader, const Operator& saved, const Loading& loading) {
    const auto found = std::ranges::find(loading.descriptors, saved.name, &Descriptor::name);
    if (found == loading.descriptors.end() || saved.version > found->version) {
        throw Error(fmt::format("this foldspan does not know version {} of the operator {}. Use a newer foldspan",
                                saved.version, in_quotes(saved.name)));
    }
    saved.require((*found).*loader != nullptr, "place among the steps and the model");
    return ((*found).*loader)(saved, loading);
}

}  // namespace

std::unique_ptr<Fitted> Loading::model(const Operator& saved) const {
    return is_own(saved) ? load_own(saved, *this) : load_by(&Descriptor::load_model, saved, *this);
}

std::unique_ptr<FittedStep> Loading::step(const Operator& saved) const {
    return load_by(&Descriptor::load_step, saved, *this);
}

}  // namespace foldspan::models
