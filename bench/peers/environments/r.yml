channels: [conda-forge]
dependencies: [r-base, r-pls, r-ranger, r-glmnet, r-jsonlite]
