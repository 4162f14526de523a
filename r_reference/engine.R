# Asks whichever split R has: the real trama.ml if it is installed, or else the reference model.
# Needs reference.R, and for `pacote` packages.R, to have been sourced into the same environment.

has_trama <- function() requireNamespace("trama.ml", quietly = TRUE)

# The package that answers, with its version; NULL for the reference model.
answering <- function(package = NULL) {
  if (is.null(package) && has_trama()) package <- "trama.ml"
  if (!is.null(package)) paste(package, utils::packageVersion(package))
}

versions <- function() sprintf("R %s, cli %s", getRversion(), utils::packageVersion("cli"))

engine_name <- function(package = NULL) sprintf("%s (%s)", c(answering(package), "reference model")[[1]], versions())

or_its_error <- function(code) {
  tryCatch(code, error = function(e) {
    list(erro = conditionMessage(e), classe = c(grep("^tr_", class(e), value = TRUE), "unclassed")[[1]])
  })
}

# The test side and its row numbers, or the error that R gave.
answer <- function(table, arguments, package = NULL) {
  if (!is.null(package)) return(or_its_error(package_answer(package, table, arguments)))
  split <- if (has_trama()) getExportedValue("trama.ml", "tr_ml_split") else tr_ml_split
  test_of <- function(table) do.call(split, c(list(quote(table)), arguments))$teste
  or_its_error({
    test <- test_of(table)
    # The sides have no row numbers, and a column of them would change the fingerprints: so split twice.
    numbers <- utils::tail(make.unique(c(names(table), "linha")), 1)
    table[[numbers]] <- seq_len(nrow(table))
    list(teste = test, linhas = test_of(table)[[numbers]])
  })
}

reply_to <- function(asked) {
  if (!requireNamespace("cli", quietly = TRUE) || !"hash_xxhash64" %in% getNamespaceExports("cli")) {
    return(list(falta = "cli"))
  }
  if (!is.null(asked$pacote) && !requireNamespace(asked$pacote, quietly = TRUE)) return(list(falta = asked$pacote))
  answered <- if (!is.null(asked$dados)) answer(asked$dados, asked$argumentos, asked$pacote)
  c(list(motor = engine_name(asked$pacote), versoes = versions()), pacote = answering(asked$pacote), answered)
}

# Reads a request from an RDS file and leaves the reply there: data never becomes R code.
serve <- function(path) {
  reply <- with_seed(0, reply_to(readRDS(path))) # Loading a package may draw random numbers too.
  saveRDS(reply, path, compress = FALSE, version = 2)
}
