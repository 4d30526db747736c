foldspan_add_suite(docs ${CMAKE_CURRENT_LIST_DIR}/manual_test.cpp)
add_subdirectory(${PROJECT_SOURCE_DIR}/docs/examples/deploy deploy)
add_dependencies(test_docs foldspan_cli grade_meat)

add_executable(example_tour ${PROJECT_SOURCE_DIR}/docs/examples/tour.cpp)
target_link_libraries(example_tour PRIVATE foldspan::foldspan)
foldspan_add_test(example_tour example_tour)
