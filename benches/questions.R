# Lists what lacuna asks about the data sets of R packages, for docs/validation.md.
# Usage: Rscript benches/questions.R LACUNA PACKAGE...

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
