cmake_minimum_required(VERSION 3.22)
project(foldspan VERSION 0.1.1 LANGUAGES CXX DESCRIPTION "Parallel resampling engine for evaluating predictive models")

include(GNUInstallDirs)
include(cmake/Options.cmake)
include(cmake/FastBuilds.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(engine)

# A parent project gets the library alone.
if(PROJECT_IS_TOP_LEVEL)
    add_subdirectory(engine/cli)
    include(cmake/Packaging.cmake)
    if(BUILD_TESTING)
        enable_testing()
        add_subdirectory(tests)
    endif()
    if(FOLDSPAN_BENCHMARKS)
        add_subdirectory(bench)
    endif()
endif()
