#pragma once

#include <foldspan/evaluate.hpp>

#include <iosfwd>

namespace foldspan::io {

/// Writes CSV, a row at a time. The caller checks the stream.
class FOLDSPAN_API CsvWriter {
public:
    explicit CsvWriter(std::ostream& out) : out_(&out) {}

    /// Quoted where needed. What a spreadsheet would run as a formula gets an apostrophe in front, which Table takes
    /// off again; a number such as -1 stays as it is.
    CsvWriter& text(std::string_view value);
    /// The shortest digits that read back exactly; inf and -inf; NaN as an empty cell.
    CsvWriter& number(double value);
    CsvWriter& count(std::size_t value);
    void end_row();

    /// A whole row of text, such as a header.
    void row(const std::vector<std::string>& cells);

private:
    void start_cell();

    std::ostream* out_;
    std::string line_;
    bool in_row_ = false;
};

/// Writes the file of held-out predictions, whose header goes out with the first split.
class FOLDSPAN_API PredictionsWriter {
public:
    /// `outputs` says what each model of the run writes, which settles the columns: score_<class> for classes,
    /// prob_<class> if any gives probabilities, low and high if any gives quantiles. Other models leave those empty.
    PredictionsWriter(std::ostream& out, const std::vector<Output>& outputs);

    void write(const SplitPredictions& split);

private:
    void write_header(const SplitPredictions& split);
    void write_outputs(const Scored& scored, std::size_t row);

    CsvWriter csv_;
    bool probabilities_;
    bool quantiles_;
    bool started_ = false;
};

}  // namespace foldspan::io
