"""The workflow in memory: each result is made when it is first asked for, and kept under its file's name."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import count
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits
from tqdm import tqdm

from tundish.api import advice, calibration, explanation, search
from tundish.api.experiments import trained
from tundish.api.folds import fold_count, validated
from tundish.api.model import final_model
from tundish.api.scores import scored
from tundish.api.simulation import simulated
from tundish.calibration.physics import Physical
from tundish.calibration.unknowns import simulated_at
from tundish.common.files import read_csv
from tundish.common.in_memory import holding
from tundish.common.messages import say
from tundish.config.keys import Study
from tundish.data.dataset import Dataset
from tundish.data.ingest.batches import Batch, read_batch
from tundish.data.ingest.build import build_dataset
from tundish.data.ingest.join import read_runs
from tundish.doe.classical.analysis import analyses_of, tables_of
from tundish.doe.classical.contributions import shares_by_input
from tundish.doe.guideline import guideline_table
from tundish.doe.plan import design_warnings, plan_design
from tundish.optimise.aims import refuse_unanswerable
from tundish.optimise.search.continuing import chosen_round
from tundish.optimise.search.record import read_made
from tundish.optimise.search.state import State
from tundish.validation.curves import curve_predictions
from tundish.validation.held_out import merged
from tundish.validation.scores import experiment_tables
from tundish.validation.structure.units import find_units
from tundish.validation.sweeps import sweep_summary

T = TypeVar("T")
Made = Mapping[str, Any]
PATIENCE = 2  # seconds, before work shows its progress
DATASET, FOLDS, MODEL, VALIDATION = "work/dataset.npz", "work/folds.json", "model.json", "validation.csv"
MADE, CONSTANTS, HELD_OUT = "work/search.npz", "work/calibration.json", "work/folds"
# What no question that is asked of the model can change.
SETTLED = (DATASET, FOLDS, MODEL, CONSTANTS, HELD_OUT, "design.csv")


def _shown(items: Iterable[T] | None, what: str, total: int | None, unit: str) -> tqdm:
    return tqdm(items, what, total, leave=False, unit=unit, delay=PATIENCE)


class Stages:
    def __init__(self, study: Study, objects: dict[str, Any], made: Made | None = None) -> None:
        self.study, self.objects, self.made = study, objects, dict(made or {})
        self.makers = {file: (stage, files) for stage, files in self._plan() for file in files.values()}

    def _plan(self) -> Iterator[tuple[Callable[[], Made], dict[str, str]]]:
        """Each stage that applies, with the file of each of its results."""
        study = self.study
        yield self._ingest, {"data": DATASET}
        yield self._find_folds, {"units": FOLDS}
        yield self._fit, {"model": MODEL}
        yield self._validate, {"held out": HELD_OUT}
        yield self._score, {"scores": VALIDATION, "predictions": "validation_predictions.csv"}
        yield self._explain, _csv("sensitivity", "importance") | _csv("effects", "contours", folder="work/")
        yield self._propose, {"runs": "next_runs.csv", "purposes": "work/next_runs.json"}
        yield self._analyse, {"contributions": "anova.csv", "regression": "regression.csv"}
        if study.factors:
            yield self._design, _csv("design")
            yield self._guideline, _csv("guideline")
        if study.curves:
            yield self._gather_curves, _csv("validation_curves")
            along = {"indices": "sensitivity_along.csv", "effects": "work/curve_effects.csv"}
            yield lambda: explanation.explained_along(study, self[MODEL]), along
        if study.searches:
            searched = {
                "made": MADE,
                "arrays": "work/searched_dataset.npz",
                "folds": "work/searched_folds.json",
            }
            yield self._search, searched | _csv("search")
        if study.optimise:
            yield self._optimise, {"optimum": "optimum.csv", "notes": "work/optimum_notes.json"}
        if study.scatter:
            spread = {
                "spreads": "scatter.csv",
                "causes": "scatter_causes.csv",
                "curves": "work/scatter_curves.csv",
            }
            yield self._scatter, spread | {"limits": "reliability.csv"}
        if study.physics:
            yield self._calibrate, {"found": CONSTANTS}
        if study.physics or study.calibrate:
            found = {"constants": "calibration.csv", "correlations": "calibration_correlations.csv"}
            found |= {"fit": "calibration_fit.csv", "notes": "work/calibration_notes.json"}
            yield self._bound, found | ({"runs": "work/confirm_runs.csv"} if study.calibrate else {})
        for name in study.experiments:
            summary = ["summary"] * (name in ("sweep", "subsets"))
            yield partial(self._train, name), _csv("predictions", "scores", *summary, folder=f"{name}/")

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
            self.made |= {own: found[key] for key, own in files.items()}
        return self.made[file]

    @property
    def data(self) -> Dataset:
        return self["work/searched_dataset.npz" if self.study.searches else DATASET]

    @property
    def _modelled(self) -> tuple[Any, ...]:
        return self.data, self["work/searched_folds.json" if self.study.searches else FOLDS]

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

    def _design(self) -> Made:
        for warning in design_warnings(self.study, design := plan_design(self.study)):
            say(f"{self.study.name}: {warning}")
        return {"design": design}

    def _ingest(self) -> Made:
        if self.study.table:
            return {
                "data": build_dataset(self.study, self.path("design.csv") if self.study.factors else None)
            }
        design, results, curves = self._run("design", "design.csv")
        return {"data": build_dataset(self.study, design, results, curves=curves)}

    def _find_folds(self) -> Made:
        wants_curves = any(each.test == "group" for each in self.study.experiments.values())
        return {"units": find_units(self[DATASET], self.study, wants_curves)}

    def _search(self) -> Made:
        study, planned, batches = self.study, self[DATASET], [self._run("design", "design.csv")]
        assert study.optimise and (budget := study.optimise.budget)
        refuse_unanswerable(study, planned)
        with _shown(None, "searching", budget, "run") as progress:
            for number in count(1):
                state = State(study, read_made(study, planned, *zip(*batches, strict=True)))
                progress.update(len(state.made.runs) - progress.n)
                if (runs := chosen_round(state, budget, study.optimise.runs_per_round, None, "")[0]).empty:
                    break
                self.made[file := f"work/round{number}_runs.csv"] = runs
                batches.append(self._run(f"round{number}", file))
        return search.gathered(study, planned, self[FOLDS], state.made)

    def _calibrate(self) -> Made:
        assert self.study.physics
        return {"found": Physical(self.study.physics, self[DATASET]).calibration(self[DATASET])}

    def _fit(self) -> Made:
        data, units = self._modelled
        return {
            "model": final_model(self.study, data, units, self[CONSTANTS] if self.study.physics else None)
        }

    def _validate(self) -> Made:
        (data, units), found = self._modelled, {}
        for scheme in units.schemes:
            folds, total = validated(self.study, data, units, scheme), fold_count(self.study, units, scheme)
            found[scheme] = merged(_shown(folds, f"validating by {scheme}", total, "fold"))
        return {"held out": found}

    def _score(self) -> Made:
        data, units = self._modelled
        return dict(
            zip(("predictions", "scores"), scored(data, units, self[HELD_OUT], self[MODEL]), strict=True)
        )

    def _gather_curves(self) -> Made:
        data, units = self._modelled
        return {"validation_curves": curve_predictions(data, self[HELD_OUT][units.headline])}

    @property
    def _validation(self) -> Any:
        return read_csv(self.path(VALIDATION))

    def _explain(self) -> Made:
        return explanation.explained(self.study, self.data, self[MODEL], self._validation)

    def _analyse(self) -> Made:
        return tables_of(analyses_of(self.study, self[DATASET]))

    def _guideline(self) -> Made:
        shares = shares_by_input(read_csv(self.path("anova.csv")), self.study.inputs)
        return {"guideline": guideline_table(shares)}

    def _train(self, name: str) -> Made:
        study, experiment = self.study, self.study.experiments[name]
        folds = _shown(trained(study, self[DATASET], self[FOLDS], experiment), name, None, "fold")
        predictions, scores = experiment_tables(self[DATASET], experiment, merged(folds))
        summary = (
            sweep_summary(scores, study.sweep, name) if study.sweep and name in ("sweep", "subsets") else None
        )
        return {"predictions": predictions, "scores": scores, "summary": summary}

    def _optimise(self) -> Made:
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

    def _propose(self) -> Made:
        is_aimed = self.study.optimise and self.study.source == "table"
        return advice.next_runs(self.study, self.data, self[MODEL], self._validation if is_aimed else None)

    def _scatter(self) -> Made:
        data, model = (self[MADE], None) if self.study.searches else (self[DATASET], self[MODEL])
        optimum = self.path("optimum.csv") if self.study.optimise else None
        return advice.under_scatter(self.study, data, model, self._validation, optimum)

    def _bound(self) -> Made:
        if self.study.physics:
            return calibration.bounded_constants(self.study, self[DATASET], self[FOLDS], self[CONSTANTS])
        found = calibration.found_unknowns(self.study, self[MODEL])
        if self.study.confirms_calibration:
            batch = self._batch("confirm", found["runs"])
            found["fit"]["simulated"] = simulated_at(found["fit"], batch, self[DATASET].horizons)
        return found


def _csv(*names: str, folder: str = "") -> dict[str, str]:
    return {name: f"{folder}{name}.csv" for name in names}
