"""Writing to a GitHub Actions log, where some lines are commands to the runner."""

from gitgoal.model.text import inert


def without_log_commands(line: str) -> str:
    """The runner obeys `##[name]` anywhere in a line. `::name::` counts only at its start."""
    return line.replace("##[", "## [")


def annotation(level: str, message: str, **properties: str | int | None) -> str:
    escaped = {key: _data(str(value)) for key, value in properties.items() if value}
    listed = ",".join(
        f"{key}={text.replace(':', '%3A').replace(',', '%2C')}" for key, text in escaped.items()
    )
    return f"::{level} {listed}::{_data(message)}"


def _data(text: str) -> str:
    return without_log_commands(inert(text)).replace("%", "%25").replace("\n", "%0A")
