# Compiles the sources once for each CPU level and seals each level, leaving only its tables visible. Linked plainly,
# the levels would share inline functions: a crash on an old CPU, or baseline code on a new one.
function(foldspan_add_kernels sealed_objects)
    find_program(FOLDSPAN_SEALING_LINKER NAMES ${CMAKE_CXX_LIBRARY_ARCHITECTURE}-ld.bfd ld.bfd ld REQUIRED)
    mark_as_advanced(FOLDSPAN_SEALING_LINKER)

    set(levels baseline)
    if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
        list(APPEND levels avx2 avx512)
        set(flags_baseline -march=x86-64)
        set(flags_avx2 -march=x86-64-v3 -ffp-contract=fast)
        set(flags_avx512 -march=x86-64-v4 -ffp-contract=fast)
    endif()

    foreach(level IN LISTS levels)
        set(target foldspan_kernels_${level})
        add_library(${target} OBJECT ${ARGN})
        target_link_libraries(${target} PRIVATE foldspan_internal)
        target_compile_definitions(${target} PRIVATE FOLDSPAN_LEVEL=${level})
        target_compile_options(${target} PRIVATE ${flags_${level}} -fno-lto $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
        # Unoptimised, each SIMD operation is a call, and g++ cannot compile some of xsimd's AVX-512 code.
        target_compile_options(${target} PRIVATE $<$<CONFIG:Debug>:-O2>)

        set(sealed ${CMAKE_CURRENT_BINARY_DIR}/${target}.o)
        add_custom_command(
            OUTPUT ${sealed}
            COMMAND ${FOLDSPAN_SEALING_LINKER} -r --force-group-allocation $<TARGET_OBJECTS:${target}> -o ${sealed}
            COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=foldspan_kernels_* ${sealed}
            DEPENDS ${target} $<TARGET_OBJECTS:${target}>
            COMMENT "Sealing the ${level} kernels"
            COMMAND_EXPAND_LISTS VERBATIM)
        list(APPEND objects ${sealed})
    endforeach()
    set(${sealed_objects} ${objects} PARENT_SCOPE)
endfunction()
