#include "data/columns.hpp"
#include "inference/stats/distributions.hpp"
#include "report/content/texts.hpp"

namespace foldspan::report {
namespace {

constexpr std::size_t most_named = 3;

/// The `most` features of the largest sizes. In a spectrum, one must be the largest within a fiftieth of the axis on
/// either side, since a peak's neighbours only repeat it.
std::vector<std::size_t> leading(const View& view, const Explanation& explanation, std::size_t most,
                                 const auto& size_of) {
    if (explanation.spectra.empty()) {
        return top_indices(explanation.features.size(), most, size_of);
    }
    const std::vector<double> sizes = mapped(explanation.features.size(), size_of);
    std::vector<double> peaks = sizes;
    const FeatureColumns columns = explained_columns(view.result().data, explanation);
    const std::size_t reach = std::clamp<std::size_t>(sizes.size() / 50, 1, 200);
    for (const auto& stretch :
         data::stretches_of(columns.names.size() == sizes.size() ? &columns : nullptr, sizes.size())) {
        for (std::size_t i = 0; i < stretch.size(); ++i) {
            for (std::size_t j = i + 1; j < std::min(i + reach + 1, stretch.size()); ++j) {
                const bool rises = sizes[stretch[j]] > sizes[stretch[i]] || std::isnan(sizes[stretch[i]]);
                peaks[stretch[rises ? i : j]] = undefined;
            }
        }
    }
    return top_indices(peaks.size(), most, [&](std::size_t feature) { return peaks[feature]; });
}

std::vector<std::size_t> most_related(const View& view, const Explanation& explanation, std::size_t most) {
    const std::vector<double>& statistic = explanation.association.statistic;
    return leading(view, explanation, most,
                   [&](std::size_t feature) { return std::abs(number_at(statistic, feature)); });
}

std::string spelled(const Value& value) { return Digits(value).round(value).text(); }

std::string fit_sentence(const Explained& explained) {
    const Explanation& explanation = explained.explanation;
    std::vector<std::string> settings = explanation.settings;
    for (std::string& setting : settings) {
        if (const std::size_t equals = setting.find('='); equals != std::string::npos) {
            setting.replace(equals, 1, " = ");
        }
    }
    std::string tuned = settings.empty() ? "" : "Tuned on all rows, it has " + series(settings) + ".";
    if (!std::isfinite(explanation.r2y) || !std::isfinite(explanation.r2x)) {
        return tuned;
    }
    const double q2 = score_of(explained.model, "q2").estimate;
    return fmt::format("{}{}Its fit to all rows has R2X {:.3f} and R2Y {:.3f}{}.", tuned, tuned.empty() ? "" : " ",
                       explanation.r2x, explanation.r2y,
                       std::isfinite(q2) ? fmt::format(", against a Q2 of {:.3f} on held-out rows", q2) : "");
}

std::string association_sentence(const View& view, const Explanation& explanation) {
    const Explanation::Association& association = explanation.association;
    if (association.statistic.empty()) {
        return {};
    }
    if (!view.passes(1 / static_cast<double>(association.permutations + 1))) {
        return fmt::format("With {}, no feature could be shown to be related to the target.",
                           counted(association.permutations, "permutation"));
    }
    const auto passes = [&](std::size_t feature) { return is_related(view, explanation, feature); };
    const auto related = indices_where<std::size_t>(association.statistic.size(), passes);
    std::vector<std::size_t> strongest = most_related(view, explanation, most_named);
    std::erase_if(strongest, std::not_fn(passes));
    const std::size_t covariates = std::min(view.result().data.columns.covariates, explanation.features.size() - 1);
    const auto discoveries = std::ranges::count_if(association.q, [&](double q) { return view.passes(q); });
    const std::vector<std::string> names =
        mapped(strongest, [&](std::size_t feature) { return view.label(explanation.features[feature]); });
    return fmt::format(
        "Taken one by one{}, {} of the {} {} to the target at a family-wise error rate of {}{}, and {} at a false "
        "discovery rate of {}.",
        covariates > 0 ? " beside the covariates" : "", related.empty() ? "none" : std::to_string(related.size()),
        counted(explanation.features.size() - covariates, "feature"),
        related.size() > 1 ? "are related" : "is shown to be related", percent(view.risk()),
        names.empty() ? ""
                      : fmt::format(" ({}{})", names.size() < related.size() ? "most strongly " : "", series(names)),
        discoveries == 0 ? "none" : std::to_string(discoveries), percent(view.risk()));
}

std::string reliance_sentence(const View& view, const Explanation& explanation) {
    std::vector<const Explanation::Band*> bands = top_bands(explanation, explanation.reliance.size());
    if (bands.empty() || !std::isfinite(bands.front()->low)) {
        return {};
    }
    const bool are_bands = bands.size() < explanation.features.size();
    std::erase_if(bands, [&](const Explanation::Band* band) { return !is_relied_on(view, explanation, *band); });
    if (bands.empty()) {
        return fmt::format("No single {} is shown to be needed for its predictions.",
                           are_bands ? "band of features" : "feature");
    }
    const Explanation::Band& first = *bands.front();
    return fmt::format("It relies on {}{}, whose shuffling between samples raises the held-out {} by {}.",
                       bands.size() > 1 ? fmt::format("{} {}, most of all on ", bands.size(),
                                                      are_bands ? "bands of features" : "features")
                                        : "",
                       band_label(view, first), loss_phrase(explanation), spelled(value_of(first)));
}

std::string outlier_sentence(const View& view, const Explanation& explanation) {
    const std::size_t count = explanation.outliers.size();
    if (count == 0) {
        return explanation.samples.q.empty() ? "" : "No row stands out.";
    }
    std::vector<std::string> names;
    for (const Explanation::Outlier& outlier : explanation.outliers) {
        if (names.size() < most_named) {
            add_once(names, row_label(view, outlier.row, outlier.name));
        }
    }
    return fmt::format("{} unusual or hard to predict{} {}.",
                       count == 1 ? "One row is" : fmt::format("{} rows are", count),
                       count > most_named ? ", among them" : ":", series(names));
}

}  // namespace

FeatureColumns explained_columns(const DataSummary& data, const Explanation& explanation) {
    std::vector<Index> kept;
    for (Index col = 0; col < data.columns.names.size() && kept.size() < explanation.features.size(); ++col) {
        if (data.columns.names[col] == explanation.features[kept.size()]) {
            kept.push_back(col);
        }
    }
    return kept.size() == explanation.features.size() ? data::subset(data.columns, data.features, kept) : data.columns;
}

std::vector<Explained> explained_models(const View& view, std::size_t most) {
    std::vector<Explained> explained;
    for (const ModelResult* model : view.ranking()) {
        if (const auto& explanation = model->explanation; explanation && explained.size() < most) {
            explained.push_back({*model, *explanation});
        }
    }
    return explained;
}

const Explanation::Coefficients* main_coefficients(const View& view, const Explanation& explanation) {
    const auto& outputs = explanation.coefficients;
    if (outputs.empty() || outputs.size() > 2) {
        return nullptr;
    }
    return outputs.front().name == view.result().data.positive ? &outputs.front() : &outputs.back();
}

Weight main_weight(const View& view, const Explanation& explanation) {
    if (!explanation.vip.estimate.empty()) {
        return {"VIP", &explanation.vip};
    }
    if (!explanation.impurity_gain.estimate.empty()) {
        return {"Impurity gain", &explanation.impurity_gain};
    }
    return {"Coefficient", main_coefficients(view, explanation), true};
}

Value value_at(const Explanation::Estimates& estimates, std::size_t feature) {
    return {number_at(estimates.estimate, feature), number_at(estimates.low, feature),
            number_at(estimates.high, feature)};
}

std::vector<std::size_t> top_features(const View& view, const Explanation& explanation, std::size_t most) {
    const Weight weight = main_weight(view, explanation);
    if (weight.values == nullptr) {
        return most_related(view, explanation, most);
    }
    return leading(view, explanation, most, [&](std::size_t feature) {
        const auto [estimate, low, high] = value_at(*weight.values, feature);
        return std::abs(estimate) / (weight.is_signed && std::isfinite(low) ? high - low : 1);
    });
}

bool is_related(const View& view, const Explanation& explanation, std::size_t feature) {
    return view.passes(number_at(explanation.association.p_adjusted, feature));
}

std::vector<const Explanation::Band*> top_bands(const Explanation& explanation, std::size_t most) {
    const auto& bands = explanation.reliance;
    const auto order = top_indices(bands.size(), most, [&](std::size_t band) { return bands[band].estimate; });
    return mapped(order, [&](std::size_t band) { return &bands[band]; });
}

std::string band_label(const View& view, const Explanation::Band& band) {
    return view.label(band.from) + (band.to == band.from ? "" : " to " + view.label(band.to));
}

bool is_relied_on(const View& view, const Explanation& explanation, const Explanation::Band& band) {
    const double tail = view.risk() / 2;
    const double widening = inference::normal_quantile(1 - tail / static_cast<double>(explanation.reliance.size())) /
                            inference::normal_quantile(1 - tail);
    return band.estimate > widening * (band.estimate - band.low);
}

std::string loss_phrase(const Explanation& explanation) {
    if (explanation.reliance_loss == "error_rate") {
        return "error rate";
    }
    return explanation.reliance_loss == "brier" ? "Brier score" : "mean squared error";
}

std::string row_label(const View& view, Index row, const std::string& name) {
    return name.empty() ? "row " + std::to_string(row) : (to_number(name) ? "sample " : "") + view.label(name);
}

std::vector<std::string> findings_of(const View& view, const Explained& explained) {
    const Explanation& explanation = explained.explanation;
    std::vector sentences{fit_sentence(explained), reliance_sentence(view, explanation),
                          association_sentence(view, explanation), outlier_sentence(view, explanation)};
    std::erase(sentences, "");
    return sentences;
}

std::string learning_finding(const View& view, const LearningCurve& curve) {
    if (curve.rows.empty() || !std::isfinite(curve.gain.low) || !std::isfinite(curve.gain.high)) {
        return "Whether more samples would help cannot be told, since the gain has no interval.";
    }
    const std::string metric = view.phrase(view.main_metric());
    const std::string gain = fmt::format("from half of the {:.0f} training rows to all, the gain in {} was {}",
                                         curve.rows.back(), metric, spelled(value_of(curve.gain)));
    const bool goes_on = std::isfinite(curve.doubled);
    if (curve.gain.low <= 0 && !goes_on) {
        return fmt::format("It is not shown that more samples would help: {}.", gain);
    }
    return fmt::format("More samples {}: {}. {}",
                       curve.gain.low > 0 ? "would probably help" : "may help, though the evidence is weak", gain,
                       goes_on
                           ? fmt::format("If the curve goes on as it has, the {} at twice the rows would be about {}.",
                                         metric, view.digits(view.main_metric()).round(curve.doubled))
                           : "The curve is too uneven to say by how much.");
}

}  // namespace foldspan::report
