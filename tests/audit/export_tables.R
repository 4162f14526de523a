# Rscript tests/audit/export_tables.R LIBRARY FOLDER
# Writes each table and time series of the packages in LIBRARY as FOLDER/package/name.csv. No package is loaded.
arguments <- commandArgs(TRUE)

tables_in <- function(object, name) {
  if (isS4(object)) return(list())
  if (is.ts(object)) {
    values <- if (is.matrix(object)) as.data.frame(unclass(object)) else data.frame(value = as.vector(object))
    object <- cbind(time = as.vector(time(object)), values)
  }
  if (is.data.frame(object)) {
    columns <- Filter(function(column) is.atomic(column) && is.null(dim(column)), unclass(object))
    return(setNames(list(list2DF(columns)), name))
  }
  parts <- if (is.list(object)) Filter(is.data.frame, unclass(object))
  do.call(c, unname(Map(tables_in, parts, sprintf("%s.%s", name, names(parts)))))
}

for (package in list.files(arguments[1])) {
  folder <- file.path(arguments[2], package)
  dir.create(folder, recursive = TRUE, showWarnings = FALSE)
  for (item in data(package = package, lib.loc = arguments[1])$results[, "Item"]) {
    found <- new.env()
    try(data(list = sub(".*\\((.*)\\)", "\\1", item), package = package, lib.loc = arguments[1], envir = found))
    name <- sub(" .*", "", item)
    tables <- tryCatch(tables_in(found[[name]], name), error = function(e) list())
    for (name in names(tables)) {
      write.csv(tables[[name]], file.path(folder, paste0(name, ".csv")), row.names = FALSE, fileEncoding = "UTF-8")
    }
  }
}
