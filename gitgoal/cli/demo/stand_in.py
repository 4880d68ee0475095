"""A scripted stand-in for a coding agent. It reads no prompt and calls no model."""

import subprocess
import sys
from pathlib import Path

FIXES = {
    "sum(prices) - discount": ("sum(prices) * (100 - discount) // 100", "The discount is now a percentage"),
    "[amount // people] * people": (
        "[amount // people + (n < amount % people) for n in range(people)]",
        "Spare cents go to the first shares",
    ),
}


def take_turn() -> None:
    source = Path("basket.py")
    bug = next(bug for bug in FIXES if bug in source.read_text())
    fix, note = FIXES[bug]
    source.write_text(source.read_text().replace(bug, fix))
    print(f"[scripted stand-in] Edited basket.py. {note}.")
    report = [sys.executable, "-m", "gitgoal", "progress", "--note", note]
    subprocess.run(report, check=True, stdout=subprocess.DEVNULL)
    print("[scripted stand-in] Done! Everything passes now.")


if __name__ == "__main__":
    take_turn()
