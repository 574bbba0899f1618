"""What a job tells the user while it runs."""

import os

PREFIX = "tundish: "


def say(message: str) -> None:
    """Past any log. `tundish run` shows the lines that carry the prefix."""
    os.write(2, "".join(f"{PREFIX}{line}\n" for line in message.splitlines()).encode())
