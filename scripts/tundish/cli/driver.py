"""The process in which `tundish run` starts Snakemake. It holds the folder's lock, and reports what happens.

Snakemake's logger interface gives the events. Each goes to standard output as a line of JSON.
"""

import json
import logging
import os
import sys
from types import ModuleType

from snakemake.cli import main as snakemake
from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent
from snakemake_interface_logger_plugins.registry import LoggerPluginRegistry

from tundish.cli.folder_lock import folder_lock
from tundish.cli.progress import EVENT_PREFIX
from tundish.common.messages import say
from tundish.errors import TundishError

_FACTS = {
    LogEvent.JOB_INFO: ("jobid", "rule_name"),
    LogEvent.JOB_FINISHED: ("job_id",),
    LogEvent.JOB_ERROR: ("jobid", "rule_name", "log"),
    LogEvent.PROGRESS: ("done", "total"),
}


class LogHandler(LogHandlerBase):
    writes_to_stream, writes_to_file, needs_rulegraph = True, False, False
    has_filter = has_formatter = True

    def emit(self, record: logging.LogRecord) -> None:
        if (event := getattr(record, "event", None)) in _FACTS:
            facts = {"event": str(event), **{name: getattr(record, name, None) for name in _FACTS[event]}}
        elif record.levelno >= logging.ERROR:
            facts = {"event": "error", "text": record.getMessage()}
        else:
            return
        os.write(1, f"\n{EVENT_PREFIX}{json.dumps(facts, default=str)}\n".encode())


if __name__ == "__main__":
    plugin = ModuleType("snakemake_logger_plugin_tundish")
    vars(plugin)["LogHandler"] = LogHandler
    LoggerPluginRegistry().register_plugin(plugin.__name__, plugin)
    try:
        with folder_lock():
            snakemake(sys.argv[1:])
    except TundishError as error:
        say(str(error))
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
