#pragma once

#include "inference/summary/summary.hpp"

#include <map>
#include <string>
#include <vector>

namespace foldspan::inference {

/// The most problems that keep a whole result each.
inline constexpr std::size_t most_whole_results = 20;

/// What the table of problems takes of one model's `result` on one of them.
metrics::ProblemLine line_of(const StudyInfo& study, const ModelOutcomes& outcomes, const ModelResult& result,
                             bool is_window);

/// Adds the p-values of the permutation tests. For each problem, `scores` has that of its true target and then those
/// of the permutations, which shuffle all problems together; or none.
void add_permutation_tests(std::vector<std::vector<double>> scores, Better better, Problems::Model& model);

/// The scores of one of a result's problems, as those of a run of its own.
Result scores_of_problem(const Result& result, std::size_t problem);

/// Takes in the lines of a run of several problems, and keeps only what its Result needs.
class ProblemTable {
public:
    /// Borrows its arguments. `problems` has no models yet, and `scan` is empty for targets.
    ProblemTable(const StudyInfo& study, const Problems& problems, std::span<const ModelDescription> models,
                 std::span<const ColumnSet> scan);

    /// The model's next problem.
    void add(std::size_t model, metrics::ProblemLine line);
    /// Everything but `run`. `results` has one for each problem, or none.
    [[nodiscard]] Result finish(std::vector<Result> results) &&;

private:
    /// Texts that differ at most in their numbers.
    struct Warning {
        std::string first;
        std::vector<std::string> problems{};
    };

    /// The leading window of one model, and for each resample the scores of the window that leads in its bag.
    struct Lead {
        std::size_t problem = 0;
        Estimate score{};
        std::vector<double> in_bag{};
        std::vector<double> out_of_bag{};
    };

    struct Sums {
        std::vector<std::vector<double>> permuted;
        std::map<std::string, Warning> warnings;
        Lead lead;
    };

    void add_warning(std::size_t model, std::size_t problem, const std::string& text);
    /// Whether `other` takes the lead.
    bool challenge(Lead& lead, const Lead& other) const;
    [[nodiscard]] std::optional<Winner> winner();

    const StudyInfo* study_;
    std::span<const ModelDescription> models_;
    std::span<const ColumnSet> scan_;
    Better better_;
    Problems problems_;
    std::vector<Sums> sums_;
};

}  // namespace foldspan::inference
