# Writes a made-up study of two groups, and its DISCERN scores by glmnet. Run it in this folder.
library(glmnet)
set.seed(1)
sizes <- c(case = 60, control = 35)
lambdas <- c(case = 0.08, control = 0.15)
regulators <- sprintf("REG%02d", 1:40)
targets <- sprintf("TARGET%02d", 1:30)

# Each target follows three regulators. The first ten follow other ones in the cases.
wiring <- replicate(30, sample(40, 3))
rewired <- cbind(replicate(10, sample(40, 3)), wiring[, 11:30])
draw <- function(n, wiring) {
  x <- matrix(rnorm(n * 40), n) + 0.6 * rnorm(n)
  y <- apply(wiring, 2, function(chosen) x[, chosen] %*% c(0.9, -0.7, 0.5) + rnorm(n, sd = 0.7))
  matrix(round(8 + cbind(x, y), 3), n, dimnames = list(NULL, c(regulators, targets)))
}
groups <- list(case = draw(sizes["case"], rewired), control = draw(sizes["control"], wiring))

standardise <- function(values) apply(values, 2, function(x) (x - mean(x)) / sqrt(mean((x - mean(x))^2)))
z <- lapply(groups, standardise)
score <- function(gene) {
  others <- setdiff(regulators, gene)
  weights <- sapply(names(z), function(group) {
    fit <- glmnet(z[[group]][, others], z[[group]][, gene], lambda = lambdas[group],
                  standardize = FALSE, intercept = FALSE, thresh = 1e-14)
    as.numeric(fit$beta)
  })
  error <- function(tested, trained) mean((z[[tested]][, gene] - z[[tested]][, others] %*% weights[, trained])^2)
  d0 <- error("case", "control") + error("control", "case")
  data.frame(gene, d0, score = d0 / (error("case", "case") + error("control", "control")))
}

write <- function(table, name) write.table(table, name, sep = "\t", quote = FALSE, row.names = FALSE)
values <- t(do.call(rbind, groups))
colnames(values) <- sprintf("S%02d", seq_len(sum(sizes)))
write(data.frame(gene = rownames(values), values), "expression.tsv")
write(data.frame(sample = colnames(values), group = rep(names(sizes), sizes)), "clinical.tsv")
writeLines(regulators, "regulators.txt")
write(format(do.call(rbind, lapply(rownames(values), score)), digits = 8, trim = TRUE, justify = "none"), "scores.tsv")
