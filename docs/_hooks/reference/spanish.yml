# Spanish translations for the API reference page, keyed by each passage of the public docstrings.
# The build fails if a passage is added or reworded and has no entry here.
- en: Arguments
  es: Argumentos
- en: Returns
  es: Devuelve
- en: Raises
  es: Errores
- en: See also
  es: Véase también
- en: Example
  es: Ejemplo
- en: Source
  es: Código
- en: Fields
  es: Campos
- en: Yields
  es: Entrega
- en: 'Convert logits into probabilities: `exp(z / T)`, divided by its sum.'
  es: 'Convierte logits en probabilidades: `exp(z / T)`, dividido por su suma.'
- en: A logit of `-inf` is a masked token and gets probability zero.
  es: Un logit `-inf` es un token enmascarado y recibe probabilidad cero.
- en: The model's logits, one for each token. Any axes before the last are a batch.
  es: Los logits del modelo, uno por token. Los ejes anteriores al último forman un lote.
- en: 'The divisor of the logits: positive and finite. Lower reduces entropy.'
  es: El divisor de los logits, positivo y finito. Cuanto menor es, más se concentra la probabilidad.
- en: Probabilities in the shape of `logits`. Each row sums to one.
  es: Probabilidades con la forma de `logits`. Cada fila suma uno.
- en: If an argument is out of range, or a row has NaN, `+inf` or no finite logit.
  es: Si un argumento está fuera de rango, o una fila contiene NaN o `+inf`, o no tiene ningún logit finito.
- en: If an argument has the wrong type, such as a string for a number.
  es: Si un argumento es de otro tipo, como un texto en lugar de un número.
- en: 'Apply a temperature to probabilities: `p ** (1 / T)`, divided by its sum.'
  es: 'Aplica una temperatura a unas probabilidades: `p ** (1 / T)`, dividido por su suma.'
- en: Zeros stay zero. It is computed in log space, so a tiny temperature does not underflow.
  es: Los ceros siguen siendo ceros. Trabaja con logaritmos, así que una temperatura minúscula no lo anula
    todo.
- en: Probabilities that sum to one. Any axes before the last are a batch.
  es: Probabilidades que suman uno. Los ejes anteriores al último forman un lote.
- en: Positive and finite. Below `1` it lowers the entropy, and above it raises it.
  es: Positiva y finita. Por debajo de uno concentra la distribución, y por encima la aplana.
- en: Probabilities in the shape of `probs`. Each row sums to one.
  es: Probabilidades con la forma de `probs`. Cada fila suma uno.
- en: If `temperature` is out of range, or `probs` is not a distribution.
  es: Si `temperature` está fuera de rango o `probs` no es una distribución.
- en: If `k` is out of range, or `probs` is not a distribution.
  es: Si `k` está fuera de rango o `probs` no es una distribución.
- en: If `p` is out of range, or `probs` is not a distribution.
  es: Si `p` está fuera de rango o `probs` no es una distribución.
- en: Keep the `k` most probable tokens and renormalise.
  es: Conserva los `k` tokens más probables y renormaliza.
- en: Exactly `k` are kept, or all if there are fewer. Ties rank by lower index.
  es: Quedan exactamente `k`, o todos si hay menos. Los empates los gana el índice menor.
- en: How many tokens to keep, at least one. `None` keeps all.
  es: Cuántos tokens conservar, uno como mínimo. Con `None` quedan todos.
- en: Probabilities in the shape of `probs`, with zero for each token that was removed.
  es: Probabilidades con la forma de `probs`, con un cero por cada token descartado.
- en: Keep the fewest top tokens whose probabilities sum to `p`, and renormalise.
  es: Conserva el menor grupo de tokens de cabeza cuyas probabilidades suman `p`, y renormaliza.
- en: This is also called nucleus sampling. The token that crosses `p` is kept, so at least one always
    remains. Ties rank by lower index.
  es: También se llama muestreo de núcleo (*nucleus sampling*). El token que cruza `p` se queda, así que
    siempre sobrevive uno. Los empates los gana el índice menor.
- en: The cumulative probability to reach, in `(0, 1]`. `None` and `1` keep all.
  es: La probabilidad acumulada que hay que alcanzar, en `(0, 1]`. Con `None` o `1` quedan todos.
- en: Keep the tokens that are at least `p` times as likely as the top token, and renormalise.
  es: Conserva los tokens cuya probabilidad es al menos `p` veces la del más probable, y renormaliza.
- en: The threshold scales with the top probability, so a peaked row keeps few tokens and a flat one many.
  es: 'El umbral crece con la probabilidad más alta: una fila concentrada deja pocos tokens, y una plana,
    muchos.'
- en: The fraction of the top probability, from `0` to `1`. `None` and `0` keep all.
  es: La fracción de la probabilidad más alta, de `0` a `1`. Con `None` o `0` quedan todos.
- en: Return the probabilities that `sample` draws from.
  es: Las probabilidades con las que sortea `sample`.
- en: The order is temperature, softmax, top-k, top-p and min-p, renormalising after each truncation.
  es: El orden es temperatura, softmax, top-k, top-p y min-p, y se renormaliza tras cada recorte.
- en: How many of the top tokens to keep. `None` keeps all.
  es: Cuántos de los tokens más probables conservar. Con `None` quedan todos.
- en: The cumulative probability to keep. `None` and `1` keep all.
  es: La probabilidad acumulada que se conserva. Con `None` o `1` quedan todos.
- en: Remove tokens below this fraction of the top probability. `None` and `0` keep all.
  es: Descarta los tokens que no llegan a esta fracción de la probabilidad más alta. Con `None` o `0`
    quedan todos.
- en: Probabilities in the shape of `logits`, with zero for each token that was removed.
  es: Probabilidades con la forma de `logits`, con un cero por cada token descartado.
- en: 'The result of `stages`: a named tuple of the probabilities after each step.'
  es: 'Lo que devuelve `stages`: una tupla con nombres que guarda las probabilidades tras cada paso.'
- en: After the temperature and softmax, before any truncation.
  es: Tras la temperatura y softmax, antes de recortar.
- en: After top-k, renormalised.
  es: Tras top-k, renormalizadas.
- en: After top-k and top-p, renormalised.
  es: Tras top-k y top-p, renormalizadas.
- en: Return the probabilities after softmax, top-k and top-p, for tables and figures.
  es: Las probabilidades tras softmax, top-k y top-p, para tablas y figuras.
- en: A `Stages`, whose arrays have the shape of `logits`.
  es: Un `Stages`, cuyos arreglos tienen la forma de `logits`.
- en: Return the token with the largest logit, without sampling. Ties go to the lower index.
  es: 'Decodificación voraz: toma el token con el logit más alto, sin sorteo. Los empates los gana el
    índice menor.'
- en: The token's index, or an array of them for a batch.
  es: El índice del token, o un arreglo de índices si es un lote.
- en: If a row has NaN, `+inf` or no finite logit.
  es: Si una fila contiene NaN o `+inf`, o no tiene ningún logit finito.
- en: Draw tokens from logits. Equivalent to calling `draw` on the result of `distribution`.
  es: Sortea tokens con las probabilidades de `distribution`, según la regla de `draw`.
- en: How many draws to make from each row, or their shape. `None` makes one.
  es: Cuántos sorteos hacer con cada fila, o su forma. Con `None` se hace uno.
- en: A seed, or a NumPy `Generator`. `None` gives different draws on every call.
  es: Una semilla o un `Generator` de NumPy. Con `None`, los sorteos cambian en cada llamada.
- en: A token's index, or an array of them, shaped as the batch and then `size`.
  es: El índice de un token, o un arreglo de índices con la forma del lote seguida de `size`.
- en: Draw tokens from probabilities. To draw from logits, use `sample`.
  es: Sortea tokens con unas probabilidades dadas. Para partir de logits, usa `sample`.
- en: Each draw takes one `u = rng.random()` and returns the first token, in token order, whose cumulative
    probability exceeds `u`. So a token of probability zero is never drawn.
  es: Cada sorteo toma un `u = rng.random()` y devuelve el primer token, por orden de índice, cuya probabilidad
    acumulada supera `u`. Así, un token de probabilidad cero no sale nunca.
- en: If `probs` is not a distribution, or `size` or `rng` is out of range.
  es: Si `probs` no es una distribución, o `size` o `rng` están fuera de rango.
- en: Lower the logits of tokens that have already appeared. Call it before any other step.
  es: Baja los logits de los tokens que ya han aparecido. Se aplica antes que cualquier otro paso.
- en: The repetition penalty comes first, as in vLLM and llama.cpp. It depends on a logit's sign, so adding
    a constant to every logit changes its effect. Any penalty can change what `greedy` picks.
  es: La penalización por repetición va primero, como en vLLM y llama.cpp. Depende del signo del logit,
    así que su efecto cambia si sumas una constante a todos los logits. Cualquier penalización puede cambiar
    lo que elige `greedy`.
- en: 'The previous token ids, with duplicates, or their counts: a `Counter`, or the result of pandas'' `value_counts()`.
    They apply to every row of a batch.'
  es: 'Los tokens que ya han salido, con sus repeticiones, o sus recuentos: un `Counter` o el resultado de
    `value_counts()`, de pandas. Valen para todo el lote.'
- en: Divides a seen token's logit if it is positive, and multiplies it otherwise.
  es: Divide el logit de un token ya visto si es positivo; si no, lo multiplica.
- en: Is subtracted from a token's logit once for each time that it was seen.
  es: Se resta del logit de un token tantas veces como haya aparecido.
- en: Is subtracted from a seen token's logit, just once.
  es: Se resta del logit de un token ya visto, una sola vez.
- en: New logits, in the same shape.
  es: Nuevos logits, con la misma forma.
- en: If a token is out of range, a penalty is not finite or `repetition <= 0`.
  es: Si un token está fuera de rango, una penalización no es finita o `repetition <= 0`.
- en: Continue `prompt`, yielding each new token as soon as it is chosen.
  es: Continúa `prompt` y entrega cada token nuevo en cuanto lo elige.
- en: 'It is a generator: nothing runs, or is validated, until the first token is requested.'
  es: 'Es un generador: no se ejecuta ni se valida nada hasta que pides el primer token.'
- en: 'The model, which maps a tuple of the previous token ids to a logit vector.'
  es: 'El modelo: una función que recibe una tupla con los tokens que ya hay y devuelve una fila de logits.'
- en: The tokens to start from.
  es: Los tokens de partida.
- en: The maximum number of tokens to add. `None` sets no limit.
  es: Cuántos tokens añadir como máximo. Con `None` no hay límite.
- en: Tokens that end the generation. The stop token is yielded too.
  es: Los tokens que terminan el texto. El que lo termina también se entrega.
- en: Whether to take the top token each time, and ignore the settings below.
  es: Si es verdadero, toma siempre el token más probable e ignora los ajustes que siguen.
- en: Each new token's index.
  es: El índice de cada token nuevo.
- en: If an argument is out of range, or `next_logits` does not return a vector.
  es: Si un argumento está fuera de rango o `next_logits` no devuelve una fila de logits.
- en: The four settings, as a named tuple. `distribution` and `stages` take each as a keyword.
  es: Los cuatro ajustes, en una tupla con nombres. `distribution` y `stages` reciben cada uno por su
    nombre.
- en: 'One engine''s conventions: a value of `ENGINES`.'
  es: Las convenciones de un motor. Cada valor de `ENGINES` es uno.
- en: The steps, first to last.
  es: Los pasos, del primero al último.
- en: Whether the input of top-p is renormalised after the earlier truncations.
  es: Si top-p recibe las probabilidades renormalizadas tras los recortes anteriores.
- en: The truncations that also keep every token tied with the last one kept.
  es: Los recortes que conservan también todos los tokens empatados con el último que queda.
- en: Whether a temperature of zero means greedy. If not, it is an error.
  es: Si la temperatura cero significa decodificación voraz. Si no, es un error.
- en: Positive temperatures below this are raised to it.
  es: Las temperaturas positivas menores que esta se suben hasta ella.
- en: The engine's default `Settings`. This module never applies them.
  es: Los `Settings` con los que muestrea el motor si no le das ninguno. Aquí nunca se aplican.
- en: The values of `top_k` that disable it. Any other value below one is an error.
  es: Los valores de `top_k` que desactivan el recorte. Cualquier otro menor que uno es un error.
- en: 'What a `top_p` of zero does: keep only the top token, disable it, or raise.'
  es: 'Qué hace un `top_p` de cero: deja solo el token más probable, no recorta o da un error.'
- en: 'The known engines: an `Engine` for each name.'
  es: 'Los motores conocidos: un `Engine` por cada nombre.'
- en: Return the probabilities that `engine` draws from, with only these settings applied.
  es: Las probabilidades con las que sortea `engine`, con estos ajustes y ninguno más.
- en: A name in `ENGINES`, in upper or lower case.
  es: Un nombre de `ENGINES`, en mayúsculas o minúsculas.
- en: The divisor of the logits. `0` is greedy, where the engine accepts it.
  es: El divisor de los logits. `0` es decodificación voraz en los motores que lo entienden así.
- en: How many of the top tokens to keep. `None`, or a value in `top_k_off`, keeps all.
  es: Cuántos de los tokens más probables conservar. Con `None`, o con un valor de `top_k_off`, quedan
    todos.
- en: The cumulative probability to keep. `None` and `1` keep all; `0` varies by engine.
  es: La probabilidad acumulada que se conserva. Con `None` o `1` quedan todos, y `0` hace lo mismo que
    en el motor.
- en: If the engine is unknown, or a setting or the logits are out of range.
  es: Si el motor es desconocido, o un ajuste o los logits están fuera de rango.
- en: Return the renormalised probabilities after each step, in the order that `engine` uses.
  es: Las probabilidades tras cada paso, renormalizadas, en el orden que sigue `engine`.
- en: For each step's name, probabilities in the shape of `logits`.
  es: Por cada nombre de paso, probabilidades con la forma de `logits`.
- en: Plot a panel of bars for each distribution, on one scale, with the top token highlighted.
  es: Un panel de barras por distribución, con su título, una escala común y el token más probable resaltado.
- en: For each title, a vector of probabilities over the same candidates.
  es: Por cada título, una fila de probabilidades sobre los mismos candidatos.
- en: One name for each candidate. `None` uses letters, or indices if there are many.
  es: Un nombre por candidato. Con `None` se usan letras, o índices si las letras no alcanzan.
- en: The maximum number of bars. Beyond it, the last bar sums the least probable.
  es: Cuántas barras dibujar como máximo. Si hay más candidatos, los menos probables se suman en la última.
- en: 'The language of the text: `"es"` or `"en"`.'
  es: 'El idioma del texto: `"es"` o `"en"`.'
- en: A `Chart`.
  es: Un `Chart`.
- en: If a distribution is invalid, or the distributions and `names` differ in length.
  es: Si una fila no contiene probabilidades, o las filas y los nombres no tienen la misma longitud.
- en: Plot the probabilities at each temperature, side by side.
  es: Las probabilidades a cada temperatura, unas junto a otras.
- en: A vector of logits.
  es: Una fila de logits.
- en: The temperatures, one for each panel.
  es: Las temperaturas, una por panel.
- en: If there is no temperature, one is invalid, or `names` has the wrong length.
  es: Si no hay temperaturas, alguna no es válida o `names` tiene otra longitud.
- en: Plot the probabilities after softmax, and after each truncation that is enabled.
  es: Las probabilidades tras softmax y tras cada recorte activo.
- en: If the logits or a setting are invalid, or `names` has the wrong length.
  es: Si los logits o un ajuste no son válidos, o `names` tiene otra longitud.
- en: Plot each candidate's observed count in a series of draws, beside its expected count.
  es: Las veces que salió cada candidato en una serie de sorteos, junto a lo que predice su probabilidad.
- en: A vector of probabilities.
  es: Una fila de probabilidades.
- en: Each candidate's count. Any missing at the end are zero, as in `np.bincount`.
  es: El recuento de cada candidato. Los que falten al final valen cero, como en `np.bincount`.
- en: If `observed` sums to zero or is longer than `probs`, or `names` is invalid.
  es: Si no hay sorteos, hay más recuentos que candidatos o `names` tiene otra longitud.
- en: Plot a histogram of one candidate's count across seeds, with a line at the expected count.
  es: Cuántas semillas dieron cada recuento de un candidato, en torno al recuento esperado.
- en: For each seed, how many times the candidate was drawn.
  es: Por cada semilla, las veces que salió el candidato.
- en: The count that its probability predicts.
  es: El recuento que predice su probabilidad.
- en: The candidate's name.
  es: El nombre del candidato.
- en: If `wins` is not a vector of counts, or `expected` is negative.
  es: Si `wins` no es una fila de recuentos o `expected` es negativo.
- en: Plot where in the (T, p) plane each engine keeps more or fewer tokens than `sample` does.
  es: Por cada motor, en qué zonas del plano (T, p) deja más o menos tokens que `sample`.
- en: The lines are where `sample` starts to keep a second token, a third, and so on.
  es: Las líneas indican dónde admite `sample` un segundo token, un tercero, etcétera.
- en: The engines, one for each panel, as `engines.ENGINES` names them.
  es: Los motores, uno por panel, con los nombres de `engines.ENGINES`.
- en: If an engine is unknown, or top-k keeps too many tokens to plot.
  es: Si un motor es desconocido o top-k deja demasiados tokens para dibujarlos.
- en: Plot the sorted probabilities as a line, and the result of each exponent as bars.
  es: Las probabilidades ordenadas, como una línea, y el resultado de cada exponente, como barras.
- en: With a large vocabulary, only the most probable candidates are plotted.
  es: Si el vocabulario es grande, solo se dibujan los candidatos más probables.
- en: The powers to raise `probs` to, one for each panel. Each is `1 / temperature`.
  es: Los exponentes a los que se elevan, uno por panel. Cada uno es `1 / temperature`.
- en: One name for each candidate. `None` leaves them unnamed.
  es: Un nombre por candidato. Con `None` no se nombran.
- en: If `probs` or an exponent is invalid, or `names` has the wrong length.
  es: Si `probs` o un exponente no son válidos, o `names` tiene otra longitud.
- en: Plot each candidate's probability against the exponent m, with the top three labelled.
  es: La probabilidad de cada candidato a medida que crece el exponente m, con los tres primeros rotulados.
- en: The maximum exponent, greater than `1`.
  es: El último exponente, mayor que `1`.
- en: One name for each candidate. `None` names them by rank.
  es: Un nombre por candidato. Con `None` se nombran por su puesto.
- en: If `probs` is invalid, `up_to <= 1`, or `names` has the wrong length.
  es: Si `probs` no es una distribución, `up_to <= 1` o `names` tiene otra longitud.
- en: A matplotlib figure that needs no pyplot, and that a notebook shows as SVG.
  es: Una figura de matplotlib que no necesita pyplot y que un cuaderno muestra como SVG.
- en: Every figure function returns one. `svg()` returns the SVG text, and `savefig` writes a file.
  es: Es lo que devuelven todas las funciones de figuras. Su `svg()` la da como texto, y `savefig` la
    guarda en un archivo.
- en: In inches. All charts have one width, at which they can be read on a phone.
  es: En pulgadas. Todas las figuras tienen el mismo ancho, pensado para leerlas en un teléfono.
- en: Format a number with `digits` decimals, or with all its significant decimals.
  es: Escribe un número con `digits` decimales, o con los que tenga.
- en: Floating-point noise is removed first, and then the value is rounded half away from zero.
  es: 'Hay una sola regla de redondeo: primero se quita el ruido de la coma flotante y después las mitades
    se alejan de cero.'
- en: The number to format.
  es: El número que se escribe.
- en: '`"es"` or `"en"`.'
  es: '`"es"` o `"en"`.'
- en: The number of decimal places. `None` keeps all the significant ones.
  es: Cuántos decimales escribir. Con `None`, los que tenga.
- en: The text, with the language's decimal and thousands separators.
  es: El texto, con los separadores de decimales y de miles de ese idioma.
- en: If the number is not finite, or the language is unknown.
  es: Si el número no es finito o el idioma es desconocido.
- en: Format a fraction as a percentage. Near `0` or `1`, return a bound instead of rounding.
  es: Escribe una proporción como porcentaje. Cerca de un extremo da una cota en vez de redondear.
- en: The fraction to format, from `0` to `1`.
  es: La proporción que se escribe, de `0` a `1`.
- en: If `share` is not from `0` to `1`, or the language is unknown.
  es: Si `share` no está entre `0` y `1` o el idioma es desconocido.
- en: The number of decimal places.
  es: Cuántos decimales escribir.
- en: The text, which starts with `<` or `>` if `share` would round to `0` or `1`.
  es: El texto, que empieza por `<` o `>` si al redondear `share` daría un extremo.
- en: Mark an answer "right", "wrong", or "unclear" if no rule can decide.
  es: Califica una respuesta como correcta, incorrecta o, si una regla no basta para decidirlo, dudosa.
- en: The question text. An answer may repeat its words.
  es: Lo que se preguntó. La respuesta puede repetir sus palabras.
- en: 'The accepted answers: a list, or one string with `|` between them.'
  es: 'Las respuestas aceptadas: una lista, o un solo texto que las separe con `|`.'
- en: The model's response.
  es: Lo que dijo el modelo.
- en: '`"right"`, `"wrong"` or `"unclear"`.'
  es: '`"right"` (correcta), `"wrong"` (incorrecta) o `"unclear"` (dudosa).'
- en: If the question, a solution or the answer is not a string.
  es: Si la pregunta, alguna solución o la respuesta no es un texto.
- en: If there is no solution, or one has neither a letter nor a digit.
  es: Si no hay ninguna solución, o alguna no tiene letras ni cifras.
