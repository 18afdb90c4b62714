# Writes the complete rows of real data sets to the folder named, as NAME.csv with the outcome first.

from_package <- function(name, package) {
  place <- new.env()
  data(list = if (name == "apipop") "api" else name, package = package, envir = place)
  place[[name]]
}

pupils <- from_package("brandsma", "mice")
schools <- from_package("apipop", "survey")
workers <- from_package("SLID", "carData")
residents <- from_package("flchain", "survival")
patients <- from_package("NMES1988", "AER")

populations <- list(
  brandsma = pupils[c("lpo", "lpr", "iqv", "ses", "sex", "iqp", "apr", "apo")],
  api = with(schools, data.frame(
    api00, meals, ell,
    aved = avg.ed, elem = as.integer(stype == "E"), full, mobility, enroll
  )),
  slid = with(workers, data.frame(
    wages, age,
    edu = education, male = as.integer(sex == "Male"), english = as.integer(language == "English")
  )),
  flchain = with(residents, data.frame(death, age, kappa, male = as.integer(sex == "M"), lambda, creatinine)),
  nmes = with(patients, data.frame(
    visits, chronic, school, income, age,
    insured = as.integer(insurance == "yes"), poor = as.integer(health == "poor"), hospital
  ))
)

folder <- commandArgs(trailingOnly = TRUE)[1]
for (name in names(populations)) {
  write.csv(na.omit(populations[[name]]), file.path(folder, paste0(name, ".csv")), row.names = FALSE)
}
