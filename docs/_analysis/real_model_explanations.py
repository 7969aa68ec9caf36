"""The text templates that explain the values of real-model.md, the page on a model's answers.

The site shows a value's explanation when a reader clicks it. real_model.py binds the templates,
except for the STUDY_ ones, which real_model_study.py binds to Renze and Guven's published results.
"""

from decoding.protocol.config import DEFAULT_SETTINGS
from docs._analysis.explained import LocalizedText

VOCABULARY_SIZE = LocalizedText(
    es="El modelo da un logit a cada uno de los {value} tokens de su vocabulario.",
    en="The model gives a logit to each of the {value} tokens in its vocabulary.",
)
MAX_PROBABILITY = LocalizedText(
    es="Probamos {count} temperaturas, de {low} a {high}. Esta es la mayor probabilidad que "
    "alcanzó.",
    en="We tried {count} temperatures, from {low} to {high}. This is the highest probability "
    "that it reached.",
)
SEED = LocalizedText(
    es="La semilla de este texto es {value}.", en="The seed of this text is {value}."
)
CONTINUATION_TEMPERATURE = LocalizedText(
    es="Los relatos se grabaron con una temperatura de {value}.",
    en="The stories were recorded at a temperature of {value}.",
)
TEMPERATURE = LocalizedText(
    es="{value} es una de las temperaturas que compara el protocolo.",
    en="{value} is one of the temperatures that the protocol compares.",
)
TOP_P = LocalizedText(
    es="{value} es el top-p que prueba el protocolo.",
    en="{value} is the top-p that the protocol tries.",
)
QUESTION_COUNT = LocalizedText(
    es="La grabación tiene {value} preguntas, entre los dos idiomas.",
    en="The recording has {value} questions, in the two languages together.",
)
GROUP_COUNT = LocalizedText(
    es="Hay {value} preguntas distintas, si cada una se cuenta junto con su traducción.",
    en="There are {value} different questions, if each counts together with its translation.",
)
ACCURACY = LocalizedText(
    es="Con {setting}, {part} de las {whole} respuestas eran correctas.",
    en="With {setting}, {part} of the {whole} answers were right.",
)
REPEATABILITY = LocalizedText(
    es="Con {setting}, {part} de las {whole} preguntas recibieron las mismas palabras las "
    "{draw_count} veces.",
    en="With {setting}, {part} of the {whole} questions got the same words all {draw_count} times.",
)
CONSISTENT_ERROR_RATE = LocalizedText(
    es="Con {setting}, {part} de las {whole} preguntas recibieron la misma respuesta incorrecta "
    "las {draw_count} veces.",
    en="With {setting}, {part} of the {whole} questions got the same wrong answer all {draw_count} "
    "times.",
)
UNCLEAR_RATE = LocalizedText(
    es="Con {setting}, la regla dejó como dudosas {part} de las {whole} respuestas.",
    en="With {setting}, the rule left {part} of the {whole} answers unclear.",
)
STARTS_WITH_TARGET_RATE = LocalizedText(
    es="De esas {whole} respuestas dudosas, {part} empiezan por una solución y siguen.",
    en="Of those {whole} unclear answers, {part} start with a solution and go on.",
)
GREEDY_CORRECT_COUNT = LocalizedText(
    es="La respuesta voraz es correcta en {value} preguntas.",
    en="The greedy answer is right for {value} questions.",
)
GREEDY_INCORRECT_COUNT = LocalizedText(
    es="La respuesta voraz no es correcta en {value} preguntas.",
    en="The greedy answer is not right for {value} questions.",
)
SUBSET_ACCURACY = LocalizedText(
    es="Tomamos las {count} preguntas {subset}. Con {setting}, {part} de sus {whole} respuestas "
    "eran correctas.",
    en="Take the {count} questions {subset}. With {setting}, {part} of their {whole} answers were"
    " right.",
)

# Values of the placeholder {subset}
GREEDY_CORRECT_SUBSET = LocalizedText(
    es="en las que acierta la respuesta voraz", en="whose greedy answer is right"
)
GREEDY_INCORRECT_SUBSET = LocalizedText(
    es="en las que no acierta la respuesta voraz", en="whose greedy answer is not right"
)
ENGLISH_SUBSET = LocalizedText(es="en inglés", en="in English")
SPANISH_SUBSET = LocalizedText(es="en español", en="in Spanish")
HELD_OUT_SUBSET = LocalizedText(es="reservadas", en="that were held out")

# Values of the placeholder {bound_name}
LOWER = LocalizedText(es="inferior", en="lower")
UPPER = LocalizedText(es="superior", en="upper")

PROPORTION_BOUND = LocalizedText(
    es="Es el extremo {bound_name} del intervalo del {level:0%}, al modo de Agresti y Coull. "
    "Cada pregunta cuenta una vez, con su traducción y sus respuestas.",
    en="This is the {bound_name} end of the {level:0%} interval, in the manner of Agresti and "
    "Coull. Each question counts once, with its translation and its answers.",
)
ACCURACY_WITH_COUNTS = LocalizedText(
    es="{accuracy:2%} ({part} de {whole})", en="{accuracy:2%} ({part} of {whole})"
)
PAIRED_DIFFERENCE = LocalizedText(
    es="En las preguntas reservadas, el acierto es del {accuracy} con {chosen} y del "
    "{other_accuracy} con {other}. Esta es la diferencia, en puntos.",
    en="On the held-out questions, accuracy is {accuracy} with {chosen} and {other_accuracy} "
    "with {other}. This is the difference, in points.",
)
PAIRED_DIFFERENCE_BOUND = LocalizedText(
    es="Es el extremo {bound_name} del intervalo t del {level:0%} para la media de {group_count} "
    "diferencias: una por cada pregunta reservada, con su traducción.",
    en="This is the {bound_name} end of the {level:0%} t interval for the mean of {group_count} "
    "differences: one for each held-out question, with its translation.",
)
STUDY_QUESTION_COUNT = LocalizedText(
    es="Sus resultados con T = {temperature} tienen {value} preguntas, con una llamada para cada"
    " una.",
    en="Their results at T = {temperature} have {value} questions, with one call for each.",
)
STUDY_ACCURACY = LocalizedText(
    es="Con T = {temperature}, {part} de sus {whole} respuestas daban la opción correcta.",
    en="At T = {temperature}, {part} of their {whole} answers gave the right option.",
)
STUDY_CONSISTENT_ERROR_RATE = LocalizedText(
    es="Con T = {temperature}, {part} de sus {whole} preguntas recibieron siempre la misma "
    "opción equivocada.",
    en="At T = {temperature}, {part} of their {whole} questions got the same wrong option every "
    "time.",
)
STUDY_FAILED_CALL_COUNT = LocalizedText(
    es="Con T = {temperature}, {value} llamadas terminaron en un error.",
    en="At T = {temperature}, {value} calls ended in an error.",
)
STUDY_EMPTY_ANSWER_RATE = LocalizedText(
    es="Con T = {temperature}, {part} de sus {whole} respuestas estaban en blanco.",
    en="At T = {temperature}, {part} of their {whole} answers were blank.",
)


def describe_setting(name: str) -> LocalizedText:
    """Return a description of the decoding setting `name`, a key of DEFAULT_SETTINGS."""
    parameters = DEFAULT_SETTINGS[name]
    if "greedy" in parameters:
        return LocalizedText(es="la decodificación voraz", en="greedy decoding")
    if "top_p" in parameters:
        return LocalizedText(
            es="T = {temperature} y p = {top_p}",
            en="T = {temperature} and p = {top_p}",
            **parameters,
        )
    return LocalizedText(es="T = {temperature}", en="T = {temperature}", **parameters)
