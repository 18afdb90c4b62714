# A doubly robust mean with its sandwich error, written for speed in R.
#
#   Rscript benches/peers/doubly_robust.R FILE [glm]
#
# FILE has numeric covariates and a partly missing y. Prints the estimate, its standard error and
# the seconds spent after reading. With `glm`, prints the seconds of glm's response model alone.

#' @param x numeric matrix: an intercept and the covariates.
#' @param y numeric vector, NA where missing.
#' @return numeric(2): the augmented inverse probability weighted mean and its standard error.
doubly_robust <- function(x, y) {
  seen <- !is.na(y)
  chance <- glm.fit(x, as.numeric(seen), family = binomial())$fitted.values
  complete <- x[seen, ]
  predicted <- drop(x %*% lm.fit(complete, y[seen])$coefficients)
  residual <- ifelse(seen, y - predicted, 0)
  terms <- predicted + residual / chance
  by_response <- solve(crossprod(x * sqrt(chance * (1 - chance))), crossprod(x, residual * (1 - 1 / chance)))
  by_outcome <- solve(crossprod(complete), crossprod(x, 1 - seen / chance))
  influence <- terms - mean(terms) + (seen - chance) * drop(x %*% by_response) + residual * drop(x %*% by_outcome)
  c(mean(terms), sqrt(sum(influence^2)) / length(y))
}

arguments <- commandArgs(trailingOnly = TRUE)
data <- data.table::fread(arguments[1], nThread = parallel::detectCores())
if (length(arguments) > 1) {
  cat(system.time(glm(!is.na(y) ~ ., binomial, data))[["elapsed"]], "\n")
} else {
  seconds <- system.time(result <- doubly_robust(cbind(1, as.matrix(data[, !"y"])), data$y))[["elapsed"]]
  cat(format(result, digits = 15), seconds, "\n")
}
