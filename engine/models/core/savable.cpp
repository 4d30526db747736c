#include "models/core/savable.hpp"

#include "base/text.hpp"
#include "models/core/built_in_learner.hpp"
#include "models/core/jobs.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace foldspan::models {
namespace {

using TrainFunction = std::function<std::vector<double>(const Training&, Context&)>;

/// Begins the name of the operator, so that no built-in one can ever have it.
constexpr std::string_view own_mark = "own:";

/// It predicts through its loader from the start, so saving cannot change a bit.
struct FittedOwn final : FittedData {
    Operator saved;
    Predictor predictor;

    FittedOwn(const Loader& loader, std::vector<double> numbers, std::size_t columns, std::size_t outputs)
        : saved{std::string(own_mark) + loader.name}, predictor(loader.load(numbers, columns, outputs)) {
        if (!predictor) {
            throw Error("it returned no function that predicts");
        }
        saved.arrays["numbers"] = std::move(numbers);
    }

    void predict(Rows features, MutableRows out) const override { predictor(features, out); }
    [[nodiscard]] Operator save() const override { return saved; }
};

class SavableLearner final : public Learner {
public:
    SavableLearner(Traits traits, TrainFunction train, Loader loader)
        : traits_(std::move(traits)), train_(std::move(train)), loader_(std::move(loader)) {}

    [[nodiscard]] Traits traits() const override { return traits_; }

    [[nodiscard]] std::unique_ptr<Fitted> fit(const Training& training, Context& context) const override {
        const auto& output = training.classes > 0 ? traits_.classification : traits_.regression;
        return std::make_unique<FittedOwn>(loader_, train_(training, context), training.features.cols,
                                           output_width(output.value_or(Output::values), training.classes));
    }

private:
    Traits traits_;
    TrainFunction train_;
    Loader loader_;
};

}  // namespace

void check_loader(const Loader& loader) {
    if (loader.name.empty() || !loader.load) {
        throw Error("a loader needs a name and a function. Set Loader::name and Loader::load");
    }
}

bool is_savable(const Learner& learner) {
    return dynamic_cast<const BuiltInLearner*>(&learner) != nullptr ||
           dynamic_cast<const SavableLearner*>(&learner) != nullptr;
}

bool is_own(const Operator& saved) { return saved.name.starts_with(own_mark); }

std::unique_ptr<Fitted> load_own(const Operator& saved, const Loading& loading) {
    const std::string name = saved.name.substr(own_mark.size());
    const auto loader = std::ranges::find(loading.loaders, name, &Loader::name);
    if (loader == loading.loaders.end()) {
        throw Error(fmt::format(
            "it holds the model {} of a plug-in, which is not loaded. Load the plug-in that made it", in_quotes(name)));
    }
    saved.require(saved.version == 1, "version");
    const std::vector<double>& numbers = saved.array("numbers");
    std::unique_ptr<Fitted> model;
    const std::string failure =
        failure_of([&] { model = std::make_unique<FittedOwn>(*loader, numbers, loading.columns, loading.outputs); });
    if (!model) {
        throw Error(fmt::format("the loader {} refuses it: {}", in_quotes(name), failure));
    }
    return model;
}

}  // namespace foldspan::models

namespace foldspan {

Model make_savable_model(Traits traits, models::TrainFunction fit, Loader loader) {
    if (!fit) {
        throw Error("make_savable_model() needs a function that fits, but was given an empty one");
    }
    models::check_loader(loader);
    return Model(std::make_shared<models::SavableLearner>(std::move(traits), std::move(fit), std::move(loader)));
}

}  // namespace foldspan
