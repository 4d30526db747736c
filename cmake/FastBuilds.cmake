# ccache and unity builds.

if(PROJECT_IS_TOP_LEVEL AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
    find_program(FOLDSPAN_CCACHE ccache)
    mark_as_advanced(FOLDSPAN_CCACHE)
    if(FOLDSPAN_CCACHE)
        # With these settings another clone finds the objects of this one.
        set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1
            CCACHE_SLOPPINESS=include_file_mtime,include_file_ctime ${FOLDSPAN_CCACHE})
    endif()
endif()

# Compiles the sources of each folder as one file, since most of a small source's time goes into its headers. Names in
# unnamed namespaces must therefore differ within a folder. CMAKE_UNITY_BUILD=OFF compiles each source by itself.
function(foldspan_unite target)
    if(NOT DEFINED CMAKE_UNITY_BUILD)
        set_target_properties(${target} PROPERTIES UNITY_BUILD ON)
    endif()
    set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
    get_target_property(sources ${target} SOURCES)
    foreach(source IN LISTS sources)
        cmake_path(ABSOLUTE_PATH source)
        cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE relative)
        cmake_path(GET relative PARENT_PATH folder)
        string(MAKE_C_IDENTIFIER ${folder} group)
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endforeach()
endfunction()
