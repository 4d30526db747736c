foreach(name time_saved guard_study)
    add_executable(${name} ${name}.cpp)
    target_link_libraries(${name} PRIVATE foldspan_engine)
endforeach()
