# Reference values from independent programs. Run in this folder.
suppressMessages({ library(MASS); library(glmnet); library(WGCNA) })
save <- function(table, name) write.table(table, name, sep = "\t", quote = FALSE, row.names = FALSE)
x <- scale(t(as.matrix(read.delim("expression.tsv.gz", row.names = 1))))
n <- nrow(x)
set.seed(1)

# Least squares and Huber regression, with outliers and a covariate.
cases <- fits <- NULL
for (case in 1:8) {
  size <- c(12, 30, 30, 60)[(case - 1) %% 4 + 1]
  d <- data.frame(case, x = round(rnorm(size, 8), 3), covariate = rep(0:1, length.out = size))
  d$y <- round(-0.4 * d$x + 0.5 * d$covariate + 0.5 * rt(size, if (case > 4) 1.5 else 4), 3)
  plain <- coef(summary(lm(y ~ x + covariate, d)))["x", ]
  robust <- coef(summary(suppressWarnings(rlm(y ~ x + covariate, d))))["x", ]
  cases <- rbind(cases, d)
  fits <- rbind(fits, data.frame(slope = plain[1], se = plain[2], p = plain[4], huber_slope = robust[1], huber_se = robust[2]))
}
save(cases, "regression-cases.tsv")
save(fits, "regression.tsv")

# The soft threshold, with every gene a regulator, which is the case that the package covers.
powers <- c(1:10, 12, 14, 16, 18, 20)
invisible(capture.output(soft <- suppressWarnings(pickSoftThreshold(x, powerVector = powers))))
save(with(soft$fitIndices, data.frame(power = Power, r2 = SFT.R.sq, slope, chosen = soft$powerEstimate, mean_k = mean.k.)), "wgcna.tsv")

# Both lassos on the whole grid, with sample i in fold i mod 10.
z <- x * sqrt(n / (n - 1))
save(do.call(rbind, lapply(151:210, function(gene) {
  largest <- max(abs(crossprod(z[, 1:150], z[, gene]))) / n
  grid <- largest * 0.01^(0:99 / 99)
  cv <- cv.glmnet(z[, 1:150], z[, gene], lambda = grid, foldid = (0:(n - 1)) %% 10 + 1, thresh = 1e-12)
  chosen <- function(lambda) paste(which(abs(coef(cv, s = lambda)[-1]) > 1e-9), collapse = ",")
  data.frame(target = colnames(x)[gene], lasso1 = chosen(cv$lambda.min), lasso2 = chosen(cv$lambda.1se))
})), "lasso.tsv")

# The random-effects test on the first 20 regulators, from the eigenvalues.
w <- z[, 1:20]
e <- eigen(crossprod(w), symmetric = TRUE)$values
degrees <- sum(e^2)^2 / sum(e^4)
q <- colSums(crossprod(w, x[, 151:210])^2)
save(data.frame(ln_p = pchisq(degrees + (q - sum(e)) * sqrt(degrees / sum(e^2)), degrees, lower.tail = FALSE, log.p = TRUE)), "random-effects.tsv")

# Dose-response curves: the least error that a bounded quasi-Newton search finds from many starts.
dose <- log10(c(3.3e-9, 1e-8, 3.3e-8, 1e-7, 3.3e-7, 1e-6, 3.3e-6, 1e-5))
sigmoid <- function(p) p[1] + (p[2] - p[1]) / (1 + 10^(p[3] * (dose - p[4])))
save(do.call(rbind, lapply(1:40, function(curve) {
  v <- round(sigmoid(c(runif(1, 0, 0.4), 1, runif(1, 0.4, 3), runif(1, -8.3, -5.2))) + rnorm(8, 0, 0.04), 3)
  error <- min(sapply(dose, function(start) {
    optim(c(0.1, 1, 1, start), function(p) sum((v - sigmoid(p))^2), method = "L-BFGS-B", control = list(factr = 1e3, maxit = 1000),
          lower = c(0, 0, 0.1, dose[1] - 1), upper = c(1.5, 1.5, 10, dose[8] + 1))$value
  }))
  data.frame(viability = paste(v, collapse = ","), error)
})), "curves.tsv")
