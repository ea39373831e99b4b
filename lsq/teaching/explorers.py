"""Figures with sliders, written once and shown in a notebook or on a static page."""

from __future__ import annotations  # or inspect.signature fails on the names for type checkers

import itertools
import json
import os
from collections.abc import Callable, Iterable
from html import escape
from typing import TYPE_CHECKING

from lsq.teaching.controls import Slider
from lsq.teaching.figures import check_caption_and_alt, display_figure, format_caption
from lsq.teaching.output import display_bundle

if TYPE_CHECKING:
    import ipywidgets
    from matplotlib.figure import Figure

    from lsq.teaching.frames import FrameRenderer


def explore(
    draw: Callable[..., Figure],
    *,
    caption: str,
    alt: str,
    **controls: Slider | Iterable[float | str],
) -> None:
    """Display a figure that is redrawn when its sliders move.

    In a notebook the sliders are ipywidgets. The book's build sets the environment variable
    ``LSQ_BOOK_MODE`` to ``site``, and every frame is then drawn in advance, so that the page needs
    no kernel. Its tests set ``text``, and only the first frame is drawn.

    Parameters
    ----------
    draw : callable
        Takes one keyword argument for each control and returns a new Matplotlib figure. It
        keeps the values that the notebook's variables have now.
    caption, alt : str
        As for `show`.
    **controls : Slider or iterable
        Each is a `Slider`, or just its values.

    Raises
    ------
    ValueError
        If `caption` or `alt` is empty, or there is no control.

    See Also
    --------
    lsq.teaching.scenes.show_scene : A continuous SVG figure that needs only NumPy.
    """
    from IPython.display import display

    from lsq.teaching.frames import FrameRenderer

    check_caption_and_alt(caption, alt)
    if not controls:
        raise ValueError("an explorer needs at least one control; use show for a still figure")
    sliders = {
        name: control if isinstance(control, Slider) else Slider(control)
        for name, control in controls.items()
    }
    frames = FrameRenderer(draw, sliders)
    summary = f"[Explorer: {alt}]"
    match os.environ.get("LSQ_BOOK_MODE"):
        case "site":
            display_figure(_render_static_html(frames, alt), caption, summary)
        case "text":
            display_figure(frames.initial_frame.to_html(alt), caption, summary)
        case _:
            display(_build_widget(frames, alt))
            display_bundle({"text/markdown": format_caption(caption), "text/plain": summary})


def _build_widget(frames: FrameRenderer, alt: str) -> ipywidgets.VBox:
    import ipywidgets

    image = ipywidgets.HTML(frames.initial_frame.to_html(alt))
    controls = [
        ipywidgets.SelectionSlider(
            options=slider.readouts,
            index=slider.start_index,
            description=slider.label or name,
            style={"description_width": "initial"},
            layout={"width": "36em", "max_width": "95%"},
        )
        for name, slider in frames.sliders.items()
    ]

    def redraw(_change: object) -> None:
        image.value = frames.render_frame([control.index for control in controls]).to_html(alt)

    for control in controls:
        control.observe(redraw, names="index")
    return ipywidgets.VBox([image, *controls])


def _render_static_html(frames: FrameRenderer, alt: str) -> str:
    """The markup that book/_static/explorer.js drives. The last slider varies fastest."""
    ranges = [range(len(slider.values)) for slider in frames.sliders.values()]
    uris = [frames.render_frame(indices).uri for indices in itertools.product(*ranges)]
    inputs = "".join(_render_range_input(name, slider) for name, slider in frames.sliders.items())
    return (
        f'<div class="explorer" data-frames="{" ".join(uris)}">{frames.initial_frame.to_html(alt)}'
        f'<div class="controls">{inputs}</div></div>'
    )


def _render_range_input(name: str, slider: Slider) -> str:
    label = escape(slider.label or name)
    readout = escape(slider.readouts[slider.start_index])
    width = max(map(len, slider.readouts)) + 1
    return (
        f'<label><span>{label}</span><input type="range" min="0" max="{len(slider.values) - 1}" '
        f'value="{slider.start_index}" autocomplete="off" aria-label="{label}" '
        f'aria-valuetext="{readout}" data-readouts="{escape(json.dumps(slider.readouts))}">'
        f'<span class="readout" aria-hidden="true" '
        f'style="width: min({width}ch, 25vw)">{readout}</span></label>'
    )
