# The elastic net for classes by glmnet, run to convergence, on the data of families.py. Run it in this folder.

library(glmnet)

table <- read.csv("../../data/tecator.csv")
fat <- table$fat
x <- as.matrix(table[, setdiff(names(table), c("sample", "grade", "fat"))])
x <- scale(x) * sqrt(nrow(x) / (nrow(x) - 1))

probabilities <- function(x, y, alpha, l1) {
  new <- seq_len(nrow(x)) %% 5 == 1
  family <- if (max(y) > 1) "multinomial" else "binomial"
  path <- exp(seq(log(1), log(alpha), length.out = 30))
  fit <- glmnet(x[!new, ], factor(y[!new]), family = family, alpha = l1, lambda = path, standardize = FALSE,
                control = list(thresh = 1e-17, maxit = 1e9))
  found <- drop(predict(fit, x[new, ], s = path[30], type = "response"))
  if (family == "binomial") rbind(1 - found, found) else t(found)
}

glmnet.control(fdev = 0, devmax = 1, pmin = 1e-15)
lines <- paste("# Made by glmnet.R with glmnet", packageVersion("glmnet"))
for (shape in c("tall", "wide")) {
  rows <- if (shape == "tall") seq_len(nrow(x)) else 1:60
  columns <- if (shape == "tall") seq(1, 100, 10) else 1:100
  targets <- list(two = as.integer(fat > 15), three = findInterval(fat, c(10, 25)))
  for (target in names(targets)) {
    for (model in c("enet", "lasso")) {
      found <- probabilities(x[rows, columns], targets[[target]][rows], 0.02, if (model == "enet") 0.5 else 1)
      lines <- c(lines, paste(paste(shape, model, target, sep = "."), paste(signif(found, 10), collapse = " ")))
    }
  }
}
writeLines(lines, "glmnet.txt")
