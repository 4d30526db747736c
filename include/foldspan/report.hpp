#pragma once

#include <foldspan/result.hpp>

#include <filesystem>
#include <iosfwd>

namespace foldspan {

struct ReportOptions {
    /// The metrics to put first and to plot, or "all". Empty: the main metric and the usual ones for the task.
    /// A name that is neither built in nor in the Result throws Error.
    std::vector<std::string> show{};
    /// The title of a spectrum's axis, such as "Wavelength (nm)". Empty: it follows from the names of the columns.
    std::string axis{};
    std::string signal{};  ///< What a spectrum measures, such as "Absorbance".
};

/// Throws Error unless each name in `show` is "all", is among `own_metrics`, or is a built-in metric for this many
/// classes (0 for regression). It lets a caller find a wrong name before the long work.
FOLDSPAN_API void check_report_options(const ReportOptions& options, std::optional<std::size_t> classes,
                                       const std::vector<std::string>& own_metrics = {});

/// What the command line prints, without the warnings.
FOLDSPAN_API std::string text_report(const Result& result, const ReportOptions& options = {});

/// One page with everything in it: no script, and nothing to fetch.
FOLDSPAN_API std::string html_report(const Result& result, const ReportOptions& options = {});

/// Writes each figure of that page as an SVG file that opens alone, and returns their paths. The folder is made if need
/// be. Files of the same names are replaced.
FOLDSPAN_API std::vector<std::filesystem::path> write_figures(const std::filesystem::path& folder, const Result& result,
                                                              const ReportOptions& options = {});

/// For a paper: a paragraph that says what was done, one that says what was found, and their references.
FOLDSPAN_API std::string methods_text(const Result& result);

enum class TableFormat { markdown, latex, csv };

/// The tables that this Result has, such as "metrics", "comparisons" and "splits".
FOLDSPAN_API std::vector<std::string> table_names(const Result& result);

/// Markdown and LaTeX are rounded for reading; CSV has one number a cell, in full. A name that is not among
/// table_names() throws Error. The caller checks the stream.
FOLDSPAN_API void write_table(std::ostream& out, const Result& result, std::string_view name, TableFormat format,
                              const ReportOptions& options = {});

}  // namespace foldspan
