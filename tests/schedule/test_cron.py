"""Reading and writing the crontab through the `crontab` program."""

import shlex

import pytest

from gitgoal.model.errors import GoalError
from gitgoal.schedule.cron import installed_jobs, set_line
from tests.support.cron import Cron

LINE = "0 9 * * * true # git-goal abc"
THEIRS = b"# caf\xe9 \x85\x0c\r\n\n0 0 * * *\tbackup \xff\xfe  \n\n"


@pytest.fixture
def cron(tmp_path):
    return Cron(tmp_path)


def listing_fails(cron, message, ending="exit 1"):
    failure = f"printf %s {shlex.quote(message)} >&2; {ending}"
    cron.program.write_text(f'#!/bin/sh\nif [ "$1" = -l ]; then {failure}; fi\ncp "$1" "{cron.table}"\n')


def test_other_lines_survive_in_any_encoding(cron):
    cron.table.write_bytes(THEIRS)
    set_line("abc", LINE)
    assert (cron.table.read_bytes(), installed_jobs()) == (THEIRS + f"{LINE}\n".encode(), {"abc"})
    set_line("abc", None)
    assert (cron.table.read_bytes(), installed_jobs()) == (THEIRS, set())


def test_a_last_line_without_its_newline_is_not_joined_to_ours(cron):
    cron.table.write_text("@daily backup")
    set_line("abc", LINE)
    assert cron.table.read_text() == f"@daily backup\n{LINE}\n"


@pytest.mark.parametrize(
    "message",
    [
        pytest.param("no crontab for ana\n", id="Vixie, Debian and cronie"),
        pytest.param("crontab: no crontab for ana\n", id="macOS"),
        pytest.param("crontab: can't open 'ana': No such file or directory\n", id="BusyBox"),
    ],
)
def test_a_user_with_no_table_gets_one(cron, message):
    listing_fails(cron, message)
    set_line("abc", LINE)
    assert cron.table.read_text() == f"{LINE}\n"


@pytest.mark.parametrize(
    ("message", "ending"),
    [
        ("crontabs/ana/: fopen: Permission denied\n", "exit 1"),
        ("crontab: can't open 'ana': Permission denied\n", "exit 1"),
        ("crontab: can't change directory to '/var/spool/cron': No such file or directory\n", "exit 1"),
        ("", "exit 1"),
        ("", "echo '# half of it'; kill -9 $$"),
    ],
)
def test_a_table_that_cannot_be_read_is_not_overwritten(cron, message, ending):
    cron.table.write_bytes(THEIRS)
    listing_fails(cron, message, ending)
    with pytest.raises(GoalError, match="could not be read"):
        set_line("abc", LINE)
    assert cron.table.read_bytes() == THEIRS


def test_a_table_that_is_rejected_is_an_error(cron):
    cron.program.write_text('#!/bin/sh\n[ "$1" = -l ] || { echo "bad minute" >&2; exit 1; }\n')
    with pytest.raises(GoalError, match="could not be written: bad minute"):
        set_line("abc", LINE)


def test_a_machine_without_cron_gets_a_clear_error(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "home"))
    with pytest.raises(GoalError, match="crontab could not be started"):
        installed_jobs()
