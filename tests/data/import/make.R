# Writes the inputs of the preparation tests, and what limma and sva make of them. Run in this folder.
set.seed(1)
write_matrix <- function(values, name) {
  write.table(data.frame(gene = rownames(values), signif(values, 9)), name, sep = "\t", quote = FALSE, row.names = FALSE)
}
named <- function(values) matrix(values, 60, dimnames = list(sprintf("MADEUP%02d", 1:60), sprintf("S%02d", 1:18)))

counts <- named(rnbinom(60 * 18, mu = outer(exp(runif(60, 1, 9)), runif(18, 0.5, 2)), size = 4))
write_matrix(counts, "counts.tsv")
write_matrix(limma::voom(counts)$E, "counts-voom.tsv")

batch <- rep(c("a", "b", "c"), c(5, 6, 7))
group <- c("normal", "tumour")[c(1, 1, 1, 2, 2, 1, 1, 2, 2, 2, 2, 1, 2, 2, 2, 2, 2, 2)]
write.table(data.frame(sample = colnames(counts), batch, group), "batches.tsv", sep = "\t", quote = FALSE, row.names = FALSE)
by_batch <- function(values) matrix(values, 60)[, factor(batch)]
values <- 8 + by_batch(rnorm(180)) + outer(rnorm(60), group == "tumour") + by_batch(runif(180, 0.3, 1.5)) * rnorm(60 * 18)
values <- named(round(values, 3))
values[1, batch == "a"] <- 7
design <- model.matrix(~group)
write_matrix(values, "batched.tsv")
write_matrix(sva::ComBat(values, batch, design), "batched-combat-group.tsv")
write_matrix(sva::ComBat(values, batch), "batched-combat.tsv")
values <- values[-1, ]
values[cbind(1:18, 18:1)] <- NA
write_matrix(values, "gaps.tsv")
write_matrix(sva::ComBat(values, batch, design), "gaps-combat-group.tsv")
