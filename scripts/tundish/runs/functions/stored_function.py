"""A function in a file of the user's. It runs in a process of its own, and its runs are kept in the store."""

from collections.abc import Mapping, Sequence
from typing import Any

from tundish.config.keys.simulators import Simulator
from tundish.runs.functions.caller import TIMED_OUT, Caller
from tundish.runs.functions.function import Function
from tundish.runs.functions.function_runs import FunctionRuns, Results

# A calibration makes thousands of calls. Those quicker than this cost less to repeat than to look up.
_WORTH_KEEPING_SECONDS = 0.01


class StoredFunction(Function):
    def __init__(
        self, settings: Simulator, inputs: Sequence[str], responses: Sequence[str], curves: Mapping[str, str]
    ) -> None:
        self.runs = FunctionRuns(settings)
        self.runs.adopt_earlier()
        self.stored, self.caller = self.runs.stored(), Caller(settings, self.runs.ledger)
        super().__init__(settings, inputs, responses, curves, self.caller.signature)
        self.known |= self.stored.runs

    def _make(self, calls: Mapping[str, Mapping[str, Any]]) -> dict[str, Results | str]:
        made: dict[str, Results | str] = {}
        self.runs.refuse_doubts(self.stored, calls)
        outcomes = self.caller.each([*map(self.asked, calls.values())])
        for (returned, seconds), (key, values) in zip(outcomes, calls.items(), strict=True):
            made[key] = self._outcome(returned)
            # Also of a call that failed or is not kept: an edit to what it read must have it made again.
            entry = self.runs.entry_for(self.caller.reads(values))
            if isinstance(made[key], str) or not self.CONSTANTS or seconds > _WORTH_KEEPING_SECONDS:
                self.known[key] = made[key]
                if not isinstance(made[key], str) or str(made[key]).startswith(TIMED_OUT):
                    self.runs.add(key, entry, {name: values[name] for name in self.arguments}, made[key])
        return made
