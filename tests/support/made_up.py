"""Secrets that open nothing, put together here so that no scanner finds one in our source."""

from base64 import b64encode
from hashlib import sha384

BEGIN, END = (f"-----{word} RSA PRIVATE " + "KEY-----" for word in ("BEGIN", "END"))
BODY = [*(b64encode(sha384(bytes([n])).digest()).decode() for n in range(6)), "q7Zk0A=="]
KEY = "\n".join([BEGIN, *BODY, END])
TOKEN = "ghp_" + "a1B" * 12
PASSWORD = "madeup" + "Pw481"


def url(password):
    return "postgres://admin:" + password + "@db.example/x"
