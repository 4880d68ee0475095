"""Drafts as an agent would write them, and scripts that write them."""

import shlex

SENTENCE = "Add multiplication"
ID = "add-multiplication"
CALC = "def add(a, b):\n    return a + b\n"
TEST = "def test_mul():\n    from calc import mul\n\n    assert mul(2, 3) == 6\n"
CHECK = "python3 -B -m pytest -q -p no:cacheprovider tests/test_mul.py"
WORK = "printf 'def mul(a, b):\\n    return a * b\\n' >>calc.py"
QUESTIONS = "## Questions\n\n- Of whole numbers,\n  or of matrices?\n"


def goal_text(*checks, keys="", objective=SENTENCE):
    items = "".join(f"- Result {n}\n  - id: r{n}\n  - check: `{each}`\n" for n, each in enumerate(checks, 1))
    front = f"---\n{keys}\n---\n\n" if keys else ""
    return f"{front}{objective}\n\n## Key results\n\n{items}"


def put(path, text):
    return f'mkdir -p "$(dirname {path})"; printf %s {shlex.quote(text)} >{path}'


def writes(text):
    return put('"$GIT_GOAL_DRAFT"', text)


def drafts(*checks, **options):
    return writes(goal_text(*checks, **options))


WITH_TEST = f"{put('tests/test_mul.py', TEST)}; {drafts(CHECK)}"
