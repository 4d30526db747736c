// The products and factorisations of the fast paths, at their shapes, beside OpenBLAS on one thread.
// OPENBLAS_CORETYPE=Haswell makes OpenBLAS use AVX2, and SkylakeX AVX-512; the header says which kernels it ran.
// Each of our levels keeps to its own instructions; `default` is what a run gets on this CPU.

#include "kernels/symmetric.hpp"

#include <foldspan/random.hpp>

#include <benchmark/benchmark.h>
#include <cblas.h>
#include <fmt/core.h>
#include <oneapi/tbb/global_control.h>

// NOLINTBEGIN(readability-identifier-naming): LAPACK's names.
extern "C" void dpotrf_(const char* triangle, const int* size, double* matrix, const int* stride, int* status);
extern "C" void dsytrd_(const char* triangle, const int* size, double* matrix, const int* stride, double* diagonal,
                        double* off_diagonal, double* factors, double* work, const int* work_size, int* status);
// NOLINTEND(readability-identifier-naming)

namespace foldspan::bench {
namespace {

using Ours = std::function<void(const kernels::Algebra&)>;

int as_int(std::size_t size) { return static_cast<int>(size); }

std::shared_ptr<kernels::Dense> random_dense(std::size_t rows, std::size_t cols) {
    Random random(rows, "dense", cols);
    auto matrix = std::make_shared<kernels::Dense>(rows, cols);
    for (std::size_t row = 0; row < rows; ++row) {
        std::generate_n((*matrix)[row], cols, [&] { return random.uniform() - 0.5; });
    }
    return matrix;
}

void add_case(const std::string& name, std::size_t flops, const std::function<void()>& work) {
    benchmark::RegisterBenchmark(name.c_str(), [=](benchmark::State& state) {
        for ([[maybe_unused]] auto iteration : state) {
            work();
        }
        state.counters["flops"] = {static_cast<double>(flops), benchmark::Counter::kIsIterationInvariantRate};
    })->Unit(benchmark::kMicrosecond);
}

void add_pair(const std::string& name, std::size_t flops, const Ours& ours, const std::function<void()>& theirs) {
    for (const CpuLevel level : {CpuLevel::baseline, CpuLevel::avx2, CpuLevel::avx512}) {
        if (cpu_supports(level)) {
            add_case(fmt::format("{}/{}", name, to_string(level)), flops,
                     [=] { ours(kernels::Algebra::narrow(level)); });
        }
    }
    add_case(name + "/default", flops, [=] { ours(kernels::Algebra(default_cpu_level())); });
    add_case(name + "/openblas", flops, theirs);
}

/// A block's vectors times a shared matrix. We pack that once, as the fast paths do; BLAS has no way to.
void add_product(std::size_t rows, std::size_t depth, std::size_t cols) {
    const auto left = random_dense(rows, depth);
    const auto right = random_dense(cols, depth);
    const auto out = std::make_shared<kernels::Dense>(rows, cols);
    const auto packed =
        std::make_shared<kernels::Panels>(kernels::Algebra(default_cpu_level()).pack_rows(right->block()));
    const int stride = as_int(left->block().stride);
    add_pair(
        fmt::format("product/{}x{}x{}", rows, depth, cols), 2 * rows * depth * cols,
        [=](const kernels::Algebra& algebra) {
            algebra.multiply(left->block().by_rows(), packed->factor(), out->block());
        },
        [=] {
            cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, as_int(rows), as_int(cols), as_int(depth), 1,
                        (*left)[0], stride, (*right)[0], stride, 0, (*out)[0], as_int(out->block().stride));
        });
}

/// XX' of wide data or X'X of tall. Our time includes packing, and centring besides.
void add_gram(std::size_t rows, std::size_t cols) {
    const bool wide = cols > rows;
    const std::size_t size = std::min(rows, cols);
    const auto source = random_dense(rows + 1, cols);
    const auto out = std::make_shared<kernels::Dense>(size, size);
    const kernels::Selection all{
        .data = (*source)[0], .stride = source->block().stride, .cols = cols, .count = rows, .centre = (*source)[rows]};
    add_pair(
        fmt::format("gram/{}x{}", rows, cols), rows * cols * size,
        [=](const kernels::Algebra& algebra) {
            wide ? algebra.add_row_products(all, out->block()) : algebra.add_column_products(all, out->block());
        },
        [=] {
            cblas_dsyrk(CblasRowMajor, CblasUpper, wide ? CblasNoTrans : CblasTrans, as_int(size),
                        as_int(std::max(rows, cols)), 1, (*source)[0], as_int(all.stride), 1, (*out)[0],
                        as_int(out->block().stride));
        });
}

/// Both sides copy the matrix first.
void add_factorisations(std::size_t size) {
    const auto matrix = random_dense(size, size);
    for (std::size_t row = 0; row < size; ++row) {
        (*matrix)[row][row] = static_cast<double>(size);
    }
    const auto copy = std::make_shared<kernels::Dense>(*matrix);
    const int order = as_int(size);
    const int stride = as_int(matrix->block().stride);
    add_pair(
        fmt::format("cholesky/{}", size), size * size * size / 3,
        [=](const kernels::Algebra& algebra) {
            benchmark::DoNotOptimize(kernels::cholesky(algebra, (*copy = *matrix).block()));
        },
        [=] {
            int status = 0;
            dpotrf_("L", &order, (*copy = *matrix)[0], &stride, &status);
        });
    const auto work = std::make_shared<kernels::Dense>(67, size);
    add_pair(
        fmt::format("tridiagonal/{}", size), 4 * size * size * size / 3,
        [=](const kernels::Algebra& algebra) {
            benchmark::DoNotOptimize(kernels::Tridiagonal(algebra, matrix->block()));
        },
        [=] {
            const int work_size = 64 * order;
            int status = 0;
            dsytrd_("L", &order, (*copy = *matrix)[0], &stride, (*work)[0], (*work)[1], (*work)[2], (*work)[3],
                    &work_size, &status);
        });
}

}  // namespace
}  // namespace foldspan::bench

int main(int argc, char** argv) {
    using namespace foldspan::bench;
    const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
    openblas_set_num_threads(1);
    benchmark::Initialize(&argc, argv);
    benchmark::AddCustomContext("OpenBLAS kernels", openblas_get_corename());
    add_product(12, 400, 400);
    add_product(12, 400, 2000);
    add_product(12, 2000, 400);
    add_gram(400, 2000);
    add_gram(2000, 200);
    add_gram(20000, 50);
    add_factorisations(112);
    add_factorisations(288);
    benchmark::RunSpecifiedBenchmarks();
}
