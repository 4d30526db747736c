#include "base/clocks.hpp"
#include "base/text.hpp"
#include "cli/output.hpp"
#include "request/options.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <iostream>

namespace foldspan::cli {
namespace {

constexpr double first_bar_seconds = 0.25;
constexpr double bar_seconds = 0.1;
constexpr double first_line_seconds = 2;
constexpr double most_line_seconds = 600;
constexpr std::size_t bar_width = 20;
constexpr std::string_view wipe_line = "\r\x1b[K";

std::size_t terminal_columns() {
    const char* kind = std::getenv("TERM");
    if (::isatty(STDERR_FILENO) == 0 || (kind != nullptr && std::string_view(kind) == "dumb")) {
        return 0;
    }
    winsize size{};
    return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

class ProgressDisplay {
public:
    ~ProgressDisplay() {
        if (drawn_) {
            std::cerr << wipe_line;
        }
    }

    void show(const Progress& progress) {
        if (!stopwatch_) {
            stopwatch_.emplace();
            if (progress.done > 0) {
                std::cerr << fmt::format("resuming: the checkpoint holds {} of {} fits\n", progress.done,
                                         progress.total);
            }
            return;
        }
        const double seconds = stopwatch_->seconds();
        if (seconds < next_seconds_) {
            return;
        }
        std::string text = fmt::format("{}%, {} of {} fits in {}", progress.done * 100 / progress.total, progress.done,
                                       progress.total, readable_seconds(seconds));
        text += progress.inner_fits > 0 ? fmt::format(" ({} inner)", progress.inner_fits) : "";
        if (progress.seconds_left > 0) {
            text += fmt::format(", {} {} more", progress.lower_bound ? "over" : "about",
                                readable_seconds(progress.seconds_left));
        }
        if (columns_ == 0) {
            std::cerr << text + '\n';
            next_seconds_ = seconds + std::min(seconds, most_line_seconds);
            return;
        }
        const std::string bar(progress.done * bar_width / progress.total, '#');
        const std::string line = fmt::format("[{:-<{}}] {}", bar, bar_width, text);
        std::cerr << std::string(wipe_line) + line.substr(0, columns_ - 1);
        drawn_ = true;
        next_seconds_ = seconds + bar_seconds;
    }

private:
    std::size_t columns_ = terminal_columns();  ///< 0 unless standard error is a terminal.
    std::optional<Stopwatch> stopwatch_;        ///< It runs from the first report.
    double next_seconds_ = columns_ > 0 ? first_bar_seconds : first_line_seconds;
    bool drawn_ = false;
};

}  // namespace

std::string readable_seconds(double seconds) {
    constexpr double minute = 60;
    constexpr double hour = 3600;
    if (seconds < 2 * minute) {
        return fmt::format("{:.{}f} s", seconds, seconds < 1 ? 2 : static_cast<int>(seconds < 10));
    }
    return seconds < 2 * hour ? fmt::format("{:.0f} min", seconds / minute) : fmt::format("{:.1f} h", seconds / hour);
}

void with_progress(Options& options, const std::function<void()>& work) {
    ProgressDisplay display;
    options.on_progress = [&](const Progress& progress) { display.show(progress); };
    work();
    options.on_progress = {};
}

void print_forecast(const Forecast& forecast, std::size_t memory_limit, bool as_json) {
    print_remarks("note", forecast.notices);
    print_remarks("warning", forecast.warnings);
    if (as_json) {
        std::cout << request::with_flags(request::forecast_json(forecast, memory_limit)) << '\n';
        return;
    }
    const ModelForecast all = request::total_of(forecast);
    const auto width_of = [](const ModelForecast& model) { return printable(model.name).size(); };
    const std::size_t name_width = std::max(width_of(all), most_of(forecast.models, width_of));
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

}  // namespace foldspan::cli
