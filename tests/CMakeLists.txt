find_package(doctest REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC foldspan_engine doctest::doctest)
target_compile_definitions(test_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

# Optimising test code costs more time than it saves.
add_compile_options(-O0)

# One program for each folder of the engine. They run from the project's root.
foreach(area kernels data resample metrics models tuning inference store schedule study io report cli)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${area}/*_test.cpp)
    if(sources)
        add_executable(test_${area} ${sources})
        target_link_libraries(test_${area} PRIVATE test_support)
        add_test(NAME ${area} COMMAND test_${area} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    endif()
endforeach()
if(TARGET test_cli)
    add_dependencies(test_cli foldspan_cli)
endif()

# Tests that need more than a program: plug-ins, MPI, an emulator, a browser.
file(GLOB suites CONFIGURE_DEPENDS */*.cmake)
foreach(suite IN LISTS suites)
    include(${suite})
endforeach()
