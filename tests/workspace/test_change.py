"""Many writers, killed writers, a full disk and a git directory that cannot be written."""

import os
import random
import signal
import subprocess
import time

import pytest

from tests.support.commits import UNCOMMITTED, committed_events, hook, notes, start_own_work, status
from tests.support.sandbox import Sandbox, wait_until


@pytest.fixture
def repo(repo):
    repo.goal("set", "Ship", "--kr", "Tests >= 1000")
    return repo


def goals_are_clean(repo):
    assert repo.git("status", "--porcelain", "--ignored", "--", ".goals") == ""
    assert repo.json("lint")["errors"] == []


@pytest.mark.parametrize("count", [4, pytest.param(50, marks=pytest.mark.slow)])
def test_concurrent_writers_all_succeed(repo, count):
    check, before = start_own_work(repo), len(repo.subjects())
    writers = [repo.spawn("progress", "--kr", "tests+=1", "--note", f"w{n}") for n in range(count)]
    assert [(writer.communicate()[1], writer.returncode) for writer in writers] == [("", 0)] * count
    assert len(committed_events(repo)) == len(repo.subjects()) - before == count
    assert repo.json("show")["key_results"][0]["current"] == count
    goals_are_clean(repo)
    check()


def test_concurrent_edits_of_one_file_all_hold(repo):
    writers = [repo.spawn("kr", "add", "ship", f"Part {n}") for n in range(4)]
    assert [writer.communicate()[1] for writer in writers] == [""] * 4
    assert len(repo.json("show")["key_results"]) == 5
    goals_are_clean(repo)


@pytest.mark.slow
def test_kill_9_at_random_points_of_200_writes(repo):
    check, chance = start_own_work(repo), random.Random(7)
    journal = repo.root / ".git/goal/pending.jsonl"

    def journal_size():
        try:
            return journal.stat().st_size
        except FileNotFoundError:
            return 0

    acknowledged, killed, span = [], 0, 0.05
    for number in range(200):
        word, size = f"w{number}", journal_size()
        edits = number % 4 == 0
        command = ("kr", "add", "ship", word) if edits else ("progress", "--note", word)
        writer = repo.spawn(*command, start_new_session=True)
        # Most of a command's time is start-up, so the clock starts when it begins to write.
        while writer.poll() is None and journal_size() <= size:
            time.sleep(0.001)
        time.sleep(span * chance.random() ** 2)
        if writer.poll() is None:
            os.killpg(writer.pid, signal.SIGKILL)
        out, err = writer.communicate()
        assert writer.returncode in (0, -signal.SIGKILL), err
        acknowledged += [word] * bool(out)
        killed += bool(writer.returncode)
        span *= 1.05 if writer.returncode else 0.8  # Follows the machine's speed.
    assert killed > 50 and len(acknowledged) > 5
    wait_until(lambda: not (repo.root / ".git/index.lock").exists())
    assert repo.goal("progress", "--note", "last").err == ""
    found = notes(repo) + [kr["text"] for kr in repo.json("show")["key_results"]]
    assert set(acknowledged) <= set(found) and len(found) == len(set(found))
    goals_are_clean(repo)
    check()
    repo.git("fsck", "--no-dangling")


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_a_writer_that_is_stopped_during_a_hook_blocks_nobody(repo, how):
    check = start_own_work(repo)
    hook(repo, "pre-commit", 'rm "$0"; touch .git/began; until [ -e .git/go ]; do sleep 0.02; done; exit 1')
    writer = repo.spawn("progress", "--note", "one")
    wait_until((repo.root / ".git/began").exists)
    writer.send_signal(how)
    warning = writer.communicate()[1]
    assert how == signal.SIGKILL or (UNCOMMITTED in warning and writer.returncode == 130)
    repo.write(".git/go", "")
    repo.goal("progress", "--note", "two")
    assert len(committed_events(repo)) == 2
    goals_are_clean(repo)
    check()


def test_losing_the_private_folder_loses_no_goal_data(repo):
    repo.goal("progress", "--kr", "tests=4")
    before = repo.json("show")
    (repo.root / ".git/goal").rename(repo.root / ".git/gone")
    assert repo.json("show") == before


def test_a_change_that_cannot_be_written_whole_is_not_written(repo):
    repo.write(".goals/ship.md", repo.read(".goals/ship.md") + "\n## Notes\n\n")
    repo.write(".goals/ship.md", repo.read(".goals/ship.md").ljust(1024 * 1024, "x"))
    assert "over 1 MiB" in repo.goal("abandon", "--reason", "Too long", code=1).err
    assert repo.events("ship") == []


def in_own_mounts(folder, script):
    """Run shell code where its mounts are its own, and go when it ends."""
    unshare = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
    probe = subprocess.run(["sh", "-c", '"$@"', "-", *unshare, "mount -t tmpfs none ."], capture_output=True)
    if probe.returncode:
        pytest.skip("mount namespaces are not allowed here")
    done = subprocess.run([*unshare, script], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.slow
def test_a_disk_that_fills_at_each_step_of_a_write(repo, tmp_path):
    start_own_work(repo)
    staged = repo.git("diff", "--cached")
    steps = [*range(10), 12, 16, 20, 64]
    script = f"""mkdir disk; mount -t tmpfs -o size=2m none disk
        for pages in {" ".join(map(str, steps))}; do for verb in progress abandon; do
          cp -a repo disk/repo; cat /dev/zero >disk/filler 2>/dev/null || true
          truncate -s -$((pages * $(getconf PAGESIZE))) disk/filler
          [ $verb = progress ] && flag=--note || flag=--reason
          git -C disk/repo goal $verb $flag one >/dev/null 2>$verb$pages.err && touch $verb$pages.ok
          rm disk/filler; mv disk/repo $verb$pages
        done; done"""
    in_own_mounts(tmp_path, script)
    outcomes = set()
    for name in (f"{verb}{pages}" for pages in steps for verb in ("progress", "abandon")):
        after, said = Sandbox(tmp_path / name), (tmp_path / f"{name}.err").read_text()
        saved = (tmp_path / f"{name}.ok").exists()
        assert saved or "No space left" in said, said
        assert "Traceback" not in said and "crashed" not in said
        outcomes.add((saved, UNCOMMITTED in said))
        assert len(after.events("ship")) == saved, said
        assert (after.json("show", "ship")["status"] == "abandoned") == (saved and "abandon" in name)
        assert "warning" not in after.goal("set", "Next").err
        goals_are_clean(after)
        assert after.git("diff", "--cached") == staged
    assert outcomes == {(False, False), (True, True), (True, False)}


@pytest.mark.parametrize("used", [True, False])
def test_a_git_directory_that_cannot_be_written(repo, tmp_path, used):
    repo = repo if used else repo.clone(tmp_path / "clone")
    script = """mount --bind .git .git; mount -o remount,bind,ro .git
        git goal progress --note one; git goal kr add ship Docs; git goal list"""
    done = in_own_mounts(repo.root, script)
    assert done.stderr.count(f"{UNCOMMITTED}: the git directory cannot be written") == 2
    assert sorted(line[:2] for line in status(repo)) == [" M", "??"]
    repo.goal("progress", "--note", "two")
    assert len(committed_events(repo)) == 2
    goals_are_clean(repo)


def test_a_sandboxed_agent_sees_its_run_as_alive(repo):
    look = "mount --bind .git .git; mount -o remount,bind,ro .git; git goal show --json >../seen.json"
    in_own_mounts(repo.root, "true")
    repo.goal("continue", "--", "unshare", "--map-root-user", "--mount", "sh", "-ec", look)
    assert '"status": "active"' in repo.read("../seen.json")


def test_a_planted_note_cannot_get_other_files_committed(repo):
    (repo.root / "README.md").unlink()
    repo.write(".goals/.pending/planted", '{"README.md": null, ".goals/../README.md": null}')
    repo.write(".goals/.pending/broken", "[")
    repo.goal("progress", "--note", "one")
    assert status(repo) == [" D README.md"]
