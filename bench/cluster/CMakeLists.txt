add_library(sleeper MODULE sleeper.cpp)
target_link_libraries(sleeper PRIVATE foldspan::foldspan)
set_target_properties(sleeper PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin PREFIX "")
