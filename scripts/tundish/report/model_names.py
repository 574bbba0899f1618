"""A blend's models for readers. model.json and the CSV files keep their short descriptions."""

from tundish.fitting.candidates import PROCESSES

_WORDS = {
    PROCESSES["rough"]: "Matérn 5/2 kernel, plus an exponential one for kinks",
    ", log inputs": ", on the inputs' logarithms",
    ", log response": ", fitted to the response's logarithm",
    ", root response": ", fitted to the response's square root",
    ", of the logarithm": ", fitted to the response's logarithm",
    ", log of the logarithm": ", fitted to the response after taking its logarithm twice",
    ", root of the logarithm": ", fitted to the square root of the response's logarithm",
}


def in_words(description: str) -> str:
    for short, plain in _WORDS.items():
        description = description.replace(short, plain)
    return description
