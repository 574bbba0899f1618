"""The ladle model's properties. All are assumed but the joint and the cycle's times and temperatures."""

from typing import Annotated

from pydantic import Field, create_model

from tundish.config.keys.fields import Count, Number, Positive, Settings, key, part

Celsius = Annotated[Number, Field(gt=-273.15, le=3500)]
Film = Annotated[Number, Field(ge=0)]
Share = Annotated[Number, Field(ge=0, le=1)]
Grading = Annotated[Number, Field(ge=1, le=100_000)]

# What a layer, a phase or a face may have.
_KEYS = {
    "thickness": (Positive, "m"),
    "conductivity": (Positive, "W/mK"),
    "modulus": (Positive, "Young's modulus, GPa"),
    "density": (Positive, "kg/m³"),
    "specific_heat": (Positive, "J/kgK"),
    "expansion": (Annotated[Number, Field(ge=0, le=1e-3)], "Linear thermal expansion, 1/K"),
    "poisson": (Annotated[Number, Field(ge=0, lt=0.5)], "Poisson's ratio"),
    "joint": (Annotated[Number, Field(ge=0, le=0.05)], "Gap to close before hoop compression, m per brick"),
    "elements": (Annotated[Count, Field(le=2000)], "Elements through the thickness"),
    "grading": (
        Grading,
        "How many times elements grow from hot to cold, or steps over a phase; 1 is uniform",
    ),
    "duration": (Positive, "s"),
    "temperature": (Celsius, "Of the melt, or of the hot face at the end of preheating, °C"),
    "film": (Film, "Heat transfer coefficient to the melt or the air, W/m²K"),
    "emissivity": (Share, "Toward the ambient air"),
    "steps": (Annotated[Count, Field(le=100_000)], "Time steps"),
}


def _with(**defaults: float) -> tuple[type[Settings], object]:
    fields: dict = {name: (_KEYS[name][0], key(value, _KEYS[name][1])) for name, value in defaults.items()}
    return create_model("Part", __base__=Settings, **fields), part()


def _layer(density: int, specific_heat: int, elements: int, **more: float) -> tuple[type[Settings], object]:
    usual = {"expansion": 12e-6, "poisson": 0.2, "grading": 1}
    return _with(density=density, specific_heat=specific_heat, elements=elements, **(usual | more))


# From the hot face outward. The factors A to J set what is not listed. Only the shell carries hoop tension.
_LAYERS: dict = {
    "working": _layer(3000, 1100, 32, joint=0.0004, grading=40),
    "permanent": _layer(2700, 1050, 8, joint=0.0004, grading=2),
    "insulation": _layer(1000, 1000, 4, joint=0),
    "fibreboard": _layer(
        300, 1000, 2, joint=0, thickness=0.005, conductivity=0.15, modulus=0.2, expansion=0, poisson=0
    ),
    "shell": _layer(7850, 500, 3, conductivity=45, modulus=210, poisson=0.3),
}
_CYCLE: dict = {
    "preheat": _with(duration=72000, temperature=1100, steps=60),  # at a constant rate
    "melt": _with(duration=5700, temperature=1600, film=5000, steps=120, grading=200),
    "idle": _with(duration=3000, film=5, emissivity=0.3, steps=60, grading=10),
}
_PROPERTIES: dict = {
    "shell_radius": (Positive, key(2.0, "Inner radius of the steel shell, m")),
    "brick_width": (Positive, key(0.15, "Width of a working brick at the hot face, m")),
    "ambient": (Celsius, key(25, "Temperature of the air, and of the stress-free ladle at the start, °C")),
    "interface_film": (Positive, key(1000, "Heat transfer coefficient between neighbouring layers, W/m²K")),
    "cold_face": _with(film=10, emissivity=0.8),
    "layers": (create_model("Layers", __base__=Settings, **_LAYERS), part()),
    "cycle": (create_model("Cycle", __base__=Settings, **_CYCLE), part()),
}
Properties = create_model("Properties", __base__=Settings, **_PROPERTIES)
