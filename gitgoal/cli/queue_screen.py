"""`next manage`: the queue on a terminal screen. Each change is committed as it is made."""

from collections.abc import Callable

from prompt_toolkit import Application
from prompt_toolkit.data_structures import Point
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.input.ansi_escape_sequences import ANSI_SEQUENCES
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import ConditionalContainer, FormattedTextControl, HSplit, Layout, Window
from prompt_toolkit.widgets import Frame, TextArea

from gitgoal.goals import queue
from gitgoal.model.errors import GoalError
from gitgoal.model.state import GoalState
from gitgoal.model.text import inert, one_line
from gitgoal.views.terminal.queue import queue_lines
from gitgoal.workspace.workspace import Workspace

_HELP = {
    "browse": "↑↓ browse   Space pick up   E edit   D delete   Esc leave",
    "carry": "↑↓ move   Space put down   Esc put back",
    "edit": "Enter save   Ctrl-J or Shift-Enter new line   Esc cancel",
    "delete": "Delete it?   Y delete   any other key keeps it",
}
# Terminals spell Shift-Enter in three ways, and xterm's kin tell it from Enter only when asked.
_SHIFT_ENTER = ("\x1b[27;2;13~", "\x1b[13;2u", "\x1b\r")
_REPORT_MODIFIERS, _STOP_REPORTING = "\x1b[>4;1m", "\x1b[>4m"


class QueueScreen:
    def __init__(self, ws: Workspace) -> None:
        self._ws = ws
        self._goals = queue.queued(ws)
        self._row = 0
        self._mode = "browse"
        self._said = ""
        rows = FormattedTextControl(
            self._rows, focusable=True, get_cursor_position=lambda: Point(0, self._row)
        )
        self._list = Window(rows, always_hide_cursor=True)
        self._editor = TextArea(height=8)
        preview = Window(FormattedTextControl(self._objective), height=8, wrap_lines=True)
        parts = [
            Window(FormattedTextControl("The queue, first to last"), height=2, style="bold"),
            self._list,
            ConditionalContainer(Frame(self._editor, "Edit the objective"), self._in("edit")),
            ConditionalContainer(Frame(preview, "Objective"), ~self._in("edit")),
            Window(FormattedTextControl(lambda: self._said), height=1),
            Window(FormattedTextControl(lambda: _HELP[self._mode]), height=1, style="reverse"),
        ]
        self._app: Application[None] = Application(
            Layout(HSplit(parts), self._list), key_bindings=self._bindings(), full_screen=True
        )
        self._app.ttimeoutlen = 0.1

    def run(self) -> None:
        ANSI_SEQUENCES.update(dict.fromkeys(_SHIFT_ENTER, Keys.ControlJ))
        print(_REPORT_MODIFIERS, end="", flush=True)
        try:
            self._app.run()
        finally:
            print(_STOP_REPORTING, end="", flush=True)

    def _in(self, *modes: str) -> Condition:
        return Condition(lambda: self._mode in modes)

    def _bindings(self) -> KeyBindings:
        bindings = KeyBindings()

        def on(keys: str, modes: str, action: Callable[[], None]) -> None:
            def handle(_: KeyPressEvent) -> None:
                self._said = ""
                try:
                    action()
                except GoalError as error:
                    self._said = one_line(f"{error.message}. {error.hint}")
                    if self._mode != "edit":  # What was typed must not be lost.
                        self._browse()

            for key in keys.split():
                bindings.add(key, filter=self._in(*modes.split()), eager=True)(handle)

        on("up k", "browse carry", lambda: self._go(-1))
        on("down j", "browse carry", lambda: self._go(1))
        on("space", "browse", lambda: self._enter("carry"))
        on("space enter", "carry", self._put_down)
        on("e E", "browse", self._edit)
        on("enter", "edit", self._save)
        on("c-j", "edit", lambda: self._editor.buffer.insert_text("\n"))
        on("d D", "browse", lambda: self._enter("delete"))
        on("<any>", "delete", self._browse)
        on("y Y", "delete", self._delete)
        on("escape c-c", "carry edit", self._browse)
        on("escape c-c q", "browse", lambda: self._app.exit())
        return bindings

    @property
    def _chosen(self) -> GoalState:
        return self._goals[self._row]

    def _rows(self) -> StyleAndTextTuples:
        lines = queue_lines(self._goals, self._app.output.get_size().columns - 2)
        mark = "↕ " if self._mode == "carry" else "> "
        return [
            ("reverse", f"{mark}{line}\n") if row == self._row else ("", f"  {line}\n")
            for row, line in enumerate(lines)
        ] or [("", "The queue is empty.")]

    def _objective(self) -> str:
        return inert(self._chosen.goal.objective) if self._goals else ""

    def _go(self, step: int) -> None:
        row = self._row + step
        if 0 <= row < len(self._goals):
            if self._mode == "carry":
                self._goals.insert(row, self._goals.pop(self._row))
            self._row = row

    def _enter(self, mode: str) -> None:
        self._mode = mode if self._goals else "browse"

    def _browse(self) -> None:
        """Read the queue again: a run may have taken its first goal meanwhile."""
        chosen = self._chosen.id if self._goals else None
        self._goals, self._mode = queue.queued(self._ws), "browse"
        nearest = max(0, min(self._row, len(self._goals) - 1))
        self._row = next((row for row, each in enumerate(self._goals) if each.id == chosen), nearest)
        self._said = self._said or "".join(map(one_line, self._ws.warnings[-1:]))
        self._app.layout.focus(self._list)

    def _put_down(self) -> None:
        queue.move(self._ws, self._chosen.id, self._row + 1)
        self._browse()

    def _edit(self) -> None:
        self._browse()
        if self._goals:
            self._mode, self._editor.document = "edit", Document(self._chosen.goal.objective)
            self._app.layout.focus(self._editor)

    def _save(self) -> None:
        queue.reword(self._ws, self._chosen.id, self._editor.text)
        self._browse()

    def _delete(self) -> None:
        queue.drop(self._ws, self._chosen.id)
        self._said = f"Deleted {self._chosen.id}."
        self._browse()
