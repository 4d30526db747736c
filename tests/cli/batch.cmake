function(foldspan_add_batch_check name)
    foldspan_add_test(${name} bash tests/cli/${name}_check.sh ${ARGN})
    set_tests_properties(${name} PROPERTIES TIMEOUT 1500
        ENVIRONMENT_MODIFICATION PATH=path_list_prepend:$<TARGET_FILE_DIR:foldspan_cli>)
endfunction()

foldspan_add_batch_check(kill 12)
if(TARGET foldspan_mpi)
    foldspan_add_batch_check(mpi)
    # Open MPI does not free all that it allocates.
    set_property(TEST mpi APPEND PROPERTY ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
else()
    foldspan_add_missing_test(mpi MPI)
endif()
