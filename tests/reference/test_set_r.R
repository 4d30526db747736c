# DeLong's interval and test by pROC, and bootstrap intervals by boot, on the rows of test_set.txt.
# Run from the project's root.
suppressMessages({
    library(boot)
    library(pROC)
})

words <- strsplit(readLines("tests/reference/test_set.txt")[-1], " ")
given <- setNames(lapply(words, function(line) as.numeric(line[-1])), sapply(words, `[`, 1))
curve <- function(scores) roc(given$truth, scores, levels = c(0, 1), direction = "<")
test <- roc.test(curve(given$a), curve(given$b), method = "delong", conf.level = 0.9)

set.seed(1)
errors <- abs(given$targets - given$predicted)
drawn <- boot(errors, function(values, rows) mean(values[rows]), R = 100000)
ends <- boot.ci(drawn, conf = 0.9, type = c("perc", "basic", "bca"), L = empinf(drawn, type = "jack"))

values <- list(
    auc.delong = ci.auc(curve(given$a), conf.level = 0.9, method = "delong")[c(1, 3)],
    delong.p = test$p.value,
    delong.interval = test$conf.int,
    mae.percentile = ends$percent[4:5],
    mae.basic = ends$basic[4:5],
    mae.bca = ends$bca[4:5]
)
writeLines(c(
    sprintf("# Made by test_set_r.R with pROC %s, boot %s", packageVersion("pROC"), packageVersion("boot")),
    paste(names(values), sapply(values, function(numbers) paste(sprintf("%.17g", numbers), collapse = " ")))
), "tests/reference/test_set_r.txt")
