#pragma once

#include <foldspan/plan.hpp>

#include <string>

namespace foldspan::resample {

/// A caller's split with its training rows sorted and their repeats turned into counts.
Split custom_split(const CustomSplits& plan, std::size_t repeat, std::size_t fold);

struct CustomSplitFacts {
    bool partitions = true;  ///< Each repeat partitions the units and trains on the complement.
    std::string checksum;
    std::vector<std::string> warnings;
};

/// Reads every split once. One that cannot be used throws Error.
CustomSplitFacts inspect_custom_splits(const CustomSplits& plan, const Observations& observations);

}  // namespace foldspan::resample
