import pytest

from gitgoal.proof.suppressions import Suppressions, with_failing_exits

NEXT_LINE = "// eslint-disable-next-line no-undef"


@pytest.mark.parametrize(
    ("old", "new", "bare"),
    [
        ("a\n", "a  # type: ignore  # noqa\n", "a  # xype: ignore  # xoqa\n"),
        ("a\nb  # noqa\n", "a  # noqa\nb\n", "a  # xoqa\nb\n"),
        ("a\n", "# mypy: ignore-errors\na\n", "# xypy: ignore-errors\na\n"),
        ("fn a() {}", "#[allow(\n x)]\nfn a() {}", "#[warn(\n x)]\nfn a() {}"),
        (
            f"{NEXT_LINE}\na\nb",
            f"{NEXT_LINE}\na\n{NEXT_LINE}\nb",
            f"{NEXT_LINE}\na\n{NEXT_LINE.replace('es', 'xs')}\nb",
        ),
        ("f(a,b)  # type: ignore\n", "g(a, b)  # type: ignore\n", None),
        ("a\n", "import readline  # noqa\na\n", None),
        ("x = RAET * 2\na\n", "a\ny = RAET * 2  # noqa\n", "a\ny = RAET * 2  # xoqa\n"),
        ("a  # noqa\nb\n", "b\na  # noqa\n", None),
    ],
)
def test_only_a_new_suppression_is_taken_out(old, new, bare):
    assert Suppressions([(old, new)]).without_new(old, new) == (bare or new)


def test_a_suppression_that_moved_to_another_file_is_not_new():
    assert Suppressions([("a  # noqa", ""), ("", "a  # noqa")]).without_new("", "a  # noqa") == "a  # noqa"


@pytest.mark.parametrize(
    ("line", "failing"),
    [
        ("sys.exit()", "sys.exit(1)"),
        ("atexit.register(os._exit, 0)", "atexit.register(os._exit, 1)"),
        ("raise SystemExit(0)", "raise SystemExit(1)"),
        ("process.exit(0);", "process.exit(1);"),
        ("def quit():", "def quit():"),
        ("sys.exit(2)", "sys.exit(2)"),
    ],
)
def test_only_a_new_exit_with_success_is_made_to_fail(line, failing):
    assert with_failing_exits("quit()", f"quit()\n{line}") == f"quit()\n{failing}"
