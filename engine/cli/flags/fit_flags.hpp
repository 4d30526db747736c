#pragma once

#include "cli/flags/data_flags.hpp"
#include "cli/flags/machine_flags.hpp"
#include "cli/flags/model_flags.hpp"
#include "cli/flags/statistics_flags.hpp"

#include <foldspan/fit.hpp>

namespace foldspan::cli {

/// The arguments of fit(), and the file that the data came from.
struct FitInputs {
    DataFile file;
    Model model;
    FitOptions options;
};

/// All that `fit` and `predict` need for a fit: the data, one model, its intervals and the machine.
class FitFlags {
public:
    void declare(Flags& flags);

    /// Throws Error where the flags do not go together. It reads nothing.
    void check(std::string_view command) const;
    /// Reads the data and any calibration rows, and prints their notes.
    [[nodiscard]] FitInputs read(std::stop_token stop) const;

    /// The files that read() opens.
    [[nodiscard]] std::vector<std::string> inputs() const;
    [[nodiscard]] const DataFlags& data() const { return data_; }
    [[nodiscard]] const ModelFlags& models() const { return models_; }
    [[nodiscard]] std::size_t threads() const { return machine_.threads(); }

private:
    [[nodiscard]] IntervalOptions intervals() const;

    DataFlags data_;
    ModelFlags models_;
    StatisticsFlags statistics_;
    MachineFlags machine_;
    double level_ = IntervalOptions().level;
    std::string method_;
    std::string metric_;
    std::string calibration_path_;
    std::optional<std::size_t> folds_;
    std::optional<double> share_;
};

}  // namespace foldspan::cli
