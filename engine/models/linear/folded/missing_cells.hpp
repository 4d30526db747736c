#pragma once

#include "models/linear/response.hpp"

namespace foldspan::models::linear {

/// Features with each missing value at its column's mean over all rows. `impute` differs from that by one shift for
/// each column and split, which moves those cells to the training mean.
class MissingCells {
public:
    struct Cell {
        Index row = 0;
        Index col = 0;
    };

    /// Borrows `features`.
    explicit MissingCells(Rows features);

    [[nodiscard]] Rows raw() const { return raw_; }
    [[nodiscard]] Rows filled() const { return filled_.view(); }
    [[nodiscard]] const std::vector<double>& means() const { return means_; }
    /// Row by row.
    [[nodiscard]] std::span<const Cell> cells() const { return cells_; }
    [[nodiscard]] std::span<const Cell> cells_in(Index row) const {
        return cells().subspan(starts_[row], starts_[row + 1] - starts_[row]);
    }

    /// For each column, how many of a fit's rows have a value there, copies included.
    [[nodiscard]] std::vector<double> present(const Response& response) const;
    /// A copy of `rows` after the step.
    [[nodiscard]] Matrix imputed(std::span<const Index> rows, std::span<const double> shifts) const;

private:
    Rows raw_;
    std::vector<double> means_;
    Matrix filled_;
    std::vector<Cell> cells_;
    std::vector<std::size_t> starts_{0};
};

}  // namespace foldspan::models::linear
