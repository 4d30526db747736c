#pragma once

#include "base/clocks.hpp"

#include <foldspan/batch.hpp>
#include <foldspan/evaluate.hpp>

namespace foldspan::cli {

/// "0.4 s", "12 min" or "3.5 h".
std::string readable_seconds(double seconds);

/// Shows progress on standard error: a bar on a terminal, wiped at the end, and in a log a plain line at growing
/// intervals. A short run shows nothing.
class ProgressDisplay {
public:
    ProgressDisplay();
    ~ProgressDisplay();
    ProgressDisplay(const ProgressDisplay&) = delete;
    ProgressDisplay& operator=(const ProgressDisplay&) = delete;

    void show(const Progress& progress);

private:
    std::size_t columns_;  ///< 0 unless standard error is a terminal.
    Stopwatch stopwatch_;
    bool started_ = false;
    double next_seconds_;
    bool drawn_ = false;
};

/// Writes a dry run's findings to standard output. A `memory_limit` of 0 means none.
void print_forecast(const Forecast& forecast, std::size_t memory_limit, bool as_json);

}  // namespace foldspan::cli
