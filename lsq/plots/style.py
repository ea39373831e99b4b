"""The look that all figures share: type, colours and the names of the methods.

Importing this module does not import Matplotlib, which the browser runtime lacks.
"""

from __future__ import annotations  # or inspect.signature fails on the names for type checkers

from typing import TYPE_CHECKING

from lsq.methods import METHODS

if TYPE_CHECKING:
    from matplotlib.axes import Axes

INK = "#222222"
GREY = "#8A8A8A"

#: A colour-blind-safe colour for each method, after the palettes of Okabe and Ito and of Paul Tol.
COLOURS = {name: entry.color for name, entry in METHODS.items()}

#: Each method's name as a legend prints it.
LABELS = {name: entry.label for name, entry in METHODS.items()}

_CYCLE = ("cg", "steepest", "newton", "lbfgs", "sgd", "cgls", "qr", "normal")


def use_style() -> None:
    """Give every later Matplotlib figure the book's look.

    Figures are 7 inches wide on white, with type large enough to read on a phone.

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> with plt.rc_context():
    ...     use_style()
    ...     plt.rcParams["figure.figsize"]
    [7.0, 4.2]
    """
    from matplotlib import rc, rcsetup

    rc("figure", figsize=(7, 4.2), dpi=110, facecolor="white", titlesize=14)
    rc("figure.constrained_layout", use=True)
    rc("font", size=13)
    rc("text", color=INK)
    rc("axes", facecolor="white", edgecolor=GREY, labelcolor=INK, axisbelow=True)
    rc("axes", titlesize=13, titlelocation="left", titlepad=8)
    rc("axes", prop_cycle=rcsetup.cycler(color=[COLOURS[method] for method in _CYCLE]))
    rc("axes.spines", top=False, right=False)
    for ticks in ("xtick", "ytick"):
        rc(ticks, color=GREY, labelcolor=INK, labelsize=12)
    rc("grid", color="#E8E8E8")
    rc("lines", linewidth=2, markersize=5)
    rc("legend", fontsize=12, edgecolor="none", framealpha=0.85, columnspacing=1.2)


def get_or_create_axes(ax: Axes | None, size: tuple[float, float] | None = None) -> Axes:
    """Return `ax`, or the Axes of a new figure, whose (width, height) in inches is `size`."""
    import matplotlib.pyplot as plt

    return plt.subplots(figsize=size, layout="constrained")[1] if ax is None else ax


def get_method_color(method: str) -> str:
    """Return the colour of `method`. Raise ValueError if it is not a key of `COLOURS`."""
    if method not in COLOURS:
        raise ValueError(f"Unknown method {method!r}. Choose from {', '.join(COLOURS)}.")
    return COLOURS[method]
