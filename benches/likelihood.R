# Times mice and lavaan on a CSV file of numeric columns, and prints seconds.
#
#   Rscript benches/likelihood.R FILE
#
# If FILE does not exist, it is first made: 10,000 rows by 10 correlated normal columns, of which
# the last five miss about a fifth of their values, at random given the first five.

suppressPackageStartupMessages({
  library(mice)
  library(lavaan)
})

path <- commandArgs(trailingOnly = TRUE)[1]
if (!file.exists(path)) {
  set.seed(1)
  rows <- 10000
  values <- matrix(rnorm(rows * 10), rows) + 0.8 * rnorm(rows)
  for (column in 6:10) {
    values[runif(rows) < plogis(-1.5 + 0.5 * values[, column - 5]), column] <- NA
  }
  colnames(values) <- paste0("x", 1:10)
  write.csv(round(values, 6), path, row.names = FALSE)
}
data <- read.csv(path)

# Processor time, which other work on the machine does not inflate. Neither package uses threads.
seconds <- function(work) sum(system.time(work)[c("user.self", "sys.self")])

cat("mice", seconds(mice(data, m = 20, method = "norm", maxit = 10, seed = 1, printFlag = FALSE)), "\n")

# The model that lacuna fits: the incomplete columns, jointly normal given the complete ones.
incomplete <- names(data)[colSums(is.na(data)) > 0]
model <- paste(paste(incomplete, collapse = " + "), "~", paste(setdiff(names(data), incomplete), collapse = " + "))
cat("lavaan", seconds(sem(model, data, missing = "ml", information = "observed")), "\n")
