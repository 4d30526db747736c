#pragma once

#include "metrics/split_outcome.hpp"
#include "models/core/fitted.hpp"

#include <foldspan/dataset.hpp>

namespace foldspan::models {

inline constexpr std::size_t most_bands = 200;

/// Whether neighbouring columns go together, as they do in a spectrum. There must be no gaps.
bool looks_like_spectrum(Rows features, const FeatureColumns* columns);

/// A fit's test rows.
struct Tested {
    std::span<const Index> rows;
    Rows features;  ///< Those of `rows`, as the fit takes them.
    Rows outputs;
};

/// Measures how much a fit's held-out loss rises when a band of columns comes from another unit. The bands are about 20
/// parts of a spectrum, a category's one-hot columns, and otherwise single columns, so long as those are not too many.
class Reliance {
public:
    Reliance() = default;
    /// `fitted` holds outputs of the model, which show what kind its scores are.
    Reliance(const Training& all, bool is_spectrum, Output output, Rows fitted);

    [[nodiscard]] std::string loss_name() const;
    /// The first column of each band, and then the end of the last.
    [[nodiscard]] const std::vector<Index>& edges() const { return edges_; }

    /// These fill all of a Refit but its weights. The second needs no predictions.
    void measure(const Tested& tested, const Fitted& model, const Context& context, metrics::Refit& refit) const;
    void measure(const Tested& tested, const Matrix& coefficients, const Context& context, metrics::Refit& refit) const;

private:
    /// Writes the outputs of the tested rows when each has the band of its donor, whose place among them is given.
    using Shuffled = std::function<void(std::size_t band, std::span<const Index> donors, Matrix& outputs)>;

    void measure(const Tested& tested, const Shuffled& shuffled, const Context& context, metrics::Refit& refit) const;
    [[nodiscard]] std::vector<double> losses(std::span<const Index> rows, Rows outputs) const;

    Labels labels_;
    Output output_ = Output::values;
    bool estimates_indicators_ = false;
    std::vector<Index> edges_;
};

}  // namespace foldspan::models
