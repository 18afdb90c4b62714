# What dagitty makes of each syntax case: the `nodes`, `edges` and `reserialised` of its .expected.json file.
# Run from the repository's root, in a UTF-8 locale. It stops if a file holds anything else.

edge_keys <- function(from, arrow, to) {
  is_turned <- arrow == "<->" & from > to
  sort(paste(ifelse(is_turned, to, from), arrow, ifelse(is_turned, from, to)))
}

for (path in Sys.glob("tests/fixtures/graphs/dagitty/*.dag")) {
  graph <- dagitty::dagitty(readChar(path, file.size(path), useBytes = TRUE))
  found <- lapply(dagitty::edges(graph), as.character)
  edges <- edge_keys(found$v, found$e, found$w)
  cat(path, paste("nodes:", toString(names(graph))), paste("edges:", toString(edges)), graph, sep = "\n")

  held <- jsonlite::fromJSON(sub("[.]dag$", ".expected.json", path))
  stopifnot(
    setequal(names(graph), held$nodes$id),
    identical(edges, edge_keys(held$edges$from, held$edges$op, held$edges$to)),
    identical(as.character(graph), held$reserialised)
  )
}
