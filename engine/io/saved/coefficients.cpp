#include "base/text.hpp"
#include "io/formats/csv_writer.hpp"
#include "io/formats/names.hpp"
#include "models/core/fitted.hpp"
#include "study/fitted/state.hpp"

#include <algorithm>

namespace foldspan {

bool FittedModel::write_coefficients(std::ostream& out) const {
    const DataSummary& data = state_->summary.data;
    const bool is_single = state_->targets.empty();
    std::vector<std::string> header{"feature"};
    const std::vector<FeatureVectors> all =
        mapped(is_single ? std::vector{state_} : state_->targets, [&](const auto& own) {
            const DataSummary& rows = own->summary.data;
            FeatureVectors vectors;
            models::explain(*own->predictor, vectors);
            refuse_if(vectors.coefficients.rows() != std::max<std::size_t>(rows.classes.size(), 1) ||
                          vectors.coefficients.cols() != data.features,
                      "model {} has no coefficients, because it is not linear. Models such as pls and ridge have them",
                      in_quotes(own->summary.name));
            header.insert(header.end(), rows.classes.empty() ? 1 : 0,
                          rows.target.empty() ? "coefficient" : rows.target);
            for (const std::string& label : rows.classes) {
                header.push_back(is_single ? label : rows.target + "_" + label);
            }
            return vectors;
        });

    io::CsvWriter csv(out);
    csv.row(header);
    csv.text("(intercept)");
    for (const FeatureVectors& vectors : all) {
        std::ranges::for_each(vectors.intercepts, [&](double intercept) { csv.number(intercept); });
    }
    csv.end_row();
    for (std::size_t feature = 0; feature < data.features; ++feature) {
        csv.text(data.columns.names.empty() ? io::unnamed_column(feature) : data.columns.names[feature]);
        for (const FeatureVectors& vectors : all) {
            for (std::size_t output = 0; output < vectors.coefficients.rows(); ++output) {
                csv.number(vectors.coefficients[output][feature]);
            }
        }
        csv.end_row();
    }
    return std::ranges::all_of(all, &FeatureVectors::in_input_units);
}

}  // namespace foldspan
