#include "base/text.hpp"
#include "io/formats/csv_writer.hpp"
#include "io/formats/names.hpp"
#include "models/core/fitted.hpp"
#include "study/fitted/state.hpp"

namespace foldspan {

bool FittedModel::write_coefficients(std::ostream& out) const {
    const DataSummary& data = state_->summary.data;
    FeatureVectors vectors;
    models::explain(*state_->predictor, vectors);
    std::vector<std::string> header = data.classes;
    if (header.empty()) {
        header.push_back(data.target.empty() ? "coefficient" : data.target);
    }
    if (vectors.coefficients.rows() != header.size() || vectors.coefficients.cols() != data.features) {
        throw Error("model " + in_quotes(state_->summary.name) +
                    " has no coefficients, because it is not linear. Models such as pls and ridge have them");
    }
    header.insert(header.begin(), "feature");
    io::CsvWriter csv(out);
    csv.row(header);
    csv.text("(intercept)");
    for (const double intercept : vectors.intercepts) {
        csv.number(intercept);
    }
    csv.end_row();
    for (std::size_t feature = 0; feature < data.features; ++feature) {
        csv.text(data.columns.names.empty() ? io::unnamed_column(feature) : data.columns.names[feature]);
        for (std::size_t output = 0; output < vectors.coefficients.rows(); ++output) {
            csv.number(vectors.coefficients[output][feature]);
        }
        csv.end_row();
    }
    return vectors.in_input_units;
}

}  // namespace foldspan
