"""The table that `lsq.compare` returns. It is separate so that `import lsq` needs no pandas."""

from __future__ import annotations  # or inspect.signature fails on the names for type checkers

from collections.abc import Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import pandas as pd

from lsq.fit import Fit

if TYPE_CHECKING:
    from matplotlib.axes import Axes

COLUMNS = ["method", "start", "test_mse", "objective", "iterations", "seconds", "status"]


class Comparison(pd.DataFrame):
    """A DataFrame with a row for each run, which keeps its fits through sorting and selection.

    Attributes
    ----------
    fits : mapping
        From (method, start) to the `Fit`, for every run that did not fail.
    title : str
        The data's name, which says so if it is generated or simulated.
    """

    _metadata = ["fits", "title", "_failures"]  # pandas copies these to the tables that it derives
    fits: Mapping[tuple[str, str], Fit] = MappingProxyType({})
    title: str = ""
    _failures: frozenset[tuple[str, str]] = frozenset()

    @property
    def _constructor(self) -> type[Comparison]:
        return Comparison

    @classmethod
    def from_runs(
        cls, rows: list[dict[str, Any]], fits: Mapping[tuple[str, str], Fit], title: str
    ) -> Comparison:
        table = cls(rows, columns=COLUMNS)
        table["iterations"] = table["iterations"].astype("Int64")  # a failed run has no count
        table.fits, table.title = fits, title
        table._failures = frozenset((row["method"], row["start"]) for row in rows).difference(fits)
        return table

    def convergence(
        self, against: str = "seconds", *, minimum: float | None = None, ax: Axes | None = None
    ) -> Axes:
        """Plot the convergence of this table's runs.

        Parameters
        ----------
        against : "seconds" or "iterations"
            The horizontal axis.
        minimum, ax : optional
            As for `lsq.plots.convergence`.

        Returns
        -------
        matplotlib.axes.Axes

        Raises
        ------
        ValueError
            If a row's fit is not in `fits`, as after joining tables or renaming methods.
        """
        from lsq.plots import convergence

        runs = zip(*map(self._get_column_or_index_level, ("method", "start")), strict=True)
        successful_runs = [run for run in runs if run not in self._failures]
        if missing_runs := [run for run in successful_runs if run not in self.fits]:
            raise ValueError(
                f"The row {missing_runs[0]} has no entry in fits, as after joining tables "
                "or renaming methods. Label the methods in one call of lsq.compare, or join the "
                "fits: lsq.plots.convergence(first.fits | second.fits)."
            )
        fits = {run: self.fits[run] for run in successful_runs}
        ax = convergence(fits, against, minimum=minimum, ax=ax)
        ax.set_title(self.title, parse_math=False)
        return ax

    def _get_column_or_index_level(self, name: str) -> Any:
        if name in self.columns:
            return self[name]
        if name in self.index.names:
            return self.index.get_level_values(name)
        raise ValueError(f"convergence() needs the column {name!r}, which this table lacks.")

    def __repr__(self) -> str:
        # Outside a terminal, pandas would elide the middle columns, which hold the results.
        with pd.option_context("display.max_columns", None, "display.expand_frame_repr", False):
            return super().__repr__()

    def _repr_html_(self) -> str | None:
        # A notebook would otherwise typeset a label's text between two dollar signs.
        with pd.option_context("display.html.use_mathjax", False):
            return super()._repr_html_()
