# Builds and tests foldspan without root. ./dev uses this where it cannot use apt.
name: foldspan
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler
  - cmake
  - ninja
  - ccache
  - pkg-config
  - git
  - tbb-devel
  - eigen>=5
  - xtensor>=0.27
  - xsimd
  - libboost-devel
  - fmt
  - nlohmann_json
  - fast_float
  - cli11
  - xxhash
  - zlib
  - libzip
  - pugixml
  - libiconv
  - libutf8proc
  - libsvm
  - sleef
  - tomlplusplus
  - howardhinnant_date
  - doctest
  - benchmark
