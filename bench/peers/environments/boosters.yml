channels: [conda-forge]
dependencies: [python=3.12, scikit-learn, pandas, lightgbm=*=cpu*, py-xgboost=*=cpu*]
