# A project that takes foldspan in, and fails if anything but the library comes with it.
cmake_minimum_required(VERSION 3.22)
project(parent LANGUAGES CXX)
enable_testing()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(FROM_GIT)
    include(FetchContent)
    FetchContent_Declare(foldspan GIT_REPOSITORY file://${SOURCE} GIT_TAG ${FROM_GIT})
    FetchContent_MakeAvailable(foldspan)
else()
    add_subdirectory(${SOURCE} foldspan)
endif()

foreach(variable BUILD_TESTING FOLDSPAN_BENCHMARKS FOLDSPAN_WERROR CMAKE_BUILD_TYPE CMAKE_CXX_STANDARD
        CMAKE_RUNTIME_OUTPUT_DIRECTORY CPACK_GENERATOR)
    if(NOT "${${variable}}" STREQUAL "")
        message(FATAL_ERROR "${variable} leaked into the parent project")
    endif()
endforeach()

add_executable(caller caller.cpp)
target_link_libraries(caller PRIVATE foldspan::foldspan)
