#pragma once

#include <foldspan/report.hpp>

namespace foldspan::report {

/// Throws Error unless `name` is among table_names().
FOLDSPAN_API void check_table(const Result& result, std::string_view name);

}  // namespace foldspan::report
