# Writes two made-up studies, and what R makes of them: Rscript make.R
# Needs edgeR and survival.
suppressMessages({ library(edgeR); library(survival) })
set.seed(1)
save <- function(table, name) write.table(table, name, sep = "\t", quote = FALSE, row.names = FALSE)
save_matrix <- function(values, name) save(data.frame(gene = rownames(values), values), name)
named <- function(values, genes) {
  matrix(values, genes, dimnames = list(sprintf("MADEUP%03d", 1:genes), sprintf("S%03d", 1:(length(values) / genes))))
}

# Counts of unequal depth, in which some genes are far higher in one group.
treated <- rep(c(FALSE, TRUE), 4)
means <- outer(exp(runif(400, -1, 7)), runif(8, 0.4, 2.5))
means[1:40, treated] <- 6 * means[1:40, treated]
counts <- named(rnbinom(400 * 8, mu = means, size = 8), 400)
save_matrix(counts, "counts.tsv")
libraries <- DGEList(counts, group = treated)
libraries <- calcNormFactors(libraries[filterByExpr(libraries), , keep.lib.sizes = FALSE])
save(data.frame(sample = colnames(counts), size = libraries$samples$lib.size, factor = libraries$samples$norm.factors),
     "libraries.tsv")
save_matrix(signif(voom(libraries)$E, 8), "voom.tsv")

# Two cohorts of tumours. The first gene goes with survival in one of them only.
n <- 120
d <- data.frame(sample = sprintf("S%03d", 1:n), cohort = rep(c("north", "south"), each = n / 2), arm = c("A", "B"),
                pair = rep(1:(n / 2), each = 2), age = round(rnorm(n, 60, 8)), stage = sample(c("I", "II", "III"), n, TRUE))
values <- named(round(8 + rnorm(12 * n) + outer(rnorm(12), d$age / 20) + outer(rnorm(12, 0, 0.4), d$arm == "A"), 3), 12)
death <- 40 * rexp(n) / exp((values[1, ] - mean(values[1, ])) * (d$cohort == "north"))
seen <- runif(n, 10, 100)
d$os_months <- round(pmin(death, seen), 1)
d$os_event <- as.integer(death <= seen)
save_matrix(values, "expression.tsv")
save(d, "clinical.tsv")

answer <- function(gene) {
  f_test <- function(formula) anova(lm(formula, cbind(d, gene)))["arm", "Pr(>F)"]
  # Expression is standardised within each cohort.
  cox <- function(formula, rows = TRUE) coxph(formula, cbind(d, gene = ave(gene, d$cohort, FUN = scale))[rows, ])
  by_cohort <- lapply(c("north", "south"), function(name) cox(Surv(os_months, os_event) ~ gene + age, d$cohort == name))
  difference <- diff(sapply(by_cohort, function(fit) coef(fit)[1]))
  variance <- sum(sapply(by_cohort, function(fit) vcov(fit)[1, 1]))
  full <- cox(Surv(os_months, os_event) ~ gene + age + strata(cohort))
  without <- cox(Surv(os_months, os_event) ~ age + strata(cohort))
  c(adjusted_p = f_test(gene ~ age + stage + arm), paired_p = f_test(gene ~ factor(pair) + arm),
    heterogeneity_p = unname(pchisq(difference^2 / variance, 1, lower.tail = FALSE)),
    wald_p = summary(full)$coefficients[1, 5],
    ratio_p = pchisq(2 * (full$loglik[2] - without$loglik[2]), 1, lower.tail = FALSE))
}
save_matrix(signif(t(apply(values, 1, answer)), 8), "answers.tsv")
