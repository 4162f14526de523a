# Asks whichever split R has: the real trama.ml if it is installed, or else the reference model.
# Needs reference.R to have been sourced into the same environment.

has_trama <- function() requireNamespace("trama.ml", quietly = TRUE)

engine_name <- function() {
  versions <- sprintf("R %s, cli %s", getRversion(), utils::packageVersion("cli"))
  if (!has_trama()) return(sprintf("modelo de refer\u00eancia do trama_py (%s)", versions))
  sprintf("trama.ml %s (%s)", utils::packageVersion("trama.ml"), versions)
}

# The test side and its row numbers, or the error that R gave.
answer <- function(table, arguments) {
  split <- if (has_trama()) getExportedValue("trama.ml", "tr_ml_split") else tr_ml_split
  test_of <- function(table) do.call(split, c(list(quote(table)), arguments))$teste
  tryCatch(
    {
      test <- test_of(table)
      # The sides have no row numbers, and a column of them would change the fingerprints: so split twice.
      numbers <- utils::tail(make.unique(c(names(table), "linha")), 1)
      table[[numbers]] <- seq_len(nrow(table))
      list(teste = test, linhas = test_of(table)[[numbers]])
    },
    error = function(e) {
      list(erro = conditionMessage(e), classe = c(grep("^tr_", class(e), value = TRUE), "unclassed")[[1]])
    }
  )
}

# Reads a request from an RDS file and leaves the reply there: data never becomes R code.
serve <- function(path) {
  reply <- if (!requireNamespace("cli", quietly = TRUE) || !"hash_xxhash64" %in% getNamespaceExports("cli")) {
    list(falta = "cli")
  } else {
    asked <- readRDS(path)
    # Loading a package may draw random numbers too.
    with_seed(0, c(list(motor = engine_name()), if (!is.null(asked$dados)) answer(asked$dados, asked$argumentos)))
  }
  saveRDS(reply, path, compress = FALSE, version = 2)
}
