# Milliseconds per gene for glmnet: lasso.R FILE SAMPLES LAMBDA, on the targets and regulators that lasso.py wrote.
suppressMessages(library(glmnet))
arguments <- commandArgs(TRUE)
values <- matrix(readBin(arguments[1], "double", file.size(arguments[1]) / 8), nrow = as.integer(arguments[2]))
targets <- 1:100
x <- values[, -targets]
fit <- function(gene) glmnet(x, values[, gene], lambda = as.numeric(arguments[3]), standardize = FALSE, intercept = FALSE)
invisible(fit(1))
cat(1000 * sum(system.time(for (gene in targets) fit(gene))[1:2]) / length(targets), "\n")
