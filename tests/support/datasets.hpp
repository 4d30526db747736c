#pragma once

#include "base/matrix.hpp"
#include "resample/random.hpp"

#include <foldspan/dataset.hpp>
#include <foldspan/random.hpp>

#include <filesystem>
#include <functional>
#include <optional>

namespace foldspan::test {

/// NAME.csv: tecator from the project, the others from FOLDSPAN_DATA. Without that, reports it as missing().
std::optional<std::filesystem::path> real_file(const std::string& name);

/// A real data set, read without the product's reader, and grouped if it has a sample or bottle column.
std::optional<Dataset> real_data(const std::string& name, const std::string& target);

Matrix normal_matrix(std::size_t rows, std::size_t cols, Random& random);

MatrixView view_of(Rows rows);
MatrixView view_of(const Dataset& data);

/// A copy of the rows that pass `keep`, with their classes, groups and columns.
Dataset rows_where(const Dataset& data, const std::function<bool(Index row)>& keep);

/// Data sets that own their features.
Dataset classes_of(Matrix features, const std::vector<int>& labels);
Dataset values_of(Matrix features, std::vector<double> targets);
Matrix matrix_of(const std::vector<std::vector<double>>& rows);

/// Gaussian features. Row i has class i % classes, and its feature of that number is shifted by `separation`.
Dataset random_classes(std::size_t rows, std::size_t cols, std::size_t classes, std::uint64_t seed,
                       double separation = 2);
/// Gaussian features. The target is the first feature, less half of the last, plus noise.
Dataset random_values(std::size_t rows, std::size_t cols, std::uint64_t seed, double noise = 0.5);

}  // namespace foldspan::test
