# CPU seconds of limma, as JSON: voom.R COUNTS EXPRESSION CLINICAL. Reading, filtering and TMM are not timed.
suppressMessages({ library(limma); library(edgeR) })
arguments <- commandArgs(TRUE)
read <- function(path) as.matrix(read.delim(path, row.names = 1, check.names = FALSE))
counts <- calcNormFactors(DGEList(read(arguments[1])))
logs <- read(arguments[2])
design <- model.matrix(~group, read.delim(arguments[3], row.names = 1)[colnames(logs), ])
seconds <- function(work) sum(system.time(topTable(work, coef = 2, number = Inf))[c("user.self", "sys.self")])
cat(sprintf(
  '{"voom": %f, "trend": %f}\n',
  seconds(eBayes(lmFit(voom(counts, design), design))), seconds(eBayes(lmFit(logs, design), trend = TRUE))
))
