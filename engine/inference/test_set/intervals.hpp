#pragma once

#include "inference/vocabulary.hpp"

namespace foldspan::inference {

/// Whether all scores come from one set of rows: a test file, with or without refits, or any plan of one split.
bool has_one_test_set(const StudyInfo& study);

/// The names of the intervals that suit this test set and these models, the default first.
std::vector<std::string> test_set_intervals(const StudyInfo& study, std::span<const ModelDescription> models);

/// The names of the tests that suit them, the default first. The main metric must be filled in.
std::vector<std::string> test_set_tests(const StudyInfo& study, std::span<const ModelDescription> models);

struct Slot {
    Estimate* estimate;
    Measure measure;
};

/// Fills `low`, `high`, `method` and `note` of estimates that have their values. A metric that the chosen interval does
/// not serve gets the default one. Uses the current TBB arena.
void add_test_set_intervals(const StudyInfo& study, const ModelOutcomes& outcomes, std::vector<Slot> slots);

/// Compares each model with each later one, on the main metric. Fills all but `p_adjusted`.
std::vector<Comparison> compare_all_on_test_set(const StudyInfo& study, std::span<const ModelOutcomes> models);

}  // namespace foldspan::inference
