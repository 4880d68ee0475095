"""The steps of the proof, as a turn or a completion records them."""

from collections.abc import Iterable, Sequence
from typing import Literal, NotRequired, TypedDict

StepName = Literal["tests", "clean", "replay", "silenced", "holdout", "judge"]
_MOST_FILES = 30


class Step(TypedDict):
    """It goes into a commit, so its detail holds no command's output."""

    step: StepName
    state: Literal["passed", "failed", "not_done"]
    detail: str
    files: NotRequired[Sequence[str]]
    """The changes that it failed on."""


def passed(name: StepName, detail: str) -> Step:
    return {"step": name, "state": "passed", "detail": detail}


def failed(name: StepName, detail: str, files: Sequence[str] = ()) -> Step:
    step: Step = {"step": name, "state": "failed", "detail": detail}
    return {**step, "files": list(files[:_MOST_FILES])} if files else step


def not_done(name: StepName, detail: str) -> Step:
    return {"step": name, "state": "not_done", "detail": detail}


def rejection(steps: Iterable[Step]) -> str | None:
    return "; ".join(dict.fromkeys(step["detail"] for step in steps if step["state"] == "failed")) or None
