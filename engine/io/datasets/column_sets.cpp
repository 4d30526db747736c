#include "base/text.hpp"
#include "io/datasets/reading.hpp"
#include "io/datasets/selection.hpp"

#include <foldspan/read.hpp>

#include <map>

namespace foldspan {

std::vector<ColumnSet> read_column_sets(const std::filesystem::path& path, const Dataset& data) {
    const io::Table table = io::reading_file(path, [&] { return io::Table::read(path, {}, {"set", "column"}); });
    io::Factor names = table.factor(table.column("set"));
    data::Remarks remarks(data.source());
    io::unify_spelling(names, "set", remarks);
    remarks.stop_if_unclear();
    const std::vector<std::string> columns = table.texts(table.column("column"));
    const FileLayout layout =
        data.source().layout ? *data.source().layout : data::plain_layout(*data.columns(), data.matrix().cols);
    std::vector<std::vector<Index>> features(layout.columns.size());
    for (Index feature = 0; feature < layout.features.size(); ++feature) {
        features[layout.features[feature]].push_back(feature);
    }
    const io::ColumnSelector selector(layout.columns, "the data");
    const auto features_of = [&](const std::string& text) {
        if (const auto column = selector.find(text)) {
            return features[*column];
        }
        const std::vector<bool> marks = selector.many({text});
        return indices_where(layout.features.size(), [&](Index feature) { return marks[layout.features[feature]]; });
    };

    std::vector<ColumnSet> sets = mapped(names.levels, [](const std::string& name) { return ColumnSet{name}; });
    // A searchlight names each column in many sets.
    std::map<std::string_view, std::vector<Index>> known;
    for (std::size_t line = 0; line < columns.size(); ++line) {
        refuse_if(names.codes[line] == io::Factor::gap || columns[line].empty(),
                  "{}: the set or the column is missing. Fill it in, or remove the line.", table.place(line));
        std::vector<Index>& own = known[columns[line]];
        if (own.empty()) {
            own = placing_errors(table.place(line), [&] { return features_of(columns[line]); });
        }
        refuse_if(own.empty(), "{}: {} is not among the features. Remove the line.", table.place(line),
                  in_quotes(columns[line]));
        append(sets[names.codes[line]].columns, own);
    }
    return sets;
}

}  // namespace foldspan
