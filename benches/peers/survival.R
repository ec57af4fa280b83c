# CPU seconds of R's survival and glmnet, as JSON: survival.R screen|net EXPRESSION CLINICAL
suppressMessages({ library(survival); library(glmnet) })
arguments <- commandArgs(TRUE)
clinical <- read.delim(arguments[3], row.names = 1)
clinical <- clinical[clinical$group == "tumour" & !is.na(clinical$os_days), ]
if (arguments[1] == "net") clinical <- clinical[clinical$part == "train", ]
x <- scale(t(read.delim(arguments[2], row.names = 1, check.names = FALSE, nrows = 2000)[, rownames(clinical)]))
# glmnet refuses times of zero; a shift changes no fit.
y <- Surv(clinical$os_days + 1, clinical$os_event)
control <- coxph.control()
set.seed(1)
time <- system.time(if (arguments[1] == "screen") {
  for (gene in seq_len(ncol(x))) coxph.fit(x[, gene, drop = FALSE], y, NULL, NULL, NULL, control, NULL, "efron", NULL, resid = FALSE)
} else {
  fit <- cv.glmnet(x, y, family = "cox", alpha = 0.5, nfolds = 10, standardize = FALSE)
})
cat(sprintf('{"seconds": %f, "genes": %d}\n', time[["user.self"]] + time[["sys.self"]], ncol(x)))
