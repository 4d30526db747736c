#include "base/parallel.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

namespace foldspan::inline base {

void for_each_index(std::size_t count, const std::function<void(std::size_t)>& work) {
    tbb::task_group_context own(tbb::task_group_context::isolated);
    tbb::this_task_arena::isolate([&] { tbb::parallel_for(std::size_t{0}, count, work, own); });
}

void for_each_in_order(std::size_t count, std::size_t window, const std::function<void(std::size_t, std::size_t)>& make,
                       const std::function<void(std::size_t)>& use) {
    if (count == 1 || thread_count() == 1) {
        for (std::size_t index = 0; index < count; ++index) {
            make(index, 0);
            use(index);
        }
        return;
    }
    std::size_t next = 0;
    const auto source = [&](tbb::flow_control& flow) {
        if (next == count) {
            flow.stop();
        }
        return next < count ? next++ : count;
    };
    const auto worker = [&](std::size_t index) {
        make(index, static_cast<std::size_t>(tbb::this_task_arena::current_thread_index()));
        return index;
    };
    const auto stages = tbb::make_filter<void, std::size_t>(tbb::filter_mode::serial_in_order, source) &
                        tbb::make_filter<std::size_t, std::size_t>(tbb::filter_mode::parallel, worker) &
                        tbb::make_filter<std::size_t, void>(tbb::filter_mode::serial_in_order, use);
    tbb::task_group_context own(tbb::task_group_context::isolated);
    tbb::this_task_arena::isolate([&] { tbb::parallel_pipeline(window, stages, own); });
}

std::size_t thread_count() { return static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()); }

}  // namespace foldspan::inline base
