// Specs, and the models and metrics that call back into Python.

#include "base/matrix.hpp"
#include "base/text.hpp"
#include "python/bindings.hpp"

#include <nanobind/stl/tuple.h>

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
    refuse_if(values.size() != out.rows * out.cols, "the estimator gave {} numbers for {} rows", values.size(),
              out.rows);
    std::copy_n(values.data(), values.size(), out.data);
}

/// Calls a method that takes a seed and a stop token last. That returns a value, warnings and a worker's seconds.
nb::object call_fitting(const nb::object& method, Context& context, const auto&... arguments) {
    constexpr std::uint32_t seeds = 1U << 31U;
    const nb::object answer = method(arguments..., context.random.below(seeds), std::stop_token(context.stop));
    append(context.notes.warnings, nb::cast<std::vector<std::string>>(answer[1]));
    request::charge_seconds(nb::cast<double>(answer[2]));
    return answer[0];
}

/// All that a model file holds of a fitted estimator is its key in `fits`, which only a pickle takes along.
Loader loader_of(Held fits) {
    return {"a Python estimator",
            [fits = std::move(fits)](std::span<const double> key, std::size_t /*columns*/,
                                     std::size_t /*outputs*/) -> Predictor {
                return [fit = in_python([&] { return hold((*fits)[nb::float_(key.front())]); })](Rows features,
                                                                                                 MutableRows out) {
                    in_python([&] { copy_outputs((*fit)(array_of(features)), out); });
                };
            }};
}

/// The arguments of Contestant.train(), for these rows of the labels. It needs the GIL.
nb::dict training_of(Rows features, const Labels& labels, std::span<const Index> rows) {
    nb::dict training;
    training["features"] = array_of(features);
    training["rows"] = labels.rows.empty() ? array_of(rows) : array_of<Index>(gather(labels.rows, rows));
    training["targets"] = array_of<double>(gather(labels.targets, rows));
    training["weights"] = array_of<double>(gather(labels.weights, rows));
    return training;
}

/// Predicts in the worker too, so that no fitted estimator has to come back.
struct FitAndPredict final : Prepared {
    Held entrant;
    Rows features;

    FitAndPredict(Held object, Rows all) : entrant(std::move(object)), features(all) {}
    void predict(const Labels& labels, std::span<Job> jobs) const override {
        for (Job& job : jobs) {
            std::vector<Index> rows;
            for (std::size_t i = 0; i < job.split->train.size(); ++i) {
                rows.insert(rows.end(), job.split->counts[i], job.split->train[i]);
            }
            const Matrix train = gather(features, rows);
            const Matrix test = gather(features, job.split->test);
            try {
                in_python([&] {
                    copy_outputs(
                        call_fitting(entrant->attr("fit_predict"), job.context, training_of(train.view(), labels, rows),
                                     labels.classes, array_of(test.view())),
                        job.out);
                });
            } catch (const Error& error) {
                job.context.throw_if_stopped();
                job.failure = error.what();
            }
        }
    }
};

/// Stands for an Entrant of the package.
class Estimator final : public Learner {
public:
    Estimator(Traits traits, Held entrant) : traits_(std::move(traits)), entrant_(std::move(entrant)) {}

    [[nodiscard]] Traits traits() const override { return traits_; }

    [[nodiscard]] std::unique_ptr<Fitted> fit(const Training& training, Context& context) const override {
        return in_python([&] {
            const nb::object fit = call_fitting(
                entrant_->attr("fit"), context,
                training_of(training.features, training, first_indices(training.features.rows)), training.classes);
            const auto key = [&](const Training& /*training*/, Context& /*context*/) {
                return std::vector{nb::cast<double>(fit.attr("key"))};
            };
            return make_savable_model(traits_, key, loader_of(hold(entrant_->attr("fits"))))
                .learner()
                .fit(training, context);
        });
    }

    [[nodiscard]] std::unique_ptr<Prepared> prepare(const Preparation& preparation) const override {
        return preparation.steps.empty() ? std::make_unique<FitAndPredict>(entrant_, preparation.features) : nullptr;
    }

private:
    Traits traits_;
    Held entrant_;
};

Model estimator_model(std::string identity, bool classifies, bool has_probabilities, bool takes_row_numbers,
                      bool uses_weights, nb::object entrant) {
    Traits traits{.identity = std::move(identity),
                  .accepts_gaps = true,
                  .takes_row_numbers = takes_row_numbers,
                  .uses_weights = uses_weights};
    if (classifies) {
        traits.classification = has_probabilities ? Output::probabilities : Output::scores;
    } else {
        traits.regression = Output::values;
    }
    return Model(std::make_shared<Estimator>(std::move(traits), hold(std::move(entrant))));
}

/// A parameter, its value, and whether that lies at an end of its grid.
using Setting = std::tuple<std::string, std::string, bool>;

Model tuned_model(const Request& request, const std::vector<std::pair<Model, std::vector<Setting>>>& grid) {
    const auto choice_of = [](const Setting& setting) { return std::make_from_tuple<Choice>(setting); };
    return tuned(
        mapped(grid, [&](const auto& point) { return Candidate{point.first, mapped(point.second, choice_of)}; }),
        request.tuning);
}

/// `score` takes the truth, the predictions, all outputs, any weights, the number of classes and whether the outputs
/// are probabilities. Higher is better.
Metric python_metric(std::string name, nb::callable score, bool uses_weights) {
    return {std::move(name), Better::higher,
            [held = hold(std::move(score))](const Scored& scored) {
                const bool has_probabilities =
                    scored.output == Output::probabilities || scored.output == Output::probabilities_and_sets;
                return in_python([&] {
                    return nb::cast<double>((*held)(array_of(scored.truth), array_of(scored.predicted),
                                                    array_of(scored.outputs), array_of(scored.weights), scored.classes,
                                                    has_probabilities));
                });
            },
            uses_weights};
}

}  // namespace

void bind_models(nb::module_& module) {
    nb::class_<std::stop_token>(module, "StopToken").def_prop_ro("stopped", [](const std::stop_token& token) {
        return token.stop_requested();
    });
    nb::class_<Model>(module, "Model")
        .def("named", &Model::named)
        .def_prop_ro("name", &Model::name)
        .def_prop_ro("takes_row_numbers", [](const Model& model) { return model.traits().takes_row_numbers; })
        .def_prop_ro("ignores_features", request::ignores_features)
        .def_prop_ro("has_probabilities",
                     [](const Model& model) { return model.traits().classification == Output::probabilities; });
    nb::class_<Registry>(module, "Registry")
        .def_static("of", request::registry_of)
        .def("parse", &Registry::parse)
        .def(
            "add_fits",
            [](Registry& registry, nb::object fits) { registry.add_loader(loader_of(hold(std::move(fits)))); },
            nb::arg("fits").none());
    nb::class_<Metric>(module, "Metric").def_ro("name", &Metric::name);
    module.def("estimator_model", estimator_model);
    module.def("tuned_model", tuned_model);
    module.def("is_metric", request::is_metric);
    module.def("python_metric", python_metric);
}

}  // namespace foldspan::python
