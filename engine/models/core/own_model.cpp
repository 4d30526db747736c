#include "base/text.hpp"
#include "models/core/built_in_learner.hpp"
#include "models/core/jobs.hpp"
#include "models/core/parameters.hpp"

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
        refuse_if(!predictor, "it returned no function that predicts");
        saved.arrays["numbers"] = std::move(numbers);
    }

    void predict(Rows features, MutableRows out) const override { predictor(features, out); }
    [[nodiscard]] Operator save() const override { return saved; }
};

struct FittedFunction final : Fitted {
    Predictor predictor;

    explicit FittedFunction(Predictor function) : predictor(std::move(function)) {}
    void predict(Rows features, MutableRows out) const override { predictor(features, out); }
};

struct FunctionLearner final : Learner {
    using FitFunction = std::function<std::unique_ptr<Fitted>(const Training&, Context&)>;

    Traits declared;
    FitFunction function;
    bool can_be_saved;

    FunctionLearner(Traits own, FitFunction fit, bool savable)
        : declared(std::move(own)), function(std::move(fit)), can_be_saved(savable) {}
    [[nodiscard]] Traits traits() const override { return declared; }
    [[nodiscard]] std::unique_ptr<Fitted> fit(const Training& training, Context& context) const override {
        return function(training, context);
    }
};

const FunctionLearner* as_function(const Learner& learner) { return dynamic_cast<const FunctionLearner*>(&learner); }

}  // namespace

void check_loader(const Loader& loader) {
    refuse_if(loader.name.empty() || !loader.load,
              "a loader needs a name and a function. Set Loader::name and Loader::load");
}

bool is_savable(const Learner& learner) {
    const FunctionLearner* own = as_function(learner);
    return own != nullptr ? own->can_be_saved : as_built_in(learner) != nullptr;
}

bool may_prepare_on_doubles(const Learner& learner) {
    return as_built_in(learner) == nullptr && as_function(learner) == nullptr;
}

bool is_own(const Operator& saved) { return saved.name.starts_with(own_mark); }

std::unique_ptr<Fitted> load_own(const Operator& saved, const Loading& loading) {
    const std::string name = saved.name.substr(own_mark.size());
    const auto loader = std::ranges::find(loading.loaders, name, &Loader::name);
    refuse_if(loader == loading.loaders.end(),
              "it holds the model {} of a plug-in, which is not loaded. Load the plug-in that made it",
              in_quotes(name));
    saved.require(saved.version == 1, "version");
    const std::vector<double>& numbers = saved.array("numbers");
    std::unique_ptr<Fitted> model;
    const std::string failure =
        failure_of([&] { model = std::make_unique<FittedOwn>(*loader, numbers, loading.columns, loading.outputs); });
    refuse_if(!model, "the loader {} refuses it: {}", in_quotes(name), failure);
    return model;
}

}  // namespace foldspan::models

namespace foldspan {

Model make_model(Traits traits, std::function<Predictor(const Training&, Context&)> fit) {
    refuse_if(!fit, "make_model() needs a function that fits, but was given an empty one");
    auto fit_function = [train = std::move(fit)](const Training& training, Context& context) {
        Predictor predictor = train(training, context);
        return predictor ? std::make_unique<models::FittedFunction>(std::move(predictor)) : nullptr;
    };
    return Model(std::make_shared<models::FunctionLearner>(std::move(traits), std::move(fit_function), false));
}

Model make_savable_model(Traits traits, models::TrainFunction fit, Loader loader) {
    refuse_if(!fit, "make_savable_model() needs a function that fits, but was given an empty one");
    models::check_loader(loader);
    auto fit_numbers = [traits, train = std::move(fit), load = std::move(loader)](const Training& training,
                                                                                  Context& context) {
        const auto& output = training.classes > 0 ? traits.classification : traits.regression;
        return std::make_unique<models::FittedOwn>(load, train(training, context), training.features.cols,
                                                   output_width(output.value_or(Output::values), training.classes));
    };
    return Model(std::make_shared<models::FunctionLearner>(std::move(traits), std::move(fit_numbers), true));
}

}  // namespace foldspan
