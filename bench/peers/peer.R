# Times R's pls, ranger or glmnet, as peer.py does the Python peers.

folder <- commandArgs(trailingOnly = TRUE)[1]
job <- jsonlite::read_json(file.path(folder, "job.json"))
job$tool <- commandArgs(trailingOnly = TRUE)[2]

read_all <- function(name, type, bytes) {
    path <- file.path(folder, name)
    readBin(path, type, file.size(path) / bytes, size = bytes)
}

features <- matrix(read_all("features.bin", "double", 8), job$rows, job$cols, byrow = TRUE)
targets <- read_all("targets.bin", "double", 8)
listing <- matrix(read_all("splits.bin", "integer", 4), ncol = 3, byrow = TRUE)
rows_of <- function(is_test) split(listing[listing[, 3] == is_test, 2] + 1, listing[listing[, 3] == is_test, 1])
training <- rows_of(0)
testing <- rows_of(1)

# The bare fitting function, without the cost of a formula and of fitted values.
pls_predictor <- function() {
    coded <- if (job$classes > 0) diag(job$classes)[targets + 1, ] else matrix(targets)
    function(train, test) {
        x <- features[train, ]
        spread <- 1
        if (job$scale) {
            spread <- sqrt(colMeans(x * x) - colMeans(x)^2)
            x <- x / rep(spread, each = nrow(x))
        }
        fit <- pls::kernelpls.fit(x, coded[train, , drop = FALSE], job$components, stripped = TRUE)
        slopes <- matrix(fit$coefficients[, , job$components], job$cols)
        intercepts <- fit$Ymeans - fit$Xmeans %*% slopes
        scores <- features[test, ] %*% (slopes / spread) + rep(intercepts, each = length(test))
        if (job$classes > 0) max.col(scores, "first") - 1 else scores[, 1]
    }
}

ranger_predictor <- function() {
    colnames(features) <- paste0("x", seq_len(job$cols))
    coded <- if (job$classes > 0) factor(targets) else targets
    mtry <- floor(if (job$classes > 0) sqrt(job$cols) else job$cols / 3)
    function(train, test) {
        fit <- ranger::ranger(
            x = features[train, ], y = coded[train], num.trees = 100, mtry = mtry, min.node.size = 1,
            oob.error = FALSE, num.threads = job$threads, seed = 1, verbose = FALSE
        )
        predicted <- predict(fit, features[test, ], num.threads = job$threads, seed = 1)$predictions
        if (job$classes > 0) as.integer(predicted) - 1 else predicted
    }
}

# The grid and the inner folds of a bare enet.
glmnet_predictor <- function() {
    function(train, test) {
        fit <- glmnet::cv.glmnet(
            features[train, ], targets[train], alpha = 0.5, nfolds = 5, nlambda = 17, lambda.min.ratio = 1e-4,
            standardize = FALSE
        )
        predict(fit, features[test, ], s = "lambda.min")[, 1]
    }
}

fit_predict <- switch(job$tool, pls = pls_predictor, ranger = ranger_predictor, glmnet = glmnet_predictor)()
score <- function(index) {
    errors <- fit_predict(training[[index]], testing[[index]]) - targets[testing[[index]]]
    if (job$classes > 0) mean(errors == 0) else sqrt(mean(errors^2))
}
now <- function() as.numeric(Sys.time())

scores <- score(1) # Warms up.
say <- function(value) {
    cat(jsonlite::toJSON(value, auto_unbox = TRUE, digits = NA), "\n", sep = "")
    flush(stdout())
}
say(as.character(packageVersion(job$tool)))
requests <- file("stdin", "r")
index <- 1
while (length(readLines(requests, 1)) > 0) {
    start <- now()
    done <- 0
    while (done == 0 || (done < job$splits && now() - start < job$seconds)) {
        index <- index %% job$splits + 1
        scores[index] <- score(index)
        done <- done + 1
    }
    say(list(seconds = (now() - start) / done, scores = I(scores)))
}
