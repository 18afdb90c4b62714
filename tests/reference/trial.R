# Writes tests/fixtures/questions/trial.csv, and prints the values in tests/it/questions/trials/reference.rs.
# Run from the project's root.
library(nlme)

set.seed(7)
people <- 60
arm <- rep(c("placebo", "low", "high"), length.out = people)
base <- round(rnorm(people, 20, 4))
noise <- matrix(rnorm(people * 4), people) %*% chol(0.7^abs(outer(1:4, 1:4, "-")) * outer(2:5, 2:5))
score <- round(0.6 * base + outer(c(placebo = 0, low = -0.7, high = -1.5)[arm], 1:4) + noise + 12, 1)
for (visit in 2:4) {
  leaves <- is.na(score[, visit - 1]) | runif(people) < plogis(-2 + 0.2 * (score[, visit - 1] - 22))
  score[leaves, visit] <- NA
}
score[cbind(c(2, 3, 5, 8, 9, 12, 14), c(1, 2, 2, 3, 1, 1, 1))] <- NA
score[c(3, 9), 4] <- NA
score[c(11, 13), ] <- NA
long <- data.frame(id = seq_len(people), week = rep(1:4, each = people), arm, base, score = c(score))
write.csv(long[order(long$id), ], "tests/fixtures/questions/trial.csv", row.names = FALSE, quote = FALSE)
long$arm <- factor(long$arm, c("placebo", "high", "low"))
long$visit <- factor(long$week)
design <- model.matrix(~ arm + base, long[seq_len(people), ])

mmrm <- function(rows) {
  fit <- gls(
    score ~ 0 + visit + visit:arm + visit:base, na.omit(rows),
    correlation = corSymm(form = ~ week | id), weights = varIdent(form = ~ 1 | visit),
    control = glsControl(tolerance = 1e-10, msTol = 1e-12, msMaxIter = 500, apVar = FALSE)
  )
  whole <- names(which(table(na.omit(rows)$id) == 4))[1]
  list(fit = fit, beta = matrix(coef(fit), 4), sigma = unclass(getVarCov(fit, individual = whole)))
}

# The mean of the `wanted` visits given the `known` ones.
conditional <- function(y, mu, sigma, wanted, known) {
  if (length(known) == 0) {
    return(mu[wanted])
  }
  mu[wanted] + sigma[wanted, known, drop = FALSE] %*% solve(sigma[known, known], y[known] - mu[known])
}

completed <- function(person, model, assumed) {
  y <- score[person, ]
  own <- c(model$beta %*% design[person, ])
  reference <- c(model$beta %*% (design[person, ] * c(1, 0, 0, 1)))
  last <- max(0, which(!is.na(y)))
  before <- seq_len(last)
  after <- setdiff(1:4, before)
  gaps <- before[is.na(y[before])]
  y[gaps] <- conditional(y, own, model$sigma, gaps, setdiff(before, gaps))
  reached <- if (last > 0) own[last] - reference[last] else 0
  mu <- switch(assumed,
    jump = c(own[before], reference[after]),
    copy = reference,
    increments = c(own[before], reference[after] + reached)
  )
  y[after] <- conditional(y, mu, model$sigma, after, before)
  y
}

# High against placebo at weeks 3 and 4, under each assumption.
analysed <- function(kept) {
  model <- mmrm(long[long$id %in% kept, ])
  sapply(c("jump", "copy", "increments"), function(assumed) {
    filled <- t(sapply(kept, completed, model, assumed))
    lm.fit(design[kept, ], filled[, 3:4])$coefficients["armhigh", ]
  })
}

# The restricted deviance at a covariance's lower triangle, and the variance of high against placebo at week 4.
restricted <- function(cells) {
  sigma <- matrix(0, 4, 4)
  sigma[lower.tri(sigma, TRUE)] <- cells
  sigma <- sigma + t(sigma) - diag(diag(sigma))
  y <- c(t(score))
  seen <- !is.na(y)
  x <- (design %x% diag(4))[seen, ]
  precision <- solve((diag(people) %x% sigma)[seen, seen])
  errors <- solve(t(x) %*% precision %*% x)
  residual <- y[seen] - x %*% errors %*% t(x) %*% precision %*% y[seen]
  logs <- determinant(precision)$modulus + determinant(errors)$modulus
  c(t(residual) %*% precision %*% residual - logs, errors[8, 8])
}

model <- mmrm(long)
print(summary(model$fit)$tTable[c(4, 8, 12, 16), 1:2], digits = 8)
cells <- model$sigma[lower.tri(model$sigma, TRUE)]
slopes <- apply(diag(1e-4, 10), 1, function(by) (restricted(cells + by) - restricted(cells - by))[2] / 2e-4)
information <- optimHess(cells, function(at) restricted(at)[1] / 2)
cat("Satterthwaite:", 2 * restricted(cells)[2]^2 / c(slopes %*% solve(information, slopes)), "\n")
print(analysed(seq_len(people)), digits = 8)
left_out <- sapply(seq_len(people), function(person) analysed(setdiff(seq_len(people), person)))
print(matrix(sqrt(apply(left_out, 1, var) * (people - 1)^2 / people), 2), digits = 8)
