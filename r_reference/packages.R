# Asks the real rsample, caret or caTools. Each function gives the row numbers of the test, and of any validation side.
# Needs reference.R to have been sourced into the same environment.

ask_rsample <- function(strata, groups, asked) {
  data <- data.frame(row = seq_along(strata), y = strata, g = if (is.null(groups)) 0 else groups)
  shares <- c(asked$proporcao, asked$validacao)
  by <- if (asked$estratificar) list(strata = "y")
  split <- if (!is.null(groups)) {
    rsample::group_initial_split(data, "g", asked$proporcao)
  } else if (asked$validacao > 0) {
    do.call(rsample::initial_validation_split, c(list(data, shares), by))
  } else {
    do.call(rsample::initial_split, c(list(data, asked$proporcao), by))
  }
  list(linhas = rsample::testing(split)$row, validacao = if (asked$validacao > 0) rsample::validation(split)$row)
}

ask_caret <- function(strata, groups, asked) {
  list(linhas = setdiff(seq_along(strata), caret::createDataPartition(strata, p = asked$proporcao)[[1]]))
}

ask_catools <- function(strata, groups, asked) list(linhas = which(!caTools::sample.split(strata, asked$proporcao)))

# The packages make no mark, so the reference model gives one to the rows that they drew.
package_answer <- function(package, table, asked) {
  ask <- switch(package, rsample = ask_rsample, caret = ask_caret, caTools = ask_catools)
  groups <- if (asked$estrategia == "grupo") table[[asked$grupo]]
  rows <- with_seed(asked$seed, suppressWarnings({
    if (!is.null(asked$usados)) { # The split went on in a stream that had already been drawn from.
      set.seed(asked$seed, sample.kind = asked$sample_kind)
      stats::runif(asked$usados)
    }
    ask(table[[asked$estrato]], groups, asked)
  }))
  test <- marked_sides(table, !seq_len(nrow(table)) %in% rows$linhas)$teste
  by_bytes <- if (package != "caTools" && is_classes(table[[asked$estrato]]) && "B" < "a") TRUE
  Filter(Negate(is.null), c(rows, list(teste = test, ordena_por_bytes = by_bytes)))
}
