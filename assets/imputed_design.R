
# The rows have a sampling design, which lm and mice::pool would ignore. This keeps it:
#
#   mitools::MIcombine(with(imputed_design("the CSV file"), survey::svyglm(y ~ x)))
imputed_design <- function(file) {
  data <- read_imputed(file)
  copies <- mitools::imputationList(split(data, data$.imp)[-1])
  column <- function(name, otherwise = NULL) if (is.null(name)) otherwise else stats::reformulate(make.names(name))
  named <- list(DESIGN)
  survey::svydesign(
    ids = column(named$cluster, ~1), strata = column(named$strata), weights = column(named$weights, ~1),
    nest = TRUE, data = copies
  )
}
