"""Whatever the agent does, and wherever the run dies, the user loses nothing and the next command goes on."""

import os
from collections import Counter
from random import Random

import pytest

from tests.support import wrecking
from tests.support.agents import scripted
from tests.support.wrecking import FULL_DISK, GOAL, KILL, PARTS, WRECKS, At, User, disturbed

MODES = {"default": [], "worktree": ["--worktree"], "keep-best": ["--keep-best"], "here": ["--here"]}
QUICK = [(mode, seed) for seed in range(3) for mode in MODES]
SLOW = [(mode, seed) for seed in range(3, int(os.environ.get("WRECKING_SEEDS", "20"))) for mode in MODES]


class Story:
    def __init__(self, repo, mode, seed):
        self.repo, self.mode, self.rng = repo, mode, Random(f"{mode} {seed}")
        self.here, self.events, self.cut_short = mode == "here", set(), False
        wrecking.set_up(repo)
        self.user = User(repo, self.rng)
        # Edited tracked files make the work arrive uncommitted, so half the users start without any.
        for _ in range(self.rng.randint(1, 4)):
            self.user.step(*([("create", "secret")] if seed % 2 else []))
        # In place the branches are the agent's to move, and the goal goes on wherever it ends up.
        wrecks = [wreck for wreck in WRECKS if not (self.here and "switch" in wreck)]
        turns = [wrecking.wrecking_turn(self.rng, wrecks) for _ in range(3)]
        if self.rng.random() < 0.15:
            turns[self.rng.randrange(2)] += "\nkill -9 $PPID"
        self.agent = scripted(*turns, wrecking.working_turn())
        # A run that stops half way lands, and the next takes up its worktree again.
        self.limit = ["--max-turns", "1"] if seed % 3 == 2 else []
        print(self.agent[-1], self.user.did)

    def moment(self, command):
        rng = self.rng
        if command == "land":
            return At(later=rng.randrange(90))
        after_turn = At("$HOME/turns", rng.randrange(130), rng.randint(1, 2))
        landing = At(rng.choice(["/unlanded/", "merge --quiet"]), rng.randrange(40), rng.choice([1, 1, 4]))
        return rng.choice([At(later=rng.randrange(90)), after_turn, after_turn, landing])

    def trouble(self, command):
        plan = {self.moment(command): self.user.step for _ in range(0 if self.here else 4)}
        return plan | {self.moment(command): self.rng.choice([KILL, KILL, FULL_DISK])}

    def play(self, args, plan):
        result = disturbed(self.repo, args, plan)
        last = self.repo.root.parent.joinpath("home/steps").read_text().splitlines()[-2:]
        told = {at: getattr(action, "__name__", action) for at, action in plan.items()}
        print("$", args[0], told, self.user.did, last, result and f"{result.code}\n{result.text}", sep="\n")
        if result and "the branch is left" in result.text:
            self.repo.git("branch", "-D", f"goal/{GOAL}-run")
        self.cut_short = not result or result.code == 1
        self.check()
        return result

    def check(self):
        repo, user = self.repo, self.user
        if self.here:
            user.check_nothing_is_committed_for_them("--branches", but=("User:", "Agent:"))
        else:
            user.check_files()
            user.check_nothing_is_committed_for_them("main")
        user.check_stash()
        wrecking.check_completion_has_its_code(repo)
        events = {event.name for event in repo.events(GOAL)}
        assert events >= self.events, "an event is lost"
        self.events = events
        assert (self.state().usage.turns or 0) >= wrecking.turns_begun(), "a turn is refunded"

    def state(self):
        return self.repo.workspace().load(f".goals/{GOAL}.md")

    def next_command(self):
        """What a person would type, going by what `show` says."""
        state = self.state()
        if state.status == "completed":
            return ["land", GOAL] if state.unlanded or self.repo.workspace().unlanded_events(GOAL) else None
        return (
            ["run", GOAL, *MODES[self.mode], *self.limit, *self.agent]
            if state.status == "active"
            else ["resume", GOAL]
        )


def see_through(story, **troubles):
    """`troubles` says how many times each command is disturbed."""
    repo, user, troubles = story.repo, story.user, Counter(troubles)
    for _ in range(16):
        if not (args := story.next_command()):
            break
        trouble = troubles[args[0]] > 0
        troubles[args[0]] -= 1
        result = story.play(args, story.trouble(args[0]) if trouble else {})
        if result and "overwrite your changes" in result.text:
            user.commit_all()
        elif result and not trouble:
            assert result.code in (0, 3), result.text
    else:
        pytest.fail("the goal never completes and lands")

    assert all(os.path.getsize(repo.root / part) for part in PARTS)
    assert "status: completed" in repo.read(f".goals/{GOAL}.md")
    user.check_refs()
    if story.here:
        user.check_recoverable()
    else:
        user.check_nothing_is_committed_for_them("--branches", "--glob=refs/goal/*")
    if story.cut_short:
        # The next run of any goal sweeps up after one that died while clearing away.
        repo.goal("set", "Other", "--check", "test -f other")
        repo.goal("run", "other", "--", "touch", "other")
        story.check()
    wrecking.check_nothing_is_left(repo)


@pytest.mark.parametrize(
    ("mode", "seed"), [*QUICK, *(pytest.param(*each, marks=pytest.mark.slow) for each in SLOW)]
)
def test_nothing_of_the_users_is_lost_or_committed(repo, mode, seed):
    see_through(Story(repo, mode, seed), run=3, land=1)


@pytest.mark.slow
@pytest.mark.parametrize("step", range(0, 80, 1 if "WRECKING_SEEDS" in os.environ else 6))
@pytest.mark.parametrize("trouble", [KILL, FULL_DISK])
@pytest.mark.parametrize("edited", [False, True])
def test_a_landing_can_die_at_every_step(repo, edited, trouble, step):
    story = Story(repo, "default", 1)
    story.agent = scripted(wrecking.working_turn())
    if edited:
        story.user.stage("app.txt")
    # The second turn's record is the last thing before the landing.
    story.play(story.next_command(), {At("/goal/turns/", step, nth=2): trouble})
    see_through(story)
