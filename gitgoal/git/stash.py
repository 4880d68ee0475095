"""All worktrees share one stash, so an agent's `git stash pop` would take the user's. It gets its own."""

import json
import os
import shlex
import shutil
from pathlib import Path

from gitgoal.git.refs import reflog
from gitgoal.git.repo import Repo

_WRAPPER = """\
#!/bin/sh
# git, with a stash of its own for this run's checkout.
git={git}
skip= options=0
for word do
  if [ -n "$skip" ]; then skip=; else
    case $word in -C | -c) skip=1 ;; -*) ;; *) break ;; esac
  fi
  options=$((options + 1))
done
case $word in am | cherry-pick | commit | merge | pull | rebase | revert)
  # After a crash, this tells the agent's commits from those that a person has made since.
  "$git" "$@"
  code=$?
  {{ "$git" --git-dir={git_dir} rev-parse HEAD >{private}/AGENTS_TIP; }} 2>/dev/null
  exit $code
esac
[ "$word" = stash ] || exec "$git" "$@"
ask() {{ ( n=0 words=$#; for word do [ $((n += 1)) -gt "$options" ] || set -- "$@" "$word"; done
  shift "$words"; "$git" "$@" rev-parse --absolute-git-dir HEAD 2>/dev/null ) }}
answer=$(ask "$@") || exec "$git" "$@"
case $answer in {git_dir}"
"*) ;; *) exec "$git" "$@" ;; esac
printf '%s\\n' "${{answer##*
}}" >{private}/HEAD
export GIT_DIR={private} GIT_WORK_TREE={root} GIT_INDEX_FILE={git_dir}/index GIT_OBJECT_DIRECTORY={objects}
exec "$git" "$@"
"""


def private_stash(repo: Repo, folder: str) -> str:
    """Returns a folder to put first on the agent's PATH. Its `git` is the real one for all but the stash."""
    private, programs = os.path.join(folder, "stash"), os.path.join(folder, "bin")
    for path in (os.path.join(private, "refs"), programs):
        os.makedirs(path, exist_ok=True)
    # What an earlier run stashed may be the user's, and this one could not tell.
    for name in ("refs/stash", "logs/refs/stash"):
        Path(private, name).unlink(missing_ok=True)
    for name in ("info", "shallow", "lfs"):
        Path(private, name).unlink(missing_ok=True)
        # `node --test` walks the git directory too, and stops at a link that leads nowhere.
        if os.path.exists(target := os.path.join(repo.common_dir, name)):
            os.symlink(target, os.path.join(private, name))
    hashes = "[extensions]\nobjectFormat = sha256\n" if repo.config("^extensions.objectformat$") else ""
    shared = json.dumps(os.path.join(repo.common_dir, "config"), ensure_ascii=False)
    config = (
        f"[core]\nrepositoryFormatVersion = 1\n{hashes}[include]\npath = {shared}\n[core]\nbare = false\n"
    )
    Path(private, "config").write_bytes(os.fsencode(config))
    places = {
        "git": shutil.which("git") or "git",
        "git_dir": repo.git_dir,
        "root": repo.root,
        "objects": os.path.join(repo.common_dir, "objects"),
        "private": private,
    }
    wrapper = Path(programs, "git")
    wrapper.write_bytes(
        os.fsencode(_WRAPPER.format(**{key: shlex.quote(path) for key, path in places.items()}))
    )
    wrapper.chmod(0o700)
    return programs


def agents_tip(folder: str) -> str | None:
    """The commit that the agent last made with the `git` of `private_stash`."""
    path = Path(folder, "stash", "AGENTS_TIP")
    return path.read_text().strip() if path.exists() else None


def stash_entries(repo: Repo) -> dict[str, str]:
    """The user's, oldest first: each commit with its message."""
    moves = reflog(repo, "refs/stash")
    return {move.commit: move.message for move in moves}


def stashed_files(repo: Repo, entry: str) -> dict[str, str]:
    """The blob of each file that a stash changes or adds."""
    raw = repo.paths(
        "stash", "show", "--include-untracked", "--raw", "--no-abbrev", "--no-renames", "-z", entry
    )
    return {path: info.split(" ")[3] for info, path in zip(raw[::2], raw[1::2], strict=True)}


def store_stash(repo: Repo, entry: str, message: str) -> None:
    repo.git("stash", "store", "--quiet", "--message", message, entry)
