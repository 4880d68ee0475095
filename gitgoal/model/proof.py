"""The steps of the proof, as a completion records them."""

from collections.abc import Iterable
from typing import Literal, TypedDict

StepName = Literal["tests", "clean", "replay", "silenced"]
Basis = Literal["proved", "partly", "claimed", "forced"]


class Step(TypedDict):
    """It goes into a commit, so its detail holds no command's output."""

    step: StepName
    state: Literal["passed", "failed", "not_done"]
    detail: str


def passed(name: StepName, detail: str) -> Step:
    return {"step": name, "state": "passed", "detail": detail}


def failed(name: StepName, detail: str) -> Step:
    return {"step": name, "state": "failed", "detail": detail}


def not_done(name: StepName, detail: str) -> Step:
    return {"step": name, "state": "not_done", "detail": detail}


def rejection(steps: Iterable[Step]) -> str | None:
    return "; ".join(step["detail"] for step in steps if step["state"] == "failed") or None
