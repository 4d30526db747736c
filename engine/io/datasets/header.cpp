#include "data/columns.hpp"
#include "io/datasets/feature_columns.hpp"

#include <foldspan/table.hpp>

namespace foldspan {

Dataset with_header(const Dataset& data, const std::vector<TableColumn>& header) {
    if (header.empty()) {
        throw Error("the header has no columns. Give it those of the features");
    }
    io::Coding coding;
    FileLayout layout{.columns = {}, .features = {}, .header = true};
    for (const TableColumn& column : header) {
        const io::FeatureColumn& feature = coding.emplace_back(io::FeatureColumn{coding.size(), column.levels});
        layout.features.insert(layout.features.end(), feature.width(), static_cast<Index>(feature.column));
        layout.columns.push_back(column.name);
    }
    FeatureColumns columns = io::feature_columns(coding, layout.columns);
    Source source = data.source();
    source.layout = std::make_shared<const FileLayout>(std::move(layout));
    return data.with_source(std::move(source)).with_columns(std::move(columns));
}

}  // namespace foldspan
