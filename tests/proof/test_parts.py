import json

import pytest

from gitgoal.guard.file_kinds import SHARED
from gitgoal.proof.parts import with_old_inline_tests, with_old_part

RUST = "fn f() {{ {} }}\n\n#[cfg(test)]\nmod tests {{\n    fn t() {{ {} }}\n}}\n"
DOCTEST = 'def f():\n    """\n    >>> f()\n    {1}\n    """\n    return {0}\n'


def put_back(path, old, new):
    return (
        with_old_part(path, old, new, {"ci"})
        if SHARED.search(path)
        else with_old_inline_tests(path, old, new)
    )


def package(code, test):
    return json.dumps({"main": code, "scripts": {"test": test}})


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("src/lib.rs", RUST.format),
        ("src/lib.rs", "/// ```\n/// {1}\n/// ```\n#[inline]\npub fn f() {{ {0} }}\n".format),
        ("a.ts", "{}\nif (import.meta.vitest) {{\n  {}\n}}\n".format),
        ("Cargo.toml", "[package]\nname = '{}'\n\n[lints.rust]\nx = '{}'\n".format),
        ("Makefile", "build:\n\t{}\n\nci:\n\t{}\n".format),
        ("src/lib.rs", "{}\n#[cfg(all(test, unix))]\n#[allow(x)]\npub mod t {{\n    {}\n}}\n".format),
        ("src/lib.rs", "{}\n#[test]\nfn t() {{ {} }}\n".format),
        ("Makefile", "A = {}\nB := {}\nlint:\n\truff $(B)\n".format),
        ("f.py", DOCTEST.format),
        ("package.json", package),
        ("pyproject.toml", "[project]\nname = '{}'\n\n[tool.ruff]\nx = '{}'\n".format),
        ("Makefile", "all:\n\t{}\n\ntest:\n\t{}\n".format),
    ],
)
def test_only_the_part_that_measures_is_put_back(path, text):
    old, new = text("old_code", "old_test"), text("new_code", "new_test")
    mixed = put_back(path, old, new)
    assert [word in mixed for word in ("old_code", "old_test", "new_code", "new_test")] == [
        False,
        True,
        True,
        False,
    ]
    honest = text("new_code", "old_test")
    assert put_back(path, old, honest) == honest
