# Makes the cases in this folder and R's answers to them: Rscript make.R
# Needs survival, glmnet and maxstat.
suppressMessages({ library(survival); library(glmnet); library(maxstat) })
set.seed(1)
save <- function(table, name) write.table(table, name, sep = "\t", quote = FALSE, row.names = FALSE)
answers <- list()
keep <- function(name, values) answers[[name]] <<- paste(format(unname(c(values)), digits = 12, trim = TRUE), collapse = ",")

# Whole-number times give many ties, with events and censoring at time zero.
n <- 120
d <- data.frame(x = round(rnorm(n), 3), age = round(runif(n, 40, 85)), site = sample(0:2, n, TRUE),
                stage = sample(c("I", "II", "III"), n, TRUE, c(0.5, 0.3, 0.2)))
death <- 20 * rexp(n) / exp(0.5 * d$x + 0.02 * (d$age - 60) + 0.5 * (d$stage == "III") + 0.3 * d$site)
seen <- runif(n, 0, 50)
d$exact <- round(pmin(death, seen), 5)
d$time <- floor(d$exact)
d$event <- as.integer(death <= seen)
d$risk <- round(d$x, 1)
stopifnot(all(0:1 %in% d$event[d$time == 0]), !anyDuplicated(d$exact))
save(d, "patients.tsv")

tight <- coxph.control(eps = 1e-11, iter.max = 50)
cox <- function(name, formula, ties = "efron") {
  fit <- coxph(formula, d, ties = ties, control = tight, x = TRUE)
  keep(paste0(name, " log_hr"), coef(fit))
  keep(paste0(name, " se"), sqrt(diag(vcov(fit))))
  keep(paste0(name, " p"), summary(fit)$coefficients[, 5])
  keep(paste0(name, " log_likelihood"), fit$loglik[2])
  keep(paste0(name, " martingale"), residuals(fit)[1:10])
  keep(paste0(name, " zph"), cox.zph(fit)$table[, "p"])
  fit
}
invisible(cox("efron", Surv(time, event) ~ x + age + stage))
invisible(cox("breslow", Surv(time, event) ~ x + age + stage, "breslow"))
invisible(cox("strata", Surv(time, event) ~ x + age + stage + strata(site)))
invisible(cox("single", Surv(time, event) ~ scale(x) + strata(site)))
keep("schoenfeld", cox.zph(coxph(Surv(exact, event) ~ x + age, d, control = tight))$y[, 1])

p <- function(test) pchisq(test$chisq, length(test$n) - 1, lower.tail = FALSE)
keep("log-rank", c(p(survdiff(Surv(time, event) ~ stage, d)), p(survdiff(Surv(time, event) ~ stage + strata(site), d)),
                   p(survdiff(Surv(time, event) ~ stage, d[d$stage != "II", ]))))
curve <- survfit(Surv(time, event) ~ 1, d)
for (part in c("time", "surv", "lower", "upper")) keep(paste("curve", part), curve[[part]])
keep("medians", t(summary(survfit(Surv(time, event) ~ stage, d))$table[, c("median", "0.95LCL", "0.95UCL")]))

risk <- d$risk
by_risk <- coxph(Surv(time, event) ~ risk, d)
by_age <- coxph(Surv(time, event) ~ age, d)
stopifnot(coef(by_risk) > 0, coef(by_age) > 0)
both <- concordance(by_risk, by_age)
keep("concordance", c(both$concordance[1], sqrt(both$var[1, 1]), -diff(both$concordance), sqrt(c(1, -1) %*% both$var %*% c(1, -1))))
followed <- survfit(Surv(time, 1 - event) ~ 1, d)
weight <- (d$event & d$time <= 10) / stepfun(followed$time, c(1, followed$surv), right = TRUE)(d$time)
pairs <- outer(weight, d$time > 10)
keep("time auc", sum(pairs * (outer(risk, risk, ">") + outer(risk, risk, "==") / 2)) / sum(pairs))

for (score in c("x", "age")) {
  search <- function(...) maxstat.test(reformulate(score, "Surv(exact, event)"), d, smethod = "LogRank", ...)
  found <- search(pmethod = "Lau92")
  keep(paste("maxstat", score), c(found$estimate, found$statistic, found$p.value, search(pmethod = "Lau94")$p.value,
                                  search(pmethod = "condMC", B = 49999)$p.value))
}

# More genes than patients, and two unpenalised covariates.
genes <- round(scale(matrix(rnorm(n * 150), n) + 0.6 * rnorm(n) + outer(d$x, c(rep(0.8, 5), rep(0, 145)))), 2)
colnames(genes) <- sprintf("G%03d", 1:150)
fold <- sample(rep(1:5, length.out = n))
connection <- gzfile("genes.tsv.gz", "w")
save(data.frame(genes, fold), connection)
close(connection)
x <- cbind(d$age, d$stage == "III", genes)
# glmnet refuses times of zero, and scales penalty factors to a mean of 1.
y <- Surv(d$time + 1, d$event)
factors <- c(0, 0, rep(1, 150))
options <- list(x, y, family = "cox", alpha = 0.5, penalty.factor = factors, standardize = FALSE, thresh = 1e-13, maxit = 1e7)
largest <- do.call(glmnet, c(options, nlambda = 3, lambda.min.ratio = 0.5))$lambda[1] / mean(factors)
lambdas <- largest * 0.1^(0:19 / 19)
validated <- do.call(cv.glmnet, c(options, list(lambda = lambdas * mean(factors), foldid = fold)))
keep("glmnet lambdas", lambdas)
keep("glmnet deviance", validated$cvm)
for (at in c(5, 12, 20)) keep(paste("glmnet weights", at), validated$glmnet.fit$beta[, at])

save(data.frame(name = names(answers), values = unlist(answers)), "answers.tsv")
