# A reference model of trama.ml's split, written from docs/algorithm.md. It is not trama.ml: it stands in for it
# where the package is not installed. The draws, the number format and the hash are R's own.

refuse <- function(message, cause = NULL) {
  stop(errorCondition(message, class = if (!is.null(cause)) paste0("tr_ml_error_", cause)))
}

is_classes <- function(column) is.character(column) || is.factor(column) || is.logical(column)

is_one_number <- function(value) is.numeric(value) && length(value) == 1 && is.finite(value)

# Runs `code` on R's default generator, then gives the caller's random state back.
with_seed <- function(seed, code) {
  kinds <- RNGkind()
  state <- get0(".Random.seed", globalenv())
  on.exit({
    suppressWarnings(do.call(RNGkind, as.list(kinds)))
    if (is.null(state)) rm(".Random.seed", envir = globalenv()) else assign(".Random.seed", state, globalenv())
  })
  set.seed(seed, kind = "Mersenne-Twister", normal.kind = "Inversion", sample.kind = "Rejection")
  code
}

sorted_names <- function(table) sort(enc2utf8(names(table)), method = "radix")

cell_texts <- function(column) {
  missing <- "\x1eNA"
  if (is_classes(column)) {
    text <- enc2utf8(as.character(column))
    paste0("t", ifelse(is.na(text), missing, text))
  } else {
    ifelse(is.na(column), missing, sprintf("%a", as.double(column)))
  }
}

fingerprints <- function(table, columns = sorted_names(table)) {
  cells <- lapply(unname(as.list(table))[match(columns, names(table))], cell_texts)
  cli::hash_xxhash64(do.call(paste, c(cells, sep = "\x1f")))
}

training_size <- function(rows, share) min(rows - 1, max(1, floor(rows * share)))

draw <- function(items, share) items[sample(length(items), training_size(length(items), share))]

key_column <- function(table, name) {
  name <- trimws(name)
  if (name == "") refuse("the strategy needs a column", "blank_param")
  if (!name %in% names(table)) refuse("no such column", "unknown_column")
  if (anyNA(table[[name]])) refuse("the column has missing values", "missing")
  table[[name]]
}

train_at_random <- function(response, share, stratify) {
  if (!stratify || !is_classes(response)) return(draw(seq_along(response), share))
  labels <- as.character(response)
  classes <- split(seq_along(labels), match(labels, unique(labels)))
  if (any(lengths(classes) < 2)) refuse("a class has one row")
  unlist(lapply(classes, draw, share))
}

train_by_time <- function(column, share) {
  if (is_classes(column) || length(unique(column)) < 2) refuse("two or more instants are needed", "bad_order")
  instants <- as.double(column)
  cut <- sort(instants)[training_size(length(instants), share)]
  if (cut == max(instants)) cut <- max(instants[instants < cut])
  which(instants <= cut)
}

train_by_group <- function(column, share) {
  labels <- as.character(column)
  if (length(unique(labels)) < 2) refuse("two or more groups are needed", "bad_groups")
  which(labels %in% draw(unique(labels), share))
}

tr_ml_split <- function(dados, resposta = "", proporcao = 0.75, estratificar = TRUE,
                        estrategia = "aleatoria", ordem = "", grupo = "", seed = 42) {
  if (!is.data.frame(dados) || anyDuplicated(names(dados))) refuse("not a table with distinct names")
  if (!resposta %in% names(dados)) refuse("no such response")
  if (!is_one_number(proporcao) || proporcao <= 0 || proporcao >= 1) refuse("bad share")
  if (!is_one_number(seed) || seed != floor(seed) || seed < 0 || seed > 2147483647) refuse("bad seed")
  if (!isTRUE(estratificar) && !isFALSE(estratificar)) refuse("bad flag")
  if (nrow(dados) < 2) refuse("too few rows")
  if (anyNA(dados[[resposta]])) refuse("the response has missing values")

  chosen <- with_seed(seed, switch(tolower(trimws(estrategia)),
    aleatoria = train_at_random(dados[[resposta]], proporcao, estratificar),
    temporal = train_by_time(key_column(dados, ordem), proporcao),
    grupo = train_by_group(key_column(dados, grupo), proporcao),
    refuse("no such strategy", "bad_option")
  ))
  marked_sides(dados, seq_len(nrow(dados)) %in% chosen)
}

marked_sides <- function(dados, in_training) {
  prints <- fingerprints(dados)
  distinct <- unique(prints[!in_training])
  copies <- function(rows) tabulate(match(prints[rows], distinct), length(distinct))
  test <- list(impressao = distinct, n_teste = copies(!in_training), n_treino = copies(in_training))
  id <- cli::hash_xxhash64(paste(unlist(test, use.names = FALSE), collapse = ","))

  side <- function(rows, role) {
    table <- dados[rows, , drop = FALSE]
    rownames(table) <- NULL
    attr(table, "tr_ml_origem") <- list(papel = role, divisao = id, colunas = sorted_names(dados), teste = test)
    table
  }
  list(treino = side(in_training, "treino"), teste = side(!in_training, "teste"))
}
