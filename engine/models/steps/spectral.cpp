#include "models/steps/spectral.hpp"

#include "base/text.hpp"

namespace foldspan::models {

SpectralColumns spectrum_of(const Training& training, std::size_t shortest) {
    return {training.features.cols, data::stretches_of(training.columns.get(), training.features.cols, shortest)};
}

SpectralColumns spectrum_of(const Operator& saved, const Loading& loading) {
    const auto columns_of = [&](const Operator& stretch) { return stretch.indices("columns", loading.columns); };
    SpectralColumns spectrum{loading.columns, mapped(saved.children, columns_of)};
    saved.require(!spectrum.stretches.empty() && spectrum.shortest_stretch() > 0, "stretches");
    return spectrum;
}

std::size_t SpectralColumns::shortest_stretch() const {
    return std::ranges::min_element(stretches, {}, &std::vector<Index>::size)->size();
}

void SpectralColumns::need_columns(std::string_view step, std::size_t least) const {
    refuse_if(shortest_stretch() < least,
              "{} works along a spectrum and needs at least {} features, but gets {}. Leave it out", step, least,
              shortest_stretch());
}

Operator FittedSpectral::save() const {
    const auto save_stretch = [](const auto& stretch) { return Operator{"stretch", {{"columns", as_array(stretch)}}}; };
    return {saved_.name, saved_.arrays, mapped(spectrum_.stretches, save_stretch)};
}

void FittedSpectral::explain(FeatureVectors& vectors) const {
    vectors.in_input_units = vectors.in_input_units && transpose_;
    if (vectors.in_input_units) {
        const Matrix after = vectors.coefficients;
        change_rows(transpose_, after.view(), vectors.coefficients.mutable_view());
    }
}

void FittedSpectral::change_rows(const StretchChange& change, Rows features, MutableRows out) const {
    const auto& [width, stretches] = spectrum_;
    const bool is_whole = data::is_whole(stretches, width);
    for (std::size_t row = 0; row < features.rows; ++row) {
        if (is_whole) {
            change(0, features[row], out[row]);
            continue;
        }
        std::ranges::copy(features[row], out[row].begin());
        for (std::size_t stretch = 0; stretch < stretches.size(); ++stretch) {
            const std::vector<Index>& places = stretches[stretch];
            std::vector<double> changed(places.size());
            change(stretch, gather(features[row], places), changed);
            for (std::size_t i = 0; i < places.size(); ++i) {
                out[row][places[i]] = changed[i];
            }
        }
    }
}

Matrix gram_polynomials(std::size_t points, std::size_t order, std::size_t deriv, const Matrix& lower) {
    const auto window = static_cast<double>(points);
    const auto link = [window](std::size_t degree) {
        const auto k = static_cast<double>(degree);
        return k / 2 * std::sqrt((window * window - k * k) / (4 * k * k - 1));
    };
    Matrix values(order + 1, points);
    std::ranges::fill(values[0], deriv == 0 ? 1 / std::sqrt(window) : 0);
    for (std::size_t k = 0; k < order; ++k) {
        for (std::size_t point = 0; point < points; ++point) {
            double next = (static_cast<double>(point) - (window - 1) / 2) * values[k][point];
            next += deriv > 0 ? static_cast<double>(deriv) * lower[k][point] : 0;
            next -= k > 0 ? link(k) * values[k - 1][point] : 0;
            values[k + 1][point] = next / link(k + 1);
        }
    }
    return values;
}

}  // namespace foldspan::models
