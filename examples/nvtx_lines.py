"""Puts an NVTX range named file:line around each line of your own Python, for `nsysq lines`.

    from nvtx_lines import nvtx_lines

    with nvtx_lines():
        train()

    nsys profile --trace=cuda,nvtx --export=sqlite -o run python train.py
    nsysq lines run.sqlite --source .

It needs the nvtx package or PyTorch. It traces the calling thread only, and slows every traced line
by microseconds: trust the GPU times of such a capture, and not its idle times.
"""
from __future__ import annotations

import sys
from pathlib import Path
from types import FrameType
from typing import Callable, Optional

try:
    from nvtx import pop_range, push_range
except ImportError:
    from torch.cuda.nvtx import range_pop as pop_range
    from torch.cuda.nvtx import range_push as push_range

Tracer = Callable[[FrameType, str, object], Optional["Tracer"]]


class nvtx_lines:
    """Traces the lines of the given files, by default of the file that has the `with`."""

    def __init__(self, *files: str | Path) -> None:
        self._files = {Path(file).resolve() for file in files}
        self._names: dict[str, str | None] = {}
        self._open: list[FrameType] = []  # the frames whose current line has a range, outermost first

    def __enter__(self) -> nvtx_lines:
        self._caller = sys._getframe(1)
        self._files = self._files or {Path(self._caller.f_code.co_filename).resolve()}
        self._previous_tracer = sys.gettrace()
        self._previous_frame_tracer = self._caller.f_trace
        # settrace reaches only new frames, so the running one is given the tracer by hand.
        self._caller.f_trace = self._trace
        sys.settrace(self._trace)
        return self

    def __exit__(self, *error: object) -> None:
        sys.settrace(self._previous_tracer)
        self._caller.f_trace = self._previous_frame_tracer
        while self._open:
            self._close_range()

    def _close_range(self) -> None:
        self._open.pop()
        pop_range()

    def _name(self, filename: str) -> str | None:
        """How ranges name a file, or None if it is not traced. It is kept, since every line asks."""
        if filename not in self._names:
            path = Path(filename).resolve()
            shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
            self._names[filename] = shown.as_posix() if path in self._files else None
        return self._names[filename]

    def _trace(self, frame: FrameType, event: str, argument: object) -> Tracer | None:
        name = self._name(frame.f_code.co_filename)
        if name is None:
            return None
        # A generator's yield arrives as a return too.
        if event in ("line", "return") and self._open and self._open[-1] is frame:
            self._close_range()
        if event == "line":
            self._open.append(frame)
            push_range(f"{name}:{frame.f_lineno}")
        return self._trace
