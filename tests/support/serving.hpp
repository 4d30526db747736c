#pragma once

#include "base/matrix.hpp"

#include <foldspan/linear.hpp>
#include <foldspan/prepared.hpp>

namespace foldspan::test {

/// Candidates, and how to prepare them.
struct Setup {
    std::vector<Model> models{};
    bool scaled = false;
    bool single_use = false;
    CpuLevel cpu = default_cpu_level();
};

struct Served {
    Matrix out{};
    Notes notes{};
    std::string failure{};

    [[nodiscard]] std::span<const double> values() const { return {out.data(), out.rows() * out.cols()}; }
};

std::unique_ptr<Prepared> fast(const Setup& setup, Rows features, const Labels& labels);
std::unique_ptr<Prepared> plain(const Setup& setup, Rows features, const Labels& labels);

/// Serves all of `models` candidates, on all the splits in one call.
std::vector<Served> serve(const Prepared& prepared, std::size_t models, const Labels& labels,
                          std::span<const Split> splits);
Served serve_fast(const Setup& setup, const Dataset& data, const Split& split);
Served serve_plain(const Setup& setup, const Dataset& data, const Split& split);

/// Trains on the rows with a count.
Split split_of(std::span<const Index> counts, std::vector<Index> test);

std::vector<Model> ridges(std::span<const double> alphas, RidgeOptions options = {});
/// PLS-DA where there are classes.
std::vector<Model> pls_models(std::span<const double> components, std::size_t classes, bool balance = false);

/// The standard deviation of the targets; for classes, the largest that a 0/1 column can have.
double target_spread(const Labels& labels);

}  // namespace foldspan::test
