"""The manual says what the program does."""

import re
import subprocess

import pytest

from tests.support.sandbox import PROJECT

_MARK = "<!-- test -->"
_MARKED = re.compile(rf"^ *{_MARK}\s*?\n( *)(`{{3,}})sh\n(.*?)^\1\2$", re.MULTILINE | re.DOTALL)
PAGES = [
    str(page.relative_to(PROJECT))
    for page in (PROJECT / "README.md", *sorted(PROJECT.glob("docs/**/*.md")))
    if re.search(rf"(?m)^ *{_MARK}", page.read_text())
]


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES)
def test_the_marked_examples_run(page, repo, tmp_path):
    text = (PROJECT / page).read_text()
    blocks = [re.sub(f"(?m)^{indent}", "", code) for indent, _, code in _MARKED.findall(text)]
    assert len(blocks) == len(re.findall(rf"(?m)^ *{_MARK}", text)), "a mark is not followed by a sh block"
    script = tmp_path / "examples.sh"
    script.write_text("\n".join(blocks))
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    done = subprocess.run(["sh", "-ex", script], cwd=repo.root, text=True, timeout=600, **streams)
    assert done.returncode == 0, done.stdout[-3000:]
