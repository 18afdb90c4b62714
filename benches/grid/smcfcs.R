# Prints the seconds that smcfcs takes for so many imputations and their Cox models, and the mean slope of x1.
# Usage: Rscript smcfcs.R FILE IMPUTATIONS
library(survival)
arguments <- commandArgs(trailingOnly = TRUE)
cohort <- read.csv(arguments[1], stringsAsFactors = TRUE)
cohort$x2 <- as.numeric(cohort$x2 == "yes")
formula <- "Surv(time, died) ~ x1 + x0 + x2 + x3"
methods <- c("norm", "norm", "logreg", rep("", ncol(cohort) - 3))
set.seed(1)
time <- system.time({
  progress <- utils::capture.output(
    copies <- suppressWarnings(smcfcs::smcfcs(cohort, "coxph", formula, methods, m = as.integer(arguments[2])))
  )
  slopes <- sapply(copies$impDatasets, function(copy) stats::coef(coxph(stats::as.formula(formula), copy))[[1]])
})
cat(time[["elapsed"]], mean(slopes), "\n")
