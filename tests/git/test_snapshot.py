from gitgoal.git.snapshot import take_snapshot
from tests.support.sandbox import Sandbox


def test_a_repository_that_lies_in_the_checkout_has_none_of_its_commands_run(repo, tmp_path):
    inner = Sandbox.create(repo.root / "inner")
    commit = inner.commit("Start", {"a": ""})
    inner.git("config", "core.fsmonitor", f"touch {tmp_path}/ran; false")
    assert take_snapshot(repo.workspace().repo).files["inner/"] == commit
    assert not (tmp_path / "ran").exists()
