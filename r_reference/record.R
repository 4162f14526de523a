# Records the split answers in golden/ again from the real trama.ml. Then `git diff` shows whether it has moved.
#
#   Rscript r_reference/record.R [golden]
#
# Needs trama.ml, jsonlite and tibble. A file is rewritten only if one of its answers changed.

here <- dirname(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
golden <- c(commandArgs(trailingOnly = TRUE), file.path(here, "..", "golden"))[[1]]
source(file.path(here, "reference.R"))
source(file.path(here, "engine.R"))
if (!has_trama()) stop('Only trama.ml may record: pak::pak("uaipedro/trama/collections/trama.ml")', call. = FALSE)

# R's own parser can be one bit off; the JSON parser is exact.
as_double <- function(text) {
  if (is.na(text) || text %in% c("Inf", "-Inf", "NaN", "-0")) as.double(text) else as.double(jsonlite::parse_json(text))
}

as_column <- function(recorded) {
  values <- unlist(lapply(recorded$values, function(value) if (is.null(value)) NA else value))
  numbers <- function() vapply(as.character(values), as_double, 0, USE.NAMES = FALSE)
  switch(recorded$type,
    double = numbers(),
    factor = factor(values, unlist(recorded$levels)),
    Date = .Date(numbers()),
    POSIXct = .POSIXct(numbers(), recorded$tzone),
    difftime = .difftime(numbers(), recorded$units),
    as.vector(values, recorded$type)
  )
}

as_json <- function(value) jsonlite::toJSON(value, auto_unbox = TRUE, null = "null", digits = NA)

# `renew` takes a file's content and returns it with trama.ml's answers of today.
record <- function(path, renew) {
  old <- jsonlite::read_json(path)
  new <- renew(old)
  changed <- as_json(new) != as_json(old)
  if (changed) writeLines(as_json(new), path, useBytes = TRUE)
  cat(if (changed) "changed:" else "same:", basename(path), "\n")
}

renew_table <- function(content) {
  table <- tibble::as_tibble(setNames(lapply(content$columns, as_column), vapply(content$columns, `[[`, "", "name")))
  content$calls <- lapply(content$calls, function(call) {
    reply <- answer(table, call$args)
    mark <- attr(reply$teste, "tr_ml_origem")
    fields <- c(list(test_rows = reply$linhas, colunas = mark$colunas), mark$teste)
    call$expect <- if (is.null(reply$erro)) lapply(fields, as.list) else list(error = reply$classe)
    call
  })
  content
}

renew_large <- function(case) {
  i <- as.double(seq_len(case$n))
  table <- tibble::tibble(
    i = i, x = i / 7, t = (i * 7919) %% 1009,
    g = sprintf("g%d", (i * 31) %% 70001), y = sprintf("c%d", (i * 13 + i %/% 5) %% case$k)
  )
  reply <- answer(table, case$args)
  digest <- function(items) cli::hash_sha256(paste(items, collapse = ","))
  case$expect <- list(
    n_test = length(reply$linhas), first_test_rows = as.list(utils::head(reply$linhas, 5)),
    test_rows_sha256 = digest(reply$linhas), impressao_sha256 = digest(attr(reply$teste, "tr_ml_origem")$teste$impressao)
  )
  case
}

cat("Recording from", engine_name(), "\n")
for (path in list.files(file.path(golden, "split"), "[.]json$", full.names = TRUE)) record(path, renew_table)
record(file.path(golden, "split_large.json"), function(cases) lapply(cases, renew_large))
