"""The workflow in memory: each result is made when it is first asked for, and kept under its file's name."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from itertools import count
from types import ModuleType
from typing import Any, TypeVar

import pandas as pd
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from tundish.api.conditions import wants_curves
from tundish.api.experiments import trained
from tundish.api.folds import validated
from tundish.api.model import final_model
from tundish.api.scores import scored
from tundish.api.simulation import simulated
from tundish.calibration.physics import Physical
from tundish.common.files import read_csv, read_runs_csv
from tundish.common.in_memory import holding
from tundish.common.messages import say
from tundish.config.keys import Study
from tundish.config.keys.training import Experiment
from tundish.data.dataset import Dataset
from tundish.data.ingest.batches import Batch, read_batch
from tundish.data.ingest.build import build_dataset
from tundish.data.ingest.join import read_runs
from tundish.doe.classical.analysis import ANALYSES, candidates_of, tables_of
from tundish.doe.classical.contributions import shares_by_input
from tundish.doe.guideline import guideline_table
from tundish.doe.plan import design_warnings, plan_design
from tundish.validation.curves import point_predictions
from tundish.validation.folds import Units, validation_folds
from tundish.validation.held_out import HeldOut, merged
from tundish.validation.scores import experiment_tables
from tundish.validation.sharing import Share, shares_of
from tundish.validation.structure.units import find_units
from tundish.validation.sweeps import sweep_summary

T = TypeVar("T")
Made = Mapping[str, Any]
PATIENCE = 2  # seconds, before work shows its progress
DATASET, FOLDS, MODEL, VALIDATION = "work/dataset.npz", "work/folds.json", "model.json", "validation.csv"
MADE, CONSTANTS, HELD_OUT = "work/search.npz", "work/calibration.json", "work/folds"
NETWORK = "network.json"
SEARCHED_DATASET, SEARCHED_FOLDS = "work/searched_dataset.npz", "work/searched_folds.json"
# What no question that is asked of the model can change.
SETTLED = (DATASET, FOLDS, MODEL, CONSTANTS, HELD_OUT, "design.csv")


def _api(name: str) -> ModuleType:
    """The questions are imported when they are asked, since their code takes longer to load than a fit."""
    return import_module(f"tundish.api.{name}")


def _shown(items: Iterable[T] | None, what: str, total: int | None, unit: str) -> tqdm:
    return tqdm(items, what, total, leave=False, unit=unit, delay=PATIENCE)


class Stages:
    def __init__(self, study: Study, objects: dict[str, Any], made: Made | None = None) -> None:
        self.study, self.objects, self.made = study, objects, dict(made or {})
        self.makers = {
            file: (stage, files)
            for files, stage in self._plan()
            for file in ([files] if isinstance(files, str) else files.values())
        }

    def _plan(self) -> Iterator[tuple[str | dict[str, str], Callable[[], Any]]]:
        """Each stage that applies, after the file of its result or, by name, of each of its results."""
        study = self.study
        yield DATASET, self._ingest
        yield FOLDS, lambda: find_units(self[DATASET], study, wants_curves(study))
        yield MODEL, lambda: final_model(study, self.data, self._units, self._constants)
        yield HELD_OUT, lambda: {scheme: self._validate(scheme) for scheme in self._units.schemes}
        scores = {"scores": VALIDATION, "predictions": "validation_predictions.csv"}
        yield scores, lambda: scored(self.data, self._units, self[HELD_OUT], self[MODEL])
        effects = _csv("sensitivity", "importance") | _csv("effects", "contours", folder="work/")
        yield effects, lambda: _api("explanation").explained(study, self.data, self[MODEL], self._validation)
        yield (
            {"runs": "next_runs.csv", "purposes": "work/next_runs.json"},
            lambda: _api("advice").next_runs(study, self.data, self[MODEL]),
        )
        yield ANALYSES, lambda: candidates_of(study, self[DATASET])
        anova = {"contributions": "anova.csv", "regression": "regression.csv"}
        yield anova, lambda: tables_of([analysis for analysis in self[ANALYSES] if analysis.supported])
        if study.factors:
            yield "design.csv", self._design
            yield "guideline.csv", self._guideline
        if study.curves:
            yield (
                "validation_curves.csv",
                lambda: point_predictions(self.data, self[HELD_OUT][self._units.headline], self.data.curves),
            )
            along = {"indices": "sensitivity_along.csv", "effects": "work/curve_effects.csv"}
            yield along, lambda: _api("explanation").explained_along(study, self[MODEL])
        if study.fields:
            shown = {"points": "validation_fields.csv", "views": "work/field_views.npz"}
            yield (
                shown,
                lambda: _api("fields").explained_fields(
                    study, self.data, self._units, self[HELD_OUT], self[MODEL]
                ),
            )
        if study.searches:
            yield (
                {"made": MADE, "arrays": SEARCHED_DATASET, "folds": SEARCHED_FOLDS} | _csv("search"),
                self._search,
            )
        if study.optimise:
            yield {"optimum": "optimum.csv", "notes": "work/optimum_notes.json"}, self._optimise
        if study.has_window:
            found = {"window": "window.csv", "notes": "work/window_notes.json"}
            yield found | ({"runs": "window_runs.csv"} if study.window_runs else {}), self._window
        if study.trains_network:
            yield {"network": NETWORK, "weights": "network_weights.csv"}, self._network
        if study.scatter:
            spread = {"limits": "reliability.csv", "spreads": "scatter.csv", "causes": "scatter_causes.csv"}
            yield spread | {"curves": "work/scatter_curves.csv"}, self._scatter
        if physics := study.physics:
            yield CONSTANTS, lambda: Physical(physics, self[DATASET]).calibration(self[DATASET])
        if study.physics or study.calibrate:
            found = {"constants": "calibration.csv", "correlations": "calibration_correlations.csv"}
            found |= {"fit": "calibration_fit.csv", "notes": "work/calibration_notes.json"}
            yield found | ({"runs": "work/confirm_runs.csv"} if study.calibrate else {}), self._bound
        for name, share in shares_of(study.experiments).items():
            yield f"{HELD_OUT}/{name}", partial(self._train, name, share.own)
            yield _csv("predictions", "scores", folder=f"{name}/"), partial(self._score, name, share)
            if name in ("sweep", "subsets"):
                yield f"{name}/summary.csv", partial(self._judge, name)

    def path(self, file: str) -> str:
        return f"results/{self.study.name}/{file}"

    def __contains__(self, path: object) -> bool:
        return str(path).removeprefix(self.path("")) in self.makers

    def _look_up(self, name: str) -> Any:
        if not name.startswith(self.path("")):
            return self.objects.get(name)
        file = name.removeprefix(self.path(""))
        return self[file] if file in self.makers else self.made.get(file)

    @contextmanager
    def at_work(self) -> Iterator[None]:
        """With one thread, as the workflow's jobs have, since more would round otherwise."""
        with holding(self._look_up), threadpool_limits(1):
            yield

    def __getitem__(self, file: str) -> Any:
        if file not in self.made:
            stage, files = self.makers[file]
            with self.at_work():
                found = stage()
            self.made |= (
                {file: found} if isinstance(files, str) else {files[key]: found[key] for key in files}
            )
        return self.made[file]

    @property
    def data(self) -> Dataset:
        return self[SEARCHED_DATASET if self.study.searches else DATASET]

    @property
    def _units(self) -> Units:
        return self[SEARCHED_FOLDS if self.study.searches else FOLDS]

    @property
    def _constants(self) -> Any:
        return self[CONSTANTS] if self.study.physics else None

    @property
    def _validation(self) -> pd.DataFrame:
        return read_csv(self.path(VALIDATION))

    def _run(self, batch: str, runs: str) -> tuple[str, str, str]:
        """Simulates the table of that name, and gives the names of its runs, results and curves."""
        files = f"work/{batch}_results.csv", f"work/{batch}_curves.npz"
        if files[0] not in self.made:
            table = read_runs(self.path(runs), self.study)
            self.made |= zip(files, simulated(self.study, table), strict=True)
        return self.path(runs), self.path(files[0]), self.path(files[1])

    def _batch(self, batch: str, runs: Any) -> Batch:
        self.made[file := f"work/{batch}_runs.csv"] = runs
        return read_batch(self.study, self[DATASET], *self._run(batch, file))

    def _design(self) -> pd.DataFrame:
        for warning in design_warnings(self.study, design := plan_design(self.study)):
            say(f"{self.study.name}: {warning}")
        return design

    def _ingest(self) -> Dataset:
        if self.study.table:
            return build_dataset(self.study, self.path("design.csv") if self.study.factors else None)
        design, results, curves = self._run("design", "design.csv")
        return build_dataset(self.study, design, results, curves=curves)

    def _search(self) -> Made:
        from tundish.api import search
        from tundish.optimise.aims import refuse_unanswerable
        from tundish.optimise.search.continuing import chosen_round
        from tundish.optimise.search.record import read_made
        from tundish.optimise.search.state import State

        study, planned, batches = self.study, self[DATASET], [self._run("design", "design.csv")]
        assert study.optimise and (budget := study.optimise.budget)
        refuse_unanswerable(study, planned)
        with _shown(None, "searching", budget, "run") as progress:
            for number in count(1):
                state = State(study, read_made(study, planned, *zip(*batches, strict=True)))
                progress.update(int(state.spent) - progress.n)
                if (runs := chosen_round(state, budget, study.optimise.runs_per_round, None, "")[0]).empty:
                    break
                self.made[file := f"work/round{number}_runs.csv"] = runs
                batches.append(self._run(f"round{number}", file))
        return search.gathered(study, planned, self[FOLDS], state.made, [files[2] for files in batches])

    def _validate(self, scheme: str) -> HeldOut:
        total = int(validation_folds(self._units.schemes[scheme], scheme, self.study).max()) + 1
        folds = validated(self.study, self.data, self._units, scheme)
        return merged(_shown(folds, f"validating by {scheme}", total, "fold"))

    def _guideline(self) -> pd.DataFrame:
        return guideline_table(shares_by_input(read_csv(self.path("anova.csv")), self.study.inputs))

    def _train(self, name: str, experiment: Experiment) -> HeldOut:
        return merged(_shown(trained(self.study, self[DATASET], self[FOLDS], experiment), name, None, "fold"))

    def _score(self, name: str, share: Share) -> Made:
        held_out = share.gathered({other: self[f"{HELD_OUT}/{other}"] for other in share.trainers})
        predictions, scores = experiment_tables(self[DATASET], self.study.experiments[name], held_out)
        return {"predictions": predictions, "scores": scores}

    def _judge(self, name: str) -> pd.DataFrame:
        assert self.study.sweep
        return sweep_summary(self[f"{name}/scores.csv"], self.study.sweep, name)

    def _optimise(self) -> Made:
        from tundish.api import advice, search

        study, data, checks = self.study, self[DATASET], None
        if study.searches:
            return search.best_of_search(study, self[MADE])
        found = advice.proposed_optima(study, data, self[MODEL], self._validation)
        if study.physics and study.checks_proposals:
            checks = advice.by_calibrated_physics(study, data, found["runs"], self[CONSTANTS])
        elif study.checks_proposals:
            checks = self._batch("check", found["runs"]).table
        return found | {
            "optimum": advice.checked_optima(study, data, self[MODEL], found["proposals"], checks)
        }

    @property
    def _evidence(self) -> tuple[Dataset, Any]:
        """A search goes by its own runs, and has no use for the recommended model."""
        return (self[MADE], None) if self.study.searches else (self[DATASET], self[MODEL])

    def _window(self) -> Made:
        from tundish.optimise.window.windows import Windows  # late, like the other questions

        optimum = read_runs_csv(self.path("optimum.csv"), self.data.categorical)
        validation = None if self.study.searches else self._validation
        windows = Windows(self.study, *self._evidence, validation, optimum)
        found = windows.found()
        if not self.study.window_runs:
            return found
        return windows.checked(found["window"], found["notes"], self._batch("window", found["runs"]).table)

    def _network(self) -> Made:
        held_out = read_csv(self.path("validation_predictions.csv"))
        return _api("network").configured_network(self.study, self.data, self._units, self[MODEL], held_out)

    def _scatter(self) -> Made:
        from tundish.api import advice

        data, model = self._evidence
        optimum = self.path("optimum.csv") if self.study.optimise else None
        return advice.under_scatter(self.study, data, model, self._validation, optimum)

    def _bound(self) -> Made:
        from tundish.api import calibration
        from tundish.calibration.unknowns import simulated_at

        if self.study.physics:
            return calibration.bounded_constants(self.study, self[DATASET], self[FOLDS], self[CONSTANTS])
        found = calibration.found_unknowns(self.study, self[MODEL])
        if self.study.confirms_calibration:
            batch = self._batch("confirm", found["runs"])
            found["fit"]["simulated"] = simulated_at(found["fit"], batch, self[DATASET].horizons)
        return found


def _csv(*names: str, folder: str = "") -> dict[str, str]:
    return {name: f"{folder}{name}.csv" for name in names}
