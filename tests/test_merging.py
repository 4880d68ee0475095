"""Whatever branches record on one goal, git joins them by itself, and the order makes no difference."""

import random

import pytest

GOAL = """\
# Ship it

## Key results

- Bugs fixed
  - id: fixed
  - target: >= 1000

- Flaky tests
  - id: flaky
  - target: <= 0

- Files
  - id: files
  - target: >= 1000
  - measure: `ls | wc -l`
"""
STEPS = ("value", "increment", "note", "drift", "evidence", "turn", "pause", "block")
WAYS = ("merge", "rebase", "squash")


class Team:
    """Records on branches, and keeps its own account of what the total must be."""

    def __init__(self, repo, chance):
        self.repo, self.chance = repo, chance
        self.events, self.notes, self.fixed, self.turns = set(), set(), 0, 0
        self.steps = []

    def work(self):
        for _ in range(self.chance.randint(1, 3)):
            # Dealt from a shuffled pack, so that even a short history has every kind.
            self.steps = self.steps or self.chance.sample(STEPS, len(STEPS))
            self.take(self.steps.pop())
        self.events |= {(event.name, event.digest) for event in self.repo.events("ship")}

    def take(self, step):
        goal, number = self.repo.goal, self.chance.randint(1, 9)
        word = f"{step}-{self.chance.getrandbits(32)}"
        if step in ("turn", "pause", "block") and self.repo.json("show")["status"] != "active":
            goal("resume")
        if step == "value":
            goal("progress", "--kr", f"flaky={number}", "--pct", number)
        elif step == "increment":
            goal("progress", "--kr", f"fixed+={number}")
            self.fixed += number
        elif step == "evidence":
            goal("assess", "--record")
        elif step == "turn":
            goal("continue", "--", "touch", word)
            self.turns += 1
        else:
            command = {"note": "progress"}.get(step, step)
            goal(command, "--reason" if step in ("pause", "block") else "--note", word)
            self.notes.add(word)


def land(repo, tip, way):
    """Each git command here fails the test if it meets a conflict."""
    if way == "rebase":
        repo.git("rebase", "main", tip)
        repo.git("switch", "--force-create", "main")
    elif way == "squash":
        repo.git("merge", "--squash", tip)
        repo.commit("Squashed")
    else:
        repo.git("merge", "--no-edit", tip)


@pytest.mark.parametrize(
    ("seed", "branches"),
    [
        (0, 2),
        *(
            pytest.param(seed, count, marks=pytest.mark.slow)
            for seed, count in enumerate((3, 4, 5, 6, 7, 8, 8, 8), 1)
        ),
    ],
)
def test_branches_join_in_any_order_and_any_way(repo, tmp_path, seed, branches):
    chance = random.Random(seed)
    team = Team(repo, chance)
    start = repo.commit("Set a goal", {".goals/ship.md": GOAL})
    # Each branch is landed twice: halfway, and again after more work that knows nothing of the first landing.
    tips = {f"branch-{number}": [] for number in range(branches)}
    for name in chance.sample([*tips, *tips], 2 * branches):
        others = [commit for commits in tips.values() for commit in commits]
        repo.git(
            "switch", *([name] if tips[name] else ["--create", name, chance.choice([start, start, *others])])
        )
        team.work()
        tips[name].append(repo.git("rev-parse", "HEAD"))

    outcomes = []
    for ways in (*([way] for way in WAYS), WAYS):
        # A clone has no ledger or cache of the branches' to fall back on.
        clone = repo.clone(tmp_path / f"clone-{len(outcomes)}", "--branch=main")
        waiting = {name: list(commits) for name, commits in tips.items()}
        for name in chance.sample([*tips, *tips], 2 * branches):
            land(clone, waiting[name].pop(0), chance.choice(ways))
        events = clone.events("ship")
        assert {(event.name, event.digest) for event in events} == team.events
        assert team.notes <= {event.note for event in events}
        outcomes.append(clone.json("show"))

    assert all(outcome == outcomes[0] for outcome in outcomes)
    assert (outcomes[0]["key_results"][0]["current"] or 0) == team.fixed
    assert outcomes[0]["usage"]["turns"] == team.turns
