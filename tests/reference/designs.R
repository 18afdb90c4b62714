# Writes tests/fixtures/designs: a synthetic survey, and what the package survey makes of it.
# Run from the repository's root: Rscript tests/reference/designs.R

set.seed(13)
clusters <- data.frame(region = rep(1:6, c(2, 3, 4, 5, 6, 7)))
clusters$psu <- stats::ave(clusters$region, clusters$region, FUN = seq_along)
clusters$area <- seq_len(nrow(clusters))
clusters$effect <- stats::rnorm(nrow(clusters))
rows <- clusters[rep(clusters$area, sample(8:45, nrow(clusters), replace = TRUE)), ]
size <- nrow(rows)
rows$home <- stats::ave(rows$area, rows$area, FUN = function(own) (seq_along(own) + 2) %/% 3)
rows$pw <- round(rows$region * exp(stats::rnorm(size, 2, 0.4)), 2)
rows$x <- round(stats::rnorm(size, 0.5 * rows$effect), 3)
# Group c is absent from a third of the clusters, and from one whole stratum.
lacks_c <- rows$area %% 3 == 0 | rows$region == 1
rows$g <- ifelse(lacks_c, sample(c("a", "b"), size, TRUE), sample(c("a", "b", "c"), size, TRUE))
rows$y <- round(10 + rows$x + rows$effect + 0.3 * rows$region + (rows$g == "b") + stats::rnorm(size), 3)
rows$ill <- stats::rbinom(size, 1, stats::plogis(0.6 * rows$x + 0.5 * rows$effect - 0.5))
rows$gappy <- ifelse(stats::runif(size) < 0.2 | rows$area == 20, NA, rows$y)
rows$effect <- NULL
utils::write.csv(rows, "tests/fixtures/designs/survey.csv", row.names = FALSE, quote = FALSE)

rows$one <- 1
designs <- list(
  "strata=region weights=pw" = survey::svydesign(~1, strata = ~region, weights = ~pw, data = rows),
  "strata=region" = survey::svydesign(~1, strata = ~region, weights = ~one, data = rows),
  "cluster=area" = survey::svydesign(~area, weights = ~one, data = rows),
  "cluster=area weights=pw" = survey::svydesign(~ area + home, weights = ~pw, data = rows),
  "cluster=psu strata=region weights=pw" =
    survey::svydesign(~ psu + home, strata = ~region, weights = ~pw, nest = TRUE, data = rows)
)

line <- function(question, term, estimate, se, df) {
  data.frame(question, term, estimate = unname(estimate), se = as.vector(se), df)
}
mean_of <- function(question, formula, design, term = "mean") {
  found <- survey::svymean(formula, design)
  line(question, term, stats::coef(found), survey::SE(found), survey::degf(design))
}
model <- function(question, formula, design, terms, family = stats::gaussian()) {
  # With R's default tolerance, the standard errors are those of the last iteration but one.
  fit <- survey::svyglm(formula, design, family = family, control = stats::glm.control(1e-16, 100))
  line(question, terms, stats::coef(fit), survey::SE(fit), fit$df.residual)
}
answers <- function(design) {
  group <- function(level) design[design$variables$g %in% level, ]
  rbind(
    mean_of("mean=y", ~y, design),
    mean_of("mean=ill", ~ill, design),
    mean_of("mean=gappy", ~gappy, design[!is.na(design$variables$gappy), ]),
    mean_of("mean=y where=g=c", ~y, group("c")),
    mean_of("mean=y where=x>1", ~y, design[design$variables$x > 1, ]),
    mean_of("mean=y by=g", ~y, group("a"), "a"),
    mean_of("mean=y by=g", ~y, group("c"), "c"),
    model("mean=y by=g", y ~ g, group(c("a", "c")), c("", "c - a"))[2, ],
    model("regress=y~x+g", y ~ x + g, design, c("(Intercept)", "x", "g=b", "g=c")),
    model("regress=gappy~x where=g=c", gappy ~ x, group("c"), c("(Intercept)", "x")),
    model("regress=ill~x", ill ~ x, design, c("(Intercept)", "x"), stats::quasibinomial())
  )
}
found <- do.call(rbind, Map(function(name, design) cbind(design = name, answers(design)), names(designs), designs))
utils::write.csv(found, "tests/fixtures/designs/in_survey.csv", row.names = FALSE, quote = FALSE)
