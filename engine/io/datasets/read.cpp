#include <foldspan/read.hpp>

#include "base/file.hpp"
#include "io/datasets/reading.hpp"
#include "io/datasets/spectrum_files.hpp"

namespace foldspan {

struct DataFile::State {
    ReadOptions options;
    io::Reading reading;
};

DataFile::DataFile(const std::filesystem::path& path, const ReadOptions& options) {
    ReadOptions named = options;
    if (named.name.empty()) {
        named.name = data_name(path);
    }
    const io::FileWatch labels(options.labels);
    io::Reading reading = io::reading_file(path, [&] {
        ReadOptions loaded = named;
        const io::Bytes bytes = io::load_table(path, loaded.format, loaded.labels);
        return io::read_data(bytes, io::file_label(path), loaded);
    });
    labels.require_unchanged();
    state_ = std::make_shared<const State>(State{std::move(named), std::move(reading)});
}

const Dataset& DataFile::data() const { return state_->reading.data; }

Dataset DataFile::read_matching(const std::filesystem::path& path, const std::filesystem::path& labels) const {
    ReadOptions options = state_->options;
    options.name = data_name(path);
    options.labels = labels;
    const io::FileWatch watch(labels);
    Dataset data = io::reading_file(path, [&] {
        const io::Bytes bytes = io::load_table(path, options.format, labels);
        return io::read_matching_data(state_->reading, bytes, io::file_label(path), options);
    });
    watch.require_unchanged();
    return data;
}

NewRows DataFile::read_new(const std::filesystem::path& path) const {
    ReadOptions options = state_->options;
    options.labels.clear();
    const io::Schema& schema = state_->reading.schema;
    return io::reading_file(path, [&] {
        const io::Bytes bytes = io::load_table(path, options.format);
        return io::read_new_rows(schema, bytes, io::file_label(path), io::companion_format(schema, options),
                                 schema.separate_labels ? "" : options.id);
    });
}

Dataset read_dataset(const std::filesystem::path& path, const ReadOptions& options) {
    return DataFile(path, options).data();
}

}  // namespace foldspan
