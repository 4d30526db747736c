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
        data = Dataset::regression(view_of(features->view()), values, features);
    } else {
        data = Dataset::classification(view_of(features->view()), labels, features);
    }
    return groups.empty() ? *data : data->grouped_by(groups);
}

MatrixView view_of(Rows rows) { return view(rows.data, rows.rows, rows.cols); }
MatrixView view_of(const Dataset& data) { return view_of(data.features()); }

Dataset rows_where(const Dataset& data, const std::function<bool(Index)>& keep) {
    const Observations& all = data.observations();
    std::vector<Index> rows;
    std::vector<std::string> labels;
    std::vector<int> groups;
    for (Index row = 0; row < data.features().rows; ++row) {
        if (keep(row)) {
            rows.push_back(row);
            labels.push_back(all.classes.empty() ? "" : all.classes[static_cast<std::size_t>(all.targets[row])]);
            groups.push_back(static_cast<int>(all.units[row]));
        }
    }
    const auto features = std::make_shared<Matrix>(gather(data.features(), rows));
    const Dataset part = all.classes.empty() ? Dataset::regression(view_of(features->view()),
                                                                   gather(all.labels().targets, rows), features)
                                             : Dataset::classification(view_of(features->view()), labels, features);
    return (all.groups.empty() ? part : part.grouped_by(groups)).with_columns(*data.columns());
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
    return Dataset::classification(view_of(owner->view()), labels, owner);
}

Dataset values_of(Matrix features, std::vector<double> targets) {
    const auto owner = std::make_shared<Matrix>(std::move(features));
    return Dataset::regression(view_of(owner->view()), std::move(targets), owner);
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
