#pragma once

#include "data/checks.hpp"
#include "io/formats/table.hpp"

namespace foldspan::io {

/// Makes one level of labels that differ only in case or spaces, spelled as most rows spell it. Where that could change
/// their meaning, as with genotypes, it calls for a stop.
void unify_spelling(Factor& factor, const std::string& column_name, data::Remarks& remarks);

/// Spells each of a second file's labels as the `known` one that it differs from only in case or spaces.
void spell_as_known(std::vector<std::string>& labels, const std::vector<std::string>& known, data::Remarks& remarks);

}  // namespace foldspan::io
