# Milliseconds per gene for ten-fold cv.glmnet on a study's tumours: sparrow.R STUDY REGULATORS GENES
suppressMessages(library(glmnet))
arguments <- commandArgs(TRUE)
clinical <- read.delim(file.path(arguments[1], "clinical.tsv"))
lines <- readLines(file.path(arguments[1], "expression.tsv.gz"))[-1]
is_regulator <- sub("\t.*", "", lines) %in% read.delim(arguments[2])$symbol
tumours <- function(lines) scale(t(read.delim(text = lines, header = FALSE, row.names = 1))[clinical$group == "tumour", ])
set.seed(1)
x <- tumours(lines[is_regulator])
y <- tumours(sample(lines[!is_regulator], as.integer(arguments[3])))
invisible(glmnet(x, y[, 1], nlambda = 3))
cat(1000 * sum(system.time(for (gene in seq_len(ncol(y))) cv.glmnet(x, y[, gene], nfolds = 10))[1:2]) / ncol(y), "\n")
