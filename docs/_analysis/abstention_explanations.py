"""The text templates that explain the values of doubt.md, the page on when to abstain.

The site shows a value's explanation when a reader clicks it. abstention_results.py binds them.
`{x:1%}` is `LocalizedText`'s syntax for a percentage with one decimal.
"""

from docs._analysis.explained import LocalizedText

# Values of the placeholder {model}, for a subset of a model's questions
LANGUAGE_SUBSETS = {
    "en": LocalizedText(es="{model}, en inglés", en="{model}, in English"),
    "es": LocalizedText(es="{model}, en español", en="{model}, in Spanish"),
}
PARSED_CHOICE_SUBSET = LocalizedText(
    es="{model}, sin las preguntas cuya primera respuesta no nombra ninguna opción",
    en="{model}, without the questions whose first answer names no option",
)
HARDEST_EXAM_SUBSET = LocalizedText(
    es="{model}, en el examen con menos aciertos ({exam})",
    en="{model}, on the exam with the fewest right answers ({exam})",
)

# Values of the placeholder {criterion}: the condition on which a rule accepts an answer
AGREEMENT_CRITERION = LocalizedText(
    es="que la repitan al menos {threshold} de {draw_count} sorteos con T = {temperature}",
    en="at least {threshold} of {draw_count} draws at T = {temperature} repeat it",
)
MAJORITY_CRITERION = LocalizedText(
    es="ser la más repetida en {draw_count} sorteos con T = {temperature}, y salir al menos "
    "{threshold} veces",
    en="it is the commonest of {draw_count} draws at T = {temperature}, and comes at least "
    "{threshold} times",
)
PROBABILITY_CRITERION = LocalizedText(
    es="una probabilidad propia de al menos el {threshold:0%}",
    en="its own probability is at least {threshold:0%}",
)

# Counts and fractions
QUESTION_COUNT = LocalizedText(
    es="{model}: hay {value} preguntas.", en="{model}: there are {value} questions."
)
GREEDY_CORRECT = LocalizedText(
    es="{model}: la respuesta voraz es correcta en {part} de las {whole} preguntas.",
    en="{model}: the greedy answer is right on {part} of the {whole} questions.",
)
GREEDY_INCORRECT = LocalizedText(
    es="{model}: la respuesta voraz no es correcta en {part} de las {whole} preguntas.",
    en="{model}: the greedy answer is not right on {part} of the {whole} questions.",
)
UNPARSED_CHOICE_COUNT = LocalizedText(
    es="{model}: en {value} preguntas, la primera respuesta con temperatura cero está en blanco o "
    "no nombra ninguna opción.",
    en="{model}: on {value} questions, the first answer at a temperature of zero is blank or names "
    "no option.",
)
_CRITERION_ES = " Para pasar, una respuesta necesita {criterion}."
_CRITERION_EN = " An answer passes if {criterion}."
COVERAGE = LocalizedText(
    es="{model}: pasan {part} de las {whole} respuestas." + _CRITERION_ES,
    en="{model}: {part} of the {whole} answers passed." + _CRITERION_EN,
)
ACCEPTED_ACCURACY = LocalizedText(
    es="{model}: son correctas {part} de las {whole} respuestas que pasan." + _CRITERION_ES,
    en="{model}: {part} of the {whole} answers that passed were right." + _CRITERION_EN,
)
ACCEPTED_ERROR_RATE = LocalizedText(
    es="{model}: no son correctas {part} de las {whole} respuestas que pasan." + _CRITERION_ES,
    en="{model}: {part} of the {whole} answers that passed were not right." + _CRITERION_EN,
)
REJECTED_CORRECT_COUNT = LocalizedText(
    es="{model}: {part} de las {whole} respuestas correctas no pasan." + _CRITERION_ES,
    en="{model}: {part} of the {whole} right answers did not pass." + _CRITERION_EN,
)
AGREEMENT_COUNT = LocalizedText(
    es="{model}: {value} de los {draw_count} sorteos con T = {temperature} repiten la respuesta "
    "voraz a «{question}».",
    en="{model}: {value} of the {draw_count} draws at T = {temperature} repeat the greedy answer "
    "to “{question}”.",
)
MENTION_COUNT = LocalizedText(
    es="{model}: {value} de los {draw_count} sorteos con T = {temperature} nombran a {name} al "
    "contestar a «{question}».",
    en="{model}: {value} of the {draw_count} draws at T = {temperature} name {name} in answer to "
    "“{question}”.",
)
SETTING_ACCURACY = LocalizedText(
    es="{model}, con el ajuste {setting}: son correctas {part} de sus {whole} respuestas a las "
    "{question_count} preguntas.",
    en="{model}, under the setting {setting}: {part} of its {whole} answers to the "
    "{question_count} questions were right.",
)

# Estimates and their intervals
ABSTENTION_ACCURACY_GAIN = LocalizedText(
    es="{model}: el acierto de las respuestas que pasan ({accepted_correct_count} de "
    "{accepted_count}) menos el de todas ({correct_count} de {question_count}), en puntos "
    "porcentuales.",
    en="{model}: the accuracy of the answers that passed ({accepted_correct_count} of "
    "{accepted_count}) minus that of all the answers ({correct_count} of {question_count}), in "
    "percentage points.",
)
VOTING_ACCURACY_GAIN = LocalizedText(
    es="{model}: el acierto del sorteo más repetido ({majority_correct_count} de {question_count}) "
    "menos el de la respuesta voraz ({correct_count} de {question_count}), en puntos porcentuales.",
    en="{model}: the accuracy of the commonest draw ({majority_correct_count} of {question_count}) "
    "minus that of the greedy answer ({correct_count} of {question_count}), in percentage points.",
)
AUROC = LocalizedText(
    es="{model}: con {correct_count} respuestas correctas y {incorrect_count} que no lo son se "
    "forman {pair_count} parejas. En {concordant_count} de ellas, la correcta tiene más {signal}. "
    "Un empate cuenta como media pareja.",
    en="{model}: {correct_count} right answers and {incorrect_count} others make {pair_count} "
    "pairs. In {concordant_count} of them, the right one has {signal}. A tie counts as half a "
    "pair.",
)
AGREEMENT_SIGNAL = LocalizedText(
    es="sorteos con T = {temperature} que la repiten",
    en="more draws at T = {temperature} that repeat it",
)
PROBABILITY_SIGNAL = LocalizedText(es="probabilidad", en="the higher probability")
INTERVAL_BOUND = LocalizedText(
    es="{estimate} Repetimos esa cuenta en {resample_count} remuestreos de las preguntas, y el "
    "{quantile:1%} de los resultados quedó por debajo de este extremo del intervalo.",
    en="{estimate} We repeated that on {resample_count} resamples of the questions, and "
    "{quantile:1%} of the results fell below this end of the interval.",
)

# Values read directly from a recording
NEXT_TOKEN_PROBABILITY = LocalizedText(
    es="La probabilidad que dio SmolLM2-360M al token «{city}» después de «{prompt}», con T = 1, "
    "tal como quedó grabada en facts.json.",
    en="The probability that SmolLM2-360M gave to the token “{city}” after “{prompt}”, at T = 1, "
    "as recorded in facts.json.",
)
RECORDED_TEMPERATURE = LocalizedText(
    es="La temperatura de uno de los ajustes con que se grabaron las respuestas.",
    en="The temperature of one of the settings under which the answers were recorded.",
)
