#pragma once

#include "request/embedding.hpp"
#include "request/frames.hpp"

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <atomic>

// The private module under the Python package. Options arrive as a Request.
namespace foldspan::python {

namespace nb = nanobind;

using request::Request;
using InputMatrix = nb::ndarray<nb::ro, nb::ndim<2>, nb::device::cpu>;

/// The package gives only the types of MatrixData.
MatrixView view_of(const InputMatrix& matrix);

/// A NumPy array with a copy of the values.
template <class Value>
nb::object array_of(std::span<const Value> values) {
    return nb::ndarray<nb::numpy, const Value>(values.data(), {values.size()}).cast(nb::rv_policy::copy);
}

inline nb::object array_of(Rows rows) {
    return nb::ndarray<nb::numpy, const double>(rows.data, {rows.rows, rows.cols}).cast(nb::rv_policy::copy);
}

/// Lets Python follow and stop work that runs on another thread.
struct Control {
    std::stop_source stop;
    std::atomic<std::size_t> done = 0;
    std::atomic<std::size_t> total = 0;
    std::optional<std::string> predictions;  ///< If it is set, a run leaves its held-out predictions there as CSV.
};

void bind_data(nb::module_& module);

void bind_models(nb::module_& module);
void bind_runs(nb::module_& module);
void bind_results(nb::module_& module);

}  // namespace foldspan::python
