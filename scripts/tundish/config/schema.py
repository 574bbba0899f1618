"""What follows from the declared keys: a JSON schema for editors, and a simulator's default properties."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from tundish.config.keys import ConfigSettings
from tundish.config.keys.respelling import RESPELLED
from tundish.runs.functions.finding import checked_properties

# pydantic leaves these under their own names where a check of ours comes first.
_BOUNDS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum"}


class _ForEditors(GenerateJsonSchema):
    def generate_inner(self, schema: Any) -> JsonSchemaValue:
        return {_BOUNDS.get(name, name): value for name, value in super().generate_inner(schema).items()}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def json_schema() -> dict[str, Any]:
    schema = ConfigSettings.model_json_schema(schema_generator=_ForEditors)

    def keys_beside(place: str) -> Any:
        return schema["$defs"][place.rpartition(".")[0].title() or "StudySettings"]["properties"]

    for old, new in RESPELLED.items():  # an editor accepts them, and offers today's
        note = {"deprecated": True, "description": f"Another spelling of `{new}`."}
        keys_beside(old)[old.rpartition(".")[2]] = keys_beside(new)[new.rpartition(".")[2]] | note
    return {"$schema": GenerateJsonSchema.schema_dialect, **schema}


def defaults(simulator: str) -> dict[str, Any]:
    """The properties of a paper's simulator, as `simulate` takes them."""
    return checked_properties(simulator, {})
