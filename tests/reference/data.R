# The order of levels in tests/it/data/columns.rs. R must be built with ICU, as most builds are.
invisible(Sys.setlocale("LC_ALL", "C.UTF-8"))
icuSetCollate(locale = "en_US")
print(levels(factor(c("b", "Zoo", ">6m", "A", "20-39", "<6m", "\u00c9cole", "eel", "100+", "b"))))
print(levels(factor(c("AA", "Aa", "aa", "Aa"))))
