from gitgoal.store.at_commit import store_at
from gitgoal.store.cache import Cache
from gitgoal.store.goals import Store
from gitgoal.store.index import Index
from gitgoal.store.sources import Several


def test_one_loader_reads_a_worktree_a_commit_and_both_at_once(repo, tmp_path):
    repo.goal("set", "Grow", "--kr", "Users >= 10")
    repo.git("switch", "-c", "other")
    repo.goal("progress", "--kr", "users+=2")
    repo.goal("set", "Only there")
    repo.git("switch", "main")
    repo.goal("progress", "--kr", "users+=3")
    ws = repo.workspace()

    def users(store):
        index = Index(store)
        return sorted(index.headers), store.state(index.goal(index.headers["grow"])).key_results[0].current

    with store_at(ws.repo, "other", ws.store.cache) as other:
        assert users(ws.store) == (["grow"], 3)
        assert users(other) == (["grow", "only-there"], 2)
        both = Store(Several(ws.files, other.source), Cache(str(tmp_path / "cache")))
        assert users(both) == (["grow", "only-there"], 5)
