# Writes the SPSS, SAS and R files of tests/fixtures/formats. Run it from the root of the project.
# It needs haven, readr, data.table and bit64. All the data are synthetic.
invisible(Sys.setlocale("LC_ALL", "C.UTF-8"))
setwd("tests/fixtures/formats")
set.seed(1)
spss <- haven::labelled_spss

# One table in every format, each with its own ways of saying "missing".
n <- 60
survey <- data.frame(
  age = sample(20:80, n, replace = TRUE),
  smoke = factor(sample(c("no", "yes"), n, replace = TRUE)),
  town = sample(c("Bern", "Gen\u00e8ve", "Z\u00fcrich"), n, replace = TRUE),
  sick = rbinom(n, 1, 0.5),
  score = round(rnorm(n, 50, 10), 1),
  seen = as.Date("2025-01-01") + sample(300, n)
)
survey$score[seq(3, n, by = 5)] <- NA
survey$smoke[c(4, 31)] <- NA
write.csv(survey, "survey.csv", row.names = FALSE, quote = FALSE)
lost <- is.na(survey$score)

coded <- survey
coded$score <- spss(replace(survey$score, lost, c(-9, -8, 999)), c(refused = -9), 999, c(-Inf, -1))
smoke <- as.numeric(survey$smoke)
coded$smoke <- spss(replace(smoke, is.na(smoke), 9), c(no = 1, yes = 2, "no answer" = 9), 9)
haven::write_sav(coded, "survey.sav", compress = "byte")
haven::write_sav(coded, "survey-plain.sav", compress = "none")
haven::write_sav(coded, "survey.zsav", compress = "zsav")
saveRDS(coded, "survey-haven.rds")

tagged <- survey
tagged$score[lost] <- c(NA, haven::tagged_na("A", "Z"))
tagged$smoke <- ifelse(is.na(smoke), "", as.character(survey$smoke))
haven::write_sas(tagged, "survey.sas7bdat")
haven::write_xpt(tagged, "survey-5.xpt", version = 5, name = "SURVEY")
haven::write_xpt(tagged, "survey-8.xpt", version = 8, name = "SURVEY")

saveRDS(survey, "survey.rds")
saveRDS(survey, "survey-plain.rds", compress = FALSE, version = 2)
saveRDS(readr::read_csv("survey.csv", show_col_types = FALSE), "survey-readr.rds")
save(survey, file = "survey-bzip2.rda", compress = "bzip2")
save(survey, file = "survey-xz.rda", compress = "xz")

# What only some formats can hold.
codes <- data.frame(
  arm = spss(c("p", "d", "x", "p", "d", "p"), c(placebo = "p", drug = "d", lost = "x"), "x"),
  pain = spss(c(0, 1, 2, 3, 1, 2), c("0" = 1, "1" = 2, "2" = 3), 0),
  zip = c("02134", "02134", "10001", "10001", "02134", "10001"),
  woke = hms::hms(hours = c(6, 7, NA, 8, 6.5, 7)),
  at = as.POSIXct("2025-03-01 08:30:00", tz = "UTC") + c(0, 1, NA, 3, 4, 5) * 86400
)
haven::write_sav(codes, "codes.sav")
saveRDS(codes, "codes.rds")
haven::write_xpt(haven::zap_labels(codes), "codes.xpt", version = 5, name = "CODES")
haven::write_sav(data.frame(change = spss(c(-(1:250) / 8, 1:50), na_range = c(-Inf, 0))), "range.sav")

classes <- data.frame(
  dose = factor(c("high", "none", "low"), levels = c("none", "low", "unused", "high")),
  grade = factor(c(30, 1, 20), levels = c(30, 20, 1)),
  visit = 1:3,
  rank = c(3, 2, 1),
  site = as.character(11:13),
  done = c(TRUE, NA, FALSE),
  count = bit64::as.integer64(c("5000000000", NA, "-7")),
  stay = as.difftime(c(1, 2.5, NA), units = "days"),
  town = iconv(c("K\u00f6ln", "Bonn", "K\u00f6ln"), "UTF-8", "latin1"),
  twice = c(1.5, 2.5, 3.5),
  twice = c(4.5, 5.5, 6.5),
  check.names = FALSE
)
classes$scaled <- scale(c(1, 2, 3))
classes$both <- cbind(1:3, 4:6)
classes$tags <- list(1, 2:3, "a")
attr(classes, "formula") <- rank ~ visit | dose
saveRDS(classes, "classes.rds", compress = FALSE)

# R wraps a sorted vector, and spells numbers as text only when asked.
wrapped <- data.frame(level = sort(c(2.5, 0.5, 1.5)), group = factor(as.character(c(7L, 5L, 7L))))
saveRDS(wrapped, "wrapped.rds")

sites <- data.table::data.table(site = c("a", "b"), beds = c(10, 20))
note <- "not a table"
save(note, sites, survey, file = "several.RData")
twice <- compiler::cmpfun(function(x) 2 * x)
save(survey, twice, file = "compiled.RData")
saveRDS(1:10, "vector.rds")
