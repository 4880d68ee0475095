import json

import pytest

from gitgoal.proof.parts import with_old_part

RUST = "fn f() {{ {} }}\n\n#[cfg(test)]\nmod tests {{\n    fn t() {{ {} }}\n}}\n"
DOCTEST = 'def f():\n    """\n    >>> f()\n    {1}\n    """\n    return {0}\n'


def package(code, test):
    return json.dumps({"main": code, "scripts": {"test": test}})


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("src/lib.rs", RUST.format),
        ("f.py", DOCTEST.format),
        ("package.json", package),
        ("pyproject.toml", "[project]\nname = '{}'\n\n[tool.ruff]\nx = '{}'\n".format),
        ("Makefile", "all:\n\t{}\n\ntest:\n\t{}\n".format),
    ],
)
def test_only_the_part_that_measures_is_put_back(path, text):
    old, new = text("old_code", "old_test"), text("new_code", "new_test")
    mixed = with_old_part(path, old, new, "pytest --doctest-modules", tests=True)
    assert [word in mixed for word in ("old_code", "old_test", "new_code", "new_test")] == [
        False,
        True,
        True,
        False,
    ]
    honest = text("new_code", "old_test")
    assert with_old_part(path, old, honest, "pytest --doctest-modules", tests=True) == honest
