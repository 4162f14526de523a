"""What a report was made from, and that as a paragraph for a paper."""

from dataclasses import dataclass

import pandas as pd

from ...guards.looks import models_scored
from ...language import say, to_say
from ...mark.carrier import current_mark
from ...mark.facts import Recipe
from ...mark.mark import VALIDATION
from ...splitting.writeup.methods import paragraph_of_test
from ...splitting.writeup.wording import quoted
from ..model import Model
from ..predict import described
from ..protected import Protected
from ..scoring.units import Units
from ..settings import DEFAULT_CUT, YOUDEN
from .answers import Reference

_KINDS = {
    "cart": to_say("uma árvore CART"),
    "figs": to_say("uma soma de árvores FIGS"),
    "forest": to_say("uma floresta aleatória"),
    "svm": to_say("uma máquina de vetores de suporte"),
    "xgboost": to_say("um boosting de árvores pelo XGBoost"),
}


@dataclass(frozen=True, eq=False)
class Study:
    models: dict[str, Model | Protected]
    test: pd.DataFrame
    rows: int  # Those that were scored.
    recipe: Recipe
    levels: list[str] | None
    positive: int | None
    reference: Reference | None
    confidence: float
    subgroups_by: str
    units: Units
    has_intervals: bool
    has_tests: bool  # Of the differences between models.

    @property
    def response(self) -> str:
        return next(iter(self.models.values())).resposta

    @property
    def _has_probabilities(self) -> bool:
        """The reference has them, if there is one."""
        return self.reference is not None or any(model.fitted.has_shares for model in self.models.values())

    def methods(self) -> str:
        mark = current_mark(self.test)
        split = (
            paragraph_of_test(self.test, mark) if mark else say("A tabela avaliada não traz a marca de uma divisão.")
        )
        sentences = []
        for name, model in self.models.items():
            sentences += _about_model(name, model)
        sentences += [self.about_rows(), self.about_positive(), self.about_reference(), self._about_many_classes()]
        sentences += self._about_intervals()
        if self.subgroups_by:
            sentences.append(say("As métricas foram também calculadas por {name}.", name=quoted(self.subgroups_by)))
        if count := models_scored(mark):
            sentences.append(say("Total de modelos avaliados neste teste, nesta execução: {count}.", count=count))
        return split + "\n\n" + " ".join(sentence for sentence in sentences if sentence)

    def about_rows(self) -> str:
        mark = current_mark(self.test)
        text = to_say("A previsão de {response} foi avaliada em {rows:,} linhas.")
        if mark and mark.papel == VALIDATION:
            text = to_say("A previsão de {response} foi avaliada em {rows:,} linhas da validação, e não no teste.")
        return say(text, response=quoted(self.response), rows=self.rows)

    def about_positive(self) -> str:
        if self.levels is None or self.positive is None:
            return ""
        return say("A classe positiva é {level}.", level=quoted(self.levels[self.positive]))

    def about_reference(self) -> str:
        reference = self.reference
        if reference is None:
            return say("Não há referência: um modelo de proteger() perde o y do treino num pickle, ou em lotes.")
        if self.levels is None or reference.shares is None:
            text = to_say("A referência prevê sempre a média do treino, {mean:.6g}.")
            if reference.is_of_last_stretch:
                text = to_say("A referência prevê sempre a média do último trecho de tempo do treino, {mean:.6g}.")
            return say(text, mean=reference.mean)
        text = to_say("A referência prevê sempre {level}, com as proporções do treino.")
        if reference.is_of_last_stretch:
            text = to_say("A referência prevê sempre {level}, com as proporções do último trecho de tempo do treino.")
        if reference.is_of_test:
            text = to_say(
                "A referência prevê sempre {level}, com as proporções do teste, pois as do treino, que foi filtrado ou "
                "reamostrado, são outras."
            )
        return say(text, level=quoted(self.levels[reference.shares.argmax()]))

    def _about_many_classes(self) -> str:
        """With more than two, each of these figures has several definitions in use."""
        if len(self.levels or ()) <= 2 or not self._has_probabilities:
            return ""
        if self.positive is None:
            return say("A AUC é o M de Hand e Till, e o escore de Brier vai de 0 a 2.")
        return say("A AUC é a da classe positiva contra as outras, e o escore de Brier, de todas, vai de 0 a 2.")

    def _about_intervals(self) -> list[str]:
        units = self.units
        if not self.has_intervals:
            return [say("O teste não permitiu calcular intervalos de confiança.")]
        count = int(units.numbers(0).max()) + 1
        sentences = [say("Os intervalos têm {percent:g}% de confiança.", percent=100 * self.confidence)]
        if units.are_rows and self.levels is None:
            sentences.append(say("Vêm de um jackknife por linha."))
        elif units.are_rows:
            sentences.append(say("Vêm de um jackknife por linha, ou do método de Wilson onde são de uma proporção."))
        elif units.instants is not None:
            sentences.append(say("Vêm de um jackknife por {count} trechos de tempo.", count=count))
            sentences.append(say("Foram alargados conforme a autocorrelação, e omitidos onde ela é alta."))
        elif self.recipe.grupo:
            sentences.append(say("Vêm de um jackknife por grupo de {names}.", names=quoted(*self.recipe.grupo)))
        else:
            sentences.append(say("Vêm de um jackknife por bloco espacial."))
        if units.are_pooled:
            sentences.append(say("As unidades foram reunidas ao acaso em {count:,} lotes.", count=count))
        if self.levels is None or self._has_probabilities:
            sentences.append(say("O limite superior de uma perda admite ainda erros maiores que os vistos."))
        if self.has_tests:
            text = say("As diferenças são pareadas pelo mesmo jackknife, sem ajuste para comparações múltiplas.")
            sentences.append(text)
        return sentences


def _kind(model: Model | Protected) -> str:
    """In words, and then with its settings."""
    name = model.settings.name
    if name == "linear":
        return say("uma regressão logística") if model.niveis else say("uma regressão linear")
    call = " ".join(described(model).split())
    if name == "forest" and isinstance(model, Model):
        call = call.replace("mtry=0,", f"mtry={model.ajuste.mtry},")  # 0 only asked for the default.
    if name not in _KINDS:
        return say("o estimador {call}", call=call)
    return f"{say(_KINDS[name])} {call.removeprefix(name)}"


def _about_model(name: str, model: Model | Protected) -> list[str]:
    sentences = [
        say(
            "O modelo {name}, {call}, foi ajustado em {rows:,} linhas para prever {response} a partir de {predictors}.",
            name=quoted(name),
            call=_kind(model),
            rows=model.memory.rows,
            response=quoted(model.resposta),
            predictors=quoted(*model.preditores),
        )
    ]
    if isinstance(model, Protected):
        if model.niveis:
            sentences.append(say("A classe prevista é a do seu método predict."))
        return sentences
    if model.preparar:
        sentences.append(say("Aprendeu nelas a mediana que preenche cada número, e os níveis de cada categoria."))
    if search := model.extras.get("busca"):
        text = to_say("Foi o melhor, por {metrica}, de {tentativas} tentativas aleatórias em {folds} folds do treino.")
        sentences.append(say(text, **search))
    if model.niveis and len(model.niveis) == 2 and model.fitted.has_shares:
        level, cut = quoted(model.niveis[1]), DEFAULT_CUT if model.corte is None else model.corte
        sentences.append(say("Prevê {level} a partir de uma probabilidade de {cut:.4g}.", level=level, cut=cut))
        if model.settings.corte == YOUDEN:
            sentences.append(say("É o corte de Youden, aprendido por validação cruzada no treino."))
    return sentences
