cmake_minimum_required(VERSION 3.22)
project(knn_plugin LANGUAGES CXX)

if(NOT TARGET foldspan::foldspan)
    find_package(foldspan REQUIRED)
endif()

add_library(knn MODULE knn.cpp)
target_link_libraries(knn PRIVATE foldspan::foldspan)

add_executable(check_plugin check_plugin.cpp)
target_link_libraries(check_plugin PRIVATE foldspan::foldspan)
