"""Made the folder 0.1.0, by using that release: python make-0.1.0.py PATH/TO/git-goal

It is kept to show where the files came from. Never remake or edit them to get a test to pass:
users have files just like them.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

RELEASE_COMMIT = "ffb819a"
OUT = Path(__file__).resolve().with_name("0.1.0")

USE = r"""
git config --global user.name Ana
git config --global user.email ana@example.com
git init -q --template= -b main
commit() { git add --all && git commit -qm "$1"; }
agent() { CLAUDECODE=1 git goal "$@"; }
stops() { "$@" || test $? = 3; }
hook() {
  printf '{"session_id": "session-1", "prompt": "Go on", "transcript_path": "%s"}' "$HOME/chat.jsonl" |
    git-goal hook agent claude "$1"
}

echo 200 >size && echo "Be brief." >rules.txt && commit "Start"
echo 100 >size && commit "Halve it"
git goal init
git goal agent install claude
git add .claude/settings.json .claude/skills && git commit -qm "Share the agent's hooks"
mkdir -p .git/info && echo .claude/settings.local.json >>.git/info/exclude

# What people record.
git goal set "Win the quarter, café by café." --id quarter --owner ana@example.com --tag okr \
  --start 2027-01-01 --due 2027-03-31 --kr "Users >= 10k" --kr "The press is briefed"
git goal kr add quarter "Open bugs" --id bugs --from 40 --target "<= 0" --weight 2
git goal progress quarter --kr users=2500 --kr bugs=30 --pct 20 --note "A good first week"
git goal progress quarter --kr bugs-=10 --kr 2=done --evidence rules.txt
git goal progress quarter --kr users=99k
git goal retract --goal quarter --reason "A slip"
git goal drift quarter --note "Adverts did not help"
git goal pause quarter --reason "Holidays"
git goal resume quarter

git goal set "Move to the new database" --id migrate --parent quarter --risk edit
agent block migrate --reason "The mirror is slow"
agent block migrate --reason "Which region?" --needs-input
git goal resume migrate
git goal block migrate --reason "No such region" --impossible

# Each way to end.
git goal set "Add a licence" --id licence --guard
git goal run licence -- sh -c 'echo MIT >LICENCE; git goal complete --evidence LICENCE'
git goal set "Launch" --id launch --check false
git goal complete launch --force --reason "Launched by hand"
git goal set "Drop the old API" --id old-api --kr "Callers moved >= 4"
git goal abandon old-api --reason "No time"
git goal reopen old-api
git goal progress old-api --kr 1=3
git goal close old-api --reason "Good enough"
git goal set "Rewrite it all" --id rewrite
git goal abandon rewrite --reason "A bad idea"

# Two of three turns spent: one kept, one set aside.
git goal set "Make it smaller" --id small --parent quarter --scope size --protect rules.txt --turns 3
git goal kr add small Size --from 100 --target "<= 10 kB" --measure 'echo "size: $(cat size) kB"' \
  --pattern 'size: (\d+)' --tolerance 5 --repeat 2 --timeout 1m
git goal backfill small --samples 2
stops git goal run small --keep-best --max-turns 2 -- \
  sh -c 'echo "Trimmed it."; if grep -qx 100 size; then echo 50 >size; else echo 80 >size; fi'
git merge -q goal/small-run
git worktree remove ../repo-small-run

git goal set "Write a daily report" --id daily --protect rules.txt
git goal kr add daily "It is there" --check "test -s report.txt" --streak 3
git goal schedule add daily --cron "0 9 * * *" -- sh -c 'echo "All is well." >>report.txt'
(cd && crontab -l | grep git-goal | cut -d' ' -f6- | sh)

git goal set "Keep a weekly digest" --id weekly --ongoing --protect rules.txt --check "test -s digest.txt"
git goal schedule add weekly --cron "0 9 * * 1" --print crontab -- sh -c 'echo "Quiet." >>digest.txt' \
  >"$HOME/printed-job.txt"

git goal set "Ship it" --id ship --check "echo 'nothing is built'; test -f ship.txt" --seconds 2h
git goal assess ship --record
git goal next "Add a guide" --id guide --check "test -f guide.txt" --turns 5
git goal start ship --branch topic
git switch -q main
touch "$HOME/chat.jsonl"
hook start
git goal link ship session-1
hook prompt
printf '{"type": "assistant", "timestamp": "%s", "message": {"id": "m", "usage": {"output_tokens": 120}}}\n' \
  "$(date +%FT%T.%3NZ)" >"$HOME/chat.jsonl"
hook stop

git goal budget quarter --output-tokens 500k --cost 20
git goal lint
test -z "$(git status --porcelain)"
"""

CRONTAB = """#!/bin/sh
if [ "$1" = -l ]; then cat "$HOME/crontab.txt"; else cp "$1" "$HOME/crontab.txt"; fi
"""


def main(program, scratch):
    home, root, programs = scratch / "home", scratch / "repo", scratch / "bin"
    for folder in (home, root, programs):
        folder.mkdir()
    (home / "crontab.txt").touch()
    (programs / "crontab").write_text(CRONTAB)
    (programs / "crontab").chmod(0o755)
    (programs / "git-goal").symlink_to(program)
    path = f"{programs}:/usr/bin:/bin"
    env = {"HOME": str(home), "PATH": path, "LANG": "C.UTF-8", "TZ": "UTC", "GIT_CONFIG_NOSYSTEM": "1"}
    python = program.read_text().splitlines()[0].removeprefix("#!")

    def run(*words, cwd=root):
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        return subprocess.run(words, cwd=cwd, env=env, check=True, **options).stdout

    places = {
        f"{run('git', '--exec-path').strip()}:{path}": "@PATH@",  # Git puts its own folder first.
        str(root): "@ROOT@",
        str(home): "@HOME@",
        python: "@PYTHON@",
        str(program): "@PROGRAM@",
    }

    def keep(name, text, executable=False):
        for real, placeholder in places.items():
            text = text.replace(real, placeholder)
        assert str(scratch) not in text and str(program.parent) not in text, name
        (OUT / name).parent.mkdir(parents=True, exist_ok=True)
        (OUT / name).write_text(text, encoding="utf-8")
        (OUT / name).chmod(0o755 if executable else 0o644)

    assert "0.1.0" in run("git-goal", "--version")
    run("sh", "-exc", USE)
    shutil.rmtree(OUT, ignore_errors=True)

    stored = [root / name for name in run("git", "ls-files").splitlines()]
    stored += [root / ".claude/settings.local.json", *root.glob(".git/hooks/*"), *root.glob(".git/goal/**/*")]
    for file in filter(Path.is_file, stored):
        name = str(file.relative_to(root))
        if not re.match(r"\.git/goal/(cache|.*lock$)", name):
            # Git cannot hold a nested .git, and tools would act on a nested .claude or .goals.
            keep("repo/" + re.sub(r"^\.", "dot-", name), file.read_text("utf-8"), os.access(file, os.X_OK))
    keep("git-config.txt", run("git", "config", "--local", "--get-regexp", r"^(branch|goal)\."))
    for name in ("crontab.txt", "printed-job.txt"):
        keep(name, (home / name).read_text())

    goals = sorted(file.stem for file in root.glob(".goals/*.md") if file.stem != "README")
    commands = [f"{command} {goal}" for goal in goals for command in ("show", "log")]
    commands += ["list --all", "next list", "schedule list", "evidence small", "evidence ship"]
    answers = [(command, json.loads(run("git-goal", *command.split(), "--json"))) for command in commands]
    keep("answers.jsonl", "".join(json.dumps(answer, ensure_ascii=False) + "\n" for answer in answers))

    guide = run("git", "show", f"{RELEASE_COMMIT}:docs/python-api.md", cwd=OUT)
    keep("api-loop.txt", re.search(r"```python\n(.*?)```", guide, re.S)[1])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]).absolute(), Path(folder).resolve())
