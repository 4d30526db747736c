#include "base/text.hpp"
#include "request/resolve.hpp"

#include <nlohmann/json.hpp>

namespace foldspan::request {
namespace {

using Json = nlohmann::ordered_json;

Json json_of(const ModelForecast& model) {
    return {{"name", printable(model.name)},
            {"fits", model.fits},
            {"reused", model.reused},
            {"seconds", model.seconds},
            {"lower_bound", model.lower_bound}};
}

}  // namespace

ModelForecast total_of(const Forecast& forecast) {
    ModelForecast all{.name = "total"};
    for (const ModelForecast& model : forecast.models) {
        all.fits += model.fits;
        all.reused += model.reused;
        all.seconds += model.seconds;
        all.lower_bound = all.lower_bound || model.lower_bound;
    }
    return all;
}

std::string forecast_json(const Forecast& forecast, std::size_t memory_limit) {
    Json models = Json::array();
    std::ranges::transform(forecast.models, std::back_inserter(models), json_of);
    const Json all{
        {"total", json_of(total_of(forecast))},  {"models", models},
        {"threads", forecast.threads},           {"memory", forecast.memory},
        {"least_memory", forecast.least_memory}, {"memory_limit", memory_limit > 0 ? Json(memory_limit) : Json()}};
    return all.dump(2);
}

}  // namespace foldspan::request
