# Prints the seconds that Amelia takes for 20 imputations of the file.
suppressMessages(library(Amelia))
cohort <- read.csv(commandArgs(trailingOnly = TRUE)[1], stringsAsFactors = TRUE)
where <- function(test) names(Filter(test, cohort))
scales <- where(function(column) is.numeric(column) && length(unique(column)) <= 6)
set.seed(1)
time <- system.time(fit <- amelia(cohort, m = 20, noms = where(is.factor), ords = scales, p2s = 0))
stopifnot(fit$code == 1)
cat(time[["elapsed"]], "\n")
