"""The reduction model's properties. The paper prints none: each default is assumed, or calibrated on Table 1.

The reactions are named after what they consume:

    fe2o3  3 Fe2O3 + CO -> 2 Fe3O4 + CO2        feo  FeO + CO -> Fe + CO2
    fe3o4  Fe3O4 + CO -> 3 FeO + CO2            c    C + CO2 -> 2 CO
"""

from typing import Annotated

from pydantic import Field, StrictBool, create_model

from tundish.config.keys.fields import Number, Positive, Settings, Whole, key, part

Rate = Annotated[Number, Field(ge=0, le=10)]
Density = Annotated[Number, Field(ge=500, le=25_000)]


def _table(kind: object, **defaults: float) -> type[Settings]:
    fields: dict = {name: (kind, value) for name, value in defaults.items()}
    return create_model("Table", __base__=Settings, **fields)


def _within(low: float, high: float, **defaults: float) -> type[Settings]:
    return _table(Annotated[Number, Field(ge=low, le=high)], **defaults)


def _up_to(high: float, **defaults: float) -> type[Settings]:
    return _table(Annotated[Positive, Field(le=high)], **defaults)


class Gangue(Settings):
    density: Density = key(2650, "Without pores, kg/m³")
    heat_capacity: Positive = key(1100, "J/kg/K", le=10_000)
    conductivity: Positive = key(2, "W/m/K", le=1000)
    molar_mass: Positive = key(0.06, "For the mole fractions of Eq. 16, kg/mol", le=1)


class Scalars(Settings):
    # Additions to the paper's model
    darcy_outflow: StrictBool = key(
        True, "Pore pressure drives gas out. If false it only diffuses, as in the paper"
    )
    equilibrium_driving_force: StrictBool = key(
        True, "Reactions stop at equilibrium. In the paper they do not"
    )

    # Numerics
    cells: Whole = key(10, "Spherical shells", ge=2, le=1000)
    tolerance: Number = key(1e-3, "Relative error allowed in one time step", ge=1e-10, le=0.01)

    # Calibrated on all of Table 1
    rate_fe2o3: Rate = key(6.09e-3, "Rate constant at 1100 °C, m³/mol/s")
    rate_fe3o4: Rate = key(7.03e-4, "The same, for both reductions of Fe3O4")
    rate_feo: Rate = key(5.77e-4, "The same")
    rate_c: Rate = key(4.96e-3, "The same")
    porosity: Positive = key(0.213, "Pore volume over pellet volume at the start", lt=1)
    pore_size_um: Positive = key(1.07, "Free path of a molecule between pore walls (Eq. 9), µm", le=1000)
    conductivity_factor: Positive = key(
        1.31, "On Eq. 4, for grain contacts and radiation across pores", le=1000
    )
    gas_velocity: Number = key(6.39e-3, "Of the furnace gas past the pellet (Eq. 18), m/s", ge=0, le=100)

    # Assumed, as are all the tables below
    permeability: Positive = key(1e-13, "Darcy permeability, m²", le=1e-9)
    emissivity: Positive = key(0.85, "Of the surface", le=1)
    gangue_fraction: Number = key(
        0.2, "Mass fraction of the ore that is inert; the rest is hematite", ge=0, lt=1
    )
    initial_temperature_c: Number = key(20, "At charging, °C", ge=-50, le=2000)
    pressure: Number = key(
        101_325, "Absolute, in the furnace and in the pores at charging, Pa", ge=1e3, le=1e7
    )
    viscosity: Positive = key(4.8e-5, "Of the gas at 1000 °C, Pa s. It grows as T^0.75", le=1)
    gangue: Gangue = part("The inert part of the ore, taken to be like silica")


_TABLES: dict = {
    "activation_energy": (
        _within(0, 1000, fe2o3=69.5, fe3o4=69.5, feo=69.5, c=250),
        part("Eq. 20, kJ/mol. Table 1 cannot identify them. Both reductions of Fe3O4 share one"),
    ),
    "reaction_heat": (
        _within(-1000, 1000, fe2o3=-46.8, fe3o4=2.9, feo=-10.7, c=167.8),
        part("Enthalpy change per reaction as written, at 1000 °C, kJ/mol"),
    ),
    "equilibrium_a": (
        _within(-100, 100, fe2o3=3.94, fe3o4=4.58, feo=-2.946, c=20.79),
        part("a in ln K = a + b/T, with pressures in atmospheres"),
    ),
    "equilibrium_b": (_within(-1e5, 1e5, fe2o3=3968.37, fe3o4=-3585.64, feo=2744.63, c=-20200), part("b, K")),
    "initial_gas": (
        _within(0, 1, co=0.01, co2=0),
        part("Mole fractions in the pores at charging; the rest is N2"),
    ),
    "furnace_gas": (
        _within(0, 1, co=0.01, co2=0),
        part("Nothing reacts unless one of the two holds CO or CO2"),
    ),
    "density": (
        _table(Density, fe2o3=5240, fe3o4=5170, feo=5740, fe=7870, c=1800),
        part("Without pores (Eq. 14), kg/m³"),
    ),
    "heat_capacity": (
        _up_to(1000, fe2o3=144, fe3o4=207, feo=57, fe=39, c=18, co=32, co2=50, n2=31.5),
        part("Means from charging to furnace temperature (Eq. 15), J/mol/K"),
    ),
    "conductivity": (
        _up_to(1000, fe2o3=4, fe3o4=3, feo=3, fe=30, c=1.5, co=0.08, co2=0.085, n2=0.08),
        part("Eq. 16, W/m/K. Those of the gases are at 1000 °C, and grow as T^0.75"),
    ),
    "diffusivity": (
        _up_to(1, co=2.5e-4, co2=2e-4, n2=2.5e-4),
        part("In free gas at 1000 °C (Eq. 8), m²/s. They grow as T^1.75"),
    ),
}
Properties = create_model("Properties", __base__=Scalars, **_TABLES)
