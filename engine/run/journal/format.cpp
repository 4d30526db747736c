#include "run/journal/format.hpp"

#include "data/observations.hpp"
#include "spec/identity.hpp"

#include <utility>

namespace foldspan {

void fields(auto& archive, run::EqualRepeats& stretch) { archive(stretch.repeats, stretch.folds); }
void fields(auto& archive, Metric& metric) { archive(metric.name, metric.better); }
void fields(auto& archive, metrics::ConfusionCell& cell) { archive(cell.truth, cell.predicted, cell.count); }
void fields(auto& archive, Choice& choice) { archive(choice.parameter, choice.value, choice.on_edge); }

void fields(auto& archive, TuningCurve& curve) { archive(curve.values, curve.labels, curve.mean, curve.se); }
void fields(auto& archive, Explanation::Band& band) { archive(band.from, band.to); }
void fields(auto& archive, Explanation::Spectrum& spectrum) { archive(spectrum.name, spectrum.mean, spectrum.sd); }
void fields(auto& archive, Explanation::Coefficients& output) {
    archive(output.name, output.intercept, output.estimate);
}
void fields(auto& archive, Explanation::Component& component) {
    archive(component.name, component.r2x, component.scores, component.loadings);
}

/// Only what the fit on all rows gives.
void fields(auto& archive, Explanation& whole) {
    Explanation::Association& association = whole.association;
    Explanation::Samples& samples = whole.samples;
    archive(whole.features, whole.settings, whole.coefficients, whole.in_input_units);
    archive(whole.vip.estimate, whole.selectivity_ratio.estimate, whole.impurity_gain.estimate, whole.kept);
    archive(association.test, association.permutations, association.statistic, association.p_adjusted, association.q);
    archive(whole.reliance_loss, whole.reliance);
    archive(samples.rows, samples.targets, samples.q, samples.t2, samples.q_limit, samples.t2_limit);
    archive(whole.components, whole.rotated, whole.r2x, whole.r2y, whole.spectra, whole.notes);
}

void fields(auto& archive, MetricResult& metric) {
    archive(metric.name, metric.better, metric.estimate, metric.low, metric.high, metric.method,
            metric.monte_carlo_error);
}

void fields(auto& archive, metrics::ProblemLine& line) {
    archive(line.metrics, line.failed_splits, line.choices, line.warnings, line.permuted, line.in_bag, line.out_of_bag);
}

void fields(auto& archive, Observations& observations) {
    archive(observations.targets, observations.classes, observations.positive, observations.units);
    archive(observations.groups, observations.times, observations.row_numbers);
}

}  // namespace foldspan

namespace foldspan::run {
namespace {

// A released section never changes. A new field gets a new tag, and its zero or empty value must mean "as before".

void header_sections(auto&& section, auto& header) {
    auto& study = header.spec.study;
    auto& data = study.data;
    auto& plan = study.plan.summary;
    auto& statistics = study.statistics;
    section(1, header.numerics, header.started, header.shard.index, header.shard.count, header.observations_hash);
    section(2, header.spec.settings);
    section(3, data.name, data.target, data.unit, data.group, data.rows, data.features, data.groups, data.task,
            data.classes, data.class_rows, data.positive, data.checksum, data.notices);
    section(4, plan.kind, plan.splits, plan.repeats, plan.folds, plan.stratified, plan.test_share, plan.gap,
            plan.test_rows, plan.bootstrap, study.plan.partitions);
    section(5, statistics.seed, statistics.level, statistics.interval, statistics.compare, statistics.metric,
            statistics.resamples, statistics.equivalence);
    section(6, study.custom_metrics);
    section(7, study.cpu);
    section(8, study.warnings);
    section(9, header.spec.models);
    section(10, header.spec.permutations);
    section(11, header.repeats);
    section(12, data.columns.names, data.columns.positions, data.columns.stretches, data.columns.levels);
    section(13, header.spec.model_settings);
    section(14, data.missing_values, data.selection);
    section(15, header.spec.explain, header.spec.learning_curve, study.ids);
    section(17, plan.window, plan.time_gap);
    section(18, statistics.control);
    section(19, plan.runs_forward, plan.unlike_share);
    section(20, plan.added_folds, plan.added_repeats, study.without_added_folds);
    section(21, study.fixed_folds);
    section(22, statistics.only);
    auto& problems = header.spec.problems;
    section(23, problems.kind, problems.names, problems.positions, problems.permutations, header.spec.scan);
    section(24, header.spec.places);
    section(25, data.weights, data.columns.covariates, header.later.weights, header.later.by, header.later.sites);
    // A list of one or none, since its absence is not 0.
    std::vector<double> specificity(std::isnan(statistics.specificity) ? 0 : 1, statistics.specificity);
    section(16, specificity);
    if constexpr (!std::is_const_v<std::remove_reference_t<decltype(header)>>) {
        statistics.specificity = specificity.empty() ? undefined : specificity.front();
    }
}

void entry_sections(auto&& section, auto& entry) {
    auto& outcome = entry.outcome;
    auto& choices = outcome.notes.choices;
    section(1, entry.seconds, outcome.failure, outcome.train_rows, outcome.redraws, outcome.record);
    section(2, outcome.train_record);
    section(3, outcome.confusion);
    section(4, choices, outcome.notes.warnings, outcome.notes.fallbacks);
    section(5, outcome.held_out.rows, outcome.held_out.predicted, outcome.held_out.outputs);
    // The section of the choices was released without their curves.
    std::vector<TuningCurve> curves = mapped(choices, &Choice::curve);
    std::vector<std::vector<double>> raced = mapped(curves, &TuningCurve::folds);
    raced.resize(most_of(raced, &std::vector<double>::size) > 0 ? raced.size() : 0);
    section(6, curves);
    section(10, raced);
    if constexpr (!std::is_const_v<std::remove_reference_t<decltype(entry)>>) {
        for (std::size_t i = 0; i < std::min(curves.size(), choices.size()); ++i) {
            choices[i].curve = std::move(curves[i]);
            choices[i].curve.folds = i < raced.size() ? std::move(raced[i]) : std::vector<double>();
        }
    }
    section(7, outcome.explanation);
    section(8, outcome.refit.weights, outcome.refit.rows, outcome.refit.donors, outcome.refit.rises);
    section(9, outcome.line);
    section(11, outcome.weighted_rows, outcome.whole_record);
}

/// In a header and in an entry: those of RunSpec::parts, each encoded like the whole.
constexpr std::uint8_t parts_section = 100;

void require_sound(bool holds) {
    if (!holds) {
        throw Malformed();
    }
}

/// Format 1 holds the sections up to `last_tag` in their order, without tags or lengths.
auto untagged(Decoder& decode, int last_tag) {
    return [&decode, last_tag](int tag, auto&... values) { tag <= last_tag ? decode(values...) : decode(); };
}

EntryHead read_head(Decoder& decode, std::uint32_t format) {
    EntryHead head{.numerics = 1};
    decode(head.key, head.index, head.has_predictions);
    if (format > 1) {
        decode(head.numerics);
    }
    return head;
}

/// The short form of PlanShape::repeat_starts.
std::vector<EqualRepeats> equal_repeats_of(const std::vector<std::size_t>& repeat_starts) {
    std::vector<EqualRepeats> stretches;
    for (std::size_t repeat = 1; repeat < repeat_starts.size(); ++repeat) {
        const std::size_t folds = repeat_starts[repeat] - repeat_starts[repeat - 1];
        if (stretches.empty() || stretches.back().folds != folds) {
            stretches.push_back({0, folds});
        }
        ++stretches.back().repeats;
    }
    return stretches;
}

/// Undoes equal_repeats_of(). Throws Malformed unless the stretches come to `splits`.
std::vector<std::size_t> repeat_starts_of(const std::vector<EqualRepeats>& stretches, std::size_t splits) {
    std::vector<std::size_t> starts{0};
    for (const auto [repeats, folds] : stretches) {
        require_sound(folds > 0 && repeats <= (splits - starts.back()) / folds);
        for (std::size_t repeat = 0; repeat < repeats; ++repeat) {
            starts.push_back(starts.back() + folds);
        }
    }
    require_sound(starts.back() == splits);
    return starts;
}

/// Parts have none of their own, so no file can nest them deeply.
std::vector<std::string> parts_in(std::string_view sections, bool is_part) {
    std::vector<std::string> parts;
    SectionReader{sections}(parts_section, parts);
    require_sound(!is_part || parts.empty());
    return parts;
}

}  // namespace

std::string encode_header(const JournalHeader& header) {
    std::string bytes = encoded(journal_format);
    header_sections(SectionWriter(bytes), header);
    SectionWriter{bytes}(parts_section, mapped(header.parts, encode_header));
    return bytes;
}

std::string encode_observations(const RunSpec& spec) {
    return encoded(*spec.study.observations) + joined(mapped(spec.parts, encode_observations), "");
}

JournalHeader header_of(const RunSpec& spec) {
    JournalHeader header{.shard = {}, .spec = spec, .repeats = equal_repeats_of(spec.study.plan.repeat_starts)};
    const Observations& rows = *spec.study.observations;
    header.later = {.weights = rows.weights, .by = rows.by, .sites = rows.sites};
    header.parts = mapped(std::exchange(header.spec.parts, {}), header_of);
    return header;
}

RunSpec spec_of(const JournalHeader& header, std::span<const Observations> observations) {
    require_sound(observations.size() == 1 + header.parts.size());
    RunSpec spec = header.spec;
    spec.study.plan.repeat_starts = repeat_starts_of(header.repeats, spec.study.plan.summary.splits);
    Observations rows = observations.front();
    data::set_weights(rows, header.later.weights);
    std::tie(rows.by, rows.sites) = std::tie(header.later.by, header.later.sites);
    spec.study.observations = std::make_shared<Observations>(std::move(rows));
    for (const JournalHeader& part : header.parts) {
        spec.parts.push_back(spec_of(part, observations.subspan(1 + spec.parts.size(), 1)));
    }
    require_sound(is_consistent(spec));
    return spec;
}

std::string encode_entry(const Entry& entry) {
    std::string bytes = encoded(entry.key, entry.index, entry.has_predictions, entry.numerics);
    entry_sections(SectionWriter(bytes), entry);
    SectionWriter{bytes}(parts_section, mapped(entry.outcome.parts, [](const metrics::SplitOutcome& part) {
                             return encode_entry({{}, 0, part});
                         }));
    return bytes;
}

JournalHeader decode_header(std::string_view bytes, bool is_part) {
    Decoder decode(bytes);
    std::uint32_t format = 0;
    decode(format);
    JournalHeader header;
    if (format == 1) {
        header_sections(untagged(decode, 11), header);
        header.spec.settings = without_defaults(std::move(header.spec.settings));
        header.spec.model_settings.resize(header.spec.models.size());
    } else if (format == journal_format) {
        header_sections(SectionReader(decode.rest()), header);
        header.parts =
            mapped(parts_in(decode.rest(), is_part), [](const auto& part) { return decode_header(part, true); });
    } else {
        throw_error("it has journal format {}, and this foldspan reads formats up to {}. Use a newer foldspan", format,
                    journal_format);
    }
    for (metrics::ModelDescription& model : header.spec.models) {
        model.ignores_features = spec::facts_of(spec::read_identity(model.identity)).ignores_features;
    }
    refuse_if(header.numerics > numerics_version,
              "it has numerics version {}, and this foldspan has {}. Use a newer foldspan", header.numerics,
              numerics_version);
    require_sound(header.shard.index < header.shard.count && header.shard.count <= most_shards);
    return header;
}

std::vector<Observations> decode_observations(std::string_view bytes) {
    std::vector<Observations> all;
    for (Decoder decode(bytes); !decode.rest().empty();) {
        decode(all.emplace_back());
    }
    return all;
}

EntryHead decode_entry_head(std::string_view bytes, std::uint32_t format) {
    Decoder decode(bytes);
    EntryHead head = read_head(decode, format);
    double seconds = 0;
    std::string failure;
    format == 1 ? decode(seconds, failure) : SectionReader(decode.rest())(1, seconds, failure);
    head.has_failed = !failure.empty();
    return head;
}

Entry decode_entry(std::string_view bytes, std::uint32_t format, bool is_part) {
    Decoder decode(bytes);
    Entry entry{read_head(decode, format), 0, {}};
    if (format == 1) {
        entry_sections(untagged(decode, 5), entry);
        return entry;
    }
    entry_sections(SectionReader(decode.rest()), entry);
    entry.outcome.parts = mapped(parts_in(decode.rest(), is_part),
                                 [&](const auto& part) { return decode_entry(part, format, true).outcome; });
    return entry;
}

}  // namespace foldspan::run
