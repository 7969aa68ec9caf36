"""The instructions, in both languages, of the arithmetic steps that reproduce a page's values."""

from docs._analysis.explained import LocalizedText

# Basic arithmetic
ADD = LocalizedText(es="Suma:", en="Add:")
SUBTRACT = LocalizedText(es="Resta:", en="Subtract:")
POWER = LocalizedText(
    es="Calcula la potencia (^ es la tecla xʸ):",
    en="Work out the power (^ is the xʸ key):",
)
EXP = LocalizedText(
    es="Calcula la exponencial, con la tecla eˣ:",
    en="Take the exponential, with the eˣ key:",
)
SUM = LocalizedText(es="Suma los valores:", en="Add them up:")
COUNT = LocalizedText(es="Cuenta estos valores: {values}.", en="Count these values: {values}.")
COMPARE = LocalizedText(es="Compara:", en="Compare:")
ROUND_TO_PAGE_PRECISION = LocalizedText(
    es="Con las cifras que da la página:", en="To the digits that the page gives:"
)

# Softmax
APPLY_TEMPERATURE = LocalizedText(
    es="Divide cada puntuación por T = {temperature}:",
    en="Divide each score by T = {temperature}:",
)
SUBTRACT_MAX = LocalizedText(
    es="Resta el valor más alto. No cambia ninguna probabilidad, y las cuentas son más cómodas:",
    en="Subtract the highest value. That changes no probability, and keeps the numbers small:",
)
EXP_OF_SCALED_LOGITS = LocalizedText(
    es="Calcula la exponencial de cada resultado, con la tecla eˣ:",
    en="Take the exponential of each result, with the eˣ key:",
)
EXP_OF_RAW_LOGITS = LocalizedText(
    es="Dividir por T = 1 no cambia las puntuaciones. Calcula sus exponenciales, con la tecla eˣ:",
    en="Dividing by T = 1 leaves the scores as they are. Take their exponentials, with the eˣ key:",
)
NORMALISE = LocalizedText(
    es="La probabilidad de un candidato es su valor dividido por el total:",
    en="A candidate's probability is its value divided by the total:",
)

# Softmax over a full vocabulary
TOP_TOKEN_WEIGHT = LocalizedText(
    es="Cada token vale exp((su puntuación − la más alta) ÷ T), con T = {temperature}. Este es el "
    "que tiene la más alta, así que vale:",
    en="Each token's value is exp((its score − the highest) ÷ T), with T = {temperature}. This one "
    "has the highest score, so its value is:",
)
TOKEN_LOGIT = LocalizedText(
    es="Parte de la puntuación del token:", en="Start from the token's score:"
)
MAX_LOGIT = LocalizedText(es="Y la más alta de todas:", en="And the highest of all:")
SHIFT_LOGIT = LocalizedText(es="Resta la más alta:", en="Subtract the highest:")
SCALE_SHIFTED_LOGIT = LocalizedText(
    es="Divide por T = {temperature}:", en="Divide by T = {temperature}:"
)
VOCABULARY_TOTAL = LocalizedText(
    es="Hay {token_count} tokens, demasiados para una calculadora. Entre todos, sus valores suman:",
    en="There are {token_count} tokens, too many for a calculator. Together, their values add up "
    "to:",
)

# Temperature as an exponent
INITIAL_PROBS = LocalizedText(
    es="Parte de las {candidate_count} probabilidades iniciales:",
    en="Start from the {candidate_count} initial probabilities:",
)
RAISE_TO_POWER = LocalizedText(
    es="Eleva cada probabilidad a m = 1/τ = {m} (^ es la tecla xʸ):",
    en="Raise each probability to the power m = 1/τ = {m} (^ is the xʸ key):",
)
RAISE_RATIO_TO_POWER = LocalizedText(
    es="Para que las potencias no salgan diminutas, divide antes cada probabilidad por la mayor. "
    "Eleva el cociente a m = 1/τ = {m} (^ es la tecla xʸ):",
    en="To keep the powers from being tiny, first divide each probability by the largest. Raise "
    "that to the power m = 1/τ = {m} (^ is the xʸ key):",
)

# Truncation
TOP_K = LocalizedText(
    es="Top-k, con k = {k}, conserva las probabilidades más altas. Súmalas:",
    en="Top-k, with k = {k}, keeps the highest probabilities. Add them up:",
)
TOP_P = LocalizedText(
    es="Para top-p, ve sumando de mayor a menor hasta alcanzar p = {p}:",
    en="For top-p, add from the highest down until the sum reaches p = {p}:",
)
MIN_P = LocalizedText(
    es="Min-p, con p = {p}, pone el listón en esa fracción de la probabilidad más alta:",
    en="Min-p, with p = {p}, sets the bar at that fraction of the highest probability:",
)
SUM_KEPT = LocalizedText(
    es="Suma las probabilidades que llegan al listón:",
    en="Add up the probabilities that reach the bar:",
)
RENORMALISE = LocalizedText(
    es="Renormaliza: divide la probabilidad de cada superviviente por esa suma.",
    en="Renormalise: divide a survivor's probability by that sum.",
)
REMOVED_TOKEN = LocalizedText(
    es="Los que quedan fuera reciben cero:", en="Those left out get zero:"
)
COUNT_KEPT = LocalizedText(
    es="Cuenta los candidatos que conservan alguna probabilidad:",
    en="Count the candidates that still have some probability:",
)

# Sampling
SQUARE_PROBABILITY = LocalizedText(
    es="Un candidato sale dos veces seguidas con su probabilidad multiplicada por sí misma:",
    en="A candidate comes out twice running with its probability times itself:",
)
SIMULATED_COUNTS = LocalizedText(
    es="Es una simulación: sorteamos {draw_count} veces con la semilla {seed} y contamos cuántas "
    "veces salió cada candidato.",
    en="This is a simulation: we drew {draw_count} times with seed {seed}, and counted how often "
    "each candidate came out.",
)
RANDOM_VALUES = LocalizedText(
    es="Parte de los {size} valores que sorteamos entre 0 y 1, de menor a mayor:",
    en="Start from the {size} values that we drew at random between 0 and 1, smallest first:",
)

# The label of a link to the page that lists a model's recorded answers
ANSWERS_LINK = LocalizedText(es="Ver las respuestas", en="See the answers")
