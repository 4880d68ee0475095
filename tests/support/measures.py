"""Measuring one key result, given as its fields."""

from gitgoal.measure.auditor import Auditor
from gitgoal.store.markdown.fields import build_key_result


def measured(repo, files=None, **fields):
    for name, content in (files or {}).items():
        repo.write(name, content)
    return Auditor(repo.workspace().repo).measure(build_key_result("it", "", None, fields))


def number(repo, files=None, **fields):
    """Its value, or else why it is unknown."""
    result = measured(repo, files, **fields).result
    assert ("value" in result) != (result["state"] == "unknown")
    return result.get("value", result.get("reason"))
