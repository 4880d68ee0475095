"""Installing the two programs that are timed."""

import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).parents[2]
PEER = "backlog.md@1.52.0"


def install_ours():
    """An ordinary install of this checkout, byte-code compiled, as a user would have it. Returns its bin/."""
    venv = PROJECT / ".venv" / "bench"
    stamp, wanted = venv / "installed", (PROJECT / "pyproject.toml").read_text()
    if not (venv / "bin" / "pip").exists():
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    only_ours = ["--no-deps", "--force-reinstall"] if stamp.exists() and stamp.read_text() == wanted else []
    _quietly(venv / "bin" / "pip", "install", "--compile", *only_ours, PROJECT)
    stamp.write_text(wanted)
    return venv / "bin"


def install_peer():
    """Backlog.md's native binary, without the Node script that npm puts in front of it."""
    folder = PROJECT / ".tools" / "backlog"
    stamp = folder / "installed"
    if not (stamp.exists() and stamp.read_text() == PEER):
        folder.mkdir(parents=True, exist_ok=True)
        _quietly("npm", "install", "--prefix", folder, "--no-save", "--no-audit", "--ignore-scripts", PEER)
        stamp.write_text(PEER)
    return next(folder.glob("node_modules/backlog.md-*/backlog"))


def _quietly(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
