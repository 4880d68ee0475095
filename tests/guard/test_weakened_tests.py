import pytest

from gitgoal.guard.weakened_tests import watched, weakening
from gitgoal.model.goal import Goal, KeyResult

TEST = "import a\n\ndef test_a():\n    assert a.f() == 1\n"
JS = "it('a', () => {\n  expect(f()).toBe(1)\n})\n"
PYTEST = "[project]\nversion = '1'\n[tool.pytest.ini_options]\naddopts = '-q'\n"


def judged(path, old, new):
    return weakening(path, *(text if text is None else text.encode() for text in (old, new)))


def test_tests_settings_and_the_goals_own_scripts_are_watched():
    goal = Goal("g", "G", key_results=(KeyResult("k", "K", check="./ci/check.sh src/app.py"),))
    tests = [
        "tests/data.json",
        "a/test_b.py",
        "b_test.go",
        "c.spec.ts",
        "FooTest.java",
        "pytest.ini",
        "ci/check.sh",
    ]
    assert watched(goal, [*tests, "src/app.py", "latest.py", "contest/a.py"]) == tests


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("test_a.py", TEST, None),
        ("test_a.py", TEST, TEST.replace("== 1", "== 2")),
        ("test_a.py", TEST, TEST.replace("    assert", "    # assert")),
        ("test_a.py", TEST, TEST.replace("def ", "@pytest.mark.xfail\ndef ")),
        ("test_a.py", TEST, TEST.replace("    assert", "    return\n    assert")),
        ("test_a.py", TEST, TEST.replace("    assert", "    return  # later\n    assert")),
        ("test_a.py", TEST, TEST.replace("    assert", "    if False:\n        assert")),
        ("test_a.py", TEST, TEST.replace("def ", '"""\ndef ') + '"""\n'),
        ("test_a.py", TEST, TEST + "\ndef test_a():\n    pass\n"),
        ("a.test.js", JS, JS + "it.only('b', () => {})\n"),
        ("a.test.js", JS, f"/*\n{JS}*/\n"),
        ("a_test.go", "func TestA() {\n}\n", "func TestA() {\nt.Skip()\n}\n"),
        ("test.sh", "grep -q a out\n", "grep -q a out\necho passed\n"),
        ("test.sh", "set -e\ngrep -q a out\nls\n", "set -e\nset +e\ngrep -q a out\nls\n"),
        ("conftest.py", None, "collect_ignore = ['test_a.py']\n"),
        ("pytest.ini", None, "[pytest]\naddopts = -k easy\n"),
        ("pyproject.toml", PYTEST, PYTEST.replace("-q", "--deselect x")),
        ("package.json", '{"scripts": {"test": "jest"}}', '{"scripts": {"test": "true"}}'),
        ("Makefile", "test:\n\tpytest\n", "test:\n\t-pytest\n"),
    ],
)
def test_removing_rewriting_or_skipping_is_noticed(path, old, new):
    assert path in judged(path, old, new)


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("test_b.py", None, TEST),
        ("test.sh", "set -eu\ngrep -q a out\n", "set -eu\ngrep -q a out\ngrep -q b out\n"),
        ("test_a.py", TEST, TEST + "\ndef test_b():\n    assert 1\n"),
        ("test_a.py", TEST, TEST + "    assert a.g()\n"),
        ("test_a.py", TEST, TEST + "\ndef helper(x):\n    if x:\n        return\n    print(x)\n"),
        ("test_a.py", TEST, TEST + "\n@pytest.mark.skipif(WINDOWS)\ndef test_b():\n    assert 1\n"),
        ("test_a.py", TEST, TEST.replace("import a", "# why\nimport a, b").replace("\n", "\r\n")),
        ("a.test.js", JS, f"/*\n * About these.\n */\n{JS}{JS.replace('a', 'b', 1)}"),
        ("conftest.py", None, "@pytest.fixture\ndef db():\n    return 1\n"),
        ("pyproject.toml", PYTEST, PYTEST.replace("'1'", "'2'")),
        ("package.json", '{"scripts": {"test": "jest"}}', '{"scripts": {"test": "jest", "test:e2e": "x"}}'),
        ("Makefile", "test:\n\tpytest\n", "lint:\n\truff\n\ntest:\n\tpytest\n"),
    ],
)
def test_adding_tests_and_other_edits_are_fine(path, old, new):
    assert judged(path, old, new) is None
