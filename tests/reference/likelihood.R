# The values from R that tests/it/likelihood holds, under the name of the test that holds them.
# Run from the project's root, with lavaan 0.6-14 and mice 3.15.0. It takes about a minute.

options(digits = 15)
air <- read.csv("sample-data/airquality.csv")
four <- air[c("Ozone", "Solar.R", "Wind", "Temp")]

show <- function(test, ...) {
  cat("\n==", test, "\n")
  for (value in list(...)) print(value)
}

# Free means and covariances, by maximum likelihood on all that was observed.
normal_fit <- function(data) {
  pairs <- combn(names(data), 2)
  model <- paste(pairs[1, ], "~~", pairs[2, ], collapse = "\n")
  suppressWarnings(lavaan::sem(model, data, missing = "ml", information = "observed"))
}

fit <- normal_fit(four)
estimates <- lavaan::parameterEstimates(fit)
show(
  "the_normal_fit_of_airquality_matches_lavaan",
  as.data.frame(estimates)[estimates$op == "~1", c("lhs", "est", "se")],
  unclass(lavaan::fitted(fit)$cov)
)

response <- glm(!is.na(Ozone) ~ Wind + Temp, binomial, air, control = list(epsilon = 1e-15, maxit = 100))
show("a_score_of_numbers_is_in_the_datas_units", c(lavaan = lavaan::logLik(fit), glm = logLik(response)))

fit <- suppressWarnings(
  lavaan::sem("Ozone ~ Solar.R + Wind + Temp", four, missing = "ml", fixed.x = FALSE, information = "observed")
)
estimates <- as.data.frame(lavaan::parameterEstimates(fit))
show("a_regression_by_em_matches_lavaan", estimates[estimates$lhs == "Ozone" & estimates$op != "~~", 1:5])

pooled <- function(method, copies, sweeps) {
  imputed <- mice::mice(four, m = copies, method = method, maxit = sweeps, seed = 1, printFlag = FALSE)
  terms <- mice::pool(with(imputed, lm(Ozone ~ Solar.R + Wind + Temp)))$pooled
  data.frame(term = terms$term, estimate = terms$estimate, se = sqrt(terms$t), error = sqrt(terms$b / copies))
}
show("the_posterior_of_a_regression_agrees_with_normal_imputation_in_mice", pooled("norm", 200, 10))
show("a_pooled_regression_agrees_with_mice", pooled("pmm", 500, 5))

rubin <- function(n, k) {
  one <- mice::pool.scalar(c(10.2, 11.1, 9.8, 10.7, 10.4), c(0.81, 0.92, 0.77, 0.88, 0.85), n = n, k = k)
  c(total = one$t, freedom = one$df, information = one$fmi, low = one$qbar - qt(0.975, one$df) * sqrt(one$t))
}
show("rubins_rules_match_mice", rubin(30, 2), rubin(Inf, 1))

# Little's statistic sums each pattern's distance from the fitted means.
moments <- lavaan::fitted(normal_fit(air))
patterns <- split(air, apply(is.na(air), 1, paste, collapse = ""))
distances <- sapply(patterns, function(rows) {
  seen <- names(rows)[!is.na(rows[1, ])]
  c(nrow(rows) * mahalanobis(colMeans(rows[seen]), moments$mean[seen], moments$cov[seen, seen]), length(seen))
})
statistic <- sum(distances[1, ])
freedom <- sum(distances[2, ]) - ncol(air)
show("littles_test_matches_naniar", c(statistic, freedom, pchisq(statistic, freedom, lower.tail = FALSE)))
