# Writes scores.tsv, fisher.tsv and statistics.tsv with R 4.2 and pROC. Run from this folder: Rscript statistics.R
suppressMessages(library(pROC))
set.seed(1)
save <- function(table, name) write.table(table, name, sep = "\t", quote = FALSE, row.names = FALSE)

positive <- rbinom(300, 1, 0.2)
tied <- round(rnorm(300) + 0.8 * positive)
smooth <- round(0.5 * tied + rnorm(300) + 0.1 * positive, 6)
save(data.frame(positive, tied, smooth), "scores.tsv")

values <- list()
curves <- list()
for (name in c("tied", "smooth")) {
  score <- get(name)
  curves[[name]] <- roc(positive, score, direction = "<", levels = 0:1)
  ks <- suppressWarnings(ks.test(score[positive == 1], score[positive == 0], alternative = "less", exact = FALSE))
  values[paste(name, c("low", "auc", "high", "ks_d", "ks_p"))] <- c(ci.auc(curves[[name]]), ks$statistic, ks$p.value)
  for (count in c(12, 49, 300)) {
    test <- suppressWarnings(wilcox.test(score[1:count]))
    values[paste(name, c("v", "v_p"), count)] <- c(test$statistic, test$p.value)
  }
}
values["delong_p"] <- roc.test(curves$tied, curves$smooth, method = "delong")$p.value
save(data.frame(name = names(values), value = unlist(values)), "statistics.tsv")

cases <- data.frame(
  hits = c(13, 0, 1, 5, 3, 40, 190, 1500),
  group = c(1351, 50, 500, 5, 10, 300, 200, 2000),
  set = c(39, 20, 200, 5, 6, 150, 200, 1700),
  universe = c(16853, 1000, 2000, 10, 20, 1200, 15000, 20000)
)
one_sided <- function(x, n, k, u) fisher.test(matrix(c(x, n - x, k - x, u - n - k + x), 2), alternative = "greater")$p.value
cases$p <- with(cases, mapply(one_sided, hits, group, set, universe))
cases$ln_p <- with(cases, phyper(hits - 1, set, universe - set, group, lower.tail = FALSE, log.p = TRUE))
save(cases, "fisher.tsv")
