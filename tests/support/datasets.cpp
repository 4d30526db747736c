#include "support/datasets.hpp"

#include "support/check.hpp"

#include <fstream>
#include <sstream>

namespace foldspan::test {
namespace {

std::vector<std::string> fields_of(const std::string& line) {
    std::vector<std::string> fields;
    std::istringstream stream(line);
    for (std::string field; std::getline(stream, field, ',');) {
        fields.push_back(field);
    }
    return fields;
}

MatrixView view_of(const Matrix& matrix) { return view(matrix.data(), matrix.rows(), matrix.cols()); }

}  // namespace

std::optional<std::filesystem::path> real_file(const std::string& name) {
    if (name == "tecator") {
        return "data/tecator.csv";
    }
    const char* folder = std::getenv("FOLDSPAN_DATA");
    if (folder == nullptr) {
        missing("a test needs " + name + ".csv; set FOLDSPAN_DATA to its folder");
        return std::nullopt;
    }
    return std::filesystem::path(folder) / (name + ".csv");
}

std::optional<Dataset> real_data(const std::string& name, const std::string& target) {
    const auto path = real_file(name);
    if (!path) {
        return std::nullopt;
    }
    std::ifstream file(*path);
    std::string line;
    if (!std::getline(file, line)) {
        throw std::runtime_error("cannot read " + path->string());
    }
    const auto header = fields_of(line);
    std::vector<std::vector<double>> rows;
    std::vector<std::string> labels;
    std::vector<std::string> groups;
    while (std::getline(file, line)) {
        const auto fields = fields_of(line);
        auto& row = rows.emplace_back();
        for (std::size_t i = 0; i < header.size(); ++i) {
            if (header[i] == target) {
                labels.push_back(fields[i]);
            } else if (header[i] == "sample" || header[i] == "bottle") {
                groups.push_back(fields[i]);
            } else if (header[i] != "grade" && header[i] != "fat") {
                row.push_back(std::stod(fields[i]));
            }
        }
    }
    const auto features = std::make_shared<Matrix>(matrix_of(rows));
    std::optional<Dataset> data;
    if (target == "fat" || target == "progression") {
        std::vector<double> values(labels.size());
        std::transform(labels.begin(), labels.end(), values.begin(), [](const auto& text) { return std::stod(text); });
        data = Dataset::regression(view_of(*features), values, features);
    } else {
        data = Dataset::classification(view_of(*features), labels, features);
    }
    return groups.empty() ? *data : data->grouped_by(groups);
}

Matrix normal_matrix(std::size_t rows, std::size_t cols, Random& random) {
    Matrix matrix(rows, cols);
    std::generate_n(matrix.data(), rows * cols, [&] { return resample::normal(random); });
    return matrix;
}

Matrix matrix_of(const std::vector<std::vector<double>>& rows) {
    Matrix matrix(rows.size(), rows.at(0).size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
        std::copy(rows[i].begin(), rows[i].end(), matrix[i].begin());
    }
    return matrix;
}

Dataset classes_of(Matrix features, const std::vector<int>& labels) {
    const auto owner = std::make_shared<Matrix>(std::move(features));
    return Dataset::classification(view_of(*owner), labels, owner);
}

Dataset values_of(Matrix features, std::vector<double> targets) {
    const auto owner = std::make_shared<Matrix>(std::move(features));
    return Dataset::regression(view_of(*owner), std::move(targets), owner);
}

Dataset random_classes(std::size_t rows, std::size_t cols, std::size_t classes, std::uint64_t seed, double separation) {
    Random random(seed, "test data");
    Matrix features = normal_matrix(rows, cols, random);
    std::vector<int> labels(rows);
    for (std::size_t i = 0; i < rows; ++i) {
        labels[i] = static_cast<int>(i % classes);
        features[i][i % classes % cols] += separation;
    }
    return classes_of(std::move(features), labels);
}

Dataset random_values(std::size_t rows, std::size_t cols, std::uint64_t seed, double noise) {
    Random random(seed, "test data");
    Matrix features = normal_matrix(rows, cols, random);
    std::vector<double> targets(rows);
    for (std::size_t i = 0; i < rows; ++i) {
        targets[i] = features[i].front() - features[i].back() / 2 + noise * resample::normal(random);
    }
    return values_of(std::move(features), std::move(targets));
}

}  // namespace foldspan::test
