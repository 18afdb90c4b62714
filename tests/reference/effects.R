# Writes tests/fixtures/effects/cohort.csv, and prints the values held by tests/it/questions/effects/reference.rs.
# Run from the repository's root: Rscript tests/reference/effects.R
# Each estimator is one system of estimating equations. It is solved by Newton's method, and its standard errors
# are the sandwich with a numerical derivative.

set.seed(15)
size <- 300
age <- round(rnorm(size), 2)
site <- sample(c("a", "b", "c"), size, replace = TRUE)
first <- rbinom(size, 1, plogis(-0.2 + 0.6 * age + 0.5 * (site == "b")))
marker <- round(0.5 * age + 0.6 * first + rnorm(size), 2)
second <- rbinom(size, 1, plogis(-0.5 + 0.6 * marker + 0.7 * first))
dose <- findInterval(0.7 * age + rlogis(size), c(-1, 0.4))
y <- round(9 + age + 0.4 * age^2 + first * (1 + 0.5 * age) + 0.6 * marker + second + rnorm(size), 2)
event <- rbinom(size, 1, plogis(-0.4 + 0.7 * age + 0.8 * first))
gappy <- ifelse(runif(size) < plogis(1.4 - 0.5 * age - 0.5 * first), y, NA)
cohort <- data.frame(age, site, first, marker, second, dose, y, event, gappy)
write.csv(cohort, "tests/fixtures/effects/cohort.csv", row.names = FALSE, quote = FALSE)

# `equations` takes a list of the blocks in `sizes` to a row of terms for each person. The block `means` is last,
# and `report` takes it to the terms that are printed.
solve_stacked <- function(name, equations, sizes, report = compared) {
  blocks <- factor(rep(names(sizes), sizes), names(sizes))
  terms <- function(at) equations(split(at, blocks))
  slope <- function(of, at) {
    sapply(seq_along(at), function(j) {
      step <- replace(numeric(length(at)), j, 1e-5)
      (of(at + step) - of(at - step)) / 2e-5
    })
  }
  totals <- function(at) colSums(terms(at))
  at <- numeric(length(blocks))
  for (round in 1:25) at <- at - solve(slope(totals, at), totals(at))
  means <- blocks == "means"
  influence <- (terms(at) %*% t(solve(slope(totals, at))))[, means] %*% t(slope(report, at[means]))
  cat(name, "\n", sprintf("[%.9f, %.9f],", report(at[means]), sqrt(colSums(influence^2))), "\n")
}
compared <- function(means) c(means, means[-1] - means[1], log(means[-1] / means[1]))

x <- model.matrix(~ age + I(age^2) + site)
width <- ncol(x)
arms <- cbind(1 - first, first)
chance <- function(columns, coefficients) c(plogis(columns %*% coefficients))
own_chance <- function(treated, chance) ifelse(treated == 1, chance, 1 - chance)
less <- function(values, means) sweep(values, 2, means)

for (outcome in c("y", "event")) {
  value <- cohort[[outcome]]
  link <- if (outcome == "y") identity else plogis
  solve_stacked(paste(outcome, "ipw"), function(p) {
    e <- chance(x, p$e)
    cbind(x * (first - e), arms / own_chance(first, e) * less(cbind(value, value), p$means))
  }, c(e = width, means = 2))
  for (method in c("regression", "dr")) {
    solve_stacked(paste(outcome, method), function(p) {
      e <- chance(x, p$e)
      mu <- link(x %*% matrix(p$mu, width))
      residuals <- arms * (value - mu)
      b <- mu + (method == "dr") * residuals / own_chance(first, e)
      cbind(x * (first - e), x * residuals[, 1], x * residuals[, 2], less(b, p$means))
    }, c(e = width, mu = 2 * width, means = 2))
  }
}

# Each level is fitted against the commonest, which is the last.
stopifnot(which.max(table(dose)) == 3)
doses <- outer(dose, 0:2, "==")
solve_stacked("three arms, dr", function(p) {
  log_odds <- x %*% matrix(p$e, width)
  e <- cbind(exp(log_odds), 1) / (1 + rowSums(exp(log_odds)))
  against <- (doses[, 1:2] | doses[, 3]) * (doses[, 1:2] - plogis(log_odds))
  mu <- x %*% matrix(p$mu, width)
  residuals <- doses * (y - mu)
  models <- lapply(asplit(cbind(against, residuals), 2), function(residual) x * c(residual))
  cbind(do.call(cbind, models), less(mu + residuals / e, p$means))
}, c(e = 2 * width, mu = 3 * width, means = 3))

# The treatment model is fitted on all rows, and the response model has the treatment and the same terms.
seen <- !is.na(gappy)
solve_stacked("missing outcome, ipw", function(p) {
  e <- chance(x, p$e)
  response <- chance(cbind(x, first), p$response)
  weight <- seen / response / own_chance(first, e)
  cbind(x * (first - e), cbind(x, first) * (seen - response), arms * weight * less(cbind(y, y), p$means))
}, c(e = width, response = width + 1, means = 2))

# The histories are 00, 01, 10 and 11.
histories <- outer(2 * first + second, 0:3, "==")
solve_stacked("two visits", function(p) {
  early <- cbind(1, age)
  late <- cbind(1, age, marker, first)
  e <- cbind(chance(early, p$early), chance(late, p$late))
  weight <- 1 / own_chance(first, e[, 1]) / own_chance(second, e[, 2])
  cbind(early * (first - e[, 1]), late * (second - e[, 2]), histories * weight * less(matrix(y, size, 4), p$means))
}, c(early = 2, late = 4, means = 4), function(m) {
  c(m[1], m[4], (m[3] + m[4] - m[1] - m[2]) / 2, (m[2] + m[4] - m[1] - m[3]) / 2, m[4] - m[1], log(m[4] / m[1]))
})
