#include "cli/forecast_output.hpp"

#include "base/text.hpp"
#include "cli/progress.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <iostream>

namespace foldspan::cli {
namespace {

using Json = nlohmann::ordered_json;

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

Json json_of(const ModelForecast& model) {
    return {{"name", printable(model.name)},
            {"fits", model.fits},
            {"reused", model.reused},
            {"seconds", model.seconds},
            {"lower_bound", model.lower_bound}};
}

void print_json(const Forecast& forecast, std::size_t memory_limit) {
    Json models = Json::array();
    std::ranges::transform(forecast.models, std::back_inserter(models), json_of);
    const Json all{
        {"total", json_of(total_of(forecast))},  {"models", models},
        {"threads", forecast.threads},           {"memory", forecast.memory},
        {"least_memory", forecast.least_memory}, {"memory_limit", memory_limit > 0 ? Json(memory_limit) : Json()}};
    std::cout << all.dump(2) << '\n';
}

void print_text(const Forecast& forecast, std::size_t memory_limit) {
    const ModelForecast all = total_of(forecast);
    std::size_t name_width = all.name.size();
    for (const ModelForecast& model : forecast.models) {
        name_width = std::max(name_width, printable(model.name).size());
    }
    const auto print = [&](const ModelForecast& model) {
        std::cout << fmt::format("{:<{}}  {:>10}  {:>10}  {} {}\n", printable(model.name), name_width, model.fits,
                                 model.reused, model.lower_bound ? "over" : "about", readable_seconds(model.seconds));
    };
    std::cout << fmt::format("{:<{}}  {:>10}  {:>10}  time on {}\n", "model", name_width, "fits to do", "stored",
                             counted(forecast.threads, "thread"));
    std::ranges::for_each(forecast.models, print);
    print(all);
    std::cout << fmt::format("\nmemory: about {}, and at least {}{}\n", readable_bytes(forecast.memory),
                             readable_bytes(forecast.least_memory),
                             memory_limit > 0 ? "; the limit is " + readable_bytes(memory_limit) : "");
    std::cout << "This was a dry run: times are estimates from a short trial, and nothing was written.\n";
}

}  // namespace

void print_forecast(const Forecast& forecast, std::size_t memory_limit, bool as_json) {
    (as_json ? print_json : print_text)(forecast, memory_limit);
}

}  // namespace foldspan::cli
