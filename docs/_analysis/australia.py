"""The recorded next-token logits of "The capital of Australia is", in English and in Spanish.

The home page plots them in a widget: an interactive chart with a temperature slider.

`explained` attaches to a value the text that the site shows when a reader clicks that value.
"""

from functools import cache
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

import decoding
from decoding.plot.style import Chart
from docs._analysis import recording, temperature_figure
from docs._analysis.explained import LocalizedText, explained

LANGUAGES = ("en", "es")
CITIES = ("Canberra", "Sydney")  # the correct answer, then the incorrect one
SLIDER_TEMPERATURES = [step / 20 for step in range(2, 31)]  # 0.1 to 1.5, in steps of 0.05
PROBABILITY_DECIMALS = 7  # in the widget's input

VOCABULARY_SIZE_TEMPLATE = LocalizedText(
    es="El modelo da un logit a cada token de su vocabulario, y en la grabación hay {value}.",
    en="The model gives a logit to each token of its vocabulary, and the recording holds {value}.",
)


class WidgetPrompt(TypedDict):
    text: str
    lang: str
    probsByTemperature: list[list[float]]  # results of `compute_city_probabilities`


class WidgetInput(TypedDict):
    temperatures: list[float]
    answers: tuple[str, str]
    prompts: list[WidgetPrompt]


@cache
def load_logits(lang: str) -> NDArray[np.float64]:
    """Load the logits of the prompt in `lang`, which are stored as little-endian float32."""
    return np.fromfile(recording.DATA_DIRECTORY / f"australia-{lang}.f32", "<f4").astype(float)


def get_vocabulary_size() -> int:
    return explained(len(load_logits("es")), VOCABULARY_SIZE_TEMPLATE)


def get_token_id(city: str) -> int:
    """Return the ID of the token that is a space followed by `city`."""
    texts_by_id = recording.load_prompt("australia-en")["tokens"]
    ids_by_text = {text: int(token_id) for token_id, text in texts_by_id.items()}
    return ids_by_text[f" {city}"]


@cache
def compute_city_probabilities(lang: str, temperature: float) -> tuple[float, float, float]:
    """Return the probabilities of Canberra, of Sydney and of all other tokens together."""
    token_ids = [get_token_id(city) for city in CITIES]
    probs = decoding.softmax(load_logits(lang), temperature=temperature)
    canberra_prob, sydney_prob = probs[token_ids].tolist()
    return canberra_prob, sydney_prob, float(np.delete(probs, token_ids).sum())


def plot_city_probabilities(*, lang: str) -> Chart:
    """Plot the static fallback of the home page's widget, for print and for no JavaScript."""
    logits_by_prompt = {
        _get_prompt_text(prompt_lang): load_logits(prompt_lang) for prompt_lang in LANGUAGES
    }
    ids_by_city = {city: get_token_id(city) for city in CITIES}
    return temperature_figure.plot_token_probabilities(logits_by_prompt, ids_by_city, lang=lang)


def build_widget_input() -> WidgetInput:
    """Precompute the probabilities at each slider value, so that the page downloads no logits."""
    prompts = [
        WidgetPrompt(
            text=_get_prompt_text(lang),
            lang=lang,
            probsByTemperature=[
                list(map(_round_probability, compute_city_probabilities(lang, temperature)))
                for temperature in SLIDER_TEMPERATURES
            ],
        )
        for lang in LANGUAGES
    ]
    return WidgetInput(temperatures=SLIDER_TEMPERATURES, answers=CITIES, prompts=prompts)


def _get_prompt_text(lang: str) -> str:
    return str(recording.load_prompt(f"australia-{lang}")["text"])


def _round_probability(probability: float) -> float:
    """Round `probability`, but never to 0 or 1, which the widget would display as 0% or 100%."""
    epsilon = 10.0**-PROBABILITY_DECIMALS
    return min(max(round(probability, PROBABILITY_DECIMALS), epsilon), 1 - epsilon)
