#include "calibration/population.hpp"

#include "base/lists.hpp"
#include "base/parallel.hpp"
#include "resample/random.hpp"

#include <foldspan/read.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cstdlib>
#include <numbers>
#include <numeric>
#include <set>

namespace foldspan::calibration {
namespace {

constexpr std::size_t units_per_sampled_unit = 60;
constexpr std::size_t most_rows = 1'000'000;
constexpr std::size_t peaks = 20;
constexpr double weak_signal = 0.75;

constexpr double detector_noise = 0.1;
constexpr double target_noise = 0.5;
/// Far from 0, so that relative errors exist.
constexpr double target_level = 20;

/// With variance 1.
double student(Random& random, std::size_t freedom) {
    double squares = 0;
    for (std::size_t i = 0; i < freedom; ++i) {
        squares += std::pow(resample::normal(random), 2);
    }
    return resample::normal(random) * (freedom > 0 ? std::sqrt(static_cast<double>(freedom - 2) / squares) : 1);
}

double noise_of(const Cell& cell, Random& random) {
    constexpr double e = std::numbers::e;
    switch (cell.noise) {
        case Noise::uniform:
            return (random.uniform() - 0.5) * std::sqrt(12.0);
        case Noise::lognormal:
            return (std::exp(resample::normal(random)) - std::sqrt(e)) / std::sqrt(e * (e - 1));
        case Noise::gross:
            return (random.uniform() < 0.05 ? 5 : 1) / std::sqrt(2.2) * student(random, 0);
        default:
            return student(random, cell.tails);
    }
}

std::vector<Matrix> moments_of(const Matrix& features, const Observations& observations) {
    using Block = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
    constexpr std::size_t rows_at_once = 4096;
    const auto width = static_cast<Eigen::Index>(features.cols() + 2);
    return mapped(std::max<std::size_t>(observations.classes.size(), 1), [&](std::size_t label) {
        Matrix sums(features.cols() + 2, features.cols() + 2);
        for (std::size_t first = 0; first < features.rows(); first += rows_at_once) {
            std::vector<double> cells;
            for (std::size_t row = first; row < std::min(first + rows_at_once, features.rows()); ++row) {
                if (const double target = observations.targets[row];
                    observations.classes.empty() || target == static_cast<double>(label)) {
                    cells.push_back(1);
                    cells.insert(cells.end(), features[row].begin(), features[row].end());
                    cells.push_back(target);
                }
            }
            const Eigen::Map<const Block> block(cells.data(), std::ssize(cells) / width, width);
            Eigen::Map<Block>(sums.data(), width, width).noalias() +=
                block.transpose() * block / static_cast<double>(features.rows());
        }
        return sums;
    });
}

class Simulator {
public:
    explicit Simulator(const Cell& cell)
        : cell_(cell), random_(0, cell.name), sources_(cell.spectra ? peaks : cell.features) {
        for (std::size_t peak = 0; cell.spectra && peak < peaks; ++peak) {
            const double centre = random_.uniform();
            const double width = 0.02 + 0.06 * random_.uniform();
            for (std::size_t col = 0; col < cell.features; ++col) {
                const double distance =
                    (static_cast<double>(col) / static_cast<double>(cell.features) - centre) / width;
                shapes_.push_back(1 / (1 + distance * distance));
            }
        }
    }

    Population run() {
        const std::size_t units = has_exact_truth(cell_) ? most_rows / (cell_.uneven ? 4 : cell_.replicates)
                                                         : units_per_sampled_unit * cell_.units;
        Population population;
        std::vector<std::size_t> sizes(units, cell_.replicates);
        if (cell_.uneven) {
            // Most units are small and a few are large.
            std::ranges::generate(sizes, [&] {
                return static_cast<std::size_t>(std::pow(static_cast<double>(cell_.replicates + 1), random_.uniform()));
            });
        }
        population.views.assign(cell_.rivals > 0 ? 3 : 1,
                                Matrix(std::reduce(sizes.begin(), sizes.end()), cell_.features));
        Observations& observations = population.observations;
        for (std::size_t label = 0; label < cell_.classes; ++label) {
            observations.classes.push_back(std::to_string(label));
        }
        observations.positive = cell_.classes == 2 ? 1 : 0;
        for (Index unit = 0; unit < units; ++unit) {
            const std::size_t first = observations.targets.size();
            const double target = cell_.outside() ? draw_outside(population.views.front()[first])
                                                  : draw_unit(population.views, first, sizes[unit]);
            observations.targets.insert(observations.targets.end(), sizes[unit], target);
            observations.units.insert(observations.units.end(), sizes[unit], unit);
        }
        return population;
    }

private:
    /// Writes the features, and returns the target.
    double draw_outside(std::span<double> x) {
        if (cell_.process == Process::friedman) {
            std::ranges::generate(x, [&] { return random_.uniform(); });
            const double target = 10 * std::sin(std::numbers::pi * x[0] * x[1]) + 20 * std::pow(x[2] - 0.5, 2) +
                                  10 * x[3] + 5 * x[4] + resample::normal(random_);
            std::ranges::transform(x, x.begin(), [](double value) { return value * std::sqrt(12.0); });
            return target_level + target;
        }
        std::ranges::generate(x, [&] { return resample::normal(random_); });
        const double sum = std::reduce(x.begin(), x.begin() + 5);
        return cell_.classes == 0 ? target_level + sum + resample::normal(random_)
                                  : static_cast<double>(random_.uniform() < 1 / (1 + std::exp(-sum)));
    }

    /// Also sets what the target does to the sources: a class shifts two of its own, and a value the first four.
    double draw_target(std::span<double> signal) {
        if (cell_.classes == 0) {
            const double value = resample::normal(random_);
            std::fill_n(signal.begin(), 4, cell_.signal * value / 2);
            const double noisy = value + target_noise * noise_of(cell_, random_);
            return cell_.noise == Noise::prices ? target_level * std::exp(0.4 * noisy) : target_level + noisy;
        }
        const auto last = static_cast<Index>(cell_.classes - 1);
        const bool rare = random_.uniform() < cell_.rare_share;
        const std::size_t label = rare ? last : random_.below(cell_.rare_share > 0 ? last : last + 1);
        signal[2 * label] = signal[2 * label + 1] = cell_.signal / 2;
        return static_cast<double>(label);
    }

    /// Writes `rows` rows from `first` on, and returns their target.
    double draw_unit(std::vector<Matrix>& views, std::size_t first, std::size_t rows) {
        std::vector<double> signal(sources_);
        const double target = draw_target(signal);
        std::vector<double> common(sources_);
        std::ranges::generate(common, [&] { return std::sqrt(cell_.rivals) * resample::normal(random_); });
        std::vector<double> sources(sources_);
        for (std::size_t view = 0; view < views.size(); ++view) {
            const double strength = static_cast<View>(view) == View::weak ? weak_signal : 1;
            for (std::size_t i = 0; i < sources_; ++i) {
                sources[i] = strength * signal[i] + common[i] + std::sqrt(1 - cell_.rivals) * resample::normal(random_);
            }
            for (std::size_t copy = 0; copy < rows; ++copy) {
                measure(sources, views[view][first + copy]);
            }
        }
        return target;
    }

    void measure(std::span<const double> sources, std::span<double> row) {
        for (std::size_t col = 0; col < row.size(); ++col) {
            row[col] = cell_.spectra ? detector_noise * resample::normal(random_) : sources[col];
            for (std::size_t peak = 0; cell_.spectra && peak < peaks; ++peak) {
                row[col] += sources[peak] * shapes_[peak * row.size() + col];
            }
            row[col] += cell_.replicates > 1 ? cell_.replicate_noise * resample::normal(random_) : 0;
        }
    }

    const Cell& cell_;
    Random random_;
    std::size_t sources_;
    std::vector<double> shapes_;
};

std::optional<Population> read_population(const Cell& cell) {
    const char* folder = std::getenv("FOLDSPAN_DATA");
    const auto path = std::filesystem::path(folder != nullptr ? folder : "data") / (cell.file + ".csv");
    if (!std::filesystem::exists(path)) {
        return {};
    }
    ReadOptions options{.target = cell.target, .group = cell.group};
    options.task = cell.classes > 0 ? Task::classification : Task::regression;
    if (cell.file == "tecator") {
        options.ignore = {"grade"};
    }
    const Dataset data = read_dataset(path, options);
    std::vector<Index> rows(data.features().rows);
    std::iota(rows.begin(), rows.end(), Index{0});
    return Population{{gather(data.features(), rows)}, data.observations(), {}};
}

bool has_every_class(const Population& population, std::span<const Index> units) {
    std::vector<std::size_t> counts(population.observations.classes.size());
    for (std::size_t i = 0; !counts.empty() && i < units.size(); ++i) {
        ++counts[static_cast<std::size_t>(population.observations.targets[population.unit_rows[units[i]].front()])];
    }
    return std::ranges::all_of(counts, [](std::size_t count) { return count >= 2; });
}

}  // namespace

bool has_exact_truth(const Cell& cell) {
    const bool is_linear = cell.model == "lasso" || cell.model.starts_with("ridge") || cell.model.starts_with("pls") ||
                           (cell.model.starts_with("enet") && cell.classes == 0);
    // The accuracy needs features that are Gaussian within each class.
    return is_linear && cell.file.empty() && !cell.conformal && !cell.against_baseline &&
           (cell.classes == 0 || (cell.classes == 2 && !cell.outside()));
}

std::optional<Population> make_population(const Cell& cell) {
    std::optional<Population> population = cell.file.empty() ? Simulator(cell).run() : read_population(cell);
    if (population) {
        const std::vector<Index>& units = population->observations.units;
        population->unit_rows.resize(std::size_t{1} + *std::ranges::max_element(units));
        for (Index row = 0; row < units.size(); ++row) {
            population->unit_rows[units[row]].push_back(row);
        }
        // The weak view needs no truth.
        population->moments.resize(has_exact_truth(cell) ? std::min<std::size_t>(population->views.size(), 2) : 0);
        for_each_index(population->moments.size(), [&](std::size_t view) {
            population->moments[view] = moments_of(population->views[view], population->observations);
        });
    }
    return population;
}

Sample draw_sample(const Population& population, std::size_t units, Random& random) {
    const Observations& all = population.observations;
    const auto size = static_cast<Index>(population.unit_rows.size());
    std::vector<Index> order;
    std::set<Index> drawn;
    do {
        order.clear();
        drawn.clear();
        while (order.size() < units) {
            if (const Index unit = random.below(size); drawn.insert(unit).second) {
                order.push_back(unit);
            }
        }
    } while (!has_every_class(population, order));

    Sample sample{{}, {}, {.classes = all.classes, .positive = all.positive}};

    for (Index unit = 0; unit < units; ++unit) {
        for (const Index row : population.unit_rows[order[unit]]) {
            sample.observations.row_numbers.push_back(row);
            sample.rows.push_back(row);
            sample.observations.targets.push_back(all.targets[row]);
            sample.observations.units.push_back(unit);
        }
        if (size < all.targets.size()) {
            sample.observations.groups.push_back(std::to_string(unit));
        }
    }
    auto next = drawn.begin();
    for (Index unit = 0;
         unit < std::min<std::size_t>(size, units_per_sampled_unit * std::min<std::size_t>(units, 2000)); ++unit) {
        if (next != drawn.end() && *next == unit) {
            ++next;
        } else {
            sample.rest.insert(sample.rest.end(), population.unit_rows[unit].begin(), population.unit_rows[unit].end());
        }
    }
    return sample;
}

}  // namespace foldspan::calibration
