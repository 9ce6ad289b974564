import os

import pytest
import qasync
import shiboken6

from tests.support.sound_server import sound_server


@pytest.fixture(autouse=True, scope="session")
def own_sound_server():
    """No test of the window reaches this machine's own speakers or microphone."""
    with sound_server() as server:
        yield server


@pytest.fixture
def sound(own_sound_server):
    if not own_sound_server:
        give_up = pytest.fail if os.environ.get("COMPANION_SKIP_NOTHING") == "1" else pytest.skip
        give_up("PulseAudio is not installed: sudo apt-get install pulseaudio pulseaudio-utils")
    yield own_sound_server
    own_sound_server.plug_in()


@pytest.fixture
def ear(sound):
    with sound.ear() as listening:
        yield listening


@pytest.fixture(autouse=True)
def new_loop(qapp):
    qapp.setQuitOnLastWindowClosed(False)
    loops = []
    yield lambda: loops.append(qasync.QEventLoop()) or loops[-1]
    # A closed loop's timers still run, and crash Qt if another thread happens to collect them.
    for loop in loops:
        shiboken6.delete(loop._timer)
