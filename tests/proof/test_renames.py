from gitgoal.git.snapshot import take_snapshot
from gitgoal.guard.changes import Changes
from gitgoal.proof.renames import Renames
from gitgoal.store.local import Start


def test_every_file_of_a_large_package_is_followed(repo):
    start = repo.commit("Add", {f"old/m{n}.py": f"def f{n}():\n    return {n}\n" for n in range(80)})
    repo.git("mv", "old", "new")
    ws = repo.workspace()
    moved = Renames(Changes(ws, Start(commit=start), take_snapshot(ws.repo))).files
    assert moved == {f"old/m{n}.py": f"new/m{n}.py" for n in range(80)}
