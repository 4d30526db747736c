#pragma once

#include "report/content/table.hpp"
#include "report/figures/figures.hpp"

namespace foldspan::report {

/// The body of the page. It numbers tables and figures, escapes their text, and leaves out what is empty.
class Document {
public:
    /// The heading is written with the section's first content, if any comes.
    void section(std::string title, const auto&... parts) {
        heading_ = std::move(title);
        (add(parts), ...);
    }

    void add(const Table& table);
    void add(const Figure& figure);
    void add(const std::vector<Figure>& figures) {
        std::ranges::for_each(figures, [&](const Figure& figure) { add(figure); });
    }
    /// For markup in which the caller has escaped all text.
    void add_markup(std::string_view markup);

    [[nodiscard]] const std::string& markup() const { return markup_; }

private:
    std::string markup_;
    std::string heading_;
    std::size_t tables_ = 0;
    std::size_t figures_ = 0;
};

/// An element that holds only text.
std::string element(std::string_view tag, std::string_view text, std::string_view style = {});

}  // namespace foldspan::report
