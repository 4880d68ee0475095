"""Files and folders as other tools leave them."""

import pytest

from tests.support.sandbox import AS_AGENT, Sandbox

GOAL = ".goals/g.md"


@pytest.mark.parametrize(
    "front",
    [
        "  owner: ana\n  tags: [a]",
        "{owner: ana, tags: [a]}",
        '{\n  "owner": "ana",\n  "tags": [\n    "a"\n  ]\n}',
    ],
)
def test_a_key_is_added_to_indented_or_braced_front_matter(repo, front):
    repo.write(GOAL, f"---\n{front}\n---\nText\n")
    goal = repo.json("abandon", "g")
    assert (goal["status"], goal["owner"], goal["tags"]) == ("abandoned", "ana", ["a"])


def test_edits_keep_comments(repo):
    text = "---\ntags:\n  - a # one\n---\n\nOld\n\n<!-- mine -->\n\n"
    text += "## Key results\n- A\n  - check: `x` <!-- why -->\n"
    repo.write(GOAL, text)
    repo.goal("edit", "g", "--objective", "New", "--tag", "a", "--tag", "b")
    repo.goal("kr", "set", "g", "a", "--check", "y")
    assert repo.read(GOAL) == text.replace("Old", "New").replace("`x`", "`y`").replace(
        "one\n", "one\n  - b\n"
    )


def test_a_hand_written_reading_keeps_its_thousands(repo):
    repo.goal("set", "Grow", "--kr", "Users >= 5000")
    repo.write(
        ".goals/events/grow/20270102T115100.123Z-a.md", "---\nkind: progress\nvalues: {users: 3k}\n---\n"
    )
    assert repo.json("show")["key_results"][0]["current"] == 3000


@pytest.mark.parametrize("name", ["team/grow.md", "grow.markdown"])
def test_lint_names_markdown_that_is_not_read(repo, name):
    repo.write(f".goals/{name}", "# Grow\n")
    assert f".goals/{name} is not read" in repo.goal("lint").err


def test_git_finds_a_repository_whose_path_holds_a_newline(tmp_path):
    repo = Sandbox.create(tmp_path / "a\nb")
    repo.goal("set", "Grow", env={"GIT_CEILING_DIRECTORIES": str(tmp_path)})
    assert repo.subjects() == ["chore(goal): set grow"]


def test_an_agents_pause_does_not_end_a_wait_for_a_person(repo):
    repo.goal("set", "Grow", "--check", "true")
    repo.goal("block", "--needs-input", "--reason", "Legal must look")
    repo.goal("pause", env=AS_AGENT)
    said = repo.goal("complete", "--evidence", "README.md", env=AS_AGENT, code=1)
    assert "waits for a person" in said.err


def test_a_month_is_not_taken_for_a_minute(repo):
    repo.write(".goals/config.yml", "stale_days: 1m\n")
    assert "minutes or months" in repo.goal("lint", code=1).err
