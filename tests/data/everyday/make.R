# Draws a small study and stores what limma and R's own tests make of it. Run it in this folder.
suppressMessages({library(limma); library(edgeR)})
set.seed(1)
genes <- sprintf("g%03d", 1:240)
clinical <- data.frame(
  sample = sprintf("s%02d", 1:36), arm = rep(c("b", "a", "c"), each = 12), litter = sprintf("L%02d", 1:12),
  sex = sample(c("f", "m"), 36, TRUE), age = round(rnorm(36, 60, 9)), grade = sample(c("I", "II", "III"), 36, TRUE)
)
level <- runif(240, 3.5, 11)
signal <- outer(rnorm(240) * (runif(240) < 0.3), clinical$arm == "a") + outer(rnorm(240, 0, 0.02), clinical$age - 60)
logs <- round(level + signal + matrix(rnorm(240 * 36), 240) * (0.2 + 2 / level) * sqrt(6 / rchisq(240, 6)), 2)
counts <- matrix(rnbinom(240 * 36, mu = 2^(level + 3 + signal) * rep(runif(36, 0.4, 2), each = 240), size = 3 + level * runif(240)), 240)
logs[sample(length(logs), 150)] <- NA
dimnames(logs) <- dimnames(counts) <- list(genes, clinical$sample)
save <- function(table, name) {
  numbers <- sapply(table, is.double)
  table[numbers] <- signif(table[numbers], 7)
  write.table(table, if (endsWith(name, ".gz")) gzfile(name) else name, sep = "\t", quote = FALSE, row.names = FALSE)
}
save(clinical, "clinical.tsv")
save(data.frame(gene = genes, logs), "logs.tsv.gz")
save(data.frame(gene = genes, counts), "counts.tsv.gz")

clinical$arm <- relevel(factor(clinical$arm), "b")
two <- clinical$arm != "c"
trend <- function(formula, rows) eBayes(lmFit(logs[, rows], model.matrix(formula, droplevels(clinical[rows, ]))), trend = TRUE)
voomed <- function(formula, rows) {
  design <- model.matrix(formula, droplevels(clinical[rows, ]))
  eBayes(lmFit(voom(calcNormFactors(DGEList(counts))[, rows], design), design))
}
answers <- data.frame(gene = genes)
add <- function(name, fit) answers[paste0(name, c("_log_fc", "_t", "_p"))] <<- list(fit$coef[, "arma"], fit$t[, "arma"], fit$p.value[, "arma"])
add("adjusted", trend(~ arm + age + sex, two))
add("paired", trend(~ arm + litter, two))
add("voom", voomed(~ arm + age, two))
add("three", three <- trend(~arm, TRUE))
answers$three_log_fc_c <- three$coef[, "armc"]
answers$three_f <- topTable(three, coef = 2:3, number = Inf, sort.by = "none")$F
crossed <- trend(~ arm * sex, two)
answers$crossed_p <- crossed$p.value[, "arma:sexm"]
answers$crossed_log_fc_m <- crossed$coef[, "arma"] + crossed$coef[, "arma:sexm"]
answers$complete <- as.integer(rowSums(is.na(logs)) == 0)
save(answers, "limma.tsv.gz")

with(clinical, save(data.frame(
  kruskal = kruskal.test(age, arm)$p.value,
  wilcoxon = wilcox.test(age ~ sex, exact = FALSE, correct = FALSE)$p.value,
  fisher = fisher.test(table(sex, age > 60))$p.value,
  chi_square = chisq.test(rep(sex, 3), rep(grade, 3))$p.value,
  spearman = cor(logs[which(answers$complete == 1)[1], ], age, method = "spearman"),
  gene = genes[which(answers$complete == 1)[1]]
), "tests.tsv"))
