# Times lacuna against a shadow-variable estimator written by hand, from the file to the interval.
# Usage: Rscript benches/shadow.R LACUNA

lacuna <- commandArgs(trailingOnly = TRUE)[1]
file <- tempfile(fileext = ".csv")
resamples <- 200

# The doubly robust mean with linear models: gamma makes the weighted shadow reproduce that of the silent.
by_hand <- function(data) {
  seen <- !is.na(data$income)
  causes <- cbind(1, data$age)
  value <- data$income[seen] - stats::median(data$income[seen])
  odds <- function(gamma) {
    tilt <- replace(rep(1, nrow(data)), seen, exp(gamma * value))
    fit <- stats::glm.fit(causes, !seen, tilt, family = stats::quasibinomial())
    (tilt * exp(fit$linear.predictors))[seen]
  }
  predicted <- function(basis, y, gamma) {
    basis[!seen, ] %*% stats::lm.wfit(basis[seen, ], y[seen], odds(gamma))$coefficients
  }
  gap <- function(gamma) sum(predicted(causes, data$rent, gamma) - data$rent[!seen])
  gamma <- stats::uniroot(gap, c(-0.2, 0.2), tol = 1e-6)$root
  mean(c(data$income[seen], predicted(cbind(causes, data$rent), data$income, gamma)))
}

own <- function(flags) system2(lacuna, c("estimate", file, "sample-data/income.dag", "--json", flags), stdout = TRUE)
seconds <- function(work) stats::median(replicate(3, system.time(work())[["elapsed"]]))

for (rows in c(2000, 200000)) {
  system2(lacuna, c("simulate sample-data/income-model.dag -n", format(rows, scientific = FALSE)), stdout = file)
  found <- jsonlite::fromJSON(own("--basis linear"))$headline
  stopifnot(abs(found$estimate - by_hand(data.table::fread(file))) < 0.01 * found$se)
  once <- seconds(function() by_hand(data.table::fread(file)))
  cat(sprintf(
    "%d rows: lacuna %.3f s; R %.3f s for the point alone, so about %.1f s with %d resamples\n",
    rows, seconds(function() own("")), once, once * (resamples + 1), resamples
  ))
}
