"""A model as a Functional Mock-up Unit of FMI 2.0, for co-simulation and for model exchange.

It holds the C export, a short wrapper, and a library compiled from them if this machine has a compiler.
"""

import hashlib
import io
import platform
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory
from uuid import UUID
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from tundish import __version__
from tundish.common.messages import say
from tundish.errors import TundishError
from tundish.model.export.c_source import c_name, c_source
from tundish.model.export.outline import ENDS, FLAG, FLAG_MEANS, Argument, arguments_of, notes_on, remark_on
from tundish.model.export.routines import responses_of
from tundish.model.export.sources import template_text
from tundish.model.surrogate import Surrogate

PLATFORMS = {"Linux": "linux64/{}.so", "Darwin": "darwin64/{}.dylib", "Windows": "win64/{}.dll"}


def _child(parent: Element, tag: str, **attributes: object) -> Element:
    """Without the empty attributes, and without the characters that XML forbids."""
    texts = {key: str(value) for key, value in attributes.items() if value != ""}
    return SubElement(
        parent, tag, {key: "".join(c if c.isprintable() else " " for c in own) for key, own in texts.items()}
    )


def _unique(names: list[str]) -> Iterator[str]:
    """`time` is the clock of the program that runs the unit."""
    used = {"time"}
    for name in names:
        while name in used:
            name += "_input"
        used.add(name)
        yield name


def _add_input(variable: Element, types: Element, argument: Argument) -> None:
    own, low, high, usual = argument
    if not own.levels:
        _child(variable, "Real", unit=own.unit, min=low, max=high, start=usual)
        return
    listed = _child(
        _child(types, "SimpleType", name=(kind := f"{variable.get('name')}_levels")), "Enumeration"
    )
    for number, level in enumerate(own.levels, 1):
        _child(listed, "Item", name=level, value=number)
    variable.set("variability", "discrete")
    _child(variable, "Enumeration", declaredType=kind, start=int(usual) + 1)


def _description(model: Surrogate, name: str, guid: str) -> bytes:
    """A variable's value reference is its place: the inputs, each response's three numbers, and the flag."""
    root = _child(
        Element("document"),
        "fmiModelDescription",
        fmiVersion="2.0",
        modelName=model.study,
        guid=guid,
        description=" ".join(notes_on(model)),
        generationTool=f"Tundish {__version__}",
        variableNamingConvention="flat",
        numberOfEventIndicators=0,
    )
    for kind in ("ModelExchange", "CoSimulation"):
        interface = _child(root, kind, modelIdentifier=name, canNotUseMemoryManagementFunctions="true")
        _child(_child(interface, "SourceFiles"), "File", name=f"{name}_fmi.c")
    interface.set("canHandleVariableCommunicationStepSize", "true")
    units, types = _child(root, "UnitDefinitions"), _child(root, "TypeDefinitions")
    _child(root, "DefaultExperiment", startTime=0, stopTime=1, stepSize=0.1)
    variables, arguments = _child(root, "ModelVariables"), arguments_of(model)
    outputs = [(*each[:2], end) for each in responses_of(model) for end in ENDS]
    names = [*(f"{own.name}_{end}" for own, _, end in outputs), FLAG]
    input_names = [*_unique([*names, *(each.variable.name for each in arguments)])][len(names) :]

    def add(name: str, causality: str, *about: str, **more: str) -> Element:
        said = ", ".join(filter(None, about))
        return _child(
            variables,
            "ScalarVariable",
            name=name,
            valueReference=len(variables),
            description=said,
            causality=causality,
            **more,
        )

    for input_name, argument in zip(input_names, arguments, strict=True):
        _add_input(add(input_name, "input", argument.variable.title, argument.allowed), types, argument)
    for output_name, (own, along, end) in zip(names, outputs, strict=False):
        _child(
            add(output_name, "output", own.title, ENDS[end], remark_on(own, along)),
            "Real",
            unit="" if own.outcome else own.unit,
        )
    _child(add(FLAG, "output", FLAG_MEANS, variability="discrete"), "Boolean")
    for unit in dict.fromkeys(filter(None, (real.get("unit") for real in variables.iter("Real")))):
        _child(units, "Unit", name=unit)
    structure = _child(root, "ModelStructure")
    for listed in (_child(structure, "Outputs"), _child(structure, "InitialUnknowns")):
        for index in range(len(arguments), len(variables)):
            _child(listed, "Unknown", index=index + 1)  # each rests on every input
    for empty in (each for each in (units, types) if not len(each)):
        root.remove(empty)
    ElementTree.indent(root)
    return ElementTree.tostring(root, "UTF-8", xml_declaration=True)


def _compiled(sources: dict[str, bytes], name: str) -> dict[str, bytes]:
    compiler = next(filter(None, map(shutil.which, ("cc", "gcc", "clang"))), None)
    if not compiler or platform.system() not in PLATFORMS or sys.maxsize < 2**32:
        say(
            "No C compiler was found, so the FMU holds its sources alone. The program that imports it must "
            "compile them."
        )
        return {}
    with TemporaryDirectory() as folder:
        for place, content in sources.items():
            Path(folder, Path(place).name).write_bytes(content)
        command = [compiler, "-std=c99", "-O1", "-shared", "-fPIC", f"{name}_fmi.c", "-o", "built.bin", "-lm"]
        if (done := subprocess.run(command, cwd=folder, capture_output=True, text=True)).returncode:
            raise TundishError(f"{compiler} could not compile the FMU: {done.stderr.strip()[-500:]}")
        return {
            "binaries/" + PLATFORMS[platform.system()].format(name): Path(folder, "built.bin").read_bytes()
        }


def fmu(model: Surrogate, name: str = "surrogate") -> bytes:
    name = c_name(name)
    arithmetic = c_source(model, name).encode()
    guid = f"{{{UUID(bytes=hashlib.sha256(arithmetic).digest()[:16])}}}"
    starts = ", ".join(repr(each.usual) for each in arguments_of(model))
    wrapper = Template(template_text("fmu.c.txt")).substitute(
        name=name, NAME=name.upper(), guid=guid, starts=starts
    )
    sources = {f"sources/{name}_model.c": arithmetic, f"sources/{name}_fmi.c": wrapper.encode()}
    files = {"modelDescription.xml": _description(model, name, guid)} | sources | _compiled(sources, name)
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for place, own in files.items():
            entry = zipfile.ZipInfo(place)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, own, zipfile.ZIP_DEFLATED)
    return content.getvalue()
