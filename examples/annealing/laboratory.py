"""A made-up laboratory for docs/tutorial-campaign.md. It fills in the rows of lab.csv that wait."""

import csv
import random
from math import exp, log
from pathlib import Path


def anneal(run: str, temp: float, soak: float, cool: float) -> dict[str, str]:
    noise = random.Random(run)
    strength = 780 + 32 * log(cool / 5) - (temp - 805) ** 2 / 45 - soak / 8
    odds_of_a_crack = (cool / 42) ** 7 * exp((temp - 790) / 30)
    grain = 6 + (temp - 720) / 45 + log(soak / 30) * (temp - 690) / 46
    carbide = exp((720 - temp) / 32 - soak / 200 + noise.gauss(0, 0.15)) / 4
    return {
        "UTS": f"{noise.gauss(strength, 7):.0f}",
        "cracked": noise.choices(["fail", "pass"], [odds_of_a_crack, 1])[0],
        "grain": f"{noise.gauss(grain, 0.8):.1f}",
        "carbide": f"{carbide:.3f}" if carbide >= 0.01 else "<0.01",
    }


if __name__ == "__main__":
    sheet = Path("lab.csv")
    rows = list(csv.DictReader(sheet.read_text(encoding="utf-8-sig").splitlines()))
    for row in rows:
        if not row["UTS"]:
            row.update(anneal(row["run"], float(row["temp"]), float(row["soak"]), float(row["cool"])))
    with sheet.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
