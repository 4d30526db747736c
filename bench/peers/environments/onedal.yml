# oneDAL's wrapper needs an older scikit-learn, and is built for x86-64 only.
channels: [conda-forge]
dependencies: [python=3.12, scikit-learn=1.7, scikit-learn-intelex, pandas]
