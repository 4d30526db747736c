// Specs, and the models and metrics that call back into Python.

#include "base/lists.hpp"
#include "python/bindings.hpp"

namespace foldspan::python {
namespace {

/// A Python object that any thread may copy and drop.
using Held = std::shared_ptr<const nb::object>;

Held hold(nb::object object) {
    return {new nb::object(std::move(object)), [](const nb::object* held) {
                const nb::gil_scoped_acquire acquired;
                delete held;
            }};
}

/// Runs `work` with the GIL. A Python exception becomes an Error with its message.
auto in_python(const auto& work) {
    const nb::gil_scoped_acquire acquired;
    try {
        return work();
    } catch (const nb::python_error& error) {
        throw Error(nb::str(error.value()).c_str());
    }
}

void copy_outputs(const nb::handle& outputs, MutableRows out) {
    const auto values = nb::cast<nb::ndarray<const double, nb::c_contig>>(outputs);
    if (values.size() != out.rows * out.cols) {
        throw Error("the estimator gave " + std::to_string(values.size()) + " numbers for " + std::to_string(out.rows) +
                    " rows");
    }
    std::copy_n(values.data(), values.size(), out.data);
}

/// Calls a method that takes a seed and a stop token last, and returns a value and a list of warnings.
nb::object call_fitting(const nb::object& method, Context& context, const auto&... arguments) {
    constexpr std::uint32_t seeds = 1U << 31U;
    const nb::object answer = method(arguments..., context.random.below(seeds), std::stop_token(context.stop));
    std::ranges::move(nb::cast<std::vector<std::string>>(answer[1]), std::back_inserter(context.notes.warnings));
    return answer[0];
}

struct FittedEstimator final : Fitted {
    Held predictor;

    explicit FittedEstimator(Held function) : predictor(std::move(function)) {}
    void predict(Rows features, MutableRows out) const override {
        in_python([&] { copy_outputs((*predictor)(array_of(features)), out); });
    }
};

/// The workers get the features once, and then only the numbers of each split's rows.
struct SharedFeatures final : Prepared {
    Held shared;

    explicit SharedFeatures(Held object) : shared(std::move(object)) {}
    void predict(const Labels& labels, std::span<Job> jobs) const override {
        for (Job& job : jobs) {
            std::vector<Index> rows;
            for (std::size_t i = 0; i < job.split->train.size(); ++i) {
                rows.insert(rows.end(), job.split->counts[i], job.split->train[i]);
            }
            const std::vector<double> targets = mapped(rows, [&](Index row) { return labels.targets[row]; });
            try {
                in_python([&] {
                    copy_outputs(call_fitting(shared->attr("fit_predict"), job.context, array_of<Index>(rows),
                                              array_of<double>(targets), array_of<Index>(job.split->test)),
                                 job.out);
                });
            } catch (const Error& error) {
                job.context.throw_if_stopped();
                job.failure = error.what();
            }
        }
    }
};

/// Stands for a Contestant of the package.
class Estimator final : public Learner {
public:
    Estimator(Traits traits, Held contestant) : traits_(std::move(traits)), contestant_(std::move(contestant)) {}

    [[nodiscard]] Traits traits() const override { return traits_; }

    [[nodiscard]] std::unique_ptr<Fitted> fit(const Training& training, Context& context) const override {
        return std::make_unique<FittedEstimator>(in_python([&] {
            return hold(call_fitting(contestant_->attr("fit"), context, array_of(training.features),
                                     array_of(training.targets)));
        }));
    }

    [[nodiscard]] std::unique_ptr<Prepared> prepare(const Preparation& preparation) const override {
        if (!preparation.steps.empty() || preparation.single_use) {
            return nullptr;
        }
        return std::make_unique<SharedFeatures>(
            in_python([&] { return hold(contestant_->attr("share")(array_of(preparation.features))); }));
    }

private:
    Traits traits_;
    Held contestant_;
};

Model estimator_model(std::string identity, bool classifies, bool has_probabilities, nb::object contestant) {
    Traits traits{.identity = std::move(identity), .accepts_gaps = true};
    if (classifies) {
        traits.classification = has_probabilities ? Output::probabilities : Output::scores;
    } else {
        traits.regression = Output::values;
    }
    return Model(std::make_shared<Estimator>(std::move(traits), hold(std::move(contestant))));
}

/// `score` takes the truth, the predictions, all outputs and whether those are probabilities. Higher is better.
Metric python_metric(std::string name, nb::callable score) {
    return {std::move(name), Better::higher, [held = hold(std::move(score))](const Scored& scored) {
                const bool has_probabilities =
                    scored.output == Output::probabilities || scored.output == Output::probabilities_and_sets;
                return in_python([&] {
                    return nb::cast<double>((*held)(array_of(scored.truth), array_of(scored.predicted),
                                                    array_of(scored.outputs), has_probabilities));
                });
            }};
}

}  // namespace

void bind_models(nb::module_& module) {
    nb::class_<std::stop_token>(module, "StopToken").def_prop_ro("stopped", [](const std::stop_token& token) {
        return token.stop_requested();
    });
    nb::class_<Model>(module, "Model")
        .def("named", &Model::named)
        .def_prop_ro("name", &Model::name)
        .def_prop_ro("has_probabilities",
                     [](const Model& model) { return model.traits().classification == Output::probabilities; });
    nb::class_<Registry>(module, "Registry").def_static("of", request::registry_of).def("parse", &Registry::parse);
    nb::class_<Metric>(module, "Metric").def_ro("name", &Metric::name);
    module.def("estimator_model", estimator_model);
    module.def("python_metric", python_metric);
}

}  // namespace foldspan::python
