"""Reading a config file, with the checks that cannot be made once it is a dictionary."""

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


def read_config(path: PathLike) -> dict[str, Any]:
    try:
        config = yaml.load(Path(path).read_text(encoding="utf-8"), _Loader)
    except OSError as error:
        raise TundishError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise TundishError(f"{path} is not UTF-8 text. Save it again with that encoding.") from None
    except yaml.YAMLError as error:
        raise TundishError(f"{path} is not valid YAML: {error}".replace('"<unicode string>", ', "")) from None
    except TundishError as error:
        raise TundishError(f"{path}, {error}") from None
    if not isinstance(config, dict):
        raise TundishError(f"{path} holds no settings. `tundish init` writes a config to start from.")
    return config
