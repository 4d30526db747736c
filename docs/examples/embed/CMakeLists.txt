cmake_minimum_required(VERSION 3.22)
project(embed LANGUAGES CXX)

if(NOT TARGET foldspan::foldspan)
    find_package(foldspan 0.3 REQUIRED)
endif()
# This program uses these three itself; foldspan asks for none of them.
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(xtensor REQUIRED)
find_package(TBB REQUIRED)

add_executable(embed embed.cpp)
target_link_libraries(embed PRIVATE foldspan::foldspan Eigen3::Eigen xtensor TBB::tbb)
