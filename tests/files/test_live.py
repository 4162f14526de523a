"""Tables across the border, in both directions, against a running R."""

import numpy as np
import pandas as pd
import pytest

import trama_py as tr

from ..live import rscript
from ..recordings import GOLDEN
from ..samples import awkward
from .helpers import advice

READERS = {"rds": "readRDS", "parquet": "arrow::read_parquet", "feather": "arrow::read_feather"}
WRITERS = {"rds": "saveRDS", "parquet": "arrow::write_parquet", "feather": "arrow::write_feather"}


@pytest.mark.live("arrow", "tibble")
@pytest.mark.parametrize("extension", READERS)
@pytest.mark.parametrize("origin", ["python", "r"])
def test_r_opens_what_python_saved(extension, origin, tmp_path):
    data = awkward() if origin == "python" else tr.ler(GOLDEN / "from_r" / "awkward.rds")
    side = tr.tr_ml_split(data, "y", 0.3).teste
    tr.salvar(side, tmp_path / f"t.{extension}")
    printed = rscript(
        f"x <- {READERS[extension]}(args); mark <- attr(x, 'tr_ml_origem')\n"
        "stopifnot(tibble::is_tibble(x), is.integer(mark$teste$n_teste), is.integer(mark$teste$n_treino))\n"
        "stopifnot(identical(names(mark), c('papel', 'divisao', 'colunas', 'teste')))\n"
        "stopifnot(identical(names(mark$teste), c('impressao', 'n_teste', 'n_treino')))\n"
        "say(unlist(mark)); say(fingerprints(x, mark$colunas))",
        tmp_path / f"t.{extension}",
    )
    mark = tr.origem(side).to_dict()
    fields = [
        mark["papel"],
        mark["divisao"],
        *mark["colunas"],
        *(str(v) for part in mark["teste"].values() for v in part),
    ]
    assert printed == fields + tr.impressoes(side)


@pytest.mark.live("arrow")
def test_a_large_mark_in_parquet_reaches_r_and_pandas(tmp_path):
    side = tr.tr_ml_split(pd.DataFrame({"y": np.arange(50_000) / 7, "f": pd.Categorical(["a"] * 50_000)}), "y").teste
    tr.salvar(side, path := tmp_path / "t.parquet")
    script = "x <- arrow::read_parquet(args); stopifnot(is.factor(x$f)); say(attr(x, 'tr_ml_origem')$teste$impressao)"
    assert rscript(script, path) == tr.impressoes(side)
    assert tr.origem(pd.read_parquet(path)) == tr.origem(tr.ler(path)) == tr.origem(side)


@pytest.mark.live
@pytest.mark.parametrize("name", ["awkward", "awkward_teste", "iris_binaria_treino", "iris_binaria_both"])
def test_an_rds_goes_back_as_it_came(name, tmp_path):
    tr.salvar(tr.ler(GOLDEN / "from_r" / f"{name}.rds"), tmp_path / "t.rds")
    assert rscript(
        "say(identical(readRDS(args[1]), readRDS(args[2])))",
        GOLDEN / "from_r" / f"{name}.rds",
        tmp_path / "t.rds",
    ) == ["TRUE"]


@pytest.mark.live("arrow")
@pytest.mark.parametrize("extension", WRITERS)
@pytest.mark.parametrize("rows", [40, 20_000])  # R's arrow compresses a large mark.
def test_python_opens_what_r_saved(extension, rows, tmp_path):
    printed = rscript(
        f"i <- seq_len({rows})\n"
        'x <- data.frame(i, y = factor(i %% 2), `ação "x"` = as.character(i / 4), ok = i > 3, check.names = FALSE)\n'
        "x$dia <- .Date(i); x$meia_noite <- .POSIXct(i * 86400); x$latin <- iconv('não', 'UTF-8', 'latin1')\n"
        f"side <- tr_ml_split(x, 'y')$teste; {WRITERS[extension]}(side, args); say(fingerprints(side))",
        tmp_path / f"t.{extension}",
    )
    side = tr.ler(tmp_path / f"t.{extension}")
    mark = tr.origem(side)
    assert tr.impressoes(side) == printed == mark.to_dict()["teste"]["impressao"]
    assert (mark.papel, mark.stack) == ("teste", False)


@pytest.mark.live("readr")
def test_less_usual_r_tables(tmp_path):
    printed = rscript(
        "x <- mtcars[1:3, 1:2]; x$adiado <- as.character(c(1, 1e5, NA)); x$z <- scale(x$mpg)\n"
        "x$nivel_na <- addNA(factor(c('a', NA, 'a'))); x$dias <- as.difftime(c(1, 0.5, NA), units = 'days')\n"
        "saveRDS(x, args[1], compress = 'xz'); say(fingerprints(x))\n"
        "saveRDS(readr::read_csv(I('a,b\\n1,10:30\\n'), show_col_types = FALSE), args[2], compress = 'bzip2')\n"
        "saveRDS(cbind(x, sempre = .Date(c(1, Inf, NA))), args[3]); x$m <- diag(3); saveRDS(x, args[4])\n"
        "saveRDS(lm(mpg ~ wt, mtcars), args[5]); saveRDS(quote(stop()), args[6])",
        *(paths := [tmp_path / f"{number}.rds" for number in range(6)]),
    )
    assert tr.impressoes(tr.ler(paths[0])) == printed and tr.ler(paths[0]).index[0] == "Mazda RX4"
    assert tr.ler(paths[1])["b"][0] == pd.Timedelta("10:30:00")
    with pytest.warns(tr.TramaWarning, match="sempre"):
        assert tr.ler(paths[2])["sempre"].iloc[1] == np.inf
    for path, message in zip(paths[3:], ("'m'", "não guarda uma tabela", "não guarda uma tabela"), strict=True):
        with pytest.raises(tr.TramaError, match=message):
            tr.ler(path)


@pytest.mark.live
def test_what_r_does_to_our_file_is_noticed(sides, tmp_path):
    paths = [tmp_path / f"{name}.rds" for name in ("treino", "teste", "pilha", "nova")]
    tr.salvar(sides.treino, paths[0])
    tr.salvar(sides.teste, paths[1])
    rscript(
        "a <- readRDS(args[1]); saveRDS(rbind(a, readRDS(args[2])), args[3]); saveRDS(tr_ml_split(a, "
        "'Species')$teste, args[4])",
        *paths,
    )
    assert tr.origem(tr.ler(paths[2])).stack
    assert tr.comparar(tr.ler(paths[3]), tr.tr_ml_split(sides.treino, "Species").teste).ok


CLEAN = """y,n,x,codigo,nulo,ok,dia,barras,quando,hora,vazio,milhar,espacos,
a,1,0.5,007,None,T,2024-01-02,2024/01/02,2024-01-02T10:00:00Z,10:30,,"1,234.5", a ,1
b,-2,1e-3,07,N/A,false,,2024/01/03,2024-01-02 10:00:00.25,1:05:07,NA,12,"b c",2
a,NA,-Inf,7,null,NA,1969-12-31,2024/12/25,2024-01-02T10:00-03:00,,,"1,000",NA,3
b,+4,.25,7,,TRUE,2024-02-29,2024/01/02,2024-01-02,11:00 PM,,3,"x ""y"" z",4
"""


@pytest.mark.live("readr")
@pytest.mark.parametrize("source", ["types", "iris", "mtcars"])
def test_a_clean_csv_splits_as_after_readr(source, tmp_path):
    path = tmp_path / "t.csv"
    text = CLEAN if source == "types" else tr.tr_ml_example(source).to_csv(index=False)
    path.write_text(text, encoding="utf-8")
    response = {"types": "y", "iris": "Species", "mtcars": "mpg"}[source]
    printed = rscript(
        "x <- suppressMessages(readr::read_csv(args[1])); say(fingerprints(x)); saveRDS(tr_ml_split(x, "
        "args[2])$teste, args[3])",
        *(path, response, tmp_path / "r.rds"),
    )
    assert tr.impressoes(tr.ler(path)) == printed
    assert tr.comparar(tr.ler(tmp_path / "r.rds"), tr.tr_ml_split(tr.ler(path), response).teste).ok


@pytest.mark.live("readr")
def test_without_trimming_we_read_as_read_delim_does(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text(
        'y, n,m,na,vazio,ok,dia,dia2,q\na, 1,1,NA , ,T , 2024-01-01,2024-01-01 , "q"\na ,2,2,NA,,F,2024-01-02,,z\n'
    )
    printed = rscript("say(fingerprints(readr::read_delim(args, ',', show_col_types = FALSE)))", path)
    assert tr.impressoes(tr.ler(path, aparar=False)) == printed != tr.impressoes(tr.ler(path))


@pytest.mark.live("readr")
def test_readrs_rounding_is_not_blamed_on_the_seed(tmp_path):
    values = np.random.default_rng(0).random((80, 3)) * [1e-3, 1e-9, 1e5]
    lines = (",".join(np.format_float_positional(value) for value in row) for row in values)
    (tmp_path / "t.csv").write_text("\n".join(["y,x,z", *lines, ""]))
    script = "saveRDS(tr_ml_split(readr::read_csv(args[1], show_col_types = FALSE), 'y')$teste, args[2])"
    rscript(script, tmp_path / "t.csv", tmp_path / "r.rds")
    report = tr.comparar(tr.ler(tmp_path / "r.rds"), tr.tr_ml_split(tr.ler(tmp_path / "t.csv"), "y").teste)
    assert (report.linhas, report.impressoes) == (True, False) and "seed" not in str(report)


@pytest.mark.live
def test_a_workspace(tmp_path):
    paths = [tmp_path / name for name in ("a.RData", "b.rda", "c.RData", "d.rds")]
    rscript(
        "f <- function(x) x; r <- as.raw(1:3); um <- mtcars; dois <- iris; save(f, r, um, dois, file = args[1])\n"
        "save(f, dois, file = args[2], ascii = TRUE); save(f, file = args[3])\n"
        "saveRDS(structure(rep(list(1:2e7), 9), names = 1:9, class = 'data.frame'), args[4])",
        *paths,
    )
    assert tr.ler(paths[0], planilha="um").shape == (32, 11) and tr.ler(paths[1]).shape == (150, 5)
    for path, message in ((paths[0], "'um', 'dois'.*planilha"), (paths[2], "não guarda"), (paths[3], "too_large")):
        with pytest.raises(tr.TramaError, match=message):
            tr.ler(path)


@pytest.mark.live("readxl")
def test_readxl_reads_our_xlsx_as_we_do(tmp_path):
    data = awkward()[["y", "redondo", "inteiro", "lógico", "fuso"]].assign(x=np.random.default_rng(0).random(24))
    tr.salvar(data, tmp_path / "t.xlsx")
    assert rscript("say(fingerprints(readxl::read_excel(args)))", tmp_path / "t.xlsx") == tr.impressoes(data)


@pytest.mark.live("arrow")
@pytest.mark.parametrize("extension", WRITERS)
@pytest.mark.parametrize("rows", [40, 20_000])  # R's arrow compresses a large mark.
def test_our_side_keeps_its_design_when_r_saves_it_again(extension, rows, tmp_path):
    data = pd.DataFrame({"y": np.arange(rows) / 7, "região": [f"g {n % 20}" for n in range(rows)], "n": np.int8(1)})
    side = tr.tr_ml_split(data, "y", estrategia="grupo", grupo="região").treino
    tr.salvar(side, path := tmp_path / f"t.{extension}")
    rscript(f"x <- {READERS[extension]}(args[1]); {WRITERS[extension]}(x, args[2])", path, again := path.with_stem("r"))
    assert tr.origem(tr.ler(again)) == tr.origem(side) and tr.ler(again).dtypes.equals(side.dtypes)


@pytest.mark.live("arrow")
@pytest.mark.parametrize("extension", WRITERS)
def test_what_r_changed_stays_changed(extension, tmp_path):
    side = tr.tr_ml_split(awkward()[["y", "fator", "código", "espera", "fuso", "inteiro"]], "y").treino
    tr.salvar(side, path := tmp_path / f"t.{extension}")
    edits = (
        "x$y <- factor(x$y); x$fator <- factor(x$fator, c('a', 'b'), ordered = FALSE); x[[3]] <- as.integer(x[[3]])\n"
        "x$espera <- as.numeric(x$espera); attr(x$fuso, 'tzone') <- 'Asia/Tokyo'"
    )
    script = f"x <- {READERS[extension]}(args[1]); {edits}; {WRITERS[extension]}(x, args[2])"
    rscript(script, path, edited := path.with_stem("r"))
    table = tr.ler(edited)
    assert table["y"].dtype == "category" and list(table["fator"].cat.categories) == ["a", "b"]
    assert [table[name].dtype.kind for name in ("código", "espera")] == ["i", "f"]
    assert str(table["fuso"].dt.tz) == "Asia/Tokyo" and table["inteiro"].dtype == "int32"


@pytest.mark.live
def test_a_workspace_with_models_and_many_objects(tmp_path):
    rscript(
        "dados <- mtcars; m <- glm(am ~ wt, binomial, dados); n <- nls(mpg ~ a / wt, dados, list(a = 50))\n"
        "p <- as.environment('package:stats'); b <- .BaseNamespaceEnv; f <- sum; g <- lm; e <- new.env()\n"
        "r <- structure(as.raw(1:3), class = 'x'); s <- getClass('numeric'); z <- list(p, e, p, e)\n"
        "for (i in 1:2000) assign(paste0('v', i), i); suppressWarnings(save.image(args))",
        tmp_path / "t.RData",
    )
    assert tr.ler(tmp_path / "t.RData").shape == (32, 11)


@pytest.mark.live
@pytest.mark.parametrize("scipen", [-3, 0, 2, 999])
def test_numbers_that_r_has_yet_to_print(scipen, tmp_path):
    printed = rscript(
        f"options(scipen = {scipen}); x <- data.frame(a = as.character(c(1e5, 1e-7, 123.5, 1e9, 0.1 + 0.2)))\n"
        "x$b <- as.character(c(100000L, 1L, -5L, 1000000000L, 120000L)); saveRDS(x, args); say(c(x$a, x$b))",
        tmp_path / "t.rds",
    )
    assert tr.ler(tmp_path / "t.rds").to_numpy().T.ravel().tolist() == printed


@pytest.mark.live
def test_an_old_rds_in_latin_1(tmp_path):
    script = "saveRDS(data.frame(a = rawToChar(as.raw(c(0x6e, 0xe3, 0x6f)))), args, version = 2)"
    rscript(script, path := tmp_path / "t.rds")
    assert tr.ler(path, **advice(tr.ler, path)[0])["a"][0] == "não"
