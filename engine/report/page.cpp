#include <foldspan/report.hpp>

#include <foldspan/error.hpp>

namespace foldspan {

std::string html_report(const Result& /*result*/, const ReportOptions& /*options*/) {
    throw Error("this build has no HTML report yet");
}

}  // namespace foldspan
