# Writes the synthetic samples of docs/survey.md, docs/trial.md and docs/survival.md.
# Run from the repository's root: Rscript tests/reference/samples.R

set.seed(1)
school <- rep(1:24, sample(15:40, 24, replace = TRUE))
size <- length(school)
region <- (school - 1) %/% 8 + 1
ses <- round(stats::rnorm(24, 0, 0.5)[school] + stats::rnorm(size), 2)
score <- round(50 + 4 * ses + stats::rnorm(24, 0, 4)[school] + stats::rnorm(size, 0, 8), 1)
score[stats::runif(size) < stats::plogis(-1.3 - 0.8 * ses)] <- NA
sex <- sample(c("f", "m"), size, replace = TRUE)
pupils <- data.frame(pupil = seq_len(size), school, stratum = region, pw = c(12.5, 20, 31.25)[region], sex, ses, score)
utils::write.csv(pupils, "sample-data/schools.csv", row.names = FALSE, quote = FALSE)

person <- function(id) {
  arm <- c("placebo", "drug")[id %% 2 + 1]
  week <- c(0, 2, 6, 12)
  pain <- round(60 + stats::rnorm(1, 0, 10) - week * (0.5 + (arm == "drug")) + stats::rnorm(4, 0, 6))
  stays <- cumprod(c(1, stats::runif(3) > stats::plogis(-2 + 0.06 * (pain[1:3] - 60))))
  data.frame(id, arm, week, pain)[stays == 1, ]
}
utils::write.csv(do.call(rbind, lapply(1:160, person)), "sample-data/pain_long.csv", row.names = FALSE, quote = FALSE)

size <- 600
patients <- data.frame(id = seq_len(size), therapy = sample(c("control", "new"), size, replace = TRUE))
patients$age <- round(stats::rnorm(size, 62, 10))
patients$grade <- sample(1:3, size, replace = TRUE)
patients$marker <- round(exp(stats::rnorm(size, 2 + 0.3 * patients$grade, 0.8)), 1)
hazard <- with(patients, 0.6^(therapy == "new") * exp(0.02 * (age - 62) + 0.5 * log(marker) + 0.3 * grade) / 450)
relapse <- stats::rexp(size, hazard)
seen <- stats::runif(size, 24, 96)
patients$months <- ceiling(10 * pmin(relapse, seen)) / 10
patients$relapsed <- as.integer(relapse <= seen)
patients$marker[stats::runif(size) < ifelse(patients$relapsed & patients$months < 24, 0.45, 0.15)] <- NA
patients$grade[stats::runif(size) < stats::plogis(0.04 * (patients$age - 62) - 2)] <- NA
utils::write.csv(patients, "sample-data/relapse.csv", row.names = FALSE, quote = FALSE)
