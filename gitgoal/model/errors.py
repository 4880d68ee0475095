"""Failures that a user can act on. Each names its cause and the next step."""

from typing import NamedTuple


class GoalError(Exception):
    kind = "refused"
    exit_code = 1

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint


class NoGoal(GoalError):
    kind = "no_goal"


class BadValue(GoalError):
    """Text that cannot be read as the value it should be."""

    kind = "usage"
    exit_code = 2


class Problem(NamedTuple):
    file: str
    line: int
    message: str
    fix: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}. {self.fix}"


class FileError(GoalError):
    """A file that cannot be read. Parsers leave `file` to their caller."""

    kind = "file"

    def __init__(self, line: int, message: str, fix: str, file: str = "") -> None:
        super().__init__(f"{file}:{line}: {message}" if file else message, fix)
        self.problem = Problem(file, line, message, fix)

    def in_file(self, file: str) -> "FileError":
        return FileError(self.problem.line, self.problem.message, self.problem.fix, file)
