# Lists what lacuna asks about the data sets of R packages, for docs/validation.md.
# Usage: Rscript benches/questions.R LACUNA PACKAGE...
#
# The figures there are from these packages of Debian's: AER, Amelia, boot, brglm2, carData,
# cluster, coin, datasets, effects, emmeans, Epi, epitools, flexmix, geepack, ggplot2, glmmTMB, gnm,
# gss, HSAUR3, ipred, jomo, KMsurv, lattice, lavaan, lme4, lmtest, locfit, MASS, MatchIt, metadat,
# mi, mice, mitml, mlbench, mlmRev, modeldata, msm, multcomp, nlme, ordinal, pan, plm, pscl, psych,
# quantreg, robustbase, rpart, sandwich, sem, sm, sn, survey, survival, TH.data, tidyr, timereg,
# vcd, vcdExtra, VGAM.
#
# A language model judged the questions from the names. It counted doubtful ones as false, and text
# among numbers, such as 3+, as true. The false ones are about these data sets: Cars93,
# dat.bangertdrowns2004, dat.mccurdy2020, fir, grants_test, hospital, motor, mpg, painters, Soils,
# studentratings, table2.

arguments <- commandArgs(trailingOnly = TRUE)
file <- tempfile(fileext = ".csv")

tables_of <- function(package) {
  items <- utils::data(package = package)$results[, "Item"]
  found <- new.env()
  suppressWarnings(utils::data(list = unique(gsub(".*\\(|\\)", "", items)), package = package, envir = found))
  is_flat <- function(it) is.data.frame(it) && all(vapply(it, function(column) is.atomic(column), TRUE))
  Filter(function(it) is_flat(it) && nrow(it) >= 10 && ncol(it) >= 2, as.list(found, sorted = TRUE))
}

questions_about <- function(table) {
  utils::write.csv(as.data.frame(table), file, row.names = FALSE)
  described <- jsonlite::fromJSON(system2(arguments[1], c("describe", file, "--json"), stdout = TRUE))
  codes <- grep("--missing|--sas-zeros|ticked boxes", described$columns$reason, value = TRUE)
  c(described$questions$message, codes)
}

counts <- c(files = 0, questioned = 0)
for (package in arguments[-1]) {
  tables <- tables_of(package)
  for (name in names(tables)) {
    asked <- questions_about(tables[[name]])
    counts <- counts + c(1, length(asked) > 0)
    cat(sprintf("%s::%s: %s\n", package, name, sub(";.*", "", asked)), sep = "")
  }
}
print(counts)
