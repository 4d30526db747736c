#pragma once

#include <set>
#include <string>
#include <string_view>

namespace foldspan::spec {

/// A model as a paper would describe it, to follow "The model was". `cited` gathers the works that have been cited, so
/// that each is cited once. A caller's own parts keep their names.
std::string in_words(std::string_view identity, std::set<std::string>& cited);

}  // namespace foldspan::spec
