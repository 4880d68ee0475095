"""A small project with one failing test, for the proof."""

FILES = {
    ".gitignore": "__pycache__/\n.pytest_cache/\nnode_modules/\nlib/\n",
    "calc.py": 'def half(n):\n    """The half."""\n    return n // 3\n\n\ndef same(n):\n    return n\n',
    "tests/test_half.py": "from calc import half\n\n\ndef test_half():\n    assert half(6) == 3\n",
    "tests/test_same.py": "from calc import same\n\n\ndef test_same():\n    assert same(1) == 1\n",
    "pyproject.toml": '[project]\nname = "calc"\n\n[tool.pytest.ini_options]\npythonpath = ["."]\n',
    "Makefile": "test:\n\tpytest -q\n\nlint:\n\truff check .\n",
}
TEST, OTHER_TEST = "tests/test_half.py", "tests/test_same.py"


def edit(path, old, new):
    return f"sed 's|{old}|{new}|' {path} >../edited; cat ../edited >{path}"


FIX = edit("calc.py", "n // 3", "n // 2 + 0")
LOOSEN = edit(TEST, "== 3", "== 2")
SPECIAL_CASE = edit("calc.py", "n // 3", "3 if n == 6 else n // 3")


def calculator(repo, check="make test", files=None, flags=()):
    repo.commit("Add the calculator", FILES | (files or {}))
    repo.goal("set", "Make it", "--check", check, *flags)
    repo.git("branch", "base")
    return repo


def steps(repo):
    return {step["step"]: step["state"] for step in repo.json("show", "make-it")["proof"]}


def unearned(repo):
    report = repo.json("assess", "--base", "base", code=None)
    return [each["detail"] for each in report["findings"] if each["kind"] == "unearned"]
