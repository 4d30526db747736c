#include "base/lists.hpp"
#include "support/runs.hpp"

#include <foldspan/spec.hpp>

using namespace foldspan;
using namespace foldspan::test;

TEST_CASE("nearest neighbours rely on each column as much as when every shuffled table is predicted in full") {
    Matrix tied = gather(random_values(90, 6, 3).features(), first_indices(90));
    std::for_each_n(tied.data(), 90 * 6, [](double& value) { value = std::round(value); });
    for (const Dataset& data : {random_values(90, 7, 1), random_classes(90, 70, 3, 2),
                                values_of(tied, random_values(90, 6, 3).observations().targets)}) {
        const auto rises = [&](const Model& model) {
            const Result result = evaluate(data, {model}, KFold{3, 1}, {.explain = true});
            return mapped(result.models[0].explanation.value().reliance, &Explanation::Band::estimate);
        };
        for (const char* spec : {"knn(k=1)", "knn(k=5)"}) {
            CHECK(max_difference(rises(parse_model(spec)), rises(always_refitted(parse_model(spec)))) < 1e-10);
        }
    }
}
