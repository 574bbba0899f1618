"""Writes docs/config.md: `uv run python tests/docs/config_reference.py`."""

import json

from tundish.common.locations import WORKFLOW
from tundish.config.schema import json_schema

PAGE = WORKFLOW / "docs" / "config.md"
INTRODUCTION = """\
# Config

This page lists every key of `config.yaml`. The smallest config is:

```yaml
studies:
  mine:
    table: runs.csv
    inputs: [speed, feed, depth]
    responses: [roughness]
```

`design.runs` means the key `runs` under `design`, and `<name>` stands for a name of yours. Tundish checks the
config before it runs anything, and lists wrong keys and values together. Once those are right, it checks the
names that keys refer to. `tundish schema --help` says how to have your editor check them as you type.

This page is written by `tests/docs/config_reference.py`, from `scripts/tundish/config/keys/`.

These keys are easily confused:

| To say | Write |
| --- | --- |
| Where an input is varied | `factors: {speed: {range: [100, 300]}}` |
| What a response can ever be | `physically_possible: {purity: [0, 100]}` |
| What the optimum must meet | `optimise: {limits: {purity: {min: 95}}}` |
| Which values the optimum may take | `optimise: {choose_from: {speed: [100, 150, 300]}}` |
| Which columns are readings of one run | `replicates: {Ra: [Ra1, Ra2, Ra3]}` |
| How many times each run is made | `design: {runs_per_setting: 2}` |
"""
OWN_SECTIONS = ("factors", "design", "solver", "physics", "network", "sweep", "comparisons", "optimise")
SCHEMA = json_schema()


def _forms(schema):
    """The schema itself, and each that it refers to or may be."""
    yield schema
    inner = [SCHEMA["$defs"][schema["$ref"].rpartition("/")[2]]] if "$ref" in schema else []
    for other in (*inner, *schema.get("anyOf", []), *schema.get("oneOf", [])):
        yield from _forms(other)


def _children(schema):
    for form in _forms(schema):
        for key, child in form.get("properties", {}).items():
            if not child.get("deprecated"):
                yield key, child, key in form.get("required", [])
        for key, inner in (("<name>", form.get("additionalProperties")), ("[]", form.get("items"))):
            if isinstance(inner, dict):
                yield from ((f"{key}.{name}", *rest) for name, *rest in _children(inner))


def _rows(path, schema, required, deeper=True):
    stated = schema.get("default") not in (None, {}, [], "")
    default = "required" if required else f"`{json.dumps(schema['default'])}`" if stated else ""
    notes = [schema.get("description", "")]
    for form in _forms(schema):
        notes += (
            ["One of " + ", ".join(f"`{choice}`" for choice in form["enum"]) + "."] if "enum" in form else []
        )
        notes += [
            f"At most {form[key]:,g}." for key in ("maximum", "maxItems", "maxProperties") if key in form
        ]
    if notes[0]:
        yield f"| `{path}` | {default} | {' '.join(notes).replace('|', '&#124;')} |"
    for key, child, needed in _children(schema) if deeper else ():
        yield from _rows(f"{path}.{key}", child, needed)


def page_text():
    top = [row for key, child in SCHEMA["properties"].items() for row in _rows(key, child, False, False)]
    sections = {"The top level": top}
    for key, child, required in _children(SCHEMA["$defs"]["StudySettings"]):
        sections.setdefault(f"`{key}`" if key in OWN_SECTIONS else "A study", []).extend(
            _rows(key, child, required)
        )
    head = "| Key | Default | Meaning |\n| --- | --- | --- |\n"
    return INTRODUCTION + "".join(
        f"\n## {title}\n\n{head}" + "\n".join(rows) + "\n" for title, rows in sections.items()
    )


if __name__ == "__main__":
    PAGE.write_text(page_text(), encoding="utf-8")
