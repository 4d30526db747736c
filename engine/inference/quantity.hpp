#pragma once

#include "inference/basics.hpp"
#include "metrics/evidence.hpp"

namespace foldspan {

/// A number that can be read from a record: a built-in metric, one of the caller's, or a metric of one class.
class Quantity {
public:
    /// The metric of this name, which must exist.
    Quantity(const Subject& subject, const RecordFormat& format, std::string_view name);
    /// Precision, recall or F1 of one class against the rest.
    Quantity(const RecordFormat& format, MetricId id, std::size_t label) : format_(format), id_(id), label_(label) {}

    double operator()(std::span<const double> record) const;

    /// Empty for the caller's metrics.
    [[nodiscard]] std::optional<MetricId> id() const { return id_; }
    /// The class that precision, recall, F1 and the like are about.
    [[nodiscard]] std::size_t label() const { return label_.value_or(format_.positive); }
    /// The least and the most that it can be.
    [[nodiscard]] Interval range() const;
    /// The nearest value that it can take.
    [[nodiscard]] double bounded(double value) const;

private:
    RecordFormat format_;
    std::optional<MetricId> id_;
    std::optional<std::size_t> label_;
    std::size_t custom_field_ = 0;
};

}  // namespace foldspan
