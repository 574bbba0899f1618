import sys
from pathlib import Path

from snakemake.exceptions import WorkflowError

# A checkout runs its own library, also under `module` and where none is installed.
LIBRARY_HOME = Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).resolve() / "scripts"
if (LIBRARY_HOME / "tundish").is_dir():
    sys.path.insert(0, str(LIBRARY_HOME))

from tundish.config.file import read_config
from tundish.config.studies import load_config
from tundish.errors import TundishError
from tundish.common.locations import WORKFLOW
from tundish.workflow.fork_server import fork_local_jobs
from tundish.workflow.interpreter import ignore_dates_of_steps, make_interpreter_callable, share_library
from tundish.runs.solver.project_tree import announce_call

make_interpreter_callable()
share_library()
ignore_dates_of_steps()
announce_call()
if workflow.is_main_process:
    fork_local_jobs()

# A user's config replaces the built-in studies.
if "studies" not in config:

    configfile: str(WORKFLOW / "config.yaml")


try:
    for config_file in workflow.configfiles:
        read_config(config_file)
    CONFIG = load_config(config)
except TundishError as error:
    raise WorkflowError(str(error)) from None
STUDIES = CONFIG.studies | CONFIG.derived


report: "resources/captions/workflow.rst"


include: "rules/common.smk"
include: "rules/design.smk"
include: "rules/simulate.smk"
include: "rules/solver.smk"
include: "rules/ingest.smk"
include: "rules/anova.smk"
include: "rules/train.smk"
include: "rules/choices.smk"
include: "rules/model.smk"
include: "rules/calibrate.smk"
include: "rules/questions.smk"
include: "rules/search.smk"
include: "rules/window.smk"
include: "rules/paper.smk"
include: "rules/report.smk"
include: "rules/targets.smk"


rule all:
    """Every study."""
    default_target: True
    input:
        [study_targets(study) for study in CONFIG.studies.values()],
