"""What the tests share."""

import signal
import threading

import pytest


@pytest.fixture
def ctrl_c():
    """Presses Ctrl-C after some seconds. It sets the handler, since a background job starts with SIGINT ignored."""
    former = signal.signal(signal.SIGINT, signal.default_int_handler)
    timers = []

    def press(after):
        timers.append(threading.Timer(after, signal.raise_signal, [signal.SIGINT]))
        timers[-1].start()

    yield press
    for timer in timers:
        timer.cancel()
        timer.join()
    signal.signal(signal.SIGINT, former)
