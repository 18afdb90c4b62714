# Writes tests/fixtures/questions: a synthetic cohort with nothing missing, and what lm, glm and quantile make of it.
# Run from the repository's root: Rscript tests/reference/formulas.R

library(splines)
set.seed(15)
size <- 400
rows <- data.frame(age = round(stats::runif(size, 20, 80)), sex = sample(c("f", "m"), size, TRUE))
rows$g <- sample(1:4, size, TRUE)
rows$site <- sample(c("a", "b", "c"), size, TRUE)
rows$site[1:4] <- "rare"
rows$ht <- round(stats::rnorm(size, 170, 9), 1)
rows$wt <- round(exp(stats::rnorm(size, 4.3, 0.15)), 1)
rows$crp <- round(exp(stats::rnorm(size, 0.01 * rows$age, 0.8)), 2)
rows$years <- round(stats::runif(size, 0.5, 9), 2)
rows$y <- round(exp(1 + 0.3 * log(rows$crp) + sin(rows$age / 15) / 2 + stats::rnorm(size, 0, 0.4)), 3)
rows$ill <- stats::rbinom(size, 1, stats::plogis(0.03 * rows$age + 0.4 * log(rows$crp) - 2.5)) * (rows$site != "rare")
rows$falls <- stats::rnbinom(size, 2, mu = rows$years * exp(0.02 * rows$age - 2))
utils::write.csv(rows, "tests/fixtures/questions/cohort.csv", row.names = FALSE, quote = FALSE)

families <- list(linear = stats::gaussian(), logistic = stats::binomial(), poisson = stats::poisson())
families[["risk-ratio"]] <- stats::poisson()
fitted <- function(family, formula, data = rows) {
  control <- list(epsilon = 1e-14, maxit = 100)
  fit <- stats::glm(stats::as.formula(formula), families[[family]], data, control = control)
  errors <- sqrt(diag(sandwich::vcovHC(fit, type = "HC0")))
  data.frame(family, formula, estimate = unname(stats::coef(fit)), se = unname(errors))
}
regressions <- rbind(
  fitted("linear", "log(y) ~ log(crp) + ns(age, 3) + sqrt(wt) + factor(g)"),
  fitted("linear", "y ~ poly(age, 3) + I(wt/(ht/100)^2) + cut(crp, c(0, 1, 3, Inf)) + offset(years)"),
  fitted("linear", "y ~ sex * ns(age, knots = c(35, 60), Boundary.knots = c(25, 75)) + scale(ht)"),
  fitted("linear", "I(y - crp) ~ (sex + g + crp)^2 + poly(wt, 2, raw = TRUE) + I(site == 'b') + ns(log(years), 1)"),
  fitted("linear", "ill ~ . - site - y - falls"),
  fitted("logistic", "I(y > 4) ~ log2(crp):age + cut(age, c(20, 40, 60, 80), right = FALSE, include.lowest = TRUE)"),
  fitted("risk-ratio", "ill ~ sex + age + I(age^2) + log(crp)"),
  fitted("poisson", "falls ~ age * sex + factor(g) + offset(log(years))"),
  # The limit that glm runs towards, when the rare level with no events is in the data.
  fitted("logistic", "ill ~ site + age", rows[rows$site != "rare", ])
)
utils::write.csv(regressions, "tests/fixtures/questions/regressions.csv", row.names = FALSE)

shares <- c(0.1, 0.5, 0.75)
cat("quantiles of y:", sprintf("%.9f", stats::quantile(rows$y, shares)), "\n")
cat("of age by sex:", sprintf("%.9f", unlist(tapply(rows$age, rows$sex, stats::quantile, 0.35))), "\n")
