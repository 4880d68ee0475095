"""Finding the private keys in a text, however they are quoted and wherever they were cut off."""

import re
from collections.abc import Iterator

_MARKER = rb"-----(BEGIN|END) [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-{0,5}"
_BASE64 = rb"[A-Za-z0-9+/=]+"
_LINE_BREAK = b"\r\n"
# Room between two lines of a key for a header, or for what a log puts before each line.
_LONGEST_GAP = 120


def key_spans(content: bytes) -> Iterator[tuple[int, int]]:
    """Each marker with the body that it opens or closes. A marker alone is only a mention."""
    if b"PRIVATE KEY" not in content:
        return
    content = _unescaped(content)
    for marker in re.finditer(_MARKER, content):
        start, end = marker.span()
        if marker[1] == b"BEGIN":
            stop = content.find(b"-----", end)
            end += _body_length(content[end : stop if stop >= 0 else None])
        else:
            start -= _body_length(content[max(content.rfind(b"-----", 0, start), 0) : start][::-1])
        if (start, end) != marker.span():
            yield start, end


def key_lines(content: bytes) -> Iterator[bytes]:
    """The lines of each key that is long enough to be real."""
    for start, end in key_spans(content):
        lines = list(filter(_is_key_line, re.findall(_BASE64, _unescaped(content[start:end]))))
        if sum(map(len, lines)) >= 64:
            yield from lines


def _unescaped(content: bytes) -> bytes:
    """Of the same length, so that positions still hold."""
    return content.replace(rb"\n", b"\n\n").replace(rb"\r", b"\n\n")


def _body_length(text: bytes) -> int:
    """How far a key's body reaches into `text`, which may be read backwards."""
    length, certain, interrupted = 0, False, False
    for found in re.finditer(_BASE64, text):
        word, (start, end) = found[0], found.span()
        if start - length > _LONGEST_GAP:
            break
        if _is_key_line(word):
            length, certain, interrupted = end, True, False
        elif _is_prose(word):
            interrupted = interrupted or word.isalpha()
        elif not interrupted:
            alone = start > 0 and text[start - 1] in _LINE_BREAK and text[end : end + 1] in _LINE_BREAK
            cut_off = end == len(text) and len(word) >= 16
            if certain or alone or cut_off:
                length = end
    return length


def _is_key_line(word: bytes) -> bool:
    return len(word) >= 40 and all(re.search(kind, word) for kind in (rb"[a-z]", rb"[A-Z]", rb"[0-9]"))


def _is_prose(word: bytes) -> bool:
    return re.fullmatch(rb"[A-Z]?[a-z]{1,14}[A-Z]?|[A-Z]{1,8}|[0-9+/=]+", word) is not None
