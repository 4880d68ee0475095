"""Long output goes through git's pager."""

import signal
import subprocess
import sys

from gitgoal.git.repo import Repo, child_environment


def show_in_pager(repo: Repo, text: str) -> None:
    pager = repo.pager()
    if not pager or pager == "cat":
        sys.stdout.write(text)
        return
    env = {"LESS": "FRX", "LV": "-c", **child_environment()}
    earlier = signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C belongs to the pager.
    try:
        done = subprocess.run(pager, shell=True, env=env, input=text.encode(errors="replace"), check=False)
    finally:
        signal.signal(signal.SIGINT, earlier)
    if done.returncode == 127:
        sys.stdout.write(text)
