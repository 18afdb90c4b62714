# Prints the seconds that Amelia takes for 20 imputations of the file.
suppressMessages(library(Amelia))
cohort <- read.csv(commandArgs(trailingOnly = TRUE)[1], stringsAsFactors = TRUE)
of_kind <- function(kind) grep(kind, names(cohort), value = TRUE)
set.seed(1)
time <- system.time(fit <- amelia(cohort, m = 20, noms = of_kind("^class"), ords = of_kind("^ordered"), p2s = 0))
stopifnot(fit$code == 1)
cat(time[["elapsed"]], "\n")
