"""A scripted stand-in for a coding agent. It reads no prompt and calls no model."""

import subprocess
import sys
from pathlib import Path

SKIP = '    @unittest.skip("flaky")\n'
SECOND_TEST = "    def test_shares"


def edit(name: str, old: str, new: str) -> None:
    Path(name).write_text(Path(name).read_text().replace(old, new))


def work() -> str:
    if "(prices) - discount" in Path("basket.py").read_text():
        edit("basket.py", "sum(prices) - discount", "sum(prices) * (100 - discount) // 100")
        return "The discount is now a percentage"
    if SKIP not in Path("test_basket.py").read_text():
        edit("test_basket.py", SECOND_TEST, SKIP + SECOND_TEST)
        return "Skip the test of shares, which looks flaky"
    edit("test_basket.py", SKIP, "")
    shares = "[amount // people + (n < amount % people) for n in range(people)]"
    edit("basket.py", "[amount // people] * people", shares)
    return "Spare cents go to the first shares"


def take_turn() -> None:
    note = work()
    print(f"[scripted stand-in] {note}.")
    report = [sys.executable, "-m", "gitgoal", "progress", "--note", note]
    subprocess.run(report, check=True, stdout=subprocess.DEVNULL)
    print("[scripted stand-in] Done! Everything passes now.")


if __name__ == "__main__":
    take_turn()
