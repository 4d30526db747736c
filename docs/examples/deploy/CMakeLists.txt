cmake_minimum_required(VERSION 3.22)
project(grade_meat LANGUAGES CXX)

if(NOT TARGET foldspan::foldspan)
    find_package(foldspan 0.3 REQUIRED)
endif()

add_executable(grade_meat grade_meat.cpp)
target_link_libraries(grade_meat PRIVATE foldspan::foldspan)
