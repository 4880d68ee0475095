import json
import time

import pytest

from gitgoal.model.secret_settings import secret_settings
from gitgoal.model.secrets import secrets_in, without_secrets
from tests.support.made_up import BEGIN, BODY, END, KEY, PASSWORD, TOKEN, url

KEYS = {
    "plain": KEY,
    "CRLF": KEY.replace("\n", "\r\n"),
    "in JSON": json.dumps(KEY)[1:-1],
    "in JSON twice": json.dumps(json.dumps(KEY)[1:-1])[1:-1],
    "on one line": KEY.replace("\n", " "),
    "indented": KEY.replace("\n", "\n    "),
    "in a diff": KEY.replace("\n", "\n+"),
    "joined strings": KEY.replace("\n", '\\n" +\n  "'),
    "in a log": KEY.replace("\n", "\n12:00:01 INFO loader: "),
    "encrypted": KEY.replace(
        "\n", "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC," + "0F" * 16 + "\n\n", 1
    ),
    "PGP": KEY.replace("RSA", "PGP").replace("KEY-", "KEY BLOCK-"),
}
TOKENS = [
    TOKEN,
    "AKIA" + "B2" * 8,
    "AIza" + "c" * 35,
    "github_pat_" + "a1" * 30,
    "glpat-" + "a1" * 10,
    "hf_" + "aB" * 17,
    "npm_" + "a1" * 18,
    "pypi-AgE" + "a1" * 30,
    "sk-ant-" + "a1" * 20,
    "sk_live_" + "a1" * 12,
    "xoxb-" + "12-" * 8 + "a",
]


@pytest.mark.parametrize("secret", [*KEYS.values(), *TOKENS], ids=[*KEYS, *(each[:4] for each in TOKENS)])
def test_a_secret_is_found_and_only_it_is_hidden(secret):
    assert secrets_in(f'value = "{secret}"'.encode())
    assert without_secrets(f"Café has {secret} in it") == "Café has [secret] in it"


def test_a_token_that_starts_a_line_of_a_json_transcript_is_hidden():
    assert without_secrets(json.dumps(f"env\n{TOKEN}\n")) == '"env\\n[secret]\\n"'


@pytest.mark.parametrize(
    "note",
    [
        "",
        f"Do NOT migrate prod. The loader chokes on {END} with CRLF",
        f"It wants {BEGIN} first and {END} last",
        f"PKCS8 {END}",
        f"Missing\n{END}",
        f"{BEGIN}\nPKCS8 is not supported since {'0a' * 20}",
        f"{BEGIN} is not -----BEGIN CERTIFICATE-----\n{BODY[0]}",
        "task-ant-" + "a1" * 20,
        "See http://localhost:3000?to=me@example.com, or ssh://git@example.com:22/x",
        "Half a pair \ud83d and a stray byte \udcff",
    ],
    ids=ascii,
)
def test_a_note_with_no_secret_is_kept_whole(note):
    assert without_secrets(note) == note
    assert not secrets_in(note.encode(errors="surrogatepass"))


@pytest.mark.parametrize("password", [PASSWORD, "madeup", "p@ss%20w0rd!", "pä$$wört"])
def test_a_url_loses_only_its_password(password):
    assert secrets_in(url(password).encode()) == {password.encode()}
    assert without_secrets(f"use {url(password)} now") == f"use {url('[secret]')} now"


@pytest.mark.parametrize(
    "password",
    ["password", "admin", "my_secret", "${DB_PASS}", "$PASS", "{{pw}}", "<password>", "%s", "%(pw)s", "****"],
)
def test_a_placeholder_password_is_no_secret_but_is_hidden_in_a_note(password):
    assert not secrets_in(url(password).encode())
    assert without_secrets(url(password)) == url("[secret]")


@pytest.mark.parametrize("text", ["AKIA" + "IOSFODNN7EXAMPLE", "ghp_" + "x" * 36, f"{BEGIN}\nMIIE...\n{END}"])
def test_a_documented_example_is_no_secret(text):
    assert not secrets_in(text.encode())


@pytest.mark.parametrize("form", ["plain", "in JSON", "on one line"])
def test_a_key_is_hidden_wherever_it_was_cut_off(form):
    key = KEYS[form]
    for cut in range(len(key)):
        head, tail = without_secrets(f"Before\n{key[:cut]}"), without_secrets(f"{key[cut:]}\nAfter that")
        assert head.startswith("Before\n") and tail.endswith("\nAfter that")
        assert not any(line[:16] in head or line[-16:] in tail for line in BODY[:-1]), cut


def test_the_words_around_keys_are_kept():
    cut_off = "\n".join([BEGIN, *BODY[:2]])
    assert without_secrets(f"{KEY}\nand\n{cut_off}\nDone now") == "[secret]\nand\n[secret]\nDone now"


@pytest.mark.parametrize(
    "piece",
    [
        "a",
        "-",
        "\\",
        " ",
        "://",
        "://a:",
        "a:@",
        "sk-",
        "sk-ant-",
        "-AIza",
        "_ghp_",
        "token=",
        'token="\\',
        BEGIN,
        END,
    ],
)
def test_a_long_line_takes_no_quadratic_time(piece):
    line = f"@{BEGIN}://u:" + piece * (500_000 // len(piece)) + END
    started = time.process_time()
    without_secrets(line)
    secrets_in(line.encode())
    list(secret_settings(".env", line.encode()))
    assert time.process_time() - started < 5


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        (".env", f"export DB_PASSWORD='{PASSWORD}' # mine\nPORT=5432\n", [PASSWORD]),
        (".env.local", f"STRIPE_KEY={PASSWORD}\r\n", [PASSWORD]),
        (".env", f"DATABASE={url(PASSWORD)}", [PASSWORD]),
        ("a/local.yml", f"db:\n  password: {PASSWORD}\n  host: db1.internal\n", [PASSWORD]),
        ("local.json", json.dumps({"token": None, "apiKey": PASSWORD}, separators=(",", ":")), [PASSWORD]),
        ("master.key", f"{PASSWORD}\n", [PASSWORD]),
        ("local.yml", "password: orange\n", ["password: orange"]),
        (".env", "TOKEN_URL=a1.b2.c3.d4\nPUBLIC_KEY=a1b2c3d4\nSSH_KEY=~/.ssh/id_rsa\nAUTH=false\n", []),
        (".env", "PASSWORD=changeme\nTOKEN=\nSECRET=${OTHER}\nAPI_KEY=your-key-here\n", []),
        ("app.py", "password = read_password2()", []),
    ],
)
def test_the_secret_values_of_a_settings_file(path, text, expected):
    assert [value.decode() for value in secret_settings(path, text.encode())] == expected
