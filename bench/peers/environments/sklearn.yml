channels: [conda-forge]
dependencies: [python=3.12, scikit-learn=1.9, pandas, matplotlib-base]
