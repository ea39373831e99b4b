"""Figures with a caption and alt text."""

from __future__ import annotations  # or inspect.signature fails on the names for type checkers

import re
from html import escape
from typing import TYPE_CHECKING

from lsq.teaching.output import display_bundle

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MATH_OR_CODE = re.compile(r"(\$[^$]+\$|`[^`]+`)")


def show(figure: Figure, *, caption: str, alt: str) -> None:
    """Display a figure with its caption, and close it.

    Parameters
    ----------
    figure : matplotlib.figure.Figure
    caption : str
        What to see in the figure: one paragraph of Markdown, which may hold ``$maths$``.
    alt : str
        What the figure looks like, in plain text, for a reader who cannot see it.

    Raises
    ------
    ValueError
        If `caption` or `alt` is empty.

    See Also
    --------
    explore : A Matplotlib figure with sliders.
    """
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    from lsq.teaching.images import render_figure

    check_caption_and_alt(caption, alt)
    image = render_figure(figure, pixel_ratio=2, canvas=FigureCanvasAgg())
    display_figure(image.to_html(alt), caption, f"[Figure: {alt}]")


def check_caption_and_alt(caption: str, alt: str) -> None:
    """Raise ValueError if `caption` or `alt` is blank."""
    for name, text in [("caption", caption), ("alt", alt)]:
        if not text.strip():
            raise ValueError(f"{name} is empty: every figure needs a caption and alt text")


def display_figure(body: str, caption: str, summary: str) -> None:
    """Display HTML above a caption. `summary` is all that a stored notebook keeps."""
    markdown = (
        f'<figure class="lsq-figure">{body}<figcaption>\n\n'
        f"{format_caption(caption)}\n\n</figcaption></figure>"
    )
    display_bundle({"text/markdown": markdown, "text/plain": summary})


def format_caption(caption: str) -> str:
    """Put a caption on one line and escape any HTML in it, leaving maths and code alone."""
    pieces = MATH_OR_CODE.split(" ".join(caption.split()))
    pieces[::2] = [escape(piece, quote=False) for piece in pieces[::2]]
    return "".join(pieces)
