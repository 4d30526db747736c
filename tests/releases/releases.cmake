# Programs that were written against the last release's manual, built unchanged.
set(old ${CMAKE_CURRENT_LIST_DIR}/0.2/programs)
foreach(name tour embed check_plugin grade_meat)
    add_executable(old_${name} ${old}/${name}.cpp)
    target_link_libraries(old_${name} PRIVATE foldspan::foldspan)
endforeach()
add_executable(old_identities ${CMAKE_CURRENT_LIST_DIR}/0.1/identities.cpp)
target_link_libraries(old_identities PRIVATE foldspan::foldspan)
target_link_libraries(old_embed PRIVATE Eigen3::Eigen xtensor TBB::tbb)
add_library(old_knn MODULE ${old}/knn.cpp)
target_link_libraries(old_knn PRIVATE foldspan::foldspan)

find_path(XGBOOST_INCLUDE_DIR xgboost/c_api.h)
find_library(XGBOOST_LIBRARY xgboost)
if(XGBOOST_INCLUDE_DIR AND XGBOOST_LIBRARY)
    add_library(old_xgboost_plugin OBJECT ${old}/xgboost_plugin.cpp)
    target_include_directories(old_xgboost_plugin SYSTEM PRIVATE ${XGBOOST_INCLUDE_DIR})
    target_link_libraries(old_xgboost_plugin PRIVATE foldspan::foldspan)
endif()

foldspan_add_suite(releases ${CMAKE_CURRENT_LIST_DIR}/release_0_1_test.cpp ${CMAKE_CURRENT_LIST_DIR}/release_0_2_test.cpp)
set_source_files_properties(releases/release_0_2_test.cpp PROPERTIES COMPILE_DEFINITIONS
    OLD_PLUGIN="$<TARGET_FILE:old_knn>")
add_dependencies(test_releases foldspan_cli old_tour old_embed old_check_plugin old_grade_meat old_identities old_knn)
