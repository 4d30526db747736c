#include "run/journal/journal.hpp"

#include "support/runs.hpp"

#include <foldspan/linear.hpp>

#include <cmath>

using namespace foldspan;
using namespace foldspan::test;

namespace {

const std::string journal_name = "shard-0-of-1.journal";

/// A small run with a journal of two sittings, so that it has every kind of frame, and an outdated header.
struct SmallRun {
    TempFolder folder;
    Dataset data = random_values(6, 2, 1);
    Options options{.permutations = 1, .threads = 1, .checkpoint = folder.path()};
    std::string first_numbers = numbers_of(run(2));
    std::string numbers = numbers_of(run(3));
    std::string journal = read_file(folder.path(journal_name));

    [[nodiscard]] Result run(std::size_t repeats) const {
        return evaluate(data, {ridge()}, KFold{2, repeats}, options);
    }

    /// What merge() makes of these bytes: a result, or nothing if it refuses them.
    [[nodiscard]] std::optional<Result> merged(const std::string& bytes) const {
        // Writing over an old file would make some file systems wait for the disk.
        std::filesystem::remove(folder.path(journal_name));
        folder.write(journal_name, bytes);
        try {
            return merge({folder.path()});
        } catch (const Error&) {
            return std::nullopt;
        }
    }
};

}  // namespace

TEST_CASE("a journal cut at any length never gives a wrong result") {
    const SmallRun small;
    for (std::size_t length = 0; length < small.journal.size(); length += stride) {
        CAPTURE(length);
        if (const std::optional<Result> merged = small.merged(small.journal.substr(0, length))) {
            REQUIRE(numbers_of(*merged) == small.first_numbers);
        }
        const Result resumed = small.run(3);
        REQUIRE(numbers_of(resumed) == small.numbers);
        REQUIRE(resumed.run.warnings.empty());
        const Result merged = merge({small.folder.path()});
        REQUIRE(numbers_of(merged) == small.numbers);
        REQUIRE(merged.run.warnings.empty());
    }
}

TEST_CASE("a journal with any byte changed is reported, and never gives a wrong result") {
    const SmallRun small;
    Random random(1);
    for (std::size_t position = 0; position < small.journal.size(); position += stride) {
        CAPTURE(position);
        std::string bytes = small.journal;
        bytes[position] = static_cast<char>(static_cast<unsigned char>(bytes[position]) ^ (1 + random.below(255)));
        if (const std::optional<Result> merged = small.merged(bytes)) {
            REQUIRE(numbers_of(*merged) == small.numbers);
        }
        const Result resumed = small.run(3);
        REQUIRE(numbers_of(resumed) == small.numbers);
        // One split is lost, or one permutation of six.
        REQUIRE(resumed.run.splits_computed <= 6);
        CHECK_CONTAINS(resumed.run.warnings.at(0), "is damaged");
        REQUIRE(numbers_of(merge({small.folder.path()})) == small.numbers);
    }
}

TEST_CASE("entries of another run are never used, even with its headers lost") {
    const SmallRun small;
    std::string bytes = small.journal;
    for (std::size_t at = 0; (at = bytes.find("data checksum", at)) != std::string::npos;) {
        bytes[at] = '?';
    }
    small.folder.write(journal_name, bytes);
    Options other = small.options;
    other.statistics.seed = 1;
    CHECK(evaluate(small.data, {ridge()}, KFold{2, 3}, other).run.splits_reused == 0);
}

TEST_CASE("a journal of a later format, or of later numerics, is refused and left untouched") {
    const SmallRun small;
    std::string later;
    run::add_frame(later, run::FrameKind::header, encoded(run::journal_format + 1));
    small.folder.write(journal_name, later);
    CHECK_ERROR(small.run(3), "Use a newer foldspan");
    CHECK_ERROR(merge({small.folder.path()}), "journal format 3");
    CHECK((read_file(small.folder.path(journal_name)) == later));

    run::JournalHeader header = *run::JournalReader::of_bytes(small.journal).scan().header;
    header.numerics = run::numerics_version + 1;
    std::string newer = small.journal;
    run::add_frame(newer, run::FrameKind::header, run::encode_header(header));
    small.folder.write(journal_name, newer);
    CHECK_ERROR(small.run(3), "numerics version");
    CHECK_ERROR(merge({small.folder.path()}), "Use a newer foldspan");
    CHECK((read_file(small.folder.path(journal_name)) == newer));
}

TEST_CASE("sections and frames of a later release are passed over") {
    const SmallRun small;
    run::JournalReader reader = run::JournalReader::of_bytes(small.journal);
    const run::JournalContents contents = reader.scan();
    const auto with_more = [](std::string payload) {
        SectionWriter section(payload);
        section(200, std::string("a later field"));
        return payload;
    };
    std::string bytes;
    run::add_frame(bytes, run::FrameKind::header, with_more(run::encode_header(*contents.header)));
    run::add_frame(
        bytes, run::FrameKind::observations,
        run::encode_observations(run::spec_of(*contents.header, reader.observations_at(*contents.observations))));
    run::add_frame(bytes, static_cast<run::FrameKind>(200), "a later kind of frame");
    for (const run::EntryPlace& place : contents.entries) {
        run::add_frame(bytes, run::FrameKind::entry, with_more(run::encode_entry(reader.entry_at(place.offset))));
    }
    CHECK(numbers_of(small.merged(bytes).value()) == small.numbers);
    CHECK(small.run(3).run.splits_computed == 0);
}

TEST_CASE("a setting counts only where it differs from its default") {
    const SmallRun small;
    CHECK(small.journal.find("train scores") == std::string::npos);
    const run::Settings before{{"seed", "1"}};
    const run::Settings unset = run::without_defaults({{"seed", "1"}, {"train scores", "off"}, {"later", ""}});
    CHECK(unset == before);
    const run::Settings set{{"seed", "1"}, {"later", "on"}};
    CHECK(run::key_bytes(set) != run::key_bytes(before));
    CHECK(run::differences(before, set) == "later (none, not on)");
    CHECK(run::differences({{"train scores", "on"}}, {}) == "train scores (on, not off)");
}

TEST_CASE("a sound frame with rows out of range is refused, not followed") {
    const SmallRun small;
    run::JournalReader reader = run::JournalReader::of_bytes(small.journal);
    const run::JournalContents contents = reader.scan();
    std::string bytes;
    run::add_frame(bytes, run::FrameKind::header, run::encode_header(*contents.header));
    run::add_frame(
        bytes, run::FrameKind::observations,
        run::encode_observations(run::spec_of(*contents.header, reader.observations_at(*contents.observations))));
    for (const run::EntryPlace& place : contents.entries) {
        run::Entry entry = reader.entry_at(place.offset);
        std::ranges::fill(entry.outcome.held_out.rows, 6);
        run::add_frame(bytes, run::FrameKind::entry, run::encode_entry(entry));
    }
    small.folder.write(journal_name, bytes);
    CHECK_ERROR(merge({small.folder.path()}), "malformed");
}

// The journals in tests/run/format-1 are never made anew; the README there says how they were made. If these cases
// fail after a change to the records, that change needs a new format or numerics version, and a reader for the old.
TEST_CASE("a regression journal of format 1 still merges") {
    // Targets 1, 2, 3 and 6, each predicted by the mean of the others: the errors are 8/3, 4/3, 0 and -4.
    const Result result = merge({"tests/run/format-1/values"});
    CHECK_CONTAINS(result.run.warnings.at(0), "reuses 12 fits that an earlier release computed");
    CHECK(result.plan.kind == PlanKind::leave_one_out);
    const ModelResult& model = result.models.at(0);
    CHECK(max_difference(model.metric("bias").per_split, std::vector{8.0 / 3, 4.0 / 3, 0.0, -4.0}) < 1e-12);
    CHECK(difference(model.metric("mae").estimate, 2) < 1e-12);
    CHECK(difference(model.metric("mse").estimate, 56.0 / 9) < 1e-12);
    CHECK(difference(model.metric("r2").estimate, 1 - 16.0 / 9) < 1e-12);
    CHECK(difference(model.metric("mape").estimate, 1) < 1e-12);
    CHECK(difference(model.metric("mpe").estimate, -2.0 / 3) < 1e-12);
    CHECK(difference(model.metric("mse").train_per_split.at(3), 2.0 / 3) < 1e-12);
    CHECK(model.permutation->scores.size() == 2);
}

TEST_CASE("a classification journal of format 1, in two shards, still merges") {
    // Classes a, a, a, a, b, b in two folds: the baseline always says a, with probability 2/3.
    const Result result = merge({"tests/run/format-1/classes"});
    const ModelResult& model = result.models.at(0);
    CHECK(result.data.classes == std::vector<std::string>{"a", "b"});
    CHECK(model.confusion == std::vector<std::vector<std::uint64_t>>{{4, 0}, {2, 0}});
    CHECK(difference(model.metric("accuracy").estimate, 2.0 / 3) < 1e-12);
    CHECK(difference(model.metric("balanced_accuracy").estimate, 0.5) < 1e-12);
    CHECK(difference(model.metric("auc").estimate, 0.5) < 1e-12);
    CHECK(difference(model.metric("average_precision").estimate, 1.0 / 3) < 1e-12);
    CHECK(difference(model.metric("brier").estimate, 2.0 / 9) < 1e-12);
    CHECK(difference(model.metric("log_loss").estimate, (2 * std::log(1.5) + std::log(3)) / 3) < 1e-12);
}
