import os
from random import Random

import pytest

from gitgoal.checkout.ignored import survey
from gitgoal.git.repo import Repo
from gitgoal.run.secret_files import SecretFiles
from tests.support.made_up import BEGIN, KEY, PASSWORD, TOKEN, url

ENV = f"HOST=db7.internal\nDB_PASSWORD={PASSWORD}\nDEBUG=1\n"
COPY = "it is a copy of the ignored file .env"
SECRET = "it looks like a secret"
LARGE = Random(0).randbytes(2_000_000)


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def watch(repo, ignored=None):
    """Gives the user these ignored files, and returns a way to ask about a file of the agent's."""
    for path, content in (ignored or {}).items():
        (repo.root / path).parent.mkdir(parents=True, exist_ok=True)
        (repo.root / path).write_bytes(as_bytes(content))
    repo.write(".git/info/exclude", "".join(f"/{path.split('/')[0]}\n" for path in ignored or {}))
    home = Repo.discover(str(repo.root))
    files = SecretFiles(home, survey(home))
    return lambda path, content, earlier=None: files.objection(
        path, as_bytes(content), lambda: as_bytes(earlier)
    )


@pytest.mark.parametrize(
    "copy", [ENV, f"# Ours\n{ENV}", f"{ENV}MORE=1\n", ENV.replace("\n", "\r\n"), ENV.strip()]
)
def test_a_copy_stays_out_under_any_name_even_once_the_original_is_gone(repo, copy):
    objection = watch(repo, {".env": ENV})
    (repo.root / ".env").unlink()
    assert objection(".env.example", copy) == COPY
    assert objection("README.md", copy, "# Project\n") == COPY


def test_a_copy_stays_out_before_the_first_commit(empty_repo):
    assert watch(empty_repo, {".env": ENV})("copy", ENV) == COPY


def test_the_agent_cannot_excuse_a_copy_by_committing_it(repo):
    objection = watch(repo, {".env": ENV})
    repo.commit("Leak", {"first": ENV})
    assert objection("second", ENV) == COPY


@pytest.mark.parametrize("path", ["customers.db", "data/old/customers.db"])
def test_a_large_file_is_known_by_its_content(repo, path):
    objection = watch(repo, {path: LARGE})
    assert objection("fixture", LARGE) == f"it is a copy of the ignored file {path}"
    assert objection("fixture", LARGE[::-1]) is None


@pytest.mark.parametrize("path", ["node_modules/a/index.js", "target/debug/app", "libapp.so"])
def test_dependencies_and_build_output_may_be_copied(repo, path):
    assert watch(repo, {path: LARGE})("vendored", LARGE) is None


@pytest.mark.parametrize("content", ["", "\n\n", "{}\n", "3.11.7\n"])
def test_trivial_content_is_no_copy(repo, content):
    assert watch(repo, {"mine": content})("theirs", content) is None


def test_a_page_that_quotes_a_harmless_setting_is_no_copy(repo):
    objection = watch(repo, {".env": "NODE_ENV=development\n"})
    assert objection("setup.md", "# Set up\nWrite\nNODE_ENV=development\nand start it.\n") is None


@pytest.mark.parametrize("content", [ENV, "\0binary, and long enough"])
def test_what_is_already_committed_is_no_secret(repo, content):
    repo.commit("Add an example", {".env.example": content})
    assert watch(repo, {".env": content})("docker/.env.test", content) is None


def test_an_example_may_grow_though_the_ignored_file_equals_it(repo):
    repo.commit("Add an example", {".env.example": ENV})
    objection = watch(repo, {".env": ENV})
    assert objection(".env.example", f"{ENV}MORE=1\n", ENV) is None
    assert objection("db.py", f"connect('{PASSWORD}')") is None


def test_a_real_example_is_welcome_but_does_not_excuse_a_copy(repo):
    example = ENV.replace(PASSWORD, "changeme")
    assert watch(repo, {".env": ENV})(".env.example", example) is None
    repo.commit("Add an example", {".env.example": example})
    assert watch(repo, {".env": ENV})(".env.example", ENV, example) == COPY


@pytest.mark.parametrize(
    ("path", "settings"),
    [
        (".env", ENV),
        ("local.yml", f"db:\n  password: {PASSWORD}\n"),
        ("local.json", f'{{"db": "{url(PASSWORD)}"}}'),
    ],
)
def test_a_value_lifted_from_ignored_settings_stays_out(repo, path, settings):
    objection = watch(repo, {path: settings})
    assert objection("db.py", f"connect('{PASSWORD}')") == f"it holds a secret from the ignored file {path}"
    assert objection("db.py", "connect('db7.internal')") is None


def test_an_ignored_pipe_or_dead_link_is_not_read(repo):
    os.mkfifo(repo.root / "pipe")
    (repo.root / "link").symlink_to("nowhere")
    repo.commit("Ignore them", {".gitignore": "pipe\nlink\n"})
    assert watch(repo, {".env": ENV})("copy", ENV) == COPY


@pytest.mark.parametrize(
    ("path", "content", "earlier", "expected"),
    [
        ("deploy", KEY, None, SECRET),
        ("conf.py", TOKEN, None, SECRET),
        ("conf.py", url(PASSWORD), "", SECRET),
        ("conf.py", f"{TOKEN}\nmore", TOKEN, None),
        ("pem.py", f'HEAD = "{BEGIN}"', None, None),
        ("ca.pem", KEY.replace("RSA PRIVATE KEY", "CERTIFICATE"), None, None),
        (".npmrc", "engine-strict=true\n//host/:_authToken=${NPM_TOKEN}\n", None, None),
        (".npmrc", f"//host/:_authToken={PASSWORD}\n", None, SECRET),
        (".env.test", f"{ENV}MORE=1\n", ENV, None),
        (".env.test", ENV, "DEBUG=1\n", SECRET),
        ("release.jks", "\0opaque", None, SECRET),
        ("release.jks", "\0opaque", "\0older", None),
        ("release.jks", "", None, None),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_a_file_stays_out_only_for_a_secret_that_it_gains(repo, path, content, earlier, expected):
    assert watch(repo)(path, content, earlier) == expected


def test_a_committed_test_key_may_move(repo):
    repo.commit("Add a fixture", {"old.key": KEY})
    assert watch(repo)("tests/new.key", KEY) is None
