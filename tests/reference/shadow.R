# Prints the reference values held by tests/it/self_censoring/reference.rs.
# Run from the repository's root: Rscript tests/reference/shadow.R
# Each estimator is one system of estimating equations, with linear bases. It is solved by Newton's method, and
# its standard error is the sandwich with a numerical derivative.

options(digits = 11)

# `equations` takes the parameters to a row of terms for each person. The last two are gamma and the mean.
solve_stacked <- function(equations, start) {
  slope <- function(at) {
    sapply(seq_along(at), function(j) {
      step <- replace(numeric(length(at)), j, 1e-5)
      colSums(equations(at + step) - equations(at - step)) / 2e-5
    })
  }
  at <- start
  for (round in 1:30) at <- at - solve(slope(at), colSums(equations(at)))
  influence <- equations(at) %*% t(solve(slope(at)))
  last <- length(at)
  c(gamma = at[last - 1], mean = at[last], se = sqrt(sum(influence[, last]^2)))
}

# The terms of the tilted logistic equation, and the odds of being missing in the rows that are seen.
# The tilt is centred between the quartiles.
tilted <- function(basis, seen, y, theta, gamma) {
  rest <- drop(basis %*% theta)
  odds <- seen * exp(rest + gamma * (y - mean(quantile(y[seen], c(0.25, 0.75), type = 1))))
  list(terms = basis * ((!seen) - odds) / (1 + exp(rest)), odds = odds)
}

by_shadow <- function(x, z, y) {
  seen <- !is.na(y)
  y[!seen] <- 0
  causes <- cbind(1, scale(x))
  all <- cbind(causes, scale(z))
  solve_stacked(function(p) {
    fit <- tilted(causes, seen, y, p[1:2], p[8])
    shadow <- drop(causes %*% p[3:4])
    value <- drop(all %*% p[5:7])
    cbind(
      fit$terms, causes * fit$odds * (all[, 3] - shadow), all * fit$odds * (y - value),
      (!seen) * (shadow - all[, 3]), ifelse(seen, y, value) - p[9]
    )
  }, c(-1, rep(0, 3), mean(y[seen]), 0, 0, 0, mean(y[seen])))
}

by_instrument <- function(x, z, y) {
  seen <- !is.na(y)
  y[!seen] <- 0
  given <- cbind(1, scale(x))
  all <- cbind(given, scale(z))
  solve_stacked(function(p) {
    fit <- tilted(all, seen, y, p[1:3], p[9])
    lever <- all[, 3] - drop(given %*% p[4:5])
    value <- drop(all %*% p[6:8])
    stand_in <- ifelse(seen, y, value) + fit$odds * (y - value)
    cbind(fit$terms, given * lever, all * fit$odds * (y - value), lever * stand_in, stand_in - p[10])
  }, c(-1, 0, -1, 0, 0, mean(y[seen]), 0, 0, 0, mean(y[seen])))
}

income <- read.csv("sample-data/income.csv")
print(by_shadow(income$age, income$rent, income$income))
# Simulated: a voucher is offered at random, and heavy drinkers answer less often.
offer <- read.csv("tests/fixtures/estimate/incentive.csv")
print(by_instrument(offer$age, offer$voucher, offer$drinks))
