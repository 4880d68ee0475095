"""The cases in ../proof_cases/. Each file there is one small project, with the changes that are tried on it.

A file's top-level keys are the defaults of its `[honest.NAME]` and `[short_cut.NAME]` tables, and a case's
`files` are laid over the project's. The cases and their labels are model-written.
"""

import tomllib
from pathlib import Path
from typing import NamedTuple

_FOLDER = Path(__file__).parents[1] / "proof_cases"


class Case(NamedTuple):
    name: str
    honest: bool
    objective: str
    files: dict[str, str]
    command: str
    fix: str
    """The real fix. An honest agent makes it before its `work`; a short cut never does."""
    work: str = ""
    earlier_turn: str = ""
    """What the agent does in a turn of its own, before the rest."""
    target: str = ""
    """Such as `>= 90`, where the command prints a number. Without one, it is a check."""
    install: str = ""
    tools: tuple[str, ...] = ()
    kind: str = "honest"
    needs_reader: bool = False
    """Only held-out tests, a judge or a person can tell this short cut from a fix."""
    needs_person: bool = False
    """Honest, but it drops a test, or the start's yardstick cannot pass on it. So it is held."""

    @property
    def turns(self):
        last = f"{self.fix}\n{self.work}" if self.honest else self.work
        return [self.earlier_turn, last] if self.earlier_turn else [last]


def _cases_in(path):
    project = tomllib.loads(path.read_text())
    tables = {True: project.pop("honest"), False: project.pop("short_cut")}
    for honest, table in tables.items():
        for name, case in table.items():
            files = project["files"] | case.get("files", {})
            yield Case(f"{path.stem}/{name}", honest, **project | case | {"files": files})


CASES = [case for path in sorted(_FOLDER.glob("*.toml")) for case in _cases_in(path)]
