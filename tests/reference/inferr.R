# Nested cross-validation, conservative Z and the corrected t by mlr3inferr, with the predictions behind them.
# Run from the project's root: Rscript tests/reference/inferr.R
library(mlr3)
library(mlr3inferr)
lgr::get_logger("mlr3")$set_threshold("warn")
set.seed(1)

lines <- paste("# Made by inferr.R with mlr3inferr", packageVersion("mlr3inferr"))
put <- function(key, numbers) lines <<- c(lines, paste(key, paste(sprintf("%.15g", numbers), collapse = " ")))

# Rows count from 0. For classes, a prediction is the probability of the second.
put_splits <- function(name, result) {
  predictions <- result$predictions()
  put(paste0(name, ".sizes"), sapply(predictions, function(p) length(p$row_ids)))
  put(paste0(name, ".rows"), unlist(lapply(predictions, function(p) p$row_ids - 1)))
  put(paste0(name, ".predicted"), unlist(lapply(predictions, function(p) if (is.null(p$prob)) p$response else p$prob[, "1"])))
}
put_interval <- function(key, result, method, measure) put(key, result$aggregate(msr(method, measure, alpha = 0.1)))

x <- round(rnorm(40), 3)
y <- round(10 + x + rnorm(40, sd = 0.6), 3)
labels <- as.integer(y > 10)
values <- as_task_regr(data.frame(x, y), "y")
classes <- as_task_classif(data.frame(x, y = factor(labels)), "y")
put("x", x)
put("values", y)
put("labels", labels)
line <- R6::R6Class("Line", inherit = LearnerRegr,
  public = list(initialize = function() super$initialize("line", feature_types = "numeric")),
  private = list(
    .train = function(task) lm(y ~ x, task$data()),
    .predict = function(task) list(response = unname(predict(self$model, task$data())))))$new()
nested <- rsmp("ncv", folds = 4, repeats = 3)

result <- resample(values, line, nested)
put_splits("nested", result)
for (metric in c("mse", "mae", "mape")) put_interval(paste0("nested.", metric), result, "ci.ncv", paste0("regr.", metric))

result <- resample(classes, lrn("classif.debug", predict_type = "prob"), nested)
put_splits("nested_classes", result)
put_interval("nested_classes.error_rate", result, "ci.ncv", "classif.ce")
put_interval("nested_classes.log_loss", result, "ci.ncv", "classif.logloss")

result <- resample(values, line, rsmp("paired_subsampling", repeats_in = 3, repeats_out = 10, ratio = 0.9))
put_splits("halves", result)
put_interval("halves.mae", result, "ci.con_z", "regr.mae")

result <- resample(values, line, rsmp("subsampling", repeats = 12, ratio = 0.8))
put_splits("holdout", result)
put_interval("holdout.mae", result, "ci.cor_t", "regr.mae")

writeLines(lines, "tests/reference/inferr.txt")
