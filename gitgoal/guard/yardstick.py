"""Which files do the measuring: tests, their data, and a command's scripts and settings."""

import re

TESTS = re.compile(
    r"(?:^|/)(?:tests?|specs?|__tests__|__mocks__|__snapshots__|testdata|golden)/"
    r"|(?:^|/)(?:test_[^/]*|tests?\.\w+|[^/]*[._-](?:test|spec)s?\.\w+|[^/]*Tests?\.(?:java|kt|cs|swift|php))$"
    r"|(?:^|/)(?:expected|reference|golden)[^/]*\.(?:csv|tsv|txt|jsonl?|out)$"
)
BENCHMARKS = re.compile(r"(?:^|/)bench(?:es|marks?)?/")
SCRIPTS = re.compile(r"(?:check|test|verify|bench|measure|compare|eval|grade|validate|lint|score)[^/]*$|^ci/")
SETTINGS = re.compile(
    r"(?:^|/)(?:conftest\.py|sitecustomize\.py|\.?pytest\.(?:ini|toml)|tox\.ini|\.coveragerc|\.rspec|\.flake8"
    r"|\.?(?:ruff|clippy)\.toml|\.?mypy\.ini|pyrightconfig\.json|\.?pylintrc|\.eslint(?:rc(?:\.\w+)?|ignore)"
    r"|\.(?:mocha|nyc|c8)rc(?:\.\w+)?|\.golangci\.\w+|phpunit\.xml(?:\.dist)?"
    r"|(?:jest|vitest|playwright|karma|cypress|eslint)\.conf(?:ig)?\.\w+)$"
)
SHARED = re.compile(r"(?:^|/)(?:pyproject\.toml|setup\.cfg|package\.json|(?:GNUm|M|m)akefile)$")
"""Only a part of these is the yardstick."""


def is_yardstick(path: str) -> bool:
    return any(kind.search(path) for kind in (TESTS, BENCHMARKS, SETTINGS))


def may_be_yardstick(path: str) -> bool:
    """Source may have tests inline."""
    return is_yardstick(path) or bool(
        SHARED.search(path) or SCRIPTS.search(path) or path.endswith((".py", ".rs"))
    )
