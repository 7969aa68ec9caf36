"""English and Spanish word lists for the rule-based scorer, in lower case and without accents."""

from typing import NamedTuple


class Unit(NamedTuple):
    dimension: str
    symbol: str


def _split_words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Common words, used to detect the language of a question
ENGLISH_WORDS = _split_words("the what which who how when where is are was of in does did many")
SPANISH_WORDS = _split_words("el la los las que cual quien como cuando donde es son de del en")

ARTICLES = _split_words("the a an el la los las un una")
# Words that introduce an answer without changing it, as in "The final answer is" and "Está en"
ANSWER_PREFIX_WORDS = _split_words("""
    it that there is are was were has have in on at answer correct final option =
    es son era eran fue fueron esta estan hay tiene tienen en respuesta correcta opcion
""")
STOP_WORDS = ARTICLES | ANSWER_PREFIX_WORDS | _split_words("of de del")
# If a question contains one of these, the scorer must not ignore the answer's words that also occur
# in the question, since they may select an alternative or negate the answer.
ALTERNATIVES_AND_NEGATIONS = _split_words("""
    or o not no never cannot except nunca ningun ninguna excepto
""")
BOOLEANS = {
    **dict.fromkeys(["yes", "si", "true", "verdadero"], True),
    **dict.fromkeys(["no", "false", "falso"], False),
}

_NUMERALS_FROM_ZERO = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
    " sixteen seventeen eighteen nineteen",
    "cero uno dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince"
    " dieciseis diecisiete dieciocho diecinueve veinte veintiuno veintidos veintitres veinticuatro"
    " veinticinco veintiseis veintisiete veintiocho veintinueve",
)
_TENS = (
    "twenty thirty forty fifty sixty seventy eighty ninety",
    "veinte treinta cuarenta cincuenta sesenta setenta ochenta noventa cien",
)
_HUNDREDS = (
    "ciento doscientos trescientos cuatrocientos quinientos seiscientos setecientos ochocientos"
    " novecientos"
)
NUMERALS = {
    **{word: value for line in _NUMERALS_FROM_ZERO for value, word in enumerate(line.split())},
    **{word: 10 * tens for line in _TENS for tens, word in enumerate(line.split(), start=2)},
    **{word: 100 * hundreds for hundreds, word in enumerate(_HUNDREDS.split(), start=1)},
}
MULTIPLIERS_BY_WORD = {"hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9}
MULTIPLIERS_BY_WORD |= {"mil": 1000, "millon": 10**6, "millones": 10**6}

_MONTH_NAMES = (
    "january february march april may june july august september october november december",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
)
MONTHS = {
    spelling: number
    for line in _MONTH_NAMES
    for number, month in enumerate(line.split(), start=1)
    for spelling in (month, month[:3])
}

# Commas separate the units of a dimension, and spaces the spellings of a unit.
_UNIT_SPELLINGS = {
    "money": "$ usd dollar dollars dolar dolares, € eur euro euros, £ gbp, cents centimos centavos",
    "length": "km kilometers kilometres kilometros, m meters metres metros, mm, miles millas,"
    "cm centimeters centimetres centimetros, ft feet pies, inches pulgadas",
    "mass": "kg kilos kilograms kilogramos, g grams gramos, mg, lb lbs pounds libras",
    "volume": "l liters litres litros, ml",
    "temperature": "c celsius centigrados, f fahrenheit, kelvin",
    "angle": "° degree degrees grado grados",
    "time": "s seconds segundos, min minute minutes minuto minutos, h hour hours hora horas,"
    "day days dia dias, week weeks semana semanas, month months mes meses, year years ano anos",
    "data": "kb, mb, gb, tb",
    "ratio": "% percent percentage porcentaje",
}
UNITS = {
    spelling: Unit(dimension, unit.split()[0])
    for dimension, units in _UNIT_SPELLINGS.items()
    for unit in units.split(",")
    for spelling in unit.split()
}
