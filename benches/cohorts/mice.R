# Arguments: a CSV of samples numbered in its first column, and a formula. For each sample, prints the
# outcome's mean and the first slope, by mice with its defaults.

arguments <- commandArgs(trailingOnly = TRUE)
samples <- read.csv(arguments[1])
model <- as.formula(arguments[2])
is_binary <- vapply(samples[-1], function(column) all(column %in% c(0, 1, NA)), logical(1))
link <- if (is_binary[1]) binomial() else gaussian()

set.seed(1)
for (one in split(samples[-1], samples[[1]])) {
  one[is_binary] <- lapply(one[is_binary], factor)
  copies <- mice::complete(suppressWarnings(mice::mice(one, printFlag = FALSE)), "all")
  means <- vapply(copies, function(copy) mean(as.numeric(copy[[1]])) - is_binary[[1]], numeric(1))
  slopes <- vapply(copies, function(copy) coef(glm(model, link, copy))[[2]], numeric(1))
  cat(mean(means), mean(slopes), "\n")
}
