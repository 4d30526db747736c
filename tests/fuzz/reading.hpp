#pragma once

#include "io/datasets/reading.hpp"

#include <cstdlib>

namespace foldspan::fuzz {

/// Each bit of `choices` turns one flag on.
inline ReadOptions options_from(unsigned choices) {
    const auto chosen = [&](unsigned bit) { return (choices >> bit & 1U) != 0; };
    ReadOptions options{.target = chosen(0) ? "-1" : "y"};
    options.group = chosen(1) ? "1" : "";
    options.time = chosen(2) ? "2" : "";
    options.format.transpose = chosen(3);
    if (chosen(4)) {
        options.features = {"2..-1"};
        options.format.missing = {"-200", "x"};
    }
    if (chosen(5)) {
        options.where = {{"-1", {"a", "1"}}};
        options.categorical = {"1"};
    }
    if (chosen(6)) {
        options.format.header = chosen(7);
        options.format.skip = 0;
    }
    return options;
}

/// Reads a file as training data, then as its own test set and new rows. Only Error may come of it.
inline void read_every_way(const std::string& content, unsigned choices) {
    const ReadOptions options = options_from(choices);
    const io::Bytes bytes(content);
    try {
        const io::Reading first = io::read_data(bytes, "input", options);
        const Rows features = first.data.features();
        const Dataset test = io::read_matching_data(first, bytes, "input", options);
        const NewRows fresh = io::read_new_rows(first, bytes, "input", options);
        if (test.features().cols != features.cols || fresh.cols != features.cols ||
            first.data.source().features.size() != features.cols) {
            std::abort();
        }
    } catch (const Error&) {
        return;
    }
}

}  // namespace foldspan::fuzz
