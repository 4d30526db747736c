find_package(benchmark REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(bench_support STATIC ${support_sources})
target_include_directories(bench_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(bench_support PUBLIC foldspan_engine)

# bench/NAME_bench.cpp becomes the Google Benchmark program bench_NAME.
file(GLOB sources CONFIGURE_DEPENDS *_bench.cpp)
foreach(source IN LISTS sources)
    string(REGEX REPLACE ".*/(.*)_bench.cpp" "bench_\\1" target ${source})
    add_executable(${target} ${source})
    target_link_libraries(${target} PRIVATE bench_support benchmark::benchmark_main)
endforeach()

file(GLOB programs CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(program IN LISTS programs)
    cmake_path(GET program PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()
