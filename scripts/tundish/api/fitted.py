"""A whole study from Python, with no files and no Snakemake."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any

import pandas as pd

from tundish.api.keys import plain_keys, study_of
from tundish.api.stages import DATASET, HELD_OUT, MODEL, NETWORK, SETTLED, VALIDATION, Stages
from tundish.common.files import PathLike, csv_text, read_csv, read_runs_csv, write_text, writing
from tundish.common.wording import counted, number, series
from tundish.data.ingest.levels import every_run
from tundish.doe.plan import plan_design
from tundish.errors import TundishError, nearest_hint
from tundish.model.storage import as_plain, checksum, save
from tundish.validation.skill import headline_scores

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from tundish.model.surrogate import Surrogate
    from tundish.report.exhibits import HeldExhibits
    from tundish.report.results import Results

_QUESTIONS = {"optimise", "scatter", "scatter_at", "window", "calibrate", "propose", "title"}
_OF_RUNS = ("design.csv", "search.csv", "optimum.csv", "next_runs.csv", "window_runs.csv")
_NEEDS = {
    "optimum.csv": "`optimise`",
    "search.csv": "a `simulator`, and a `budget` under `optimise`",
    "reliability.csv": "`scatter`",
    "window.csv": "a limit on a result, under `optimise`",
    "network_weights.csv": "`network`",
    "calibration.csv": "`calibrate` or `physics`",
}


def fit(
    frame: Any = None, responses: Any = None, *, name: str = "study", seed: int = 1, **keys: Any
) -> Fitted:
    """Check a study's results, and fit the recommended model to them.

    Parameters
    ----------
    frame : DataFrame, dict of columns or path, optional
        The results, a row for each run. Leave it out if a `simulator` makes them.
    responses : list of str
        The columns to predict.
    name, seed
        The study's name and the root of its random streams. With those of a config, every number is the one
        that `tundish run` gives.
    **keys
        Any key of a study but `solver`, `paper` and `open_choices`. `inputs` defaults to the other columns.
        Where a config names a table or a function, give the DataFrame or the callable itself.

    Returns
    -------
    Fitted
        The study. All but its model is worked out when it is first asked for.

    Raises
    ------
    TundishError
        If a key or the table is at fault. The message names the place and the cause.

    Examples
    --------
    >>> import numpy as np, pandas as pd, tundish
    >>> runs = pd.DataFrame(np.random.default_rng(0).uniform(1, 2, (10, 2)), columns=["t", "h"])
    >>> fitted = tundish.fit(runs.assign(stress=100 / runs.t / runs.h), ["stress"])
    >>> fitted.predict({"t": 1.6, "h": 1.25})["stress_pred"].round().tolist()
    [50.0]
    """
    if frame is not None and "table" in keys:
        raise TundishError("Give either a frame or `table`.")
    frame = pd.DataFrame(frame) if isinstance(frame, Mapping) else frame
    given = {"table": frame, "responses": responses}
    objects: dict[str, Any] = {}
    keys = plain_keys({key: value for key, value in (given | keys).items() if value is not None}, objects)
    return Fitted(keys, Stages(study_of(keys, objects, name, seed), objects))


class Fitted:
    """A study in memory, as `fit` returns it. Its tables have the columns of the workflow's CSV files."""

    def __init__(self, keys: dict[str, Any], stages: Stages) -> None:
        self._keys, self._stages, self._study = keys, stages, stages.study
        try:
            stages[DATASET]
        except TundishError as error:
            if not (keys.get("inputs") or keys.get("factors")):  # the fault may be in a column that is none
                inputs = series(self._study.inputs)
                error.add_note(f"The inputs were taken to be {inputs}. `inputs` chooses them.")
            raise
        self.model: Surrogate = stages[MODEL]

    def predict(self, frame: Any) -> pd.DataFrame:
        """Predict new settings.

        Parameters
        ----------
        frame : DataFrame or dict
            A column or a value for each input, and for what any curve runs along.

        Returns
        -------
        DataFrame
            Its rows, with `<response>_pred`, the 90% interval `_low` to `_high`, and `extrapolating`.
        """
        return self.model.predict(frame)

    def field(self, name: str, setting: Any) -> pd.DataFrame:
        """Predict a field.

        Parameters
        ----------
        name : str
            The response.
        setting : dict
            A value for each input.

        Returns
        -------
        DataFrame
            A row for each point, in the mesh's order: `x`, `y` and perhaps `z`, `<name>_pred`, the 90%
            interval `_low` to `_high`, and `extrapolating`.
        """
        return self.model.field(name, setting)

    def asking(self, **keys: Any) -> Fitted:
        """The same study with some keys replaced, or removed by None.

        A new `optimise`, `scatter`, `calibrate` or `propose` keeps the model and its validation, unless its
        limits on the factors change the design. A function is not called again at a setting that it has run,
        so a larger `budget` goes on where the search ended.

        Examples
        --------
        >>> import tundish
        >>> ranges = {"t": {"range": [4, 12]}, "h": {"range": [30, 80]}}
        >>> fitted = tundish.fit(
        ...     factors=ranges,
        ...     design={"method": "latin_hypercube", "runs": 10},
        ...     simulator=lambda t, h: {"stress": 4e4 / t / h},
        ...     responses=["stress"],
        ... )
        >>> aim = {"objectives": {"t": "minimise"}, "limits": {"stress": {"max": 100}}, "budget": 14}
        >>> fitted.asking(optimise=aim).optimum[["t", "h"]].round(1).values.tolist()
        [[5.0, 80.0]]
        """
        old, objects = self._study, dict(self._stages.objects)
        name, seed = keys.pop("name", old.name), keys.pop("seed", old.seed)
        keys = {"table" if key == "frame" else key: value for key, value in keys.items()}
        merged = self._keys | plain_keys(keys, objects)
        merged = {key: value for key, value in merged.items() if value is not None}
        study = study_of(merged, objects, name, seed)
        rests_on = ("name", "seed", "responses", "curves", "fields", "features", "whole", "missing")
        is_same = keys.keys() <= _QUESTIONS and not (old.searches or study.searches)
        is_same = is_same and all(getattr(old, key) == getattr(study, key) for key in rests_on)
        if is_same and old.design_limits != study.design_limits:
            is_same = plan_design(old).equals(plan_design(study))
        kept = {file: made for file, made in self._stages.made.items() if is_same and file in SETTLED}
        return Fitted(merged, Stages(study, objects, kept))

    def table(self, file: str) -> pd.DataFrame:
        """Any table that the workflow writes for this study.

        Parameters
        ----------
        file : str
            Its name under `results/<study>/`, such as "anova.csv" or "validation_predictions.csv".
        """
        stages, file = self._stages, file.removesuffix(".csv") + ".csv"
        if file == "dataset.csv":
            return every_run(stages.study, stages.data)
        if file not in stages.makers:
            tables = [own for own in stages.makers if own.endswith(".csv") and not own.startswith("work/")]
            advice = f"It needs {_NEEDS[file]}." if file in _NEEDS else nearest_hint(file, tables)
            raise TundishError(f"This study has no {file}. {advice}")
        with stages.at_work():
            if file in _OF_RUNS:
                return read_runs_csv(stages.path(file), stages.data.categorical)
            return read_csv(stages.path(file))

    @property
    def validation(self) -> pd.DataFrame:
        """The errors on held-out runs, by response and model. `headline` marks those for a new setting."""
        return self.table("validation.csv")

    @property
    def sensitivity(self) -> pd.DataFrame:
        """The share of each response's variance that each input causes."""
        return self.table("sensitivity.csv")

    @property
    def optimum(self) -> pd.DataFrame:
        """The best settings under `optimise`, each with its verdict. If there is none, `summary` says why."""
        return self.table("optimum.csv")

    @property
    def window(self) -> pd.DataFrame:
        """The operating window: for each input, the range within which all limits hold."""
        return self.table("window.csv")

    @property
    def network(self) -> Surrogate:
        """The study's `network`, trained on all rows. It has `predict` and `export`, as `model` has."""
        if not self._study.trains_network:
            raise TundishError("This study has no `network` for a response that is a single number.")
        return self._stages[NETWORK]

    @property
    def next_runs(self) -> pd.DataFrame:
        """The runs to make next, best first."""
        return self.table("next_runs.csv")

    @property
    def search(self) -> pd.DataFrame:
        """Every run of a search, in order."""
        return self.table("search.csv")

    @property
    def reliability(self) -> pd.DataFrame:
        """How often each limit is broken under `scatter`."""
        return self.table("reliability.csv")

    @property
    def calibration(self) -> pd.DataFrame:
        """The unknowns of `calibrate`, or the constants of `physics`, with their 90% intervals."""
        return self.table("calibration.csv")

    @property
    def notes(self) -> list[str]:
        """What was found in the table, and which of its rows were left out."""
        return list(self._stages.data.notes)

    @cached_property
    def _results(self) -> Results:
        from tundish.report.results import Results

        return Results(self._study, self._stages)

    @property
    def summary(self) -> str:
        """The errors, the optimum and all bad news, in the sentences that `tundish run` prints."""
        from tundish.report.summary import summary_text  # here and below, a fit is spared matplotlib

        with self._stages.at_work():
            return summary_text(self._results)

    @property
    def methods(self) -> str:
        """A paragraph on what was done, for a paper."""
        from tundish.report.methods import methods_paragraph

        with self._stages.at_work():
            return methods_paragraph(self._results)

    @cached_property
    def _exhibits(self) -> HeldExhibits:
        from tundish.api.report import exhibited
        from tundish.report.exhibits import HeldExhibits

        with self._stages.at_work():
            return exhibited(self._results, HeldExhibits)

    @property
    def figures(self) -> dict[str, Figure]:
        """The report's matplotlib figures, by name. A notebook shows them, and `savefig` saves them."""
        return self._exhibits.drawn

    def save(self, path: PathLike = "model.json") -> None:
        """Write the model, for `tundish.load` and `tundish predict`.

        Parameters
        ----------
        path : str or Path
            The arrays of any fields go beside it, in `<name>.arrays.npz`.
        """
        with writing(path):
            save(path, self.model)

    def export(self, path: PathLike) -> None:
        """Write the model so that it runs without Tundish, as `tundish export` does.

        Parameters
        ----------
        path : str or Path
            Its ending says what to write: .xlsx, .c, .fmu, .py or .m.
        """
        self.model.export(path)

    def report(self, path: PathLike = "report.html") -> None:
        """Write the report, as one page that works offline.

        Parameters
        ----------
        path : str or Path
        """
        from tundish.report.page import render

        exhibits, table = self._exhibits, csv_text(self.table("dataset.csv"))
        digests = {
            "dataset.csv": hashlib.sha256(table.encode()).hexdigest(),
            "model": checksum(as_plain(self.model)),
        }
        page = render(self._study, exhibits.entries, self.model, digests, read=exhibits.content)
        with writing(path):
            write_text(path, page)

    def _heading(self) -> str:
        data = self._stages.data
        text = f"{self._study.name}: {counted(len(data.runs), 'run')} of {series(data.input_names, 8)}"
        return text + ". Ask for `.validation` to have its errors" * (HELD_OUT not in self._stages.made)

    def _overview(self) -> pd.DataFrame:
        """It starts no long work."""
        outputs = [output.variable for output in self._stages.data.outputs]
        table = pd.DataFrame({"response": [v.name for v in outputs], "unit": [v.unit for v in outputs]})
        if HELD_OUT in self._stages.made:
            scores = headline_scores(self._stages[VALIDATION]).loc[table["response"]]
            own = scores.reindex(columns=["error_factor", "log_loss"])
            table["error (RMSE)"] = [number(value) for value in scores["rmse"].where(own.isna().all(axis=1))]
            table["error factor"], table["log loss"] = ([*map(number, own[name])] for name in own)
            table["R²"] = scores["r2"].map("{:.3f}".format).where(own["log_loss"].isna(), "").to_numpy()
        return table.loc[:, (table != "").any()]

    def __repr__(self) -> str:
        return f"{self._heading()}\n{self._overview().to_string(index=False)}"

    def _repr_html_(self) -> str:
        return f"<p>{escape(self._heading())}</p>{self._overview().to_html(index=False)}"
