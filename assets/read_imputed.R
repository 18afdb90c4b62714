# Written by `lacuna impute`. It reads the imputed data with lacuna's types, levels and reference levels:
#
#   source("this file")
#   imputed <- mice::as.mids(read_imputed("the CSV file"))
read_imputed <- function(file) {
  # In the CSV a value spelt NA has an underscore after it, which tells it from a missing one.
  text <- function(cells) sub("^(NA_*)_$", "\\1", cells)
  # The first level is the reference.
  categories <- function(levels) function(cells) droplevels(factor(text(cells), levels = levels))
  columns <- list(
    list(".imp", as.integer),
    list(".id", as.integer),
    COLUMNS
  )

  data <- utils::read.csv(file, colClasses = "character", check.names = FALSE, encoding = "UTF-8")
  known <- vapply(columns, function(column) column[[1]], "")
  for (place in seq_along(data)) {
    name <- names(data)[place]
    if (!name %in% known) stop("this script was not written for the column ", name)
    values <- columns[[match(name, known)]][[2]](data[[place]])
    if (any(is.na(values) != is.na(data[[place]]))) stop("this script was not written for the values of ", name)
    data[[place]] <- values
  }
  # As read.csv names them, since mice needs names that can stand in a formula.
  stats::setNames(data, make.names(names(data), unique = TRUE))
}
