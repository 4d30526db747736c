#include "models/steps/spectral.hpp"

#include <algorithm>

namespace foldspan::models {

FittedSpectral::FittedSpectral(const Training& training, std::size_t shortest)
    : width(training.features.cols), stretches(data::stretches_of(training.columns.get(), width, shortest)) {}

FittedSpectral::FittedSpectral(const Operator& saved, const Loading& loading) : width(loading.columns) {
    for (const Operator& stretch : saved.children) {
        stretches.push_back(stretch.indices("columns", width));
    }
    saved.require(!stretches.empty() && shortest_stretch() > 0, "stretches");
}

Operator FittedSpectral::save_as(std::string name) const {
    Operator saved{std::move(name)};
    for (const std::vector<Index>& stretch : stretches) {
        saved.children.push_back({"stretch", {{"columns", as_array(stretch)}}});
    }
    return saved;
}

std::size_t FittedSpectral::shortest_stretch() const {
    return std::ranges::min_element(stretches, {}, &std::vector<Index>::size)->size();
}

void FittedSpectral::need_columns(std::string_view step, std::size_t least) const {
    if (shortest_stretch() < least) {
        throw Error(fmt::format("{} works along a spectrum and needs at least {} features, but gets {}. Leave it out",
                                step, least, shortest_stretch()));
    }
}

void FittedSpectral::apply(Rows features, MutableRows out) const {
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

}  // namespace foldspan::models
