#include "data/checks.hpp"
#include "data/observations.hpp"
#include "resample/draws.hpp"
#include "resample/splitter.hpp"
#include "support/check.hpp"
#include "support/datasets.hpp"

#include <numeric>
#include <set>

using namespace foldspan;
using Indices = std::vector<Index>;

namespace {

/// One character a row.
Observations observed(const std::string& classes, const std::string& groups = "") {
    const auto letters = [](const std::string& text) {
        std::vector<std::string> names;
        for (const char letter : text) {
            names.emplace_back(1, letter);
        }
        return names;
    };
    Observations observations = data::observe_classes(letters(classes), data::sorted_classes(letters(classes)));
    data::set_groups(observations, letters(groups));
    return observations;
}

std::vector<resample::DrawnSplit> all_splits(const Observations& observations, const Plan& plan,
                                             std::uint64_t seed = 0) {
    const resample::Splitter splitter(observations, plan, seed);
    return splitter.splits(0, splitter.size());
}

std::set<Index> units_in(const Observations& observations, const Indices& rows, double of_class = -1) {
    std::set<Index> units;
    for (const Index row : rows) {
        if (of_class < 0 || observations.targets[row] == of_class) {
            units.insert(observations.units[row]);
        }
    }
    return units;
}

bool keeps_units_whole(const Observations& observations, const Split& split) {
    const auto tested = units_in(observations, split.test);
    return std::none_of(split.train.begin(), split.train.end(),
                        [&](Index row) { return tested.contains(observations.units[row]); });
}

/// Twelve or more groups of one to four rows, each of one of three classes.
Observations random_groups(Random& random) {
    std::string classes;
    std::string groups;
    for (Index group = 0, count = 12 + random.below(30); group < count; ++group) {
        const std::size_t rows = 1 + random.below(4);
        classes.append(rows, "aaabbc"[random.below(6)]);
        groups.append(rows, static_cast<char>('A' + group));
    }
    return observed(classes, groups);
}

CustomSplits imported(const std::vector<Split>& folds) {
    return {{folds.size()}, [folds](std::size_t /*repeat*/, std::size_t fold) { return folds[fold]; }};
}

}  // namespace

data::Remarks remarks_of(const resample::Splitter& splitter) {
    data::Remarks remarks{Source()};
    splitter.report(remarks);
    return remarks;
}

TEST_CASE("folds partition the rows, keep groups whole and spread every class") {
    for (std::uint64_t seed = 0; seed < 60; ++seed) {
        Random random(seed);
        const Observations observations = random_groups(random);
        const auto splits = all_splits(observations, KFold{.folds = 2 + random.below(9), .repeats = 1}, seed);
        Indices times_tested(observations.targets.size());
        for (const Split& split : splits) {
            CHECK(keeps_units_whole(observations, split));
            CHECK(split.train.size() + split.test.size() == times_tested.size());
            for (const Index row : split.test) {
                ++times_tested[row];
            }
        }
        CHECK(times_tested == Indices(times_tested.size(), 1));
        for (const double of_class : {-1, 0, 1, 2}) {
            std::set<std::size_t> sizes;
            for (const Split& split : splits) {
                sizes.insert(units_in(observations, split.test, of_class).size());
            }
            CHECK(*sizes.rbegin() - *sizes.begin() <= 1);
        }
    }
}

TEST_CASE("a split depends on the seed and its index, and on nothing else") {
    Random random(1);
    const Observations observations = random_groups(random);
    const std::vector<std::pair<Plan, Plan>> shorter_and_longer{
        {KFold{4, 3}, KFold{4, 9}}, {Holdout{0.3, 12}, Holdout{0.3, 30}}, {Bootstrap{12}, Bootstrap{30}}};
    for (const auto& [shorter, longer] : shorter_and_longer) {
        const auto splits = all_splits(observations, shorter);
        const resample::Splitter other(observations, longer, 0);
        CHECK(other.identity() == resample::Splitter(observations, shorter, 0).identity());
        for (std::size_t index = 0; index < splits.size(); ++index) {
            const Split alone = other.splits(index, 1).front();
            CHECK((alone.test == splits[index].test && alone.counts == splits[index].counts));
        }
        CHECK(splits[0].test != splits[4].test);
        CHECK(splits[0].test != all_splits(observations, shorter, 1)[0].test);
    }
}

TEST_CASE("more folds than a class has units leaves no fold empty, and is no cause for a warning") {
    const Observations observations = observed("aabb");
    for (const Split& split : all_splits(observations, KFold{3, 20})) {
        CHECK(!split.test.empty());
    }
    const data::Remarks remarks = remarks_of({observations, KFold{3, 1}, 0});
    CHECK_CONTAINS(remarks.notices.at(0), "a (2) and b (2)");
    CHECK(remarks.warnings.empty());
    CHECK_CONTAINS(remarks_of({observed("aabcc"), LeaveOneOut{}, 0}).warnings.at(0), "never predicted rightly: b");
}

TEST_CASE("shuffling keeps the strata of groups, for every seed") {
    const Observations observations = observed("aaaaaaaabbbbbbbb", "0011223344556677");
    for (std::uint64_t seed = 0; seed < 50; ++seed) {
        for (const Split& split : all_splits(observations, KFold{4, 1}, seed)) {
            CHECK(units_in(observations, split.test, 0).size() == 1);
            CHECK(units_in(observations, split.test, 1).size() == 1);
        }
    }
}

TEST_CASE("groups of mixed classes fill every fold, and too many folds are refused") {
    const Observations observations = observed("2012210110", "0001222333");
    for (const Split& split : all_splits(observations, KFold{4, 20})) {
        CHECK(units_in(observations, split.test).size() == 1);
    }
    CHECK_ERROR(all_splits(observations, KFold{5, 1}), "at most 4 folds");
    CHECK(all_splits(observations, LeaveOneOut{}).at(2).test == Indices{4, 5, 6});
}

TEST_CASE("a rare class inside mixed groups is spread over the folds") {
    const Observations observations = observed("aabaabaabaaaaaaaaa", "000111222333444555");
    for (const Split& split : all_splits(observations, KFold{3, 30})) {
        CHECK(units_in(observations, split.test, 1).size() == 1);
    }
}

TEST_CASE("a holdout rounds its share up, and gives each class its part") {
    const Observations observations = observed(std::string(80, 'a') + std::string(20, 'b'));
    CHECK(all_splits(observations, Holdout{0.07, 1})[0].test.size() == 7);
    CHECK(all_splits(observations, Holdout{0.071, 1})[0].test.size() == 8);
    for (const Split& split : all_splits(observations, Holdout{0.25, 30})) {
        CHECK(units_in(observations, split.test, 1).size() == 5);
    }
    CHECK_ERROR(all_splits(observations, Holdout{20, 1}), "between 0 and 1");
    CHECK_ERROR(all_splits(observations, Holdout{0.999, 1}), "nothing to train on");
}

TEST_CASE("the bootstrap draws whole groups, and redraws when none is left out") {
    const Observations observations = observed("aabbab", "001122");
    Index redraws = 0;
    for (const resample::DrawnSplit& split : all_splits(observations, Bootstrap{200})) {
        CHECK(!split.test.empty());
        CHECK(keeps_units_whole(observations, split));
        CHECK(std::accumulate(split.counts.begin(), split.counts.end(), 0U) == 6);
        redraws += split.redraws;
    }
    // A draw takes all three groups with chance 2/9, so 200 x 2/7 = 57 redraws are expected, with sd 8.6.
    CHECK((redraws > 25 && redraws < 90));
}

TEST_CASE("forward splits train on the past, less the gap") {
    Observations observations = data::observe_values(std::vector<double>(10));
    const auto by_rows = all_splits(observations, Forward{.blocks = 3, .gap = 1});
    CHECK(by_rows[0].train == Indices{0, 1, 2});
    CHECK(by_rows[0].test == Indices{4, 5});
    CHECK(by_rows[2].train == Indices{0, 1, 2, 3, 4, 5, 6});
    CHECK(by_rows[2].test == Indices{8, 9});
    CHECK_ERROR(all_splits(observations, Forward{.blocks = 3, .gap = 4}), "nothing to train on");

    observations.times = {9, 8, 7, 6, 5, 4, 4, 2, 1, 0};
    const Split tied = all_splits(observations, Forward{.blocks = 3})[0];
    CHECK(tied.test == Indices{4, 6});
    CHECK(tied.train == Indices{7, 8, 9});
}

TEST_CASE("a test set is never resampled or trained on") {
    const Plan plan = TestSet{test::random_values(3, 2, 1), 20};
    std::set<Indices> draws;
    for_each_split(test::random_values(8, 2, 0), plan, 0, [&](std::size_t, std::size_t fold, const Split& split) {
        CHECK(fold == 0);
        CHECK(split.test == Indices{8, 9, 10});
        CHECK(split.train.back() < 8);
        draws.insert(split.train);
    });
    CHECK(draws.size() > 10);
}

TEST_CASE("imported splits are checked, and partitions are recognised") {
    const Observations observations = observed("abab", "0012");
    const auto splitter = [&](const std::vector<Split>& folds) {
        return resample::Splitter(observations, imported(folds), 0);
    };
    CHECK(splitter({{{3, 2}, {}, {0, 1}}, {{0, 1}, {}, {2, 3}}}).shape().partitions);
    CHECK(!splitter({{{2}, {}, {0, 1}}, {{0, 1}, {}, {2, 3}}}).shape().partitions);
    CHECK(splitter({{{3, 2, 3}, {}, {0}}}).splits(0, 1)[0].counts == Indices{1, 2});
    CHECK_CONTAINS(remarks_of(splitter({{{1, 2}, {}, {0}}})).warnings.at(0), "on both sides");
    CHECK_ERROR(splitter({{{1, 2}, {}, {2}}}), "repeat 0, fold 0 both trains and tests on row 2");
    CHECK_ERROR(splitter({{{1}, {}, {4}}}), "names row 4");
    CHECK_ERROR(splitter({{{1}, {}, {}}}), "no test rows");
}

TEST_CASE("absurd plans are refused before any memory is taken") {
    CHECK_ERROR(all_splits(observed("abab"), KFold{2, automatic - 1}), "the limit is");
    CHECK_ERROR(all_splits(observed("abab"), KFold{2, automatic}), "Give a number");
    CHECK_ERROR(all_splits(observed("abab"), KFold{1, 1}), "at least 2 folds");
    CHECK_ERROR(all_splits(observed("abab"), Bootstrap{0}), "at least 1");
}

TEST_CASE("bootstrap copies stay together in inner folds") {
    const Observations observations = data::observe_values(std::vector<double>(6));
    const Split outer{{1, 2, 3, 5}, {2, 1, 2, 1}, {0, 4}};
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
        Indices tested;
        for (const Split& split : inner_splits(observations.labels(), outer, 2, Random(seed))) {
            CHECK(keeps_units_whole(observations, split));
            CHECK(std::accumulate(split.counts.begin(), split.counts.end(), split.test.size()) == 6);
            tested.insert(tested.end(), split.test.begin(), split.test.end());
        }
        std::sort(tested.begin(), tested.end());
        CHECK(tested == Indices{1, 1, 2, 3, 3, 5});
    }
    CHECK(inner_splits(observations.labels(), outer, 5, Random()).size() == 4);
    CHECK_ERROR(inner_splits(observations.labels(), {{1}, {3}, {0}}, 5, Random()), "at least 2 training rows");
}

TEST_CASE("inner splits of a forward plan run forward, with its gap") {
    const Observations observations = data::observe_values(std::vector<double>(40));
    const resample::Splitter splitter(observations, Forward{.blocks = 1, .gap = 2}, 0);
    const auto inner = inner_splits(splitter.labels(), splitter.splits(0, 1)[0], 5, Random());
    CHECK(inner.size() == 5);
    for (const Split& split : inner) {
        CHECK(split.train.back() + 3 == split.test.front());
        CHECK(split.test.back() < 18);
    }
}

TEST_CASE("permutations move labels between one-label groups, and otherwise within groups") {
    const Observations pure = observed("aaaabbbb", "00112233");
    const Observations mixed = observed("ababbbab", "00112233");
    std::set<std::vector<double>> between;
    std::set<std::vector<double>> within;
    const auto shuffled = [](const Observations& all, std::size_t rows, std::uint64_t seed) {
        return gather<double>(all.targets, resample::Shuffler(all.labels(), rows).draw(Random(seed)));
    };
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
        between.insert(shuffled(pure, 8, seed));
        within.insert(shuffled(mixed, 8, seed));
        CHECK(shuffled(pure, 6, seed).back() == 1);
    }
    CHECK(between.size() == 6);
    CHECK(within.size() == 8);
    for (const auto& targets : between) {
        CHECK((targets[0] == targets[1] && targets[6] == targets[7]));
    }
    for (const auto& targets : within) {
        CHECK((targets[0] + targets[1] == 1 && targets[4] + targets[5] == 2));
    }
}
