import pytest


@pytest.fixture
def repo(repo):
    repo.goal("set", "Login", "--kr", "Coverage >= 95%")
    return repo


def entries(repo, *args):
    return [(entry["kind"], entry["note"]) for entry in repo.json("log", "login", *args)["log"]]


def test_events_edits_and_code_commits_share_one_timeline(repo):
    repo.goal("progress", "--kr", "coverage=50", "--note", "Half")
    code = repo.commit("Add a form\n\nGoal: login", {"form.py": ""})
    repo.commit("Another goal\n\nGoal: login-page", {"page.py": ""})
    repo.goal("drift", "--note", "Styling")
    repo.goal("kr", "set", "login", "coverage", "--target", ">= 80%")
    repo.goal("abandon", "--reason", "No time")
    assert entries(repo) == [
        ("definition", "goal set: Login"),
        ("progress", "Half"),
        ("commit", "Add a form"),
        ("drift", "Styling"),
        ("definition", "coverage: target lowered from 95% to 80%"),
        ("abandon", "No time"),
    ]
    assert entries(repo, "--kind", "commit", "--kind", "progress", "-n", "1") == [("commit", "Add a form")]
    text = repo.goal("log").out
    assert text.index("No time") < text.index(code[:7]) < text.index("coverage = 50")


def test_a_turn_shows_with_its_work(repo):
    repo.goal("continue", "--", "sh", "-c", "echo done >form.py")
    assert [kind for kind, _ in entries(repo, "--kind", "commit", "--kind", "turn")] == ["commit", "turn"]
    assert "turn 1" in repo.goal("log").out


def test_hand_edits_are_followed_through_a_rename_and_a_broken_version(repo):
    text = repo.read(".goals/login.md")
    repo.git("mv", ".goals/login.md", ".goals/sign in.md")
    repo.commit("Rename")
    repo.commit("Break", {".goals/sign in.md": text.replace("95%", "most")})
    repo.commit("Mend", {".goals/sign in.md": text.replace("95%", "90%")})
    repo.write(".goals/sign in.md", text.replace("95%", "90%").replace("active", "completed"))
    assert [note for _, note in entries(repo)] == [
        "goal set: Login",
        "coverage: target lowered from 95% to 90%",
        "status changed from active to completed",
    ]
    assert "not committed" in repo.goal("log", "login").out


def test_a_goal_copied_from_another_does_not_inherit_its_history(repo):
    repo.commit("Copy", {".goals/copy.md": repo.read(".goals/login.md").replace("id: login", "id: copy")})
    assert [entry["note"] for entry in repo.json("log", "copy")["log"]] == ["goal set: Login"]


def test_a_squashed_branch_is_one_code_commit(repo):
    repo.git("switch", "-c", "work")
    for name in "ab":
        repo.commit(f"Add {name}\n\nGoal: login", {name: ""})
    repo.git("switch", "main")
    repo.git("merge", "--squash", "work")
    repo.git("commit", "--no-edit")
    assert entries(repo, "--kind", "commit") == [("commit", "Squashed commit of the following:")]


def test_a_retracted_event_is_marked_and_text_stays_text(repo):
    repo.goal("progress", "--note", "Wrong \x1b[31mred")
    repo.goal("retract")
    repo.commit("Title \x1b]0;x\x07\n\nGoal: login", {"a": ""})
    assert repo.json("log", "--kind", "progress")["log"][0]["retracted"] is True
    assert "retracted" in (text := repo.goal("log").out)
    assert "\x1b" not in text


def test_a_shallow_clone_says_what_is_missing(repo, tmp_path):
    assert "git fetch --unshallow" in repo.clone(tmp_path / "clone", "--depth=1").goal("log").err


def test_an_unknown_kind_lists_the_kinds(repo):
    assert "definition" in repo.goal("log", "--kind", "edit", code=2).err


@pytest.mark.parametrize("body", ["Goal: make-it\n\nMore words.", "* One\n\n    goal: make-it\n\n* Two"])
def test_log_and_diff_agree_on_a_goal_line_in_the_middle_of_a_message(goal, body):
    goal.goal("set", "Another")
    goal.git("switch", "-c", "topic")
    commit = goal.commit(f"Squashed\n\n{body}", {"code.py": "1"})
    assert [each["commit"] for each in goal.json("log", "make-it", "--kind", "commit")["log"]] == [commit]
    assert goal.json("diff", "main")["serves"] == "make-it"
