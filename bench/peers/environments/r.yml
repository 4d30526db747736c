channels: [conda-forge]
dependencies: [r-base, r-pls, r-ranger, r-jsonlite]
