add_executable(bench_calibration cells.cpp fits.cpp lasso.cpp main.cpp population.cpp tables.cpp tallies.cpp trial.cpp)
target_link_libraries(bench_calibration PRIVATE bench_support)
foldspan_unite(bench_calibration)

add_executable(bench_feature_calibration features.cpp)
target_link_libraries(bench_feature_calibration PRIVATE foldspan_engine)

add_executable(bench_weight_calibration weights.cpp)
target_link_libraries(bench_weight_calibration PRIVATE foldspan_engine)
