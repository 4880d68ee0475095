"""Users' text, made safe for Markdown."""

import re

from gitgoal.model.text import clip, one_line

_JOINER = "\u2060"


_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}


def escape(text: str, limit: int = 400) -> str:
    """Text that shows as it was written, and that notifies and links to nobody."""
    # Mentions and references are found after Markdown is rendered, so only an invisible break stops them.
    text = re.sub(
        r"((?<![A-Za-z0-9])@|[#!&%~](?=\d)|:(?=//|\w+:)|www(?=\.))",
        rf"\1{_JOINER}",
        clip(one_line(text), limit),
    )
    return re.sub(r"[\\`*_\[\]|~$&<>]", lambda found: _ENTITIES.get(found[0], f"\\{found[0]}"), text)


def code_span(text: str) -> str:
    return f"<code>{escape(text)}</code>"


def with_code(text: str, limit: int) -> str:
    """Findings and key results set commands off in backticks."""
    pieces = re.split(r"`([^`]+)`", clip(text, limit))
    return " ".join(
        code_span(piece) if odd % 2 else escape(piece) for odd, piece in enumerate(pieces) if piece
    )
