#include "io/formats/drop_lines.hpp"

#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace foldspan::io {
namespace {

struct LineRange {
    double first = 0;
    double last = 0;
};

LineRange read_range(const std::string& text) {
    const std::size_t dots = text.find("..");
    const double first = to_number(text.substr(0, dots)).value_or(0);
    const double last = dots == std::string::npos ? first
                        : dots + 2 == text.size() ? std::numeric_limits<double>::max()
                                                  : to_number(text.substr(dots + 2)).value_or(0);
    if (first < 1 || last < first || first != std::floor(first) || last != std::floor(last)) {
        throw Error(fmt::format("FileFormat::drop_lines takes lines from 1, such as 2, 2..3 or 14.., not {}.",
                                in_quotes(text)));
    }
    return {first, last};
}

}  // namespace

void drop_lines(Grid& grid, const std::vector<std::string>& ranges) {
    std::vector<LineRange> dropped(ranges.size());
    std::ranges::transform(ranges, dropped.begin(), read_range);
    std::string kept;
    std::size_t count = 0;
    std::string_view rest = grid.bytes.view();
    for (std::size_t line = 1; !rest.empty(); ++line) {
        const std::string_view text = take_line(rest);
        const bool is_dropped =
            std::ranges::any_of(dropped, [number = static_cast<double>(line)](const LineRange& range) {
                return number >= range.first && number <= range.last;
            });
        kept.append(is_dropped ? "" : text) += '\n';
        count += is_dropped ? 1U : 0U;
    }
    grid.bytes = Bytes(std::move(kept));
    grid.notices.push_back(fmt::format("Left out {} by FileFormat::drop_lines.", counted(count, grid.line_word)));
}

}  // namespace foldspan::io
