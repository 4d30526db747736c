add_library(plain_ridge MODULE plain_ridge.cpp)
target_link_libraries(plain_ridge PRIVATE foldspan::foldspan)
set_target_properties(plain_ridge PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin PREFIX "")
