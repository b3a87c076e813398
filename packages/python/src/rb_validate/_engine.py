"""Calls to the engine. Each Python process has one, which starts on first use and takes one call at a time."""

import atexit
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from . import _messages
from ._child import Child
from ._copies import Copies
from ._errors import BadInput, EngineError

Request = dict[str, Any]
OnProgress = Callable[[int, int], object]


class Kept:
    """A prepared problem or a result that the engine keeps, with the request that makes it again.

    An engine may lack it, because it is new or wanted the memory. It then says so, and is sent the request.
    """

    def __init__(self, request: Request) -> None:
        self.id = os.urandom(12).hex()
        self.request = {**request, "keep": self.id}

    def copy_arrays(self) -> None:
        self._copies = Copies()
        self.request = self._copies.of(self.request)

    def describe(self, in_full: bool) -> dict[str, Any]:
        return {"id": self.id, "request": self.request} if in_full else {"id": self.id}

    def __del__(self) -> None:
        # This may run in the middle of a call, so it only leaves a note for the next one.
        if engine.is_running:
            engine.unwanted.append(self.id)


class Engine:
    def __init__(self) -> None:
        self.unwanted: deque[str] = deque()
        self._child: Child | None = None
        self._turn = threading.RLock()
        self._in_call = False
        self._starting = threading.Lock()

    @property
    def is_running(self) -> bool:
        return self._child is not None

    def call(
        self, request: Request, progress: OnProgress | None = None, meanwhile: Callable[[], None] | None = None
    ) -> Any:
        """`meanwhile` runs here while the engine works."""
        with self._own_turn():
            reply = self._exchange(self._encode(request, in_full=False), progress, meanwhile)
            if "missing" in reply:
                reply = self._exchange(self._encode(request, in_full=True), progress, None)
        if "refusal" in reply:
            raise BadInput(reply["refusal"])
        if "fault" in reply:
            raise EngineError(
                f"rb-validate failed, and not because of your data. Please report this:\n{reply['fault']}"
            )
        return reply.get("value")

    @contextmanager
    def _own_turn(self) -> Iterator[None]:
        with self._turn:
            if self._in_call:
                raise EngineError("rb_validate cannot be called from inside a call, as from a progress function.")
            try:
                self._in_call = True
                yield
            finally:
                self._in_call = False

    def _encode(self, request: Request, in_full: bool) -> list[memoryview]:
        forget = [self.unwanted.popleft() for _ in range(len(self.unwanted))]
        return _messages.encode({**request, "forget": forget}, partial(Kept.describe, in_full=in_full))

    def _exchange(
        self, message: list[memoryview], progress: OnProgress | None, meanwhile: Callable[[], None] | None
    ) -> Any:
        with self._starting:
            child = self._child = self._child or Child()
        try:
            with _alive(child):
                _messages.send(child.requests, message)
            if meanwhile:
                meanwhile()
            while True:
                with _alive(child):
                    reply = _messages.receive(child.replies)
                if "printed" in reply:
                    print(reply["printed"], end="", file=sys.stderr)
                elif "progress" not in reply:
                    return reply
                elif progress:
                    progress(*reply["progress"])
        except BaseException:
            # After Ctrl-C, half a message may be in either pipe. A new engine costs little, and loses nothing.
            self.stop()
            raise

    def stop(self) -> None:
        child, self._child = self._child, None
        if child:
            child.stop()

    def _before_fork(self) -> None:
        self._starting.acquire()

    def _after_fork_in_parent(self) -> None:
        self._starting.release()

    def _after_fork_in_child(self) -> None:
        if self._child:
            self._child.disown()
        Engine.__init__(self)


@contextmanager
def _alive(child: Child) -> Iterator[None]:
    try:
        yield
    except (EOFError, BrokenPipeError):
        raise EngineError(child.cause_of_death()) from None


engine = Engine()
atexit.register(engine.stop)
if hasattr(os, "register_at_fork"):
    # A fork waits for a start to finish, or it would inherit pipes that it does not know of.
    os.register_at_fork(
        before=engine._before_fork,
        after_in_parent=engine._after_fork_in_parent,
        after_in_child=engine._after_fork_in_child,
    )
