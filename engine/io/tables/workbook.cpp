#include "io/tables/formats.hpp"

#include <foldspan/error.hpp>

namespace foldspan {

Grid parse_workbook(const Bytes& /*bytes*/, const std::string& file, const FileFormat& /*format*/,
                    const std::vector<std::string>& /*expected*/) {
    throw Error(file + " is a workbook. Save it as CSV.");
}

}  // namespace foldspan
