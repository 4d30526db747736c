# A Nehalem has no AVX, so any instruction that leaks from a higher level into the baseline crashes here.
# Sanitizers reserve more address space than the emulator can map.
find_program(FOLDSPAN_QEMU qemu-x86_64)
mark_as_advanced(FOLDSPAN_QEMU)
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" OR CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    return()
endif()
if(FOLDSPAN_QEMU)
    foldspan_add_test(kernels_on_an_old_cpu ${FOLDSPAN_QEMU} -cpu Nehalem $<TARGET_FILE:test_kernels>)
    foldspan_add_test(same_bits_without_avx512 tests/kernels/same_bits $<TARGET_FILE:foldspan_cli> ${FOLDSPAN_QEMU})
else()
    foldspan_add_missing_test(kernels_on_an_old_cpu qemu-x86_64)
endif()
