#include "models/linear/many_targets.hpp"

#include "models/core/jobs.hpp"
#include "models/linear/ridge_system.hpp"

namespace foldspan::models::linear {

TargetBlock::TargetBlock(const Algebra& algebra, const RowWeights& weights, Coding coding,
                         std::span<const Labels> labels, std::span<Job> jobs, std::vector<Index> members,
                         std::vector<double> settings)
    : algebra_(&algebra),
      jobs_(jobs),
      members_(std::move(members)),
      settings_(std::move(settings)),
      classes_(labels.front().classes),
      width_(std::max<std::size_t>(classes_, 2) - 1),
      coding_(coding),
      targets_(members_.size() * width_, weights.rows().size()),
      means_(members_.size(), width_ + 1),
      served_(members_.size() * settings_.size()) {
    const std::vector<double> counts = weights.weights();
    const std::span<const Index> rows = weights.rows();
    const std::vector<double> ones(rows.size(), 1);
    for (std::size_t member = 0; member < members_.size(); ++member) {
        const std::span<const double> all = labels[members_[member]].targets;
        const Block own = targets().rows_from(member * width_, width_);
        // Measured from one of the targets, their mean loses nothing to a large offset.
        const double origin = classes_ > 0 ? 0 : all[rows.front()];
        std::ranges::transform(rows, own[0], [&](Index row) { return all[row] - origin; });
        if (width_ > 1) {
            centre_classes(own, counts, weights.total(), means_[member]);
            continue;
        }
        const double sum = algebra.dot(own[0], counts.data(), own.cols);
        algebra.add_scaled(own[0], -sum / weights.total(), ones.data(), own.cols);
        means_[member][0] = (weights.total() - sum) / weights.total();
        means_[member][1] = origin + sum / weights.total();
    }
}

/// The first of the `rows` holds the classes.
void TargetBlock::centre_classes(const Block& rows, std::span<const double> counts, double total,
                                 std::span<double> means) const {
    for (std::size_t i = 0; i < rows.cols; ++i) {
        means[static_cast<std::size_t>(rows[0][i])] += counts[i];
    }
    std::ranges::transform(means, means.begin(), [&](double sum) { return sum / total; });
    const double mix = (std::sqrt(classes_) - 1) / static_cast<double>(width_);
    std::vector<double> codes(classes_);
    for (std::size_t column = width_; column-- > 0;) {
        std::ranges::fill(codes, mix * means[0] - means[column + 1]);
        codes[0] -= mix;
        codes[column + 1] += 1;
        std::transform(rows[0], rows[0] + rows.cols, rows[column],
                       [&](double label) { return codes[static_cast<Index>(label)]; });
    }
}

void TargetBlock::serve(std::size_t member, std::size_t position, const Block& predictions) {
    const MutableRows out = candidate_rows(jobs_[members_[member]], position);
    const std::span<const double> means = means_[member];
    served_[member * settings_.size() + position] = true;
    const double scale = coding_ == Coding::plus_minus ? 2 : 1;
    const auto coded = [scale](double share) { return scale * share + (1 - scale); };
    if (classes_ == 0) {
        std::transform(predictions[0], predictions[0] + out.rows, out.data,
                       [mean = means[1]](double value) { return mean + value; });
    } else if (width_ == 1) {
        const std::array centres{coded(means[0]), coded(means[1])};
        for (std::size_t row = 0; row < out.rows; ++row) {
            out.data[2 * row] = centres[0] - scale * predictions[0][row];
            out.data[2 * row + 1] = centres[1] + scale * predictions[0][row];
        }
    } else {
        const double root = std::sqrt(classes_);
        const double mix = (root - 1) / static_cast<double>(width_);
        others_.assign(predictions[0], predictions[0] + out.rows);
        for (std::size_t column = 1; column < width_; ++column) {
            std::transform(others_.begin(), others_.end(), predictions[column], others_.begin(), std::plus());
        }
        for (std::size_t label = 0; label < classes_; ++label) {
            const double* own = predictions[label > 0 ? label - 1 : 0];
            const std::array factors{coded(means[label]), label > 0 ? scale : 0, scale * (label > 0 ? mix : 1) / root};
            for (std::size_t row = 0; row < out.rows; ++row) {
                out.data[row * classes_ + label] = factors[0] + factors[1] * own[row] - factors[2] * others_[row];
            }
        }
    }
}

void TargetBlock::serve_all(std::size_t position, const Block& vectors, const kernels::Factor& map) {
    const std::size_t together = std::clamp<std::size_t>(96 / width_, 1, members_.size());
    const Dense predictions(together * width_, map.lanes);
    for (std::size_t first = 0; first < members_.size(); first += together) {
        const std::size_t count = std::min(together, members_.size() - first);
        algebra_->multiply(vectors.rows_from(first * width_, count * width_).by_rows(), map,
                           predictions.block().rows_from(0, count * width_));
        for (std::size_t i = 0; i < count; ++i) {
            serve(first + i, position, predictions.block().rows_from(i * width_, width_));
        }
    }
}

Block SplitSystem::sides(const Algebra& algebra, const Block& targets, Dense& room) const {
    if (!training && roots.empty()) {
        return targets;
    }
    room = Dense(targets.rows, size());
    for (std::size_t row = 0; !training && row < targets.rows; ++row) {
        std::transform(roots.begin(), roots.end(), targets[row], room[row], std::multiplies<>());
    }
    // The targets are centred, so their products need no centring of the features.
    for (std::size_t first = 0; training && first < training->count; first += kernels::tile_depth) {
        const Selection tile = training->rows_from(first, kernels::tile_depth);
        algebra.multiply(targets.part(0, first, targets.rows, tile.count).by_rows(),
                         algebra.pack_columns(tile).factor(), room.block(), Update::add);
    }
    return room.block();
}

SplitSystem primal_system(const Algebra& algebra, CrossProducts products, const Selection& rows,
                          std::span<const double> weights) {
    const Selection test = rows.rows_from(weights.size(), rows.count);
    Selection training = rows.rows_from(0, weights.size());
    training.weights = weights.data();
    const double trace = products.trace();
    const double magnitude = products.magnitude();
    SplitSystem system{std::move(products), trace, magnitude, Dense(rows.cols, test.count), training};
    algebra.copy_transposed(test, system.tested.block());
    for (std::size_t col = 0; col < rows.cols; ++col) {
        std::transform(system.tested[col], system.tested[col] + test.count, system.tested[col],
                       [mean = system.products.means[col]](double value) { return value - mean; });
    }
    return system;
}

SplitSystem dual_system(const Algebra& algebra, Method method, const RowWeights& weights, TrainingGram gram) {
    const std::size_t size = gram.upper.rows();
    const double trace = gram.centre(algebra, weights, method == Method::ridge);
    kernels::mirror_upper(gram.upper.block());
    return {
        .products = {.features = std::move(gram.upper), .magnitudes = std::vector(size, gram.magnitude), .rows = size},
        .trace = trace,
        .magnitude = gram.magnitude,
        .tested = std::move(gram.tested),
        .roots = weights.unweighted() ? std::vector<double>() : weights.root_weights()};
}

std::optional<SplitSystem> dual_system(const Algebra& algebra, Method method, const RowWeights& weights,
                                       const RowProducts& products, std::span<const Index> test) {
    const auto own = products.for_split(algebra, weights);
    if (!own) {
        return std::nullopt;
    }
    Dense scratch;
    const Block gram = products.matrix(algebra, *own, scratch);
    return dual_system(algebra, method, weights, products.training_gram(algebra, *own, gram, weights.rows(), test));
}

RotatedSystem::RotatedSystem(const Algebra& algebra, const SplitSystem& system)
    : tridiagonal(algebra, system.products.features.block()),
      rotation(tridiagonal),
      tested(system.tested.cols(), system.size()) {
    algebra.copy_transposed(system.tested.block(), tested.block());
    rotation.rotate(tested.block());
}

namespace {

/// One rotation serves all penalties, but for those that its stricter guard leaves to a factorisation.
void serve_by_rotation(const SplitSystem& system, std::span<const double> penalties, const Block& sides,
                       TargetBlock& block) {
    const RotatedSystem rotated(block.algebra(), system);
    const Dense turned(sides.rows, sides.cols);
    std::copy_n(sides[0], sides.rows * sides.stride, turned.block().data);
    rotated.rotation.rotate(turned.block());
    Dense map;
    for (std::size_t i = 0; i < penalties.size(); ++i) {
        if (rotated.tridiagonal.is_definite(penalties[i] - trusted_share * system.magnitude)) {
            map = rotated.tested;
            rotated.tridiagonal.solve(penalties[i], map.block());
            block.serve_all(i, turned.block(), block.algebra().pack_rows(map.block()).factor());
        }
    }
}

}  // namespace

void serve_ridge(const SplitSystem& system, const Recipe& recipe, std::size_t in_run, TargetBlock& block) {
    if (recipe.relative && !is_trusted(system.trace, system.magnitude)) {
        return;
    }
    const Algebra& algebra = block.algebra();
    const std::vector<double> penalties = recipe.penalties(block.settings(), system.trace);
    const std::size_t tested = system.tested.cols();
    const std::size_t rows = block.targets().cols;
    // The equations are solved for the targets or for the test rows, whichever are fewer.
    const bool has_few_targets = in_run * block.width() <= tested;
    // The test rows' solutions may be taken on to the training rows, which spares each target its side.
    const bool maps_rows = !has_few_targets && system.training &&
                           penalties.size() * tested * rows < system.size() * (rows + penalties.size() * tested);
    Dense room;
    const Block sides = maps_rows ? block.targets() : system.sides(algebra, block.targets(), room);
    const RidgeSystem equations{system.products.features.block(), sides, system.products.magnitudes, system.magnitude};
    if (has_few_targets) {
        const Solutions solutions = solve_ridge(algebra, equations, penalties);
        for (std::size_t i = 0; i < penalties.size(); ++i) {
            if (solutions.trusted[i]) {
                block.serve_all(i, solutions.rows.block().rows_from(i * sides.rows, sides.rows),
                                system.tested.block().by_columns());
            }
        }
        return;
    }
    if (maps_rows) {
        room = Dense(rows, system.size());
        algebra.copy(*system.training, room.block());
    }
    // In products of the system's size squared. The reduction itself runs at a third of their speed.
    const std::size_t rotating =
        4 * system.size() + 2 * (std::min(in_run, most_targets_at_once) * block.width() + tested);
    if (!maps_rows && rotating < penalties.size() * (system.size() / 3 + 2 * tested)) {
        serve_by_rotation(system, penalties, sides, block);
    }
    for (std::size_t i = 0; i < penalties.size(); ++i) {
        if (block.is_served(0, i)) {
            continue;
        }
        std::optional<Panels> map = solve_columns(algebra, equations, penalties[i], system.tested.block());
        if (map && maps_rows) {
            const Dense of_rows(rows, tested);
            algebra.multiply(room.block().by_rows(), map->factor(), of_rows.block());
            map = algebra.pack_columns(of_rows.block());
        }
        if (map) {
            block.serve_all(i, sides, map->factor());
        }
    }
}

}  // namespace foldspan::models::linear
