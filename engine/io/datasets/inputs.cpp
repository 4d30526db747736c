#include "io/datasets/inputs.hpp"

#include "base/text.hpp"
#include "data/inspection.hpp"
#include "io/datasets/selection.hpp"
#include "io/formats/formats.hpp"
#include "io/formats/names.hpp"

#include <cctype>
#include <set>
#include <unordered_map>

namespace foldspan::io {
namespace {

constexpr std::size_t shown = 8;
constexpr std::string_view by_position = "To pair the rows by their position instead, give ReadOptions::id = none.";

/// A column that may name its table's rows.
struct Key {
    std::size_t column = 0;
    std::string name;
    std::vector<std::string> ids;
    bool is_given = false;
    bool is_numeric = false;
};

std::vector<Key> keys_of(const Table& table, const std::string& id) {
    // No table has more real ids than this, and each pair of them is compared.
    constexpr std::size_t most = 8;
    const auto given = id.empty() ? std::nullopt : ColumnSelector(table.names(), table.file()).find(id);
    std::vector<Key> keys;
    for (std::size_t column = 0; column < table.names().size() && keys.size() < most; ++column) {
        const std::string& name = table.names()[column];
        if (given ? column == given : (column == 0 && table.names().size() > 1) || is_id_name(name)) {
            const bool is_numeric = table.is_numeric(column);
            if (given || !is_numeric || is_id_name(name) || table.has_row_names() ||
                (table.grid().header && !to_number(name))) {
                keys.push_back({column, name, table.labels(column), given.has_value(), is_numeric});
            }
        }
    }
    return keys;
}

/// How the ids of the data are found among those of the labels.
struct Pairing {
    const Key* ours = nullptr;
    const Key* theirs = nullptr;
    std::vector<Index> rows{};  ///< Of the labels, for the ids that were found.
    std::vector<std::string> unmatched{};
    std::string repeated{};  ///< An id that the labels hold twice.

    [[nodiscard]] bool is_in_order() const { return ours->ids == theirs->ids; }
    [[nodiscard]] bool is_named_alike() const { return name_key(ours->name) == name_key(theirs->name); }
    /// Whether the user, or the names of both columns, say that they hold the same ids.
    [[nodiscard]] bool is_declared() const {
        return (ours->is_given && theirs->is_given) || (is_named_alike() && is_id_name(ours->name)) ||
               ((ours->is_given || theirs->is_given) && !rows.empty());
    }
    [[nodiscard]] auto rank() const {
        return std::tuple(is_declared() || repeated.empty(), repeated.empty(), is_declared(), !ours->is_numeric,
                          rows.size());
    }
};

Pairing pair_up(const Key& ours, const Key& theirs) {
    Pairing pairing{&ours, &theirs};
    std::unordered_map<std::string_view, Index> row_of;
    for (Index row = 0; row < theirs.ids.size(); ++row) {
        if (!theirs.ids[row].empty() && !row_of.emplace(theirs.ids[row], row).second) {
            pairing.repeated = theirs.ids[row];
        }
    }
    for (const std::string& id : ours.ids) {
        if (const auto found = row_of.find(id); found != row_of.end()) {
            pairing.rows.push_back(found->second);
        } else {
            pairing.unmatched.push_back(id.empty() ? "(empty)" : id);
        }
    }
    return pairing;
}

/// Whether the two columns hold ids, as far as that can be told without the user.
bool are_ids(const Pairing& pairing, const Table& data, const Table& labels) {
    if (pairing.is_declared()) {
        return true;
    }
    if (!pairing.ours->is_numeric) {
        return pairing.repeated.empty() && !pairing.rows.empty();
    }
    // Row numbers may have been carried through a sort, or given anew after it.
    refuse_if(pairing.repeated.empty() && pairing.unmatched.empty() && !pairing.is_in_order() &&
                  (pairing.is_named_alike() || is_id_name(pairing.ours->name) || data.has_row_names()),
              "{}, column {}, and {}, column {}, hold the same numbers in another order. If those are ids, give "
              "ReadOptions::id = {}. {}",
              data.file(), pairing.ours->column + 1, labels.file(), pairing.theirs->column + 1,
              in_quotes(pairing.ours->name), by_position);
    return false;
}

/// Puts the labels in the order of the data, with a row for each of its own.
Join joined_by(const Pairing& pairing, const Table& data, Table& labels, Remarks& remarks) {
    const Key& theirs = *pairing.theirs;
    std::string& notice = remarks.notices.emplace_back(
        fmt::format("Joined {} by the ids in its column {}.", labels.file(), in_quotes(theirs.name)));
    if (pairing.is_in_order()) {
        return {pairing.ours->column, theirs.column};
    }
    refuse_if(!pairing.repeated.empty(),
              "{} has several rows for the id {}, and its ids are not in the order of {}. Keep one row for each id, or "
              "name another column with ReadOptions::id. {}",
              labels.file(), in_quotes(pairing.repeated), data.file(), by_position);
    const std::set<std::string_view> used(pairing.ours->ids.begin(), pairing.ours->ids.end());
    const auto spare =
        items_where(theirs.ids, [&](const std::string& id) { return !id.empty() && !used.contains(id); });
    refuse_if(!pairing.unmatched.empty(),
              "{} has no labels for {} of {}: {}.{} Correct the ids, or add those rows with NA as the target. {}",
              labels.file(), counted(pairing.unmatched.size(), "row"), data.file(), listed(pairing.unmatched, shown),
              spare.empty() ? "" : " Its own unmatched ids are " + listed(spare, shown) + ".", by_position);
    if (!spare.empty()) {
        notice += fmt::format(" The data lacks {} of them: {}.", spare.size(), listed(spare, shown));
    }
    const auto records = mapped(pairing.rows, [&](Index row) { return labels.grid().records[row]; });
    labels = Table(with_rows(labels.grid(), mapped(records, &Record::text), mapped(records, &Record::line)));
    return {pairing.ours->column, theirs.column};
}

/// The key with its ids as bare letters and digits: without their folders, and without an ending that they all share,
/// such as ".spc" or " Peak area".
Key trimmed_key(Key key) {
    const auto is_mark = [](unsigned char letter) { return letter < 0x80 && std::isalnum(letter) == 0; };
    std::string ending = key.ids.front();
    for (const std::string& id : key.ids) {
        ending.erase(ending.begin(),
                     std::mismatch(ending.rbegin(), ending.rend(), id.rbegin(), id.rend()).first.base());
    }
    ending.erase(ending.begin(), std::ranges::find_if(ending, is_mark));
    for (std::string& id : key.ids) {
        id.resize(id.size() - ending.size());
        id = name_key(id.substr(id.find_last_of("/\\") + 1));
        std::erase_if(id, is_mark);
    }
    return key;
}

bool names_rows(const Key& key) {
    return !key.is_numeric &&
           (key.is_given || is_id_name(key.name) || std::set(key.ids.begin(), key.ids.end()).size() == key.ids.size());
}

/// Pairs the rows of two tables by the ids that both hold. Nothing if they hold none. Throws Error if an id of the
/// data has no labels or several, or if it is unclear whether numbers are ids.
std::optional<Join> join_by_id(const Table& data, Table& labels, const std::string& id, Remarks& remarks) {
    const std::vector<Key> theirs = id == no_id ? std::vector<Key>() : keys_of(labels, id);
    const std::vector<Key> ours = theirs.empty() ? theirs : keys_of(data, id);
    std::optional<Pairing> best;
    for (const Key& key : ours) {
        for (const Key& other : theirs) {
            Pairing pairing = pair_up(key, other);
            if ((!pairing.rows.empty() || pairing.is_declared()) && (!best || pairing.rank() > best->rank())) {
                best = std::move(pairing);
            }
        }
    }
    const auto our_names = std::ranges::find_if(ours, names_rows);
    const auto their_names = std::ranges::find_if(theirs, names_rows);
    const bool both_name = our_names != ours.end() && their_names != theirs.end();
    if (both_name && (!best || best->rows.empty())) {
        // No id is found as it is written.
        const Key our_stems = trimmed_key(*our_names);
        const Key their_stems = trimmed_key(*their_names);
        const Pairing stems = pair_up(our_stems, their_stems);
        if (stems.unmatched.empty() && stems.repeated.empty() &&
            remarks.report(Check::suffixes,
                           fmt::format("Ids such as {} were taken for {}.", in_quotes(our_names->ids.front()),
                                       in_quotes(their_names->ids[stems.rows.front()])))) {
            return joined_by(stems, data, labels, remarks);
        }
    }
    if (best && are_ids(*best, data, labels)) {
        return joined_by(*best, data, labels, remarks);
    }
    if (both_name && our_names->ids != their_names->ids && data.rows() == labels.rows()) {
        remarks.report(
            Check::pairing,
            fmt::format("{} names its rows as in {}, and {} as in {}, so they cannot be paired. Name them alike. {}",
                        data.file(), in_quotes(our_names->ids.front()), labels.file(),
                        in_quotes(their_names->ids.front()), by_position));
    }
    return std::nullopt;
}

/// Takes out the rows of a transposed table that were columns of annotations in the file.
Grid without_annotations(Grid grid, const std::vector<std::string>& annotations) {
    if (annotations.empty()) {
        return grid;
    }
    const std::size_t above = grid.header ? 1 : 0;
    std::vector<std::string> names(above, grid.names.front());
    append(names, mapped(grid.records.size(), [&](std::size_t row) { return cell_text(grid.cell(row, 0)); }));
    std::vector<std::string> dropped;
    for (const std::size_t place : ColumnSelector(names, grid.file).columns(annotations)) {
        if (place >= above) {
            grid.records.erase(grid.records.begin() + static_cast<std::ptrdiff_t>(place - above - dropped.size()));
            dropped.push_back(names[place]);
        }
    }
    refuse_if(grid.records.empty(), "{} has no sample left. Give fewer columns to FileFormat::annotations.", grid.file);
    if (!dropped.empty()) {
        grid.notices.push_back(fmt::format("Left out by FileFormat::annotations: {}.", listed(dropped, 8)));
    }
    return grid;
}

Table features_in(const Bytes& bytes, const std::string& file, const ReadOptions& options,
                  const std::vector<std::string>& expected) {
    const Bytes unpacked = gunzip(bytes, file);
    if (!options.labels.empty() && is_npy(unpacked.view())) {
        const std::optional<Table> numbers = npy_numbers(unpacked, file, options.format, options.memory);
        refuse_if(!numbers, "{} holds text, not features. Save it with .astype(float).", file);
        return numbers.value();
    }
    Grid grid = parse_any_format(unpacked, file, options.format,
                                 options.labels.empty() ? expected : std::vector<std::string>());
    return Table(without_annotations(std::move(grid), options.format.annotations));
}

[[noreturn]] void refuse_row_counts(const Table& data, const Table& labels, const FileFormat& format) {
    std::string cause;
    if (labels.rows() == data.names().size() || labels.rows() + 1 == data.names().size()) {
        cause = " If samples are in columns, give FileFormat::transpose.";
    } else if (labels.rows() > data.rows() && !labels.grid().header) {
        cause = fmt::format(" If {} is a header, give FileFormat::header = true, or name its columns in words.",
                            labels.place(0));
    } else if (data.frame() == nullptr && labels.rows() < data.rows()) {
        cause =
            fmt::format(" If {} is no sample, give FileFormat::{}.", data.place(0),
                        !data.grid().header ? "header = true"
                                            : fmt::format("{} = {}", format.transpose ? "annotations" : "drop_lines",
                                                          data.grid().records.front().line));
    }
    throw_error("{} has {} but {} has {}. Give one row of labels for each, with NA for a missing label.{}", data.file(),
                counted(data.rows(), "row"), labels.file(), labels.rows(), cause);
}

}  // namespace

Inputs::Inputs(Table features, const FileFormat& format, std::optional<Table> of_labels)
    : table_(std::move(features)), labels_(std::move(of_labels)), remarks_(format.accept) {
    refuse_if(labels().rows() != rows(), "{} has {} but {} has {}. Give one label for each row.", file(),
              counted(rows(), "row"), labels().file(), labels().rows());
}

Inputs::Inputs(const Bytes& bytes, const std::string& file, const ReadOptions& options,
               const std::vector<std::string>& expected)
    : table_(features_in(bytes, file, options, expected)), remarks_(options.format.accept) {
    remarks_.notices = table_.notices();
    const FileFormat& format = options.format;
    if (options.labels.empty()) {
        return;
    }
    // A matrix has no layout to describe, so the format is that of its labels.
    const bool is_matrix = table_.frame() != nullptr;
    FileFormat label_format =
        is_matrix
            ? format
            : FileFormat{.encoding = format.encoding, .missing = format.missing, .not_missing = format.not_missing};
    label_format.transpose = false;
    const Bytes stored = Bytes::load(options.labels);
    const bool needs_no_text = !options.targets.empty() || (is_matrix && format.drop_lines.empty());
    labels_ = needs_no_text && is_npy(stored.view()) ? npy_numbers(stored, file_label(options.labels), label_format)
                                                     : std::nullopt;
    // As doubles, larger ids would run together.
    if (!labels_ ||
        (options.targets.empty() && data::Extremes(Features(labels_->frame()->numbers)).largest_size() >= 0x1p53)) {
        labels_.emplace(parse_any_format(stored, file_label(options.labels), label_format, expected));
    }
    // Where the data's header was given, it may be that the labels have one of numbers too.
    if (format.header.value_or(false) && !labels_->grid().header && labels_->rows() == rows() + 1) {
        label_format.header = true;
        labels_.emplace(parse_any_format(stored, file_label(options.labels), label_format, expected));
    }
    for (const std::string& notice : labels_->notices()) {
        remarks_.notices.push_back(labels_->file() + ": " + notice);
    }
    join_ = is_matrix ? std::nullopt : join_by_id(table_, *labels_, options.id, remarks_);
    if (labels_->rows() != rows()) {
        refuse_row_counts(table_, *labels_, format);
    }
    names_ = options.covariates.empty() ? names_ : table_.names();
    for (const std::string& name : rejoined(options.covariates, labels_->names())) {
        if (const auto column = labels_->find(name); column && !find_name(names_, name, file)) {
            names_.push_back(labels_->names()[borrowed_.emplace_back(*column)]);
        }
    }
}

}  // namespace foldspan::io
