"""Search with natural-language questions: the first result must be the section with the answer."""

import pytest

from tests.browser.test_search import get_result_urls

QUERIES_BY_EXPECTED_PATH = {
    "settings/#temperature-or-top-p": {
        "en": ["temperature or top p?", "why not change both temperature and top_p"],
        "es": ["¿temperatura o top-p?", "puedo usar temperatura y top p a la vez"],
    },
    "settings/#no-effect": {
        "en": ["changing the temperature does nothing", "temperature has no effect"],
        "es": ["cambio la temperatura y no pasa nada", "la temperatura no tiene efecto"],
    },
    "settings/#range": {
        "en": ["is temperature 0 to 1 or 0 to 2", "what is the max temperature"],
        "es": ["¿la temperatura va de 0 a 1 o de 0 a 2?", "temperatura máxima"],
    },
    "settings/#chat": {
        "en": [
            "can I set the temperature in ChatGPT",
            "does typing temperature=0 in the prompt work",
        ],
        "es": [
            "cómo cambiar la temperatura en ChatGPT",
            "¿sirve poner la temperatura en el prompt?",
        ],
    },
    "settings/#start": {
        "en": ["best temperature for RAG", "temperature for agents", "settings for a benchmark"],
        "es": [
            "qué temperatura uso para traducir",
            "temperatura para RAG",
            "ajustes para un agente",
        ],
    },
    "temperature-and-truth/#counts": {
        "en": ["why sample at all", "why not always pick the most likely word"],
        "es": ["¿para qué muestrear?", "por qué no elegir siempre la palabra más probable"],
    },
    "temperature-and-truth/#softmax": {
        "en": ["why is it called temperature", "where does the name temperature come from"],
        "es": ["¿por qué se llama temperatura?", "de dónde viene el nombre de temperatura"],
    },
    "settings/#other-samplers": {
        "en": ["what is the DRY sampler", "xtc", "typical_p", "how does mirostat work"],
        "es": ["qué es DRY", "xtc", "muestreo típico", "para qué sirve mirostat"],
    },
    "settings/#unsure-tokens": {
        "en": ["which tokens was the model unsure of", "see the confidence of each word"],
        "es": ["en qué palabras dudó el modelo", "ver la probabilidad de cada token"],
    },
    "temperature-and-truth/#generate": {
        "en": ["pick another token and continue", "what if the model chose a different word"],
        "es": ["elegir otro token y continuar", "y si el modelo elige otra palabra"],
    },
}


@pytest.mark.parametrize(("lang", "path_prefix"), [("es", ""), ("en", "en/")])
def test_first_result_answers_the_question(open_page, base_url, lang, path_prefix):
    page = open_page(f"{path_prefix}rebuild/")
    page.keyboard.press("/")
    expected = {
        query: [path]
        for path, queries in QUERIES_BY_EXPECTED_PATH.items()
        for query in queries[lang]
    }
    actual = {
        query: [
            url.removeprefix(base_url + path_prefix) for url in get_result_urls(page, query)[:1]
        ]
        for query in expected
    }
    assert actual == expected
