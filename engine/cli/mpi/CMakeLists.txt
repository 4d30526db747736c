# The C interface is enough, and keeps the program free of the C++ bindings that MPI 3 dropped.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(NOT MPI_CXX_FOUND)
    message(STATUS "MPI was not found, so foldspan-mpi will not be built")
    return()
endif()

add_executable(foldspan_mpi main.cpp world.cpp)
set_target_properties(foldspan_mpi PROPERTIES OUTPUT_NAME foldspan-mpi)
target_link_libraries(foldspan_mpi PRIVATE foldspan_commands MPI::MPI_CXX)
install(TARGETS foldspan_mpi COMPONENT mpi)
