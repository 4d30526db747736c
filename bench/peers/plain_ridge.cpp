// Ridge without its fast paths, so that a run times one plain fit in each split.

#include <foldspan/linear.hpp>
#include <foldspan/plugin.hpp>

namespace {

foldspan::Model plain_ridge(const foldspan::Arguments& given) {
    const foldspan::Model ridge = foldspan::ridge({given.number("alpha")});
    return foldspan::make_model(ridge.traits(), [ridge](const foldspan::Training& rows, foldspan::Context& context) {
        const std::shared_ptr<foldspan::Fitted> fitted = ridge.learner().fit(rows, context);
        return [fitted](foldspan::Rows features, foldspan::MutableRows out) { fitted->predict(features, out); };
    });
}

}  // namespace

FOLDSPAN_PLUGIN(registry) { registry.add_model("plain_ridge", {{.name = "alpha"}}, plain_ridge); }
