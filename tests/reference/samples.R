# Writes the two synthetic samples of docs/designs.md.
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
