# A Nehalem has no AVX, so any instruction that leaks from a higher level into the baseline crashes here.
# Sanitizers reserve more address space than the emulator can map.
find_program(FOLDSPAN_QEMU qemu-x86_64)
mark_as_advanced(FOLDSPAN_QEMU)
if(FOLDSPAN_QEMU AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    add_test(NAME kernels_on_an_old_cpu COMMAND ${FOLDSPAN_QEMU} -cpu Nehalem $<TARGET_FILE:test_kernels>
        WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    add_test(NAME same_bits_without_avx512 COMMAND tests/kernels/same_bits $<TARGET_FILE:foldspan_cli> ${FOLDSPAN_QEMU}
        WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(same_bits_without_avx512 PROPERTIES SKIP_RETURN_CODE 77)
endif()
