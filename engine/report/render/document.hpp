#pragma once

#include "report/content/table.hpp"
#include "report/figures/figures.hpp"

#include <utility>

namespace foldspan::report {

/// The body of the page. It numbers tables and figures, escapes their text, and leaves out what is empty.
class Document {
public:
    /// The heading is written with the section's first content, if any comes. A folded section shows only its heading
    /// until the reader opens it.
    void begin(std::string title, bool is_folded, const auto&... parts) {
        markup_ += std::exchange(ending_, {});
        heading_ = std::move(title);
        is_folded_ = is_folded;
        (add(parts), ...);
    }
    void section(std::string title, const auto&... parts) { begin(std::move(title), false, parts...); }
    void folded(std::string title, const auto&... parts) { begin(std::move(title), true, parts...); }

    void add(const Table& table);
    void add(const Figure& figure);
    void add(const std::vector<Figure>& figures) {
        std::ranges::for_each(figures, [&](const Figure& figure) { add(figure); });
    }
    /// For markup in which the caller has escaped all text.
    void add_markup(std::string_view markup);

    [[nodiscard]] const std::string& markup() const { return markup_; }
    [[nodiscard]] const std::vector<Figure>& figures() const { return figures_; }

private:
    std::string markup_;
    std::string heading_;
    bool is_folded_ = false;
    std::string ending_;  ///< Of the section that is open.
    std::size_t tables_ = 0;
    std::vector<Figure> figures_;
};

/// An element that holds only text.
std::string element(std::string_view tag, std::string_view text, std::string_view style = {});

/// A piece of the line or the mark that the entry names.
Svg sample_of(const LegendEntry& entry);

/// The whole report. It goes on with that of each data set of a study, or of each target.
Document page_of(const Result& result, const ReportOptions& options);

}  // namespace foldspan::report
