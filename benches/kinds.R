# Times each kind of question against R, from the file to the interval, and prints both answers.
# Usage, from the repository's root: Rscript benches/kinds.R LACUNA

lacuna <- commandArgs(trailingOnly = TRUE)[1]
library(survival)
library(splines)

saved <- function(rows) {
  file <- tempfile(fileext = ".csv")
  data.table::fwrite(rows, file, na = "NA", quote = FALSE)
  file
}
read <- function(file) as.data.frame(data.table::fread(file, stringsAsFactors = TRUE))
seconds <- function(work) stats::median(replicate(3, system.time(work())[["elapsed"]]))

race <- function(name, file, flags, in_r) {
  own <- function() system2(lacuna, c("estimate", file, shQuote(flags), "--json"), stdout = TRUE)
  theirs <- function() in_r(read(file))
  times <- c(seconds(own), seconds(theirs))
  cat(sprintf(
    "| %s | %.3f s | %.3f s | %.1f | %.4g | %.4g |\n",
    name, times[1], times[2], times[2] / times[1], jsonlite::fromJSON(own())$headline$estimate, theirs()
  ))
}

# The first slope of `fit`, pooled over twenty of mice's copies.
pooled <- function(rows, fit) {
  copies <- mice::complete(suppressWarnings(mice::mice(rows, m = 20, printFlag = FALSE, seed = 1)), "all")
  table <- summary(mice::pool(lapply(copies, fit)))
  table$estimate[table$term != "(Intercept)"][1]
}
with_errors <- function(fit) {
  sandwich::sandwich(fit)
  stats::coef(fit)[[2]]
}

cat("| question | lacuna | R | ratio | lacuna's estimate | R's |\n")
liver <- saved(survival::pbc[, -1])
cox <- "Surv(time, status == 2) ~ log(copper) + age + edema + log(bili) + log(chol)"
race("Cox, pbc", liver, c("--regress", cox), function(rows) {
  rows$died <- as.numeric(rows$status == 2)
  rows$hazard <- mice::nelsonaalen(rows, "time", "died")
  pooled(rows, function(copy) coxph(stats::as.formula(cox), copy))
})
curved <- "log(chol) ~ log(copper) + ns(age, 3) + factor(stage)"
race("logs and a spline, pbc", liver, c("--regress", curved), function(rows) {
  pooled(rows, function(copy) stats::lm(stats::as.formula(curved), copy))
})
smokers <- saved(read("sample-data/nhefs.csv")[, -1])
risks <- "death ~ qsmk + age + sex + sbp + income"
race("risk ratios, NHEFS", smokers, c("--regress", risks, "--family", "risk-ratio"), function(rows) {
  pooled(rows, function(copy) stats::glm(stats::as.formula(risks), stats::poisson(), copy))
})
confounders <- "sex + race + ns(age, 3) + factor(education) + smokeintensity + wt71 + income"
race("an effect, NHEFS", smokers, c("--effect", "wt82_71 ~ qsmk", "--adjust", confounders), function(rows) {
  pooled(rows, function(copy) {
    chance <- stats::fitted(stats::glm(stats::as.formula(paste("qsmk ~", confounders)), stats::binomial(), copy))
    stats::lm(wt82_71 ~ qsmk, copy, weights = 1 / abs(1 - copy$qsmk - chance))
  })
})
trial <- c("--subject", "id", "--visit", "week", "--reference", "arm=placebo", "--methods", "em")
race("MMRM, 160 people", "sample-data/pain_long.csv", c(trial, "--regress", "pain.12 ~ arm + pain.0"), function(rows) {
  rows$first <- stats::ave(rows$pain, rows$id, FUN = function(own) own[1])
  rows <- rows[rows$week > 0 & !is.na(rows$pain), ]
  rows$visit <- factor(rows$week)
  rows$drug <- as.numeric(rows$arm == "drug")
  fit <- nlme::gls(
    pain ~ 0 + visit + visit:(drug + first), rows,
    correlation = nlme::corSymm(form = ~ as.integer(visit) | id), weights = nlme::varIdent(form = ~ 1 | visit)
  )
  stats::coef(fit)[["visit12:drug"]]
})

set.seed(1)
size <- 500000
large <- data.frame(a = stats::rbinom(size, 1, 0.5), x = stats::rnorm(size), z = exp(stats::rnorm(size)))
risk <- exp(0.4 * large$a + 0.2 * large$x) / 6
large$time <- round(pmin(stats::rexp(size, risk), 5), 3)
large$died <- as.numeric(large$time < 5)
large <- saved(round(large, 4))
cox <- "Surv(time, died) ~ a + ns(x, 3) + log(z)"
race("Cox, 500,000 complete rows", large, c("--regress", cox), function(rows) {
  # With robust = TRUE, which lacuna's errors equal, it takes minutes.
  stats::coef(coxph(stats::as.formula(cox), rows))[[1]]
})
risks <- "died ~ a + ns(x, 3) + log(z)"
race("risk ratios, the same", large, c("--regress", risks, "--family", "risk-ratio"), function(rows) {
  with_errors(stats::glm(stats::as.formula(risks), stats::poisson(), rows))
})
race("survival by group, the same", large, c("--survival", "time,died", "--by", "a", "--at", "2"), function(rows) {
  diff(summary(survfit(Surv(time, died) ~ a, rows), times = 2)$surv)
})
race("a median, the same", large, c("--quantile", "z"), function(rows) {
  stats::coef(survey::svyquantile(~z, survey::svydesign(~1, data = rows, probs = rep(1, size)), 0.5))[[1]]
})
