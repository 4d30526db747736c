# The dense kernels beside OpenBLAS, where that is installed.
pkg_check_modules(foldspan_openblas QUIET IMPORTED_TARGET openblas)
if(foldspan_openblas_FOUND)
    add_executable(bench_dense beside_openblas.cpp)
    target_link_libraries(bench_dense PRIVATE bench_support PkgConfig::foldspan_openblas benchmark::benchmark)
endif()
