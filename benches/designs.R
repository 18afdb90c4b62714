# Times lacuna against survey and mice on a stratified sample of clusters, from the file to the estimate.
# Usage: Rscript benches/designs.R LACUNA

lacuna <- commandArgs(trailingOnly = TRUE)[1]
file <- tempfile(fileext = ".csv")
invisible(loadNamespace("survey"))

draw <- function(rows, gaps) {
  psu <- sort(sample(200, rows, replace = TRUE))
  data <- data.frame(psu, stratum = (psu - 1) %/% 10, pw = round(stats::runif(rows, 1, 5), 2))
  for (name in c("a", "b", "c", "d")) data[[name]] <- round(stats::rnorm(200, 0, 0.5)[psu] + stats::rnorm(rows), 3)
  data$y <- round(data$a + data$b + stats::rnorm(200)[psu] + stats::rnorm(rows), 3)
  for (name in gaps) data[[name]][stats::runif(rows) < stats::plogis(data$a - 1.5)] <- NA
  data.table::fwrite(data, file)
}
design_of <- function(data) survey::svydesign(~psu, strata = ~stratum, weights = ~pw, data = data)
complete_rows <- function() survey::svyglm(y ~ a + b, design_of(data.table::fread(file)))
imputed <- function() {
  data <- data.table::fread(file, data.table = FALSE)
  copies <- mitools::imputationList(mice::complete(mice::mice(data, m = 5, printFlag = FALSE), "all"))
  mitools::MIcombine(lapply(design_of(copies)$designs, function(design) survey::svyglm(y ~ a + b, design)))
}
own <- function() {
  flags <- "--regress y~a+b --cluster psu --strata stratum --weights pw --json"
  stopifnot(system2(lacuna, c("estimate", file, flags), stdout = FALSE) == 0)
}
seconds <- function(work) stats::median(replicate(3, system.time(work())[["elapsed"]]))
compare <- function(rows, gaps, peer) {
  draw(rows, gaps)
  both <- c(seconds(own), seconds(peer))
  cat(sprintf("%d rows, gaps in %d: lacuna %.3f s, R %.3f s, %.1f times\n", rows, length(gaps), both[1], both[2],
              both[2] / both[1]))
}

set.seed(1)
for (rows in c(10000, 1000000)) compare(rows, character(), complete_rows)
for (rows in c(5000, 50000)) compare(rows, c("b", "c", "y"), imputed)
