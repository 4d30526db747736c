cmake_minimum_required(VERSION 3.22)
project(xgboost_plugin LANGUAGES CXX)

if(NOT TARGET foldspan::foldspan)
    find_package(foldspan REQUIRED)
endif()

# Debian's CMake package for XGBoost fails unless the xgboost program is installed too.
find_path(XGBOOST_INCLUDE_DIR xgboost/c_api.h REQUIRED)
find_library(XGBOOST_LIBRARY xgboost REQUIRED)

add_library(xgboost_plugin MODULE xgboost_plugin.cpp)
target_include_directories(xgboost_plugin SYSTEM PRIVATE ${XGBOOST_INCLUDE_DIR})
target_link_libraries(xgboost_plugin PRIVATE foldspan::foldspan ${XGBOOST_LIBRARY})
