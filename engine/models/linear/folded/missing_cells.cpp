#include "models/linear/folded/missing_cells.hpp"

#include "models/steps/moments.hpp"

#include <cmath>

namespace foldspan::models::linear {

MissingCells::MissingCells(Rows features)
    : raw_(features),
      means_(column_moments(features, std::vector<Index>(features.rows, 1)).means),
      filled_(features.rows, features.cols) {
    for (Index row = 0; row < features.rows; ++row) {
        std::ranges::copy(features[row], filled_[row].begin());
        for (Index col = 0; col < features.cols; ++col) {
            if (std::isnan(features[row][col])) {
                filled_[row][col] = means_[col];
                cells_.push_back({row, col});
            }
        }
        starts_.push_back(cells_.size());
    }
}

std::vector<double> MissingCells::present(const Response& response) const {
    std::vector<double> counts(raw_.cols, response.total());
    for (std::size_t position = 0; position < response.rows().size(); ++position) {
        for (const Cell& cell : cells_in(response.rows()[position])) {
            counts[cell.col] -= response.counts()[position];
        }
    }
    return counts;
}

Matrix MissingCells::imputed(std::span<const Index> rows, std::span<const double> shifts) const {
    Matrix values = gather(filled(), rows);
    for (std::size_t i = 0; i < rows.size(); ++i) {
        for (const Cell& cell : cells_in(rows[i])) {
            values[i][cell.col] += shifts[cell.col];
        }
    }
    return values;
}

}  // namespace foldspan::models::linear
