# Builds and tests the Python package. The compiler and the C++ libraries are those of the C++ build.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - nanobind=2
  - scikit-build-core
  - pip
  - auditwheel
  - patchelf
  - numpy=2
  - pandas=3
  - scikit-learn=1.9
  - lightgbm=4.*=*cpu*
  - py-xgboost-cpu
  - distributed
  - pyarrow
  - pytest
  - mypy=1.20
