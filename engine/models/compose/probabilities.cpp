#include "base/text.hpp"
#include "metrics/outputs.hpp"
#include "models/compose/adjusted.hpp"
#include "models/compose/softmax.hpp"
#include "models/core/spec_tree.hpp"

#include <foldspan/tuning.hpp>

namespace foldspan::models {
namespace {

Adjustment adjustment_of(const Softmax& softmax) {
    return {[softmax](MutableRows scores) { softmax.apply(scores); },
            {"softmax", {{"means", softmax.means}, {"slope", {softmax.slope}}, {"offsets", softmax.offsets}}}};
}

std::unique_ptr<Fitted> load_softmax(const Operator& saved, const Loading& loading) {
    return load_adjusted(saved, loading,
                         adjustment_of({saved.array("means", loading.outputs), saved.number("slope"),
                                        saved.array("offsets", loading.outputs)}));
}

}  // namespace

Descriptor describe_softmax() { return {.name = "softmax", .load_model = load_softmax}; }

}  // namespace foldspan::models

namespace foldspan {

Model with_probabilities(const Model& model, const ProbabilityOptions& options) {
    models::checked_inner_folds(options.folds);
    if (!model.traits().classification) {
        throw Error("model " + in_quotes(model.name()) + " does not predict classes, so it cannot have probabilities");
    }
    if (metrics::has_sets(*model.traits().classification)) {
        throw Error("model " + in_quotes(model.name()) + " has prediction sets. Add the probabilities before the sets");
    }
    const auto fit = [balance = options.balance](const models::InnerScores& inner, Context& /*context*/) {
        return models::adjustment_of(models::fit_softmax(inner.scores, inner.truth, balance));
    };
    return models::adjusted(
        model, {{"softmax", {models::setting("folds", options.folds), models::setting("balance", options.balance)}},
                Output::probabilities,
                "probability=true",
                options.folds,
                models::InnerStream::probabilities,
                fit});
}

}  // namespace foldspan
