from pathlib import Path

HERE = Path(__file__).parent


def web(t, h):
    with (HERE / "calls.txt").open("a") as calls:
        calls.write("x")
    load = float((HERE / "data" / "load.txt").read_text())
    return {"mass": t * h / 100, "stress": load / (t * h * h)}
