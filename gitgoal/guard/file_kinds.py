"""The conventional names of files that do the measuring: tests, their data, scripts and settings."""

import re

TESTS = re.compile(
    r"(?:^|/)(?:tests?|specs?|e2e|__(?:tests|mocks|snapshots|fixtures)__|test[_-]?(?:data|cases)|golden)/"
    r"|(?:^|/)(?:test_[^/]*|tests?\.\w+|[^/]*[._-](?:test|spec)s?\.\w+|[^/]*Tests?\.(?:java|kt|cs|swift|php))$"
    r"|(?:^|/)(?:expected|reference|golden)[^/]*\.(?:csv|tsv|txt|jsonl?|out)$|\.(?:golden|snap|expected)$"
)
BENCHMARKS = re.compile(r"(?:^|/)(bench(?:es|marks?)?|perf)/")
SCRIPTS = re.compile(
    r"(?:check|test|verify|bench|measure|compare|eval|grade|validate|lint|score|smoke|accept|repro|harness)[^/]*$"
    r"|^\.?ci[/.]|^perf|/perf/"
)
SETTINGS = re.compile(
    r"(?:^|/)(?:conftest\.py|sitecustomize\.py|\.?pytest\.(?:ini|toml)|tox\.ini|noxfile\.py|\.coveragerc|\.rspec"
    r"|\.flake8|\.?(?:ruff|clippy)\.toml|\.?mypy\.ini|pyrightconfig\.json|\.?pylintrc|biome\.jsonc?"
    r"|\.eslint(?:rc(?:\.\w+)?|ignore)|\.(?:mocha|nyc|c8)rc(?:\.\w+)?|\.golangci\.\w+|phpunit\.xml(?:\.dist)?"
    r"|(?:jest|vitest|playwright|karma|cypress|eslint)\.(?:conf(?:ig)?|setup)\.\w+|setupTests\.\w+)$"
)
SHARED = re.compile(
    r"(?:^|/)(?:pyproject\.toml|setup\.cfg|Cargo\.toml|package\.json|vite\.config\.\w+|(?:GNUm|M|m)akefile)$"
)
"""Only a part of these is the yardstick."""
SOURCE = re.compile(r"\.(?:pyi?|[cm]?[jt]sx?|go|rs|rb|php|java|kt|cs|swift|c|cc|cpp|h|sh|vue|svelte)$")
DATA = re.compile(r"\.(?:[ct]sv|txt|jsonl?|ya?ml|xml|dat|in|out)$")


def is_yardstick(path: str) -> bool:
    return any(kind.search(path) for kind in (TESTS, BENCHMARKS, SETTINGS))


def may_be_yardstick(path: str) -> bool:
    """Source may have tests inline."""
    return is_yardstick(path) or any(kind.search(path) for kind in (SHARED, SCRIPTS, SOURCE, DATA))
