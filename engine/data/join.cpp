#include "base/text.hpp"
#include "data/checks.hpp"
#include "data/inspection.hpp"
#include "data/observations.hpp"
#include "data/profile.hpp"

#include <cmath>
#include <unordered_set>

namespace foldspan::data {
namespace {

template <class T>
std::vector<T> concatenated(std::vector<T> first, const std::vector<T>& second) {
    append(first, second);
    return first;
}

/// In the type that both have, or else as doubles.
MatrixView stacked(Features top, Features bottom, std::shared_ptr<const void>& owner) {
    const auto stack = [&]<class Top, class Bottom>(const Top* upper, const Bottom* lower) {
        using Value = std::conditional_t<std::is_same_v<Top, Bottom>, Top, double>;
        const auto both = std::make_shared<AlignedVector<Value>>((top.rows + bottom.rows) * top.cols);
        std::copy_n(lower, bottom.rows * top.cols, std::copy_n(upper, top.rows * top.cols, both->data()));
        owner = both;
        return view(both->data(), top.rows + bottom.rows, top.cols);
    };
    return std::visit(stack, top.data, bottom.data);
}

std::vector<std::string> labels_of(const Observations& observations) {
    return mapped(observations.targets,
                  [&](double target) { return observations.classes[static_cast<std::size_t>(target)]; });
}

std::vector<Target> joined_targets(const Dataset& data, const Dataset& test) {
    return mapped(data.targets().size(), [&](std::size_t place) {
        Target joined = data.targets()[place];
        const Target& theirs = test.targets()[place];
        for (double value : theirs.values) {
            if (!theirs.classes.empty() && !std::isnan(value)) {
                const std::string& label = theirs.classes[static_cast<std::size_t>(value)];
                add_once(joined.classes, label);
                value = static_cast<double>(position_of(joined.classes, label));
            }
            joined.values.push_back(value);
        }
        joined.positive = joined.classes.size() == 2 ? joined.positive : "";
        return joined;
    });
}

std::vector<std::string> groups_of(const Observations& observations) {
    return mapped(observations.units, [&](Index unit) {
        return observations.groups.empty() ? fmt::format("row {}", observations.row_numbers[unit])
                                           : observations.groups[unit];
    });
}

/// The test set's names that `known` has, or lacks.
std::vector<std::string> names_where(bool is_known, const std::vector<std::string>& test,
                                     const std::vector<std::string>& known) {
    const std::unordered_set<std::string_view> lookup(known.begin(), known.end());
    return items_where(test, [&](const std::string& name) { return lookup.contains(name) == is_known; });
}

/// Training and test rows never share a unit, so a name on both sides is marked on the training side.
std::vector<std::string> joined_groups(const Observations& data, const Observations& test) {
    const auto test_groups = groups_of(test);
    const std::unordered_set<std::string_view> taken(test_groups.begin(), test_groups.end());
    auto groups = groups_of(data);
    for (auto& group : groups) {
        while (taken.contains(group)) {
            group += " (training)";
        }
    }
    return concatenated(std::move(groups), test_groups);
}

Source joined_source(const Dataset& data, const Dataset& test) {
    const Observations& ours = data.observations();
    const Observations& theirs = test.observations();
    Source source = data.source();
    source.row_numbers = concatenated(ours.row_numbers, theirs.row_numbers);
    if (!source.ids.empty()) {
        append(source.ids, test.source().ids);
        source.ids.resize(source.row_numbers.size());
    }
    append(source.notices, names_where(false, test.source().notices, source.notices));
    append(source.warnings, names_where(false, test.source().warnings, source.warnings));
    if (const auto unseen = names_where(false, theirs.classes, ours.classes); !unseen.empty()) {
        source.warnings.push_back(
            fmt::format("The test set has classes that the training rows lack, which cannot be predicted: {}. Check "
                        "their spelling.",
                        listed(unseen, 10)));
    }
    return source;
}

/// What shows that the two sides have samples in common; empty if nothing does.
std::string find_overlap(const Dataset& data, const Dataset& test, const Dataset& joined, bool is_checked) {
    const auto keys_of = [](const Dataset& side) { return mapped(side.observations().groups, lower_case); };
    if (const auto shared = names_where(true, keys_of(test), keys_of(data)); !shared.empty()) {
        return fmt::format("{} ({})", counted(shared.size(), "group"), listed(shared, 5));
    }
    const std::size_t rows = data.matrix().rows;
    const std::vector<Index> originals =
        joined.matrix().cols > 0 ? find_copies(features_of(joined)) : std::vector<Index>();
    const std::vector<Index> copies =
        indices_where(originals.size(), [&](Index row) { return row >= rows && originals[row] < rows; });
    if (!copies.empty()) {
        const std::vector<Index>& numbers = joined.observations().row_numbers;
        return fmt::format("{} (row {} repeats training row {}, counted from 0)", counted(copies.size(), "equal row"),
                           numbers[copies.front()], numbers[originals[copies.front()]]);
    }
    return is_checked && has_near_twins(features_of(joined), joined.observations().labels(), rows)
               ? "near twins of nearly every row"
               : "";
}

}  // namespace

Dataset join_test_set(const Dataset& data, const Dataset& test, std::string_view role) {
    const Features top = features_of(data);
    const Features bottom = features_of(test);
    refuse_if(top.cols != bottom.cols, "the test set has {} but the training data has {}. Give both the same columns.",
              counted(bottom.cols, "feature"), top.cols);
    refuse_if(data.task() != test.task() ||
                  !std::ranges::equal(data.targets(), test.targets(), {}, &Target::name, &Target::name),
              "{} has other targets than the training data. Give both one task, and the same targets in one order.",
              role);
    std::shared_ptr<const void> features;
    const MatrixView matrix = stacked(top, bottom, features);

    const Observations& ours = data.observations();
    const Observations& theirs = test.observations();
    Dataset joined = data.task() == Task::regression
                         ? Dataset::regression(matrix, concatenated(ours.targets, theirs.targets), features)
                         : Dataset::classification(matrix, concatenated(labels_of(ours), labels_of(theirs)), features);
    if (!data.targets().empty()) {
        joined = Dataset::of_targets(matrix, joined_targets(data, test), features);
    } else if (ours.classes.size() == 2 && joined.observations().classes.size() == 2) {
        joined = joined.with_positive_class(ours.classes[ours.positive]);
    }
    if (!ours.groups.empty() || !theirs.groups.empty()) {
        joined = joined.grouped_by(joined_groups(ours, theirs));
    }
    if (!ours.weights.empty() || !theirs.weights.empty()) {
        joined = joined.weighted_by(mapped(matrix.rows, [&](std::size_t row) {
            return row < top.rows ? ours.labels().weight(row) : theirs.labels().weight(row - top.rows);
        }));
    }
    if (const Subgroups& by = theirs.by.names.empty() ? ours.by : theirs.by; !by.names.empty()) {
        joined =
            joined.scored_by(by.column, concatenated(values_of(ours.by, top.rows), values_of(theirs.by, bottom.rows)));
    }
    joined = joined.with_source(joined_source(data, test)).with_columns(*data.columns());
    Remarks remarks(joined.source());
    if (const std::string shared = find_overlap(data, test, joined, remarks.findings.is_checked); !shared.empty()) {
        remarks.report(Check::overlap,
                       fmt::format("The training rows and {} share {}. If they are the same samples, scores "
                                   "would be too good: remove them from one side.",
                                   role, shared));
    }
    return joined.with_source(remarks.applied_to(joined.source()));
}

}  // namespace foldspan::data
