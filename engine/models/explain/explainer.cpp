#include "models/explain/explainer.hpp"

#include "models/compose/inner_folds.hpp"
#include "models/compose/pipeline.hpp"
#include "models/core/built_in_step.hpp"
#include "models/core/cell_error.hpp"
#include "models/explain/findings.hpp"

namespace foldspan::models {
namespace {

/// The steps up to `select` or `pca`, without those such as `drop_missing`, which only take some columns away.
std::vector<Step> changes_after_dropping(std::span<const Step> steps) {
    std::vector<Step> changes;
    for (const Step& step : steps) {
        const bool reduces = traits_of(*step).effect == Effect::reduces_columns;
        if (!is_built_in(*step) || (reduces && step->gaps() != Gaps::kept)) {
            break;
        }
        changes.insert(changes.end(), reduces ? 0 : 1, step);
    }
    return changes;
}

bool is_linear(const FeatureVectors& vectors) {
    return vectors.coefficients.rows() > 0 && vectors.in_input_units && !vectors.has_link;
}

/// The share of the variance of the target, or of the classes' indicators, that `fitted` explains.
double explained_share(const Labels& labels, Rows fitted) {
    double residual = 0;
    double total = 0;
    for (std::size_t output = 0; output < fitted.cols; ++output) {
        const auto truth = [&](std::size_t row) {
            const double is_class = labels.targets[row] == static_cast<double>(output) ? 1 : 0;
            return labels.classes > 0 ? is_class : labels.targets[row];
        };
        total += metrics::weighted_moments(mapped(fitted.rows, truth), labels.weights).squares;
        residual += sum_over(fitted.rows, [&](std::size_t row) {
            return labels.weight(row) * std::pow(truth(row) - fitted[row][output], 2);
        });
    }
    return 1 - residual / total;
}

/// The head and the tail, fitted to some rows.
struct PlainFit {
    PlainFit(std::span<const Step> steps, const Model& rest, const Training& training, Context& context) {
        Transformed headed;
        head = fit_chain(steps, training, context, headed);
        const Training after_head{training, headed.features.view(), training.counts, headed.columns};
        tail = fit_model(rest, steps.empty() ? training : after_head, context);
        explain(*tail, tail_vectors);
    }

    [[nodiscard]] FeatureVectors vectors() const {
        FeatureVectors before_head = tail_vectors;
        head.explain(before_head);
        return before_head;
    }

    FittedChain head;
    std::unique_ptr<Fitted> tail;
    FeatureVectors tail_vectors;
};

}  // namespace

Explainer::Explainer(const Model& model, const Training& all, const metrics::StudyInfo& study, const Context& context)
    : study_(&study),
      context_(context),
      counts_(all.features.rows, 1),
      rows_{all, all.features, counts_, all.columns},
      last_(model),
      rest_(model) {
    divide(decide_tuning(model, rows_, context_));
    fit_whole();
}

Footprint Explainer::footprint(Features features) {
    return {.shared = bytes_of(features), .per_call = 4 * bytes_of(features)};
}

void Explainer::divide(const Model& decided) {
    const std::vector<Step> steps = steps_within(decided);
    const auto reduces = [](const Step& step) { return traits_of(*step).effect == Effect::reduces_columns; };
    const auto head =
        std::ranges::find_if(steps, [](const Step& step) { return !is_built_in(*step) || !step->row_wise(); });
    const auto tail =
        std::find_if(head, steps.end(), [&](const Step& step) { return !is_built_in(*step) || reduces(step); });
    const std::span<const Step> lead(steps.begin(), head);
    head_.assign(head, tail);
    tail_.assign(tail, steps.end());
    last_ = models_within(decided).front();
    rest_ = pipeline({head, steps.end()}, last_);
    output_ = last_.output(rows_.task());
    if (!lead.empty()) {
        lead_ = LeadingSteps(lead, preparation_of(rows_, context_));
        rows_.features = lead_.rows.features.view();
        rows_.columns = lead_.rows.columns;
    }
    // The features are those that a crop leaves, so vectors are not traced back through it.
    const auto after_crop = std::find_if(lead.rbegin(), lead.rend(), reduces).base();
    is_changed_before_crop_ = !std::all_of(lead.begin(), after_crop, reduces);
    lead_.chain.steps.erase(lead_.chain.steps.begin(), lead_.chain.steps.begin() + (after_crop - lead.begin()));
}

void Explainer::fit_whole() {
    const PlainFit fit(head_, pipeline(tail_, last_), rows_, context_);
    const Matrix headed = head_.empty() ? Matrix() : fit.head.apply(rows_.features);
    const Rows inputs = head_.empty() ? rows_.features : headed.view();
    Matrix fitted = unwritten(inputs.rows, output_width(output_, rows_.classes));
    fit.tail->predict(inputs, fitted.mutable_view());

    const FeatureVectors vectors = fit.vectors();
    whole_ = weights_of(vectors);
    if (finder_of(last_)) {
        whole_.r2y = explained_share(rows_, fitted.view());
    }
    whole_.settings = mapped(context_.notes.choices, [](const Choice& one) { return one.parameter + "=" + one.value; });
    is_spectrum_ = looks_like_spectrum(has_gaps(inputs) ? after_head().features.view() : inputs, rows_.columns.get());
    reliance_ = Reliance(rows_, is_spectrum_, output_, fitted.view());

    // Scaling and shuffling may come in either order.
    const auto scales = [](const Step& step) { return traits_of(*step).effect == Effect::standardises_columns; };
    if (is_linear(vectors) && std::ranges::all_of(head_, scales) && !has_gaps(rows_.features)) {
        shared_ = prepare({.features = rows_.features,
                           .classes = rows_.classes,
                           .candidates = {&rest_, 1},
                           .cpu = context_.cpu,
                           .stop = context_.stop,
                           .columns = rows_.columns,
                           .weights = rows_.weights});
    }
}

Explanation Explainer::weights_of(FeatureVectors vectors) const {
    lead_.chain.explain(vectors);
    vectors.in_input_units = vectors.in_input_units && !is_changed_before_crop_;
    Explanation explanation{.in_input_units = vectors.in_input_units || vectors.coefficients.rows() == 0,
                            .vip = {std::move(vectors.vip)},
                            .selectivity_ratio = {std::move(vectors.selectivity_ratio)},
                            .impurity_gain = {std::move(vectors.impurity_gain)},
                            .kept = std::move(vectors.kept)};
    for (std::size_t output = 0; output < vectors.coefficients.rows(); ++output) {
        const std::span<const double> values = vectors.coefficients[output];
        explanation.coefficients.push_back(
            {{{values.begin(), values.end()}},
             rows_.classes > 0 ? study_->observations->classes[output] : study_->data.target,
             vectors.intercepts[output]});
    }
    return explanation;
}

Context Explainer::context_for(Random random) const {
    Context context = without_notes(context_);
    context.random = random;
    return context;
}

Transformed Explainer::after_head(std::span<const Step> more) const {
    std::vector<Step> steps = head_;
    append(steps, more);
    if (steps.empty() || has_gaps(rows_.features)) {
        steps.push_back(impute());
    }
    Context context = without_notes(context_);
    Transformed transformed;
    fit_chain(steps, rows_, context, transformed);
    return transformed;
}

Explanation Explainer::describe() const {
    Explanation explanation = whole_;
    const bool is_cropped = rows_.features.cols < study_->data.features;
    const FeatureColumns& columns = is_cropped ? *rows_.columns : study_->data.columns;
    for (std::size_t col = 0; col < rows_.features.cols; ++col) {
        const std::string number = is_cropped && !columns.positions.empty()
                                       ? fmt::format("{}", columns.positions[col])
                                       : std::to_string(study_->data.features - rows_.features.cols + col + 1);
        explanation.features.push_back(columns.names.empty() ? number : columns.names[col]);
    }
    explanation.reliance_loss = reliance_.loss_name();
    const std::vector<Index>& edges = reliance_.edges();
    for (std::size_t band = 0; band + 1 < edges.size(); ++band) {
        explanation.reliance.push_back({explanation.features[edges[band]], explanation.features[edges[band + 1] - 1]});
    }
    const std::uint64_t seed = study_->statistics.seed;
    explanation.samples = samples_of(rest_, rows_, context_for(Random(seed, "distances")), explanation.notes);
    if (is_spectrum_) {
        explanation.spectra = mean_spectra(rows_, study_->observations->classes);
    }
    const Transformed headed = after_head();
    if (rows_.times.empty()) {
        const std::vector<Step> later = changes_after_dropping(tail_);
        const Transformed changed = later.empty() ? Transformed() : after_head(later);
        explanation.association =
            test_columns({rows_, (later.empty() ? headed : changed).features.view(), {}, rows_.columns},
                         study_->statistics.resamples, context_for(Random(seed, "association")));
    } else {
        explanation.notes.emplace_back(
            "The features were not tested one by one, since rows in time cannot be shuffled.");
    }
    add_scores(headed, explanation);
    return explanation;
}

void Explainer::add_scores(const Transformed& headed, Explanation& explanation) const {
    const ComponentFinder finder = finder_of(last_);
    // The columns of a table differ in their units, and the largest would decide alone.
    const std::vector<Step> more = finder ? tail_ : std::vector<Step>(is_spectrum_ ? 0 : 1, scale());
    const Transformed further = more.empty() ? Transformed() : after_head(more);
    const Transformed& inputs = more.empty() ? headed : further;
    Context context = without_notes(context_);
    add_components({rows_, inputs.features.view(), counts_, inputs.columns}, finder, context, explanation);
    for (auto* components : {&explanation.components, &explanation.rotated}) {
        for (std::size_t k = 0; finder && !tail_.empty() && k < components->size(); ++k) {
            (*components)[k].loadings.clear();
        }
    }
}

void Explainer::keep_weights(FeatureVectors vectors, metrics::Refit& refit) const {
    Explanation found = weights_of(std::move(vectors));
    refit.weights = metrics::weights_in(found);
}

void Explainer::refit_plainly(const Refit& refit) const {
    const Split& split = *refit.split;
    Context context = context_for(refit.random);
    const PlainFit fit = on_rows(split.train, [&] {
        return PlainFit(head_, pipeline(tail_, last_), TrainingRows(rows_, split.train, split.counts).view(), context);
    });
    on_rows(split.test, [&] {
        Matrix inputs = gather(rows_.features, split.test);
        if (!head_.empty()) {
            inputs = fit.head.apply(inputs.view());
        }
        Matrix outputs = unwritten(inputs.rows(), output_width(output_, rows_.classes));
        fit.tail->predict(inputs.view(), outputs.mutable_view());
        const Tested tested{split.test, inputs.view(), outputs.view()};
        const Context shuffling = context_for(refit.random);
        if (is_linear(fit.tail_vectors) && !has_gaps(inputs.view())) {
            reliance_.measure(tested, fit.tail_vectors.coefficients, shuffling, refit.outcome->refit);
        } else {
            reliance_.measure(tested, *fit.tail, shuffling, refit.outcome->refit);
        }
    });
    keep_weights(fit.vectors(), refit.outcome->refit);
}

void Explainer::refit(std::span<const Refit> refits) const {
    if (!shared_) {
        for (const Refit& refit : refits) {
            refit.outcome->failure = failure_of([&] { refit_plainly(refit); });
            context_.throw_if_stopped();
        }
        return;
    }
    std::vector<Matrix> outputs(refits.size());
    std::vector<FeatureVectors> vectors(refits.size());
    std::vector<Job> jobs;
    jobs.reserve(refits.size());
    for (std::size_t i = 0; i < refits.size(); ++i) {
        outputs[i] = unwritten(refits[i].split->test.size(), output_width(output_, rows_.classes));
        jobs.push_back(new_job(*refits[i].split, context_for(refits[i].random), outputs[i].mutable_view()));
        jobs.back().vectors = &vectors[i];
    }
    shared_->predict(rows_, jobs);
    for (std::size_t i = 0; i < refits.size(); ++i) {
        metrics::SplitOutcome& outcome = *refits[i].outcome;
        const std::vector<Index>& test = refits[i].split->test;
        outcome.failure = !jobs[i].failure.empty() ? jobs[i].failure : failure_of([&] {
            reliance_.measure({test, gather(rows_.features, test).view(), outputs[i].view()}, vectors[i].coefficients,
                              context_for(refits[i].random), outcome.refit);
            keep_weights(std::move(vectors[i]), outcome.refit);
        });
    }
}

}  // namespace foldspan::models
