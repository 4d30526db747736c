add_executable(test_docs ${CMAKE_CURRENT_LIST_DIR}/manual_test.cpp)
target_link_libraries(test_docs PRIVATE test_support)
add_dependencies(test_docs foldspan_cli)
add_test(NAME docs COMMAND test_docs WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

add_executable(example_tour ${PROJECT_SOURCE_DIR}/docs/examples/tour.cpp)
target_link_libraries(example_tour PRIVATE foldspan::foldspan)
add_test(NAME example_tour COMMAND example_tour WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
