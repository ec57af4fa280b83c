# Writes tails.tsv: logarithms of tail probabilities by R.
rows <- list()
add <- function(law, a, b = 0, c = 0, d = 0, ln_p) rows[[length(rows) + 1]] <<- data.frame(law, a, b, c, d, ln_p)
for (z in c(-3, 0, 0.5, 6, 29, 31, 200)) add("normal", z, ln_p = pnorm(z, lower.tail = FALSE, log.p = TRUE))
for (x in c(0.01, 3, 90, 5000)) for (df in c(1, 2.5, 100)) {
  add("chi_square", x, df, ln_p = pchisq(x, df, lower.tail = FALSE, log.p = TRUE))
  add("student", x, df, ln_p = log(2) + pt(-x, df, log.p = TRUE))
  add("f", x, df, 570, ln_p = pf(x, df, 570, lower.tail = FALSE, log.p = TRUE))
  add("poisson", round(df), x, ln_p = ppois(round(df) - 1, x, lower.tail = FALSE, log.p = TRUE))
}
for (hits in c(0, 1, 3, 13, 39)) add("fisher", hits, 16853, 39, 1351, phyper(hits - 1, 39, 16814, 1351, FALSE, TRUE))
for (hits in c(100, 200, 1400)) add("fisher", hits, 13778, 1680, 1500, phyper(hits - 1, 1680, 12098, 1500, FALSE, TRUE))
write.table(do.call(rbind, rows), "tails.tsv", sep = "\t", quote = FALSE, row.names = FALSE)
