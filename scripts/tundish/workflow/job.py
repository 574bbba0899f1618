"""What every step does around its work: a log, a short error, and a check on damaged files."""

import gc
import hashlib
import logging
import os
import re
import sys
import time
import traceback
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tundish.common.files import file_digest, read_csv, read_json, write_csv, write_json, write_text
from tundish.common.messages import say
from tundish.errors import TundishError

if TYPE_CHECKING:
    import pandas as pd

    from tundish.config.keys import Study
    from tundish.data.dataset import Dataset
    from tundish.model.surrogate import Surrogate
    from tundish.validation.folds import Units

# Inside a cluster job, two Snakemake processes use about 350 MB beside the step itself.
SNAKEMAKE_MB = 500


class Job:
    """What its rule gives a step. The usual inputs are loaded, and their code imported, on demand."""

    def __init__(self, snakemake: Any) -> None:
        self.input, self.output, self.wildcards = snakemake.input, snakemake.output, snakemake.wildcards
        self.params, self.resources, self.config = snakemake.params, snakemake.resources, snakemake.config
        self.threads: int = snakemake.threads
        self.log = Path(snakemake.log[0])  # it must lie directly in results/<study>/logs/

    @property
    def study(self) -> "Study":
        """Only the keys that the rule lists."""
        return self.params.study[0]

    @property
    def folder(self) -> Path:
        return self.log.parents[1]

    @cached_property
    def data(self) -> "Dataset":
        from tundish.data.dataset import Dataset

        return Dataset.load(self.input.dataset)

    @cached_property
    def units(self) -> "Units":
        from tundish.validation.folds import Units

        return Units.load(self.input.folds)

    @cached_property
    def model(self) -> "Surrogate":
        from tundish.model.storage import load

        return load(self.input.model)

    @property
    def any_model(self) -> "Surrogate | None":
        """None after a search, which goes by its own runs."""
        return self.model if self.input.get("model") else None

    @property
    def validation(self) -> "pd.DataFrame":
        return read_csv(self.input.validation)

    @property
    def calibration(self) -> Any:
        """None without `physics`."""
        return read_json(self.input.calibration) if self.input.calibration else None

    def save(self, outputs: Mapping[str, Any]) -> None:
        """Each to the output of its name: text, a table, an object that saves itself, or plain values."""
        for name, content in outputs.items():
            if isinstance(content, str):
                write_text(self.output[name], content)
            elif hasattr(content, "to_csv"):
                write_csv(self.output[name], content)
            elif hasattr(content, "save"):
                content.save(self.output[name])
            else:
                write_json(self.output[name], content)


def checksum_files(paths: Iterable[str], logs: Path) -> Iterator[tuple[Path, Path]]:
    """Each file of this study among `paths`, with the place of its checksum."""
    study = logs.parent
    for path in map(Path, paths):
        for file in sorted(path.rglob("[!.]*")) if path.is_dir() else [path]:
            if file.is_file() and file.is_relative_to(study):
                name = hashlib.sha256(os.fsencode(file.relative_to(study))).hexdigest()[:24]
                yield file, logs / ".checksums" / name


def is_as_written(file: Path, study: Path) -> bool:
    """False for a file of the user's, and for one that was edited."""
    records = (record for _, record in checksum_files([str(file)], study / "logs"))
    return any(
        record.exists() and record.read_text(errors="replace") == file_digest(file) for record in records
    )


def _refuse_damaged(inputs: Sequence[str], logs: Path) -> None:
    for path in inputs:
        for file, record in checksum_files([path], logs):
            if record.exists() and record.read_text(errors="replace") != file_digest(file):
                raise TundishError(
                    f"{file} is not as the workflow wrote it: it was damaged or edited. "
                    f"Delete {path} (move it away if the edits are yours) and run again to have it rebuilt."
                )


def _failure_mark(log: Path) -> Path:
    return log.parent / ".failures" / log.name


def last_failure(log: Path) -> str:
    """Changes each time that the job with this log fails, and only then."""
    return _failure_mark(log).read_text() if _failure_mark(log).exists() else ""


def _usage(start_up: float) -> str:
    """What a cluster's resource requests should be set from."""
    used = f"Used {start_up:.2f} s to start and {time.process_time() - start_up:.2f} s to work (CPU)"
    if not (status := Path("/proc/self/status")).exists():
        return used
    # getrusage would count the memory of the Snakemake that this job was forked from.
    fields = dict(re.findall(r"(\w+):\s+(\d+)", status.read_text()))
    return f"{used}, {int(fields['VmHWM']) // 1024} MB, {fields['Threads']} thread(s)"


@contextmanager
def step(script: Mapping[str, Any]) -> Iterator[Job]:
    """Wrap a step, given its script's `globals()`."""
    gc.freeze()  # or every collection, and the exit, would walk all that was imported
    gc.set_threshold(50_000)  # figures make many objects, and little garbage
    job, start_up = Job(script["snakemake"]), time.process_time()
    try:
        with job.log.open("w", encoding="utf-8") as handle, redirect_stdout(handle), redirect_stderr(handle):
            logging.getLogger("tundish").addHandler(logging.StreamHandler(handle))
            logging.getLogger("tundish").setLevel(logging.INFO)
            _refuse_damaged(job.input, job.log.parent)
            yield job
            for file, record in checksum_files(job.output, job.log.parent):
                write_text(record, file_digest(file))
            print("Wrote", *job.output, sep="\n  ")
            print(_usage(start_up))
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        with suppress(OSError), job.log.open("a", encoding="utf-8") as handle:  # the disk may be full
            traceback.print_exc(file=handle)
            write_text(_failure_mark(job.log), str(time.time_ns()))
        if isinstance(error, TundishError):
            say(str(error))
        elif isinstance(error, OSError):
            say(f"{error.strerror or error} ({error.filename or job.folder}). Finished results are kept.")
        else:
            say(f"Unexpected {type(error).__name__}: {error}. The traceback is in {job.log}.")
        sys.exit(1)
