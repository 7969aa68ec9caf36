# Ranking hints for the site's search index. docs/_hooks/artifacts/search.py reads this file.

# Manuals, tools and listings: these pages rank below the explanatory pages.
manuals: [index, lab, answers, protocol, notebook, claims, reference, rebuild, authoring, measurements]

# Keyed by `page` or `page#anchor`: the comma-separated search phrases for which that section ranks
# first. A query matches a phrase of either language if it contains all of the phrase's words,
# ignoring case, accents, inflection and stop words such as "the". List a phrase only under a
# section that answers that query.
subjects:
  index:
    en: home, introduction, start here, overview, next token, language model, LLM, summary,
      next word, prediction, choose token, choose word
    es: inicio, portada, introducción, siguiente token, modelo de lenguaje, resumen,
      siguiente palabra, predicción

  temperature-and-truth:
    en: truth, first article, Alouani, factual, factuality, author, who wrote
    es: verdad, veracidad, primer artículo, autor, quién escribió
  temperature-and-truth#blind:
    en: temperature, temp, token, logit, score, decoding, decoder, distribution,
      probability distribution, low temperature, high temperature, candidate, tokenizer,
      tokenization, scores, sharpen, peaked, glossary, basics, sampling temperature
    es: temperatura, puntuación, decodificación, descodificación, distribución,
      distribución de probabilidad, temperatura baja, temperatura alta, candidato, tokenización,
      puntuaciones, glosario, conceptos básicos, enfriar, calentar
  temperature-and-truth#dials:
    en: top-p, top-k, nucleus, nucleus sampling, sampling, sampler, sampling parameters, parameters,
      hyperparameters, cumulative probability, truncation, pipeline,
      temperature top-k, tail, long tail, cutoff, filter, decoding strategies, decoding methods,
      sampling methods, top-p top-k, number of candidates
    es: núcleo, muestreo de núcleo, muestreo, muestreador, parámetros, hiperparámetros,
      probabilidad acumulada, truncamiento, temperatura top-k, cola, filtro,
      estrategias de decodificación, métodos de decodificación, métodos de muestreo,
      número de candidatos
  temperature-and-truth#counts:
    en: greedy, greedy decoding, greedy search, argmax, random, randomness,
      stochastic, chance, draw, sampling noise, variance, probability, expected count, multinomial,
      binomial, categorical, weighted random, dice, luck, most likely token, RNG, division by zero,
      different answers, answers vary, ChatGPT different answers, sample at all, need sampling,
      point sampling, bother sampling, need randomness, use randomness, likeliest token, most probable word
    es: voraz, decodificación voraz, búsqueda voraz, codicioso, ávido,
      azar, aleatorio, aleatoriedad, estocástico, sorteo, ruido de muestreo, varianza, probabilidad,
      recuento, suerte, dados, token más probable, división por cero, respuestas distintas,
      responde distinto, respuestas diferentes, sortear, muestrear, palabra más probable
  temperature-and-truth#protocol:
    en: stability, variety, diversity, correctness, diverse
    es: estabilidad, variedad, diversidad, diverso
  temperature-and-truth#softmax:
    en: softmax, softmax function, softmax temperature, formula, temperature formula,
      temperature scaling, exponential, odds, logits to probabilities, Boltzmann, overflow,
      equation, math, maths, calculate probabilities, divide by temperature, activation function,
      called temperature, name temperature, named temperature, origin temperature, term temperature,
      physics, thermodynamics, temperature heat
    es: función softmax, fórmula de la temperatura, exponencial, logits a probabilidades,
      desbordamiento, ecuación, matemáticas, calcular probabilidades, dividir por la temperatura,
      función de activación, llama temperatura, nombre temperatura, origen temperatura,
      término temperatura, física, termodinámica, calor
  temperature-and-truth#cut:
    en: renormalise, renormalize, normalise, normalize, cut, threshold, worked example,
      probability mass, example, step by step, top-p example, top-k example
    es: renormalizar, normalizar, recorte, corte, umbral, ejemplo resuelto, masa de probabilidad,
      ejemplo, paso a paso, ejemplo top-p, ejemplo top-k
  temperature-and-truth#loop:
    en: autoregression, autoregressive
    es: autorregresión, autorregresivo
  temperature-and-truth#generate:
    en: text generation, generate text, write text, first token, wrong token, another token,
      different token, another word, different word, alternative token, swap token, force token,
      token continue, branch, token tree, snowball, Tanzania
    es: generación de texto, generar texto, escribir texto, primer token, token equivocado,
      otro token, otra palabra, token alternativo, cambiar token, cambiar palabra, forzar token, token continuar,
      token seguir, rama, árbol de tokens
  temperature-and-truth#exercises:
    en: exercise, quiz, practice, homework, teaching
    es: ejercicio, cuestionario, práctica, repaso, autoevaluación

  temperature-limits:
    en: second article, temperature near zero, Cross Validated, temperature limit,
      temperature zero limit, temperature tends to zero, temperature approaches zero
    es: segundo artículo, temperatura cercana a cero, temperatura tiende a cero
  temperature-limits#definition:
    en: tau, τ, exponent, infinite temperature, infinity, uniform distribution, flatten,
      temperature 1, temperature above 1
    es: exponente, temperatura infinita, infinito, distribución uniforme, aplanar,
      temperatura mayor que 1
  temperature-limits#proof:
    en: proof, limit, convergence, maximum, tie, theorem
    es: demostración, límite, convergencia, máximo, empate, teorema
  temperature-limits#how-cold:
    en: underflow, numerical stability
    es: subdesbordamiento, estabilidad numérica

  doubt:
    en: hallucination, hallucinate, confabulation, makes things up, made up, invent, lie, doubt,
      temperature hallucination, wrong answers, errors, mistakes, false, misinformation,
      making stuff up
    es: alucinación, alucinar, confabulación, inventar, inventa cosas, miente, mentira, duda,
      temperatura alucinación, errores, falso, se equivoca
  doubt#rule:
    en: uncertainty, detect hallucination, detect errors, abstain, abstention, agreement,
      consistency, trust, reliability, reliable, tell wrong, know wrong, know right, don't know,
      unsure, ask again, selective prediction
    es: incertidumbre, detectar alucinación, detectar errores, abstenerse, acuerdo, consistencia,
      fiarse, fiabilidad, fiable, confiar, saber equivoca, saber correcta, volver a preguntar,
      detectar mentiras
  doubt#probability:
    en: confidence, calibration, AUROC, AUC, ROC, perplexity, confidence score, answer probability,
      sequence probability
    es: confianza, calibración, perplejidad, probabilidad de la respuesta
  doubt#limits:
    en: self-consistency, majority vote, voting, semantic entropy, overconfidence,
      confident error, confidently wrong
    es: autoconsistencia, votación, voto por mayoría, entropía semántica,
      exceso de confianza, votar
  doubt#facts:
    en: reduce hallucination, improve accuracy, RAG, retrieval, context, prompt, model size,
      bigger model, larger model, small model, reduce errors, grounding
    es: reducir alucinación, mejorar el acierto, contexto, tamaño del modelo, modelo grande,
      modelo pequeño, evitar inventar

  temperature-zero:
    en: temperature zero, deterministic, determinism, nondeterministic, nondeterminism,
      same prompt, same answer, temperature zero different answers
    es: temperatura cero, determinista, determinismo, misma pregunta
  temperature-zero#sums:
    en: floating point, float, rounding, batch, batch size, bfloat16, bf16, float32, fp32, fp16,
      numerical precision, GPU, quantization, quantisation
    es: punto flotante, coma flotante, redondeo, lote, precisión numérica, cuantización
  temperature-zero#seed:
    en: seed, random seed, same seed, fixed seed, seed ignored, seed guarantee
    es: semilla, semilla aleatoria, misma semilla, semilla fija, fijar la semilla
  temperature-zero#advice:
    en: reproducible, reproducibility, same text, same output, batch invariance
    es: reproducibilidad, mismo texto, mismo resultado

  settings:
    en: settings, field guide, cheat sheet, other settings
    es: ajustes, configuración, guía práctica, otros ajustes
  settings#start:
    en: best temperature, best settings, choose temperature, recommendation, temperature for code,
      coding, creative writing, creative, temperature for facts, choose settings, best top-p,
      top-p value, temperature value, best practices, tips, story, poetry, brainstorming, creativity,
      agent, tool calling, function calling, translation, translate, temperature RAG, settings RAG,
      value RAG, temperature benchmark, settings benchmark, value benchmark, temperature evaluation
    es: mejor temperatura, elegir temperatura, recomendación, temperatura para código, programar,
      escritura creativa, texto creativo, valor de temperatura, valores recomendados,
      buenas prácticas, consejos, poesía, cuentos, creatividad, agente, herramientas, traducción,
      traducir, temperatura RAG, valor RAG, temperatura benchmark, valor benchmark,
      temperatura evaluar
  settings#no-dial:
    en: reasoning, reasoning model, thinking, thinking model, hosted service, Claude, Anthropic,
      Gemini, Qwen, OpenRouter, temperature deprecated, temperature ignored,
      temperature not supported, unsupported temperature, temperature refused, reasoning effort,
      unsupported parameter, temperature rejected, Google, OpenAI, ChatGPT, GPT-5, o1, o3,
      OpenAI default temperature, Claude default temperature, Gemini default temperature
    es: razonamiento, modelo de razonamiento, modelo que piensa, nube, no admite temperatura,
      ignora la temperatura, rechaza la temperatura, ignora temperatura, rechaza temperatura
  settings#chat:
    en: ChatGPT temperature, set temperature ChatGPT, temperature prompt, set temperature prompt,
      type temperature, typing temperature, write temperature, tell temperature, temperature chat,
      temperature app, temperature web, temperature message
    es: ChatGPT temperatura, cambiar temperatura ChatGPT, temperatura prompt, escribir temperatura,
      escribo temperatura, pedir temperatura, temperatura chat, temperatura aplicación,
      temperatura mensaje
  settings#temperature-or-top-p:
    en: temperature top-p, both, temperature top-p together, combine temperature top-p,
      temperature nucleus, temperature vs top-p, temperature top-p which
    es: temperatura top-p, ajustar temperatura top-p, mejor temperatura top-p, ambos,
      temperatura top-p vez, combinar temperatura top-p
  settings#range:
    en: range, temperature range, temperature scale, maximum temperature, max temperature,
      highest temperature, temperature 2, temperature 1 2, temperature high go, valid temperature,
      temperature values take, allowed temperature
    es: rango, rango de temperatura, escala de temperatura, temperatura máxima, temperatura 2,
      temperatura 1 2, temperatura hasta, tope temperatura, valor máximo temperatura,
      valores admite temperatura, valores posibles temperatura
  settings#no-effect:
    en: temperature nothing, no effect temperature, temperature doesn't, temperature isn't,
      temperature not working, changing temperature, same output regardless,
      same answer any temperature, same output every temperature, temperature broken
    es: temperatura nada, temperatura efecto, temperatura sin efecto, cambio temperatura,
      temperatura no cambia, misma respuesta cualquier temperatura, temperatura sale mismo
  settings#min-p:
    en: min-p, min-p sampling, minimum probability, min-p top-p, min-p top-k
    es: muestreo min-p, probabilidad mínima
  settings#penalties:
    en: penalty, repetition penalty, repeat penalty, frequency penalty, presence penalty,
      repetition, repeats itself, repeating, loop, stuck, degeneration, repetitive, no repeat ngram,
      model repeats
    es: penalización, penalización por repetición, penalización por frecuencia,
      penalización por presencia, repetición, se repite, bucle, repetitivo, degeneración,
      modelo se repite
  settings#logprobs:
    en: logprobs, top logprobs, log probability, log probs, logarithm, entropy
    es: logaritmo, probabilidad logarítmica, log probabilidad, entropía
  settings#unsure-tokens:
    en: choose different token, unsure tokens,
      unsure words, uncertain tokens, uncertain words, token confidence,
      word confidence, see token probabilities, show token probabilities, each token probability,
      highlight tokens, colour tokens, color tokens, heatmap, hesitated, guessing
    es: tokens dudó, palabras dudó, tokens dudosos, tokens inseguro, palabras seguro,
      confianza token, ver probabilidad token, probabilidad cada token, colorear tokens
  settings#beam:
    en: beam, beam search, num beams
    es: haz, búsqueda en haz, haces
  settings#masks:
    en: mask, structured output, JSON, JSON mode, schema, grammar, constrained decoding,
      guided decoding, logit bias, response format
    es: máscara, salida estructurada, esquema, gramática, decodificación restringida
  settings#length:
    en: max tokens, max new tokens, max completion tokens, maximum length, token limit, length, stop,
      stop token, stop sequence, EOS, end of sequence, finish reason, cut off, truncated
    es: longitud máxima, límite de tokens, longitud, token de parada, secuencia de parada,
      fin de secuencia, respuesta cortada, se corta
  settings#other-samplers:
    en: DRY, XTC, Mirostat, typical, typical-p, typical sampling, exclude top choices,
      other samplers, advanced samplers
    es: muestreo típico, otros muestreadores, otros métodos de muestreo

  lab:
    en: lab, laboratory, playground, simulator, interactive, demo, calculator, sliders, visualise,
      visualize, simulation
    es: laboratorio, simulador, interactivo, calculadora, deslizadores, visualizar, simulación
  lab#scores:
    en: own scores, own logits, own prompt, paste, paste logprobs, try prompt
    es: propio prompt, pegar, pegar logprobs, probar prompt, propias puntuaciones, propios logits
  lab#address:
    en: share, share link, URL, permalink
    es: compartir, enlace

  engines:
    en: engine, inference engine, backend, llama.cpp, llamacpp, vLLM, SGLang, transformers,
      Hugging Face, HuggingFace, mlx, mlx-lm, LM Studio, compare engines
    es: motor, motor de inferencia, comparar motores
  engines#conventions:
    en: order, sampler order, order of steps
    es: orden, orden de los pasos, orden de muestreo
  engines#defaults:
    en: default, default values, default temperature, default settings, do_sample, generation config,
      Ollama, Modelfile
    es: por defecto, valores por defecto, temperatura por defecto, predeterminado,
      valores predeterminados
  engines#off:
    en: disable, turn off, disable top-k, disable top-p, negative temperature
    es: desactivar, desactivar top-k, desactivar top-p, temperatura negativa

  real-model:
    en: real model, experiment, SmolLM, SmolLM2
    es: modelo real, experimento
  real-model#two-prompts:
    en: Australia, Canberra, Sydney, vocabulary
    es: Sídney, vocabulario
  real-model#protocol:
    en: repeatability, stably wrong, metrics, sample size, many runs, many samples
    es: repetibilidad, error estable, métricas, tamaño de muestra, cuántas muestras
  real-model#results:
    en: accuracy, results, temperature accuracy, gibberish, Spanish, more accurate,
      low temperature accuracy, low temperature errors, coherence, incoherent, nonsense
    es: acierto, exactitud, precisión, resultados, temperatura acierto, galimatías, español,
      acierta más, coherencia, incoherente, sin sentido
  real-model#held-out:
    en: held-out, holdout, test set, confidence interval, significance, overfitting, error bars,
      margin of error, p-value
    es: preguntas reservadas, conjunto de prueba, intervalo de confianza, significación,
      sobreajuste, margen de error, barras de error, nivel de confianza
  real-model#study:
    en: study, paper, Renze, Guven, GPT
    es: estudio
  real-model#limits:
    en: conclusion, limitations, caveats
    es: limitaciones

  answers:
    en: dataset, download data, raw data, all answers, recorded answers
    es: conjunto de datos, descargar datos, todas las respuestas

  protocol:
    en: protocol, evaluate, evaluation, eval, test my model, test my assistant, own model,
      own questions, assistant, chatbot, compare settings, benchmark, command line, CLI, own data,
      test model, measure model
    es: protocolo, evaluar, evaluación, probar mi modelo, probar mi asistente, propio modelo,
      asistente, comparar configuraciones, línea de comandos, pruebo modelo, medir modelo
  protocol#file:
    en: CSV, question file, spreadsheet, Excel, question bank
    es: archivo de preguntas, hoja de cálculo, banco de preguntas
  protocol#options:
    en: system prompt, options
    es: prompt de sistema, opciones
  protocol#servers:
    en: server, API, API key, endpoint, base URL, OpenAI-compatible, OpenAI API
    es: servidor, clave, API de OpenAI
  protocol#rule:
    en: marking, grading, unclear
    es: calificación, corrección, dudosa
  protocol#verdict:
    en: report, verdict
    es: informe, veredicto
  protocol#judge:
    en: judge, LLM as a judge, grader
    es: juez, modelo juez
  protocol#compare:
    en: compare models, compare prompts, compare runs, A/B test
    es: comparar modelos, comparar prompts

  notebook:
    en: notebook, Jupyter, ipynb, Colab, run the code
    es: cuaderno, ejecutar el código

  claims:
    en: claims, checked numbers, verified, verification, sources, citations, bibliography,
      dotted underline
    es: afirmaciones, números comprobados, verificación, fuentes, citas, bibliografía, subrayado

  reference:
    en: reference, API reference, library, Python, NumPy, package, documentation
    es: referencia, biblioteca, librería, paquete, documentación

  rebuild:
    en: rebuild, build the site, MkDocs
    es: reconstruir, generar el sitio
  rebuild#get:
    en: install, installation, pip, download, source code, repository, GitHub
    es: instalar, instalación, descargar, código fuente, repositorio

  authoring:
    en: authoring, contribute
    es: contribuir, colaborar

  measurements:
    en: speed, performance, latency
    es: velocidad, rendimiento, latencia
