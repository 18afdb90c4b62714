# How often the 95% intervals of a Cox model hold a real cohort's own coefficients, in resamples of its complete rows.
# Usage: Rscript benches/hazards.R LACUNA [SAMPLES]

arguments <- commandArgs(trailingOnly = TRUE)
samples <- as.integer(c(arguments, 1000)[2])
library(survival)

# For each term, whether lacuna's interval and that of coxph(robust = TRUE) hold `truth`, and the ratio of their widths.
one_sample <- function(rows, formula, truth) {
  file <- tempfile(fileext = ".csv")
  on.exit(unlink(file))
  utils::write.csv(rows, file, row.names = FALSE)
  flags <- c("estimate", file, "--regress", shQuote(formula), "--methods", "dr", "--independent", "--json")
  output <- suppressWarnings(system2(arguments[1], flags, stdout = TRUE, stderr = FALSE))
  # A sample that gets a question about its data, or no estimate, is a miss.
  own <- if (is.null(attr(output, "status"))) jsonlite::fromJSON(output)$estimates else list(low = Inf, high = Inf)
  theirs <- stats::confint(coxph(stats::as.formula(formula), rows, robust = TRUE))
  cbind(
    own$low <= truth & truth <= own$high, theirs[, 1] <= truth & truth <= theirs[, 2],
    (own$high - own$low) / (theirs[, 2] - theirs[, 1])
  )
}

resample <- function(name, cohort, size, formula) {
  cohort <- stats::na.omit(cohort[all.vars(stats::as.formula(formula))])
  truth <- stats::coef(coxph(stats::as.formula(formula), cohort))
  found <- replicate(samples, one_sample(cohort[sample.int(nrow(cohort), size, TRUE), ], formula, truth))
  cat(sprintf(
    "| %s | %d | %s | %.1f%% | %.1f%% | %.2f |\n", name, size, names(truth),
    100 * rowMeans(found[, 1, ]), 100 * rowMeans(found[, 2, ]), apply(found[, 3, ], 1, stats::median, na.rm = TRUE)
  ), sep = "")
}

set.seed(1)
cat("| cohort | rows | term | lacuna covers | coxph covers | median ratio of widths |\n")
resample("pbc", pbc, 400, "Surv(time, status == 2) ~ age + log(bili) + albumin + edema + log(protime)")
resample("lung", lung, 200, "Surv(time, status) ~ age + sex + ph.ecog + wt.loss")
resample("rotterdam", rotterdam, 300, "Surv(dtime, death) ~ age + nodes + pgr + grade")
resample("flchain", flchain[flchain$futime > 0, ], 500, "Surv(futime, death) ~ age + sex + kappa + log(creatinine)")
resample("colon", colon[colon$etype == 2, ], 300, "Surv(time, status) ~ age + obstruct + nodes + extent")
resample("mgus2", mgus2, 300, "Surv(futime, death) ~ age + hgb + log(creat) + mspike")
