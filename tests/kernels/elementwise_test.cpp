#include "kernels/elementwise.hpp"

#include "support/check.hpp"

#include <cmath>

namespace foldspan::test {
namespace {

void check_level(const kernels::ElementwiseKernels& table) {
    std::vector<double> values{5e-324, 1e-310, 1, 1 + 1e-15, 1e300};
    for (int step = -100; step < 100; ++step) {
        values.push_back(std::exp(step * 6.93));
    }
    std::vector<double> logs = values;
    table.log(logs.data(), logs.size());
    std::vector<double> exps(logs.begin() + 2, logs.end());
    table.exp(exps.data(), exps.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
        CAPTURE(values[i]);
        CHECK(std::abs(logs[i] - std::log(static_cast<long double>(values[i]))) <= 3e-16 * std::abs(logs[i]));
        if (i >= 2) {
            CHECK(std::abs(exps[i - 2] / std::exp(static_cast<long double>(logs[i])) - 1) <= 3e-16);
        }
        table.log(&values[i], 1);
        CHECK(values[i] == logs[i]);
    }
    std::vector<double> odd{std::nan(""), HUGE_VAL};
    table.log(odd.data(), odd.size());
    CHECK((std::isnan(odd[0]) && odd[1] == HUGE_VAL));
}

TEST_CASE("exp and log of many values agree with long double, wherever a value stands") {
    for (const CpuLevel level : {CpuLevel::baseline, CpuLevel::avx2, CpuLevel::avx512}) {
        if (cpu_supports(level)) {
            check_level(kernels::elementwise_kernels(level));
        }
    }
}

}  // namespace
}  // namespace foldspan::test
