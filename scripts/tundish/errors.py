"""The errors that are meant for users."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from difflib import get_close_matches

MOST_FAULTS = 12  # in one message


class TundishError(Exception):
    """Something the user can put right. The message names the place and the cause."""

    @property
    def faults(self) -> Sequence["TundishError"]:
        return [self]


class Remediable(TundishError):
    """With the keys of a study that would let it go on, which `tundish init` can write."""

    def __init__(self, cause: str, advice: str, keys: Mapping[str, object]) -> None:
        super().__init__(f"{cause} {advice}")
        self.cause, self.advice, self.keys = cause, advice, keys


class MissingColumns(TundishError):
    def __init__(self, cause: str, names: Sequence[str]) -> None:
        super().__init__(cause)
        self.names = names


class ConfigError(TundishError):
    def __init__(self, path: str, cause: str) -> None:
        super().__init__(f"In the config, at {path or 'the top level'}: {cause}")
        self.path, self.cause = path, cause


class Faults(TundishError):
    """Several in one message, which gives each piece of advice once."""

    def __init__(self, faults: Sequence[TundishError]) -> None:
        lines, advised = [f"There are {len(faults):,} things to put right:"], set()
        for fault in faults[:MOST_FAULTS]:
            advice = fault.advice if isinstance(fault, Remediable) else ""
            lines.append(f"- {str(fault).removesuffix(f' {advice}') if advice in advised else fault}")
            advised.add(advice)
        if len(faults) > MOST_FAULTS:
            lines.append(f"- and {len(faults) - MOST_FAULTS:,} more.")
        super().__init__("\n".join(lines))
        self._faults = faults

    @property
    def faults(self) -> Sequence[TundishError]:
        return self._faults


def together(errors: Iterable[TundishError]) -> TundishError:
    faults = list({str(fault): fault for error in errors for fault in error.faults}.values())
    return Faults(faults) if faults[1:] else faults[0]


def raise_all(errors: Iterable[TundishError]) -> None:
    """As one error, if there are any."""
    if errors := list(errors):
        raise together(errors)


@contextmanager
def noted_in(faults: list[TundishError]) -> Iterator[None]:
    """An error ends the block, and is kept to be raised with the others."""
    try:
        yield
    except TundishError as error:
        faults += error.faults


@contextmanager
def at_paths(change: Callable[[str], str]) -> Iterator[None]:
    """For settings that are checked in another place than the user wrote them."""
    try:
        yield
    except TundishError as error:
        raise together(
            ConfigError(change(fault.path), fault.cause) if isinstance(fault, ConfigError) else fault
            for fault in error.faults
        ) from None


def nearest(name: str, known: Iterable[str]) -> str | None:
    by_folded = {candidate.casefold(): candidate for candidate in known}
    return next((by_folded[close] for close in get_close_matches(name.casefold(), by_folded, n=1)), None)


def nearest_hint(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the closest known name, or lists the names when none is close."""
    names = list({candidate.casefold(): candidate for candidate in known}.values())
    if (close := nearest(name, names)) is not None:
        return f"Did you mean {close!r}?"
    return "Known: " + ", ".join(names[:20]) + (", ..." if len(names) > 20 else "") + "." if names else ""
