#pragma once

#include <foldspan/metric.hpp>

#include <string>
#include <vector>

namespace foldspan {

/// What a model makes of the features and the rows. The model is tuned and fitted on all rows, as by fit(). Intervals
/// come from refits on folds with the same settings. A part that does not apply to the model is empty.
struct Explanation {
    /// A number for each feature. `low` and `high` are empty where the plan gives no interval.
    struct Estimates {
        std::vector<double> estimate{};
        std::vector<double> low{};
        std::vector<double> high{};
    };

    /// The coefficients of the target, or of one class's score.
    struct Coefficients : Estimates {
        std::string name{};
        double intercept = undefined;
    };

    /// Each feature by itself against the target, after the model's steps up to the first pca, select, drop_missing or
    /// step of the caller's own. A constant feature is undefined.
    struct Association {
        std::string test{};  ///< "t", which is positive where the feature rises with the target, or "F".
        std::size_t permutations = 0;
        std::vector<double> statistic{};
        std::vector<double> p_adjusted{};  ///< For the chance of any false finding among all features.
        std::vector<double> q{};           ///< For the share of false findings.
    };

    /// How much the held-out loss rises when the features `from` to `to` are shuffled between samples.
    struct Band {
        std::string from{};
        std::string to{};
        double estimate = undefined;
        double low = undefined;
        double high = undefined;
    };

    /// All rows up to 1000. Of more, an even sample of 1000, and up to 100 of the furthest beyond each limit.
    struct Samples {
        std::vector<Index> rows{};         ///< As in Observations::row_numbers.
        std::vector<std::string> names{};  ///< Ids or groups, if there are any.
        std::vector<double> targets{};     ///< Values, or class indices.
        /// Held-out squared distances to the plane of the components, and within it.
        std::vector<double> q{};
        std::vector<double> t2{};
        double q_limit = undefined;
        double t2_limit = undefined;
    };

    struct Component {
        std::string name{};
        double r2x = undefined;          ///< Its share of the variance of the model's input.
        std::vector<double> scores{};    ///< One for each of the samples.
        std::vector<double> loadings{};  ///< Per feature; none for PLS after pca, select, drop_missing or custom steps.
    };

    struct Outlier {
        Index row = 0;  ///< As in Observations::row_numbers.
        std::string name{};
        std::string reason{};
    };

    /// The rows of a class, or of a third of the target's values, after any row-wise steps at the head of the model.
    struct Spectrum {
        std::string name{};
        std::vector<double> mean{};
        std::vector<double> sd{};
    };

    std::vector<std::string> features{};
    std::vector<std::string> settings{};  ///< What tuning chose, as in "components=7".
    std::vector<Coefficients> coefficients{};
    /// False after a step that is not linear, such as snv: the coefficients then multiply the values that it wrote.
    bool in_input_units = true;
    Estimates vip{};
    Estimates selectivity_ratio{};
    Estimates impurity_gain{};   ///< Shares of the gain of all cuts.
    std::vector<double> kept{};  ///< The share of the refits that selected each feature.
    Association association{};
    std::string reliance_loss{};  ///< "mse", "brier" or "error_rate".
    std::vector<Band> reliance{};

    Samples samples{};
    std::vector<Component> components{};  ///< Those of PLS, or else principal ones.
    /// For PLS with one target or two classes: the predictive component, then the orthogonal ones, as in OPLS.
    std::vector<Component> rotated{};
    double r2x = undefined;
    double r2y = undefined;  ///< For PLS, on the rows that it was fitted to.
    std::vector<Outlier> outliers{};
    std::vector<Spectrum> spectra{};  ///< Only where neighbouring features go together, as in a spectrum.
    std::vector<std::string> notes{};
};

}  // namespace foldspan
