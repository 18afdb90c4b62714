# Writes tests/fixtures/survival: a synthetic cohort, and what the packages survival and survey make of it.
# Run from the repository's root: Rscript tests/reference/survival.R

library(survival)

set.seed(15)
size <- 240
rows <- data.frame(clinic = rep(1:24, each = 10), x = round(stats::rnorm(size), 2))
rows$region <- (rows$clinic - 1) %/% 6
rows$arm <- sample(c("a", "b", "c"), size, TRUE)
frailty <- stats::rnorm(24, sd = 0.3)[rows$clinic]
death <- stats::rexp(size, 0.1 * exp(0.6 * rows$x + 0.5 * (rows$arm == "b") + frailty))
leaving <- stats::runif(size, 0, 25)
rows$time <- round(pmin(death, leaving), 4)
rows$month <- ceiling(rows$time)
rows$status <- ifelse(death <= leaving, 2, sample(0:1, size, TRUE))
rows$died <- as.integer(rows$status == 2)
rows$pw <- round(exp(stats::rnorm(size, 1, 0.5)), 2)
rows$n <- sample(1:4, size, TRUE)
# Nobody of the third kind dies.
rows$kind <- ifelse(rows$died == 0 & stats::runif(size) < 0.2, "r", sample(c("p", "q"), size, TRUE))
utils::write.csv(rows, "tests/fixtures/survival/cohort.csv", row.names = FALSE, quote = FALSE)

line <- function(settings, term, estimate, se) {
  data.frame(settings, term, estimate = unname(estimate), se = as.vector(se))
}
control <- coxph.control(eps = 1e-12, toler.chol = 1e-13, iter.max = 100)
terms <- c("x", "arm=b", "arm=c")
cox <- function(settings, fit, factor = 1, labels = terms) {
  kept <- seq_along(labels)
  line(settings, labels, stats::coef(fit)[kept], sqrt(factor * diag(stats::vcov(fit)))[kept])
}
tied <- Surv(month, died) ~ x + arm
repeated <- rows[rep(seq_len(size), rows$n), ]
design <- survey::svydesign(~clinic, strata = ~region, weights = ~pw, data = rows)
of_tied <- "regress=Surv(month, died) ~ x + arm"
of_design <- ";cluster=clinic;strata=region;weights=pw"
# A design's variance has n - 1 for its divisor, as in the package survey, and coxph's has n.
unbiased <- size / (size - 1)
models <- rbind(
  cox(
    "regress=Surv(time, status == 2) ~ x + arm",
    coxph(Surv(time, status == 2) ~ x + arm, rows, robust = TRUE, control = control)
  ),
  cox(of_tied, coxph(tied, rows, robust = TRUE, control = control)),
  cox(paste0(of_tied, ";weights=pw"), coxph(tied, rows, weights = pw, robust = TRUE, control = control), unbiased),
  cox(paste0(of_tied, ";counts=n"), coxph(tied, repeated, robust = TRUE, control = control)),
  cox(paste0(of_tied, ";cluster=clinic"), coxph(tied, rows, cluster = clinic, control = control), 24 / 23),
  cox(paste0(of_tied, of_design), survey::svycoxph(tied, design, control = control)),
  cox(paste0(of_tied, ";where=x>-1"), coxph(tied, rows[rows$x > -1, ], robust = TRUE, control = control)),
  cox(
    "regress=Surv(month, died) ~ x * arm",
    coxph(Surv(month, died) ~ x * arm, rows, robust = TRUE, control = control),
    labels = c(terms, "x:arm=b", "x:arm=c")
  ),
  cox(
    "regress=Surv(month, died) ~ x + kind",
    suppressWarnings(coxph(Surv(month, died) ~ x + kind, rows, robust = TRUE, control = control)),
    labels = c("x", "kind=q")
  )
)

times <- c(3, 7.5)
labels <- paste(rep(c("a", "b", "c"), each = 2), "at", times)
shares <- function(settings, fit, factor = 1, own = labels) {
  found <- summary(fit, times = times)
  line(settings, own, found$surv, sqrt(factor) * found$std.err)
}
by_arm <- Surv(month, died) ~ arm
of_arms <- "survival=month,died;at=3,7.5;by=arm"
# svykm's own errors are those of the Nelson-Aalen curve, so these come from the jackknife's limit.
in_design <- function(arm, time) {
  share <- function(weights) {
    own <- rows$arm == arm
    summary(survfit(Surv(month, died) ~ 1, rows[own, ], weights = weights[own]), times = time)$surv
  }
  slope <- function(clinic) {
    step <- 1e-5 * (rows$clinic == clinic)
    (share(rows$pw * (1 + step)) - share(rows$pw * (1 - step))) / 2e-5
  }
  totals <- data.frame(slope = sapply(1:24, slope), region = (0:23) %/% 6, one = 1)
  se <- survey::SE(survey::svytotal(~slope, survey::svydesign(~1, strata = ~region, weights = ~one, data = totals)))
  curve <- survey::svykm(by_arm, design)[[arm]]
  line(paste0(of_arms, of_design), paste(arm, "at", time), curve$surv[max(which(curve$time <= time))], se)
}
plain <- shares(of_arms, survfit(by_arm, rows))
curves <- rbind(
  shares("survival=time,status==2;at=3,7.5", survfit(Surv(time, died) ~ 1, rows), own = paste("at", times)),
  plain,
  line(of_arms, "b - a at 3", plain$estimate[3] - plain$estimate[1], sqrt(plain$se[3]^2 + plain$se[1]^2)),
  shares(paste0(of_arms, ";counts=n"), survfit(by_arm, repeated)),
  shares(paste0(of_arms, ";weights=pw"), survfit(by_arm, rows, weights = pw, robust = TRUE), unbiased),
  do.call(rbind, Map(in_design, rep(c("a", "b", "c"), each = 2), times))
)
utils::write.csv(rbind(models, curves), "tests/fixtures/survival/in_r.csv", row.names = FALSE)

whole <- survfit(Surv(time, died) ~ 1, rows[rows$arm == "b", ])
steps <- data.frame(time = whole$time, survival = whole$surv)[whole$n.event > 0, ]
utils::write.csv(steps, "tests/fixtures/survival/curve_in_r.csv", row.names = FALSE)
