# cv.glmnet as a process of its own: lasso.R PENALTIES FOLDER. It holds out a fifth of the rows, and prints their RMSE
# and the seconds that it took without starting R.

arguments <- commandArgs(trailingOnly = TRUE)
start <- Sys.time()

read_npy <- function(name) {
    path <- file.path(arguments[2], name)
    input <- file(path, "rb")
    on.exit(close(input))
    readBin(input, "raw", 8)
    readBin(input, "raw", readBin(input, "integer", size = 2, endian = "little"))
    readBin(input, "double", file.size(path) / 8)
}

targets <- read_npy("y.npy")
features <- matrix(read_npy("X.npy"), length(targets), byrow = TRUE)
train <- seq_len(0.8 * length(targets))
set.seed(0)
fit <- glmnet::cv.glmnet(
    features[train, ], targets[train], nfolds = 5, nlambda = as.integer(arguments[1]), standardize = FALSE
)
errors <- predict(fit, features[-train, ], s = "lambda.min")[, 1] - targets[-train]
cat(sqrt(mean(errors^2)), as.numeric(Sys.time() - start, units = "secs"), "\n")
