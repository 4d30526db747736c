#include "data/targets.hpp"

#include "base/text.hpp"
#include "data/columns.hpp"
#include "data/inspection.hpp"
#include "data/observations.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace foldspan::data {
namespace {

void check_target(const Target& target, const Target& first, std::size_t rows) {
    refuse_if(target.values.size() != rows,
              "the features have {} but the target {} has {}. Give it a value for each, with NaN for a gap.",
              counted(rows, "row"), in_quotes(target.name), target.values.size());
    refuse_if(target.classes.empty() != first.classes.empty(),
              "one of the targets {} and {} holds classes, and the other values. Give each kind a run.",
              in_quotes(first.name), in_quotes(target.name));
    const auto classes = static_cast<double>(target.classes.size());
    const auto wrong = std::ranges::find_if(target.values, [&](double value) {
        return std::isinf(value) || (classes > 0 && (value < 0 || value >= classes || value > std::floor(value)));
    });
    if (wrong != target.values.end()) {
        throw_error("the target {} is {} in row {}. Give it {}, or NaN for a gap.", in_quotes(target.name), *wrong,
                    wrong - target.values.begin(), classes > 0 ? "the index of one of its classes" : "a finite value");
    }
    refuse_if(std::ranges::all_of(target.values, [](double value) { return std::isnan(value); }),
              "the target {} is missing in every row. Leave it out.", in_quotes(target.name));
}

}  // namespace

void check_targets(std::span<Target> targets, std::size_t rows) {
    std::set<std::string_view> names;
    for (Target& target : targets) {
        target.name = target.name.empty() ? fmt::format("target {}", names.size() + 1) : target.name;
        refuse_if(!names.insert(target.name).second, "two targets are named {}. Give each a name of its own.",
                  in_quotes(target.name));
        check_target(target, targets.front(), rows);
    }
}

std::vector<Index> known_rows(const Target& target) {
    return indices_where(target.values.size(), [&](Index row) { return !std::isnan(target.values[row]); });
}

Target stand_in_for(std::span<const Target> targets) {
    const std::vector<std::ptrdiff_t> gaps = mapped(targets, [](const Target& target) {
        return std::ranges::count_if(target.values, [](double value) { return std::isnan(value); });
    });
    Target filled = targets[static_cast<std::size_t>(std::ranges::min_element(gaps) - gaps.begin())];
    const std::vector<Index> known = known_rows(filled);
    for (std::size_t row = 0; row < filled.values.size(); ++row) {
        // A large prime keeps neighbours from getting alike values.
        filled.values[row] = filled.values[std::isnan(filled.values[row]) ? known[row * 7919 % known.size()] : row];
    }
    return filled;
}

Observations with_target(Observations rows, const Target& target) {
    rows.targets = gather<double>(target.values, known_rows(target));
    if (!target.classes.empty()) {
        Observations own = observe_codes(std::move(rows.targets), target.classes);
        if (!target.positive.empty()) {
            set_positive_class(own, target.positive);
        }
        rows.targets = std::move(own.targets);
        rows.classes = std::move(own.classes);
        rows.positive = own.positive;
    }
    return rows;
}

MatrixView picked_cells(const MatrixView& all, std::span<const Index> rows, std::span<const Index> columns,
                        std::shared_ptr<const void>& owner) {
    const auto pick = [&]<class Value>(const Value* data) {
        const auto picked = std::make_shared<AlignedVector<Value>>();
        picked->reserve(rows.size() * columns.size());
        for (const Index row : rows) {
            for (const Index column : columns) {
                picked->push_back(data[row * all.row_stride + column * all.col_stride]);
            }
        }
        owner = picked;
        return view(picked->data(), rows.size(), columns.size());
    };
    return std::visit(pick, all.data);
}

Dataset rows_of(const Dataset& data, std::span<const Index> rows) {
    Source source = data.source();
    source.row_numbers = gather<Index>(data.observations().row_numbers, rows);
    source.ids = gather<std::string>(source.ids, rows);
    std::shared_ptr<const void> owner;
    const MatrixView features = picked_cells(data.matrix(), rows, first_indices(data.matrix().cols), owner);
    return Dataset(features, subset(data.observations(), rows), std::move(owner))
        .with_source(std::move(source))
        .with_columns(*data.columns());
}

Dataset target_of(const Dataset& data, std::size_t target) {
    const Target& own = data.targets()[target];
    const std::vector<Index> rows = known_rows(own);
    const bool is_whole = rows.size() == data.matrix().rows;
    const auto known = std::make_shared<const Dataset>(is_whole ? data : rows_of(data, rows));
    Source source = known->source();
    source.target = own.name;
    if (!is_whole) {
        source.selection += source.selection.empty() ? "whose target was known" : " and whose target was known";
    }
    return Dataset(known->matrix(), with_target(known->observations(), own), known, known->gaps())
        .with_source(std::move(source))
        .with_columns(*data.columns());
}

Dataset columns_of(const Dataset& data, std::span<const Index> columns) {
    std::shared_ptr<const void> owner;
    const MatrixView features = picked_cells(data.matrix(), first_indices(data.matrix().rows), columns, owner);
    const Source& whole = data.source();
    Source source{whole.name,        whole.target,   whole.unit,     whole.group, {},
                  whole.row_numbers, whole.notices,  whole.warnings, {},          whole.ids,
                  whole.selection,   whole.findings, whole.weights};
    return Dataset(features, data.observations(), std::move(owner))
        .with_source(std::move(source))
        .with_columns(subset(*data.columns(), data.matrix().cols, columns));
}

Dataset numbered(const Dataset& data) {
    const auto places = std::make_shared<std::vector<double>>(first_indices<double>(data.matrix().rows));
    Source source = data.source();
    source.features = {};
    source.layout = nullptr;
    return Dataset(view(places->data(), places->size(), 1), data.observations(), places).with_source(source);
}

}  // namespace foldspan::data

namespace foldspan {

Dataset Dataset::of_targets(const MatrixView& features, std::vector<Target> targets,
                            std::shared_ptr<const void> owner) {
    refuse_if(targets.size() < 2,
              "Dataset::of_targets() needs at least two targets. For one, use regression() or classification().");
    data::check_targets(targets, features.rows);
    const Target stand_in = data::stand_in_for(targets);
    Observations rows = data::with_target(data::observe_values(stand_in.values), stand_in);
    return {features, std::move(rows), std::move(owner), {}, std::move(targets)};
}

std::vector<ColumnSet> windows(const Dataset& data, std::size_t width, std::size_t step) {
    const std::size_t count = data.matrix().cols;
    refuse_if(width == 0 || width >= count,
              "a window of {} leaves nothing to scan among {}. Give Options::scan a width from 1 to below that.",
              counted(width, "column"), counted(count, "feature"));
    const std::vector<std::string>& names = data.columns()->names;
    const auto name_of = [&](Index column) {
        const std::string name = names.empty() ? std::to_string(column + 1) : names[column];
        return name.substr(name.starts_with("column ") ? name.find(' ') + 1 : 0);
    };
    std::vector<ColumnSet> sets;
    for (const std::vector<Index>& stretch : data::stretches_of(data.columns().get(), count)) {
        for (std::size_t first = 0, end = 0; end < stretch.size() && first < stretch.size();
             first += std::min(step > 0 ? step : width, count)) {
            end = std::min(first + width, stretch.size());
            const auto own = std::span(stretch).subspan(first, end - first);
            sets.push_back(
                {name_of(own.front()) + (own.size() > 1 ? ".." + name_of(own.back()) : ""), {own.begin(), own.end()}});
        }
    }
    return sets;
}

}  // namespace foldspan
