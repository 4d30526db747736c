#pragma once

#include "data/columns.hpp"
#include "io/datasets/outcomes.hpp"
#include "request/request.hpp"

// Tables in memory, which take the same way as files from the typed table on.

namespace foldspan::request {

using data::blank_level;
using io::Factor;
using io::Frame;
using io::Readers;

struct LabelledFrame {
    Frame features;
    /// The targets, and then any groups and any names of rows. The result takes all names but that of the last.
    Frame labels;
    bool has_groups = false;
    bool has_ids = false;
    std::size_t targets = 1;
};

struct FrameReading {
    Dataset data;
    std::vector<std::size_t> columns{};  ///< Those of the frame that estimators get, rising.
    bool is_all_coded = true;            ///< Whether the features hold all of those.
};

/// As a file with separate labels is read. Features without names stay so.
FOLDSPAN_API FrameReading read_frame(const Request& request, const LabelledFrame& frame, Readers readers);

/// A test or calibration set, with the columns of `first`.
FOLDSPAN_API Dataset read_matching_frame(const Request& request, const Dataset& first, const LabelledFrame& frame);

/// Whether the model was fitted to an array of which some columns were left out, or to a table of which some were
/// moved.
FOLDSPAN_API bool skips_columns(const FittedModel& model);

FOLDSPAN_API NewRows read_new_frame(const Request& request, const FittedModel& model, const Frame& frame);

FOLDSPAN_API PredictionTable read_predictions(const Request& request, const Frame& frame);

/// The first column names the data sets.
FOLDSPAN_API ScoreTable read_scores(const Request& request, const Frame& frame);

/// The columns that features were made of: each one's name, and for a category its levels.
FOLDSPAN_API std::vector<Entry> columns_behind(const FeatureColumns& features);

/// A cell of our CSV, without the apostrophe that kept a spreadsheet from running it.
FOLDSPAN_API std::string unguarded(std::string_view cell);

}  // namespace foldspan::request
