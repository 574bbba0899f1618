"""Reading a config file, with the checks that cannot be made once it is a dictionary."""

import re
from pathlib import Path
from typing import Any

import yaml

from tundish.common.files import PathLike
from tundish.errors import TundishError


class _Loader(yaml.SafeLoader):
    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        """YAML keeps the last of two equal keys and says nothing, so they are refused here."""
        node, seen = super().compose_mapping_node(anchor), set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise TundishError(f"line {key.start_mark.line + 1}: the key {key.value!r} is given twice.")
            seen.add(str(key.value))
        return node


def _quoting_hint(error: yaml.YAMLError) -> str:
    """If the line at fault has a character that a column's name may have, but that YAML acts on."""
    marks = (getattr(error, name, None) for name in ("problem_mark", "context_mark"))
    lines = [mark.buffer.split("\n")[mark.line] for mark in marks if mark and mark.buffer]
    unquoted = re.sub(r""""[^"]*"|'[^']*'""", "", "\n".join(lines))
    if not re.search(r"[?%@`*&!|>]|\w ?\[|[{\[].*#", unquoted):
        return ""
    return (
        "\nPut a name in quotes if it has a character such as ? % # [ or a comma, as in "
        '`{"Flash?": {max: 0.1}}`. Do the same with an expression that starts with a backtick.'
    )


def read_config(path: PathLike) -> dict[str, Any]:
    try:
        config = yaml.load(Path(path).read_text(encoding="utf-8"), _Loader)
    except OSError as error:
        raise TundishError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise TundishError(f"{path} is not UTF-8 text. Save it again with that encoding.") from None
    except yaml.YAMLError as error:
        cause = str(error).replace('"<unicode string>", ', "")
        raise TundishError(f"{path} is not valid YAML: {cause}{_quoting_hint(error)}") from None
    except TundishError as error:
        raise TundishError(f"{path}, {error}") from None
    if not isinstance(config, dict):
        raise TundishError(f"{path} holds no settings. `tundish init` writes a config to start from.")
    return config
