#pragma once

#include <foldspan/foldspan.hpp>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <atomic>

// The private module under the Python package. Options arrive as a dict of the package's keywords.
namespace foldspan::python {

namespace nb = nanobind;

using InputMatrix = nb::ndarray<const double, nb::ndim<2>, nb::device::cpu>;

inline MatrixView view_of(const InputMatrix& matrix) {
    return {matrix.data(), matrix.shape(0), matrix.shape(1), matrix.stride(0), matrix.stride(1)};
}

/// A NumPy array with a copy of the values.
template <class Value>
nb::object array_of(std::span<const Value> values) {
    return nb::ndarray<nb::numpy, const Value>(values.data(), {values.size()}).cast(nb::rv_policy::copy);
}

inline nb::object array_of(Rows rows) {
    return nb::ndarray<nb::numpy, const double>(rows.data, {rows.rows, rows.cols}).cast(nb::rv_policy::copy);
}

/// Leaves `field` as it is where the keyword is absent or None.
void take(const nb::dict& keywords, const char* name, auto& field) {
    if (keywords.contains(name) && !keywords[name].is_none() && !nb::try_cast(keywords[name], field)) {
        const std::string message = std::string(name) + " cannot be " + nb::repr(keywords[name]).c_str() + ".";
        throw nb::type_error(message.c_str());
    }
}

/// Lets Python follow and stop work that runs on another thread.
struct Control {
    std::stop_source stop;
    std::atomic<std::size_t> done = 0;
    std::atomic<std::size_t> total = 0;
};

/// A Plan as one Python type.
struct AnyPlan {
    Plan plan;
};

FileFormat format_of(const nb::dict& keywords);
std::optional<Task> task_of(const nb::dict& keywords);
std::vector<RowFilter> filters_of(const nb::dict& keywords);

void bind_data(nb::module_& module);
void bind_plans(nb::module_& module);
void bind_models(nb::module_& module);
void bind_runs(nb::module_& module);
void bind_results(nb::module_& module);

}  // namespace foldspan::python
