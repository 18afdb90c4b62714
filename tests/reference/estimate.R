# Prints the reference values held by tests/it/estimate, and by the unit tests of src/fit and src/question.
# Run from the repository's root: Rscript tests/reference/estimate.R
# Needs the packages sandwich and survey.

options(digits = 13, width = 120)
exact <- glm.control(epsilon = 1e-14, maxit = 100)
air <- read.csv("sample-data/airquality.csv")
trial <- read.csv("tests/fixtures/estimate/trial.csv", stringsAsFactors = TRUE)

report <- function(test, values) {
  cat("\n#", test, "\n")
  print(values)
}

# With R's default tolerance, the standard errors are those of the last iteration but one.
response <- glm(!is.na(Ozone) ~ Wind + Temp, binomial, air, control = exact)
report("odds_ratios_match_glm", coef(summary(response))[, 1:2])

with_hc0 <- function(fit) cbind(estimate = coef(fit), se = sqrt(diag(sandwich::vcovHC(fit, type = "HC0"))))
report("regressions_on_complete_data_match_lm_and_glm_with_hc0_errors", list(
  with_hc0(lm(y ~ age * arm + sex, trial)),
  with_hc0(lm(y ~ sex + sex:age, trial)),
  with_hc0(glm(cured ~ age + sex, binomial, trial, control = exact))
))

design <- survey::svydesign(ids = ~1, weights = ~w, data = trial)
report("weighted_means_match_survey", list(
  as.data.frame(survey::svymean(~y, design)),
  as.data.frame(survey::svymean(~v1, design, na.rm = TRUE)),
  survey::svyby(~y, ~sex, design, survey::svymean)
))

# Monotone dropout at v1, v2 and v3 (Bang and Robins, Biometrics 61, 2005). Gives each person's stand-in for v3
# under each method; their mean, or their regression on the baseline, is the estimate.
stand_ins <- function(data, baseline) {
  visits <- c("v1", "v2", "v3")
  history <- function(visit) c(baseline, visits[seq_len(visit - 1)])
  present <- cbind(TRUE, !is.na(data[visits]))
  weights <- matrix(1, nrow(data), 4)
  for (visit in 1:3) {
    data$stays <- present[, visit + 1]
    hazard <- glm(reformulate(history(visit), "stays"), binomial, data[present[, visit], ], control = exact)
    weights[, visit + 1] <- ifelse(data$stays, weights[, visit] / predict(hazard, data, type = "response"), 0)
  }
  backwards <- function(is_weighted, is_augmented) {
    data$expected <- data$v3
    residuals <- 0
    for (visit in 3:1) {
      stays <- present[, visit + 1]
      weight <- weights[, visit + 1]
      model <- reformulate(history(visit), "expected")
      fit <- do.call(lm, list(model, data[stays, ], weights = if (is_weighted) weight[stays]))
      fitted <- predict(fit, data)
      residuals <- residuals + ifelse(stays, weight * (data$expected - fitted), 0)
      data$expected <- fitted
    }
    data$expected + is_augmented * residuals
  }
  cbind(
    regression = backwards(FALSE, FALSE),
    ipw = ifelse(present[, 4], data$v3 * weights[, 4] / mean(weights[, 4]), 0),
    aipw = backwards(FALSE, TRUE),
    dr = backwards(TRUE, FALSE)
  )
}
report("dropout_matches_sequential_glm_and_lm", colMeans(stand_ins(trial, "y")))

small <- trial[trial$w < 3, ]
outcomes <- stand_ins(small, c("arm", "sex", "age", "y"))[, c("regression", "dr")]
report("a_small_trial_regresses_the_outcome_itself", coef(lm(outcomes ~ sex + y, small))["sexm", ])

report("a_tiny_group_gets_students_interval_and_a_lone_row_none", t.test(1:3)$conf.int[2])
report("wilson_matches_prop_test_in_r", prop.test(3, 20, correct = FALSE)$conf.int[1:2])
report("tails_and_adjustment_match_r", list(
  qnorm(0.975),
  pchisq(35.1061749071556, 14, lower.tail = FALSE),
  pf(3.2, 4, 14, lower.tail = FALSE),
  p.adjust(c(0.25, 0.0625, 0.125, 0.125), "holm")
))

report("quantiles_match_r", list(quantile(c(1, 2, 4, 8, 16), c(0, 0.025, 0.6, 0.975, 1))))

missing_ozone <- glm(is.na(Ozone) ~ Wind + Temp, binomial, air, control = exact)
wind <- c(coef(missing_ozone)["Wind"], confint.default(missing_ozone)["Wind", ])
report("an_odds_ratio_of_being_missing_is_for_a_round_step", exp(wind))
late_summer <- glm(Month > 6 ~ Wind * Temp, binomial, air, control = exact)
report("a_logistic_regression_states_its_steps", exp(coef(late_summer)))
