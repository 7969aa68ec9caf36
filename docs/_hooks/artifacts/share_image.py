"""Renders the Open Graph image: the site's name above one distribution at three temperatures."""

import io
import re
from html import unescape
from importlib.metadata import distribution
from pathlib import Path

lazy from PIL import Image, ImageDraw, ImageFont

from decoding import softmax
from docs._hooks.paths import URL_PREFIXES

FONT_FILE = "matplotlib/mpl-data/fonts/ttf/DejaVuSerif-Bold.ttf"
# The colours of the site's figures
TEXT_COLOUR = "#1f2328"
BAR_COLOUR = "#6e7781"
TOP_TOKEN_COLOUR = "#b8431a"
BACKGROUND_COLOUR = "white"

LOGITS = [3, 2, 1, 0]
TEMPERATURES = [3, 1, 0.4]  # one bar chart for each

# The layout, in pixels
IMAGE_SIZE = (1200, 630)
FONT_SIZE = 84
TITLE_POSITION = (600, 130)  # the middle of its baseline
LEFT_MARGIN = 100
CHART_STRIDE = 360
BAR_STRIDE = 73
BAR_WIDTH = 60
BAR_BOTTOM = 562
MIN_BAR_HEIGHT = 2
HEIGHT_PER_UNIT_PROBABILITY = 390


def read_site_names(site_directory: Path) -> dict[str, str]:
    """Return each language's site name, from its built home page, by URL prefix."""
    site_names = {}
    for prefix in URL_PREFIXES.values():
        for home_page in (site_directory / prefix).glob("index.html"):
            (name,) = re.findall('"og:site_name" content="(.*?)"', home_page.read_text("utf-8"))
            site_names[prefix] = unescape(name)
    return site_names


def render_images(site_names: dict[str, str]) -> dict[str, bytes]:
    return {f"{prefix}preview.png": _render_image(name) for prefix, name in site_names.items()}


def _render_image(site_name: str) -> bytes:
    font = ImageFont.truetype(str(distribution("matplotlib").locate_file(FONT_FILE)), FONT_SIZE)
    image = Image.new("RGB", IMAGE_SIZE, BACKGROUND_COLOUR)
    canvas = ImageDraw.Draw(image)
    canvas.text(TITLE_POSITION, site_name, TEXT_COLOUR, font, anchor="ms")
    for chart_index, temperature in enumerate(TEMPERATURES):
        for rank, probability in enumerate(softmax(LOGITS, temperature=temperature)):
            left = LEFT_MARGIN + CHART_STRIDE * chart_index + BAR_STRIDE * rank
            top = BAR_BOTTOM - MIN_BAR_HEIGHT - HEIGHT_PER_UNIT_PROBABILITY * probability
            colour = BAR_COLOUR if rank else TOP_TOKEN_COLOUR
            canvas.rectangle((left, top, left + BAR_WIDTH, BAR_BOTTOM), colour)
    buffer = io.BytesIO()
    image.save(buffer, "PNG")
    return buffer.getvalue()
