"""A real PulseAudio server of the test's own, with speakers to listen at and a microphone."""

import asyncio
import os
import shutil
import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager
from itertools import pairwise
from pathlib import Path

from tests.support.desk import until

# Without `norewinds`, an idle null sink works two seconds ahead.
DEVICES = {
    "speakers": ["module-null-sink", "sink_name=speakers", "norewinds=1"],
    "room": ["module-null-sink", "sink_name=room", "norewinds=1"],
    "microphone": ["module-remap-source", "master=room.monitor", "source_name=microphone"],
}
RATE, WINDOW = 8000, 80  # samples: a second's, and those that are judged together
AUDIBLE = 300  # of 32,768


def is_installed():
    return all(map(shutil.which, ("pulseaudio", "pactl", "parec", "paplay")))


def _pactl(*arguments):
    return subprocess.check_output(["pactl", *arguments], text=True)


class Ear:
    """What comes out of the speakers: for each hundredth of a second, when, and its pitch or 0."""

    def __init__(self, stream):
        self.heard = []
        self._stream = stream

    def listen(self):
        while piece := self._stream.read(2 * WINDOW):
            samples = memoryview(piece).cast("h")
            crossings = sum((a < 0) != (b < 0) for a, b in pairwise(samples))
            pitch = max(crossings, 1) * RATE // WINDOW // 2 if max(samples) > AUDIBLE else 0
            self.heard.append((time.perf_counter(), pitch))

    def sounds(self, *pitches):
        """Of those pitches, the ones that were held for a twentieth of a second, in order."""
        near = [next((p for p in pitches if abs(p - heard) <= 60), 0) for _, heard in self.heard]
        held = [each for at, each in enumerate(near) if each and near[at : at + 5] == [each] * 5]
        return [each for at, each in enumerate(held) if held[at - 1 : at] != [each]]

    @property
    def seconds(self):
        return sum(bool(pitch) for _, pitch in self.heard) * WINDOW / RATE

    async def sound(self):
        since = len(self.heard)
        await until(lambda: any(pitch for _, pitch in self.heard[since:]))

    async def silence(self):
        """Half a second of it, from now on."""
        since, needed = len(self.heard), RATE // WINDOW // 2
        await until(
            lambda: (
                len(self.heard) >= since + needed
                and not any(pitch for _, pitch in self.heard[-needed:])
            )
        )


class SoundServer:
    def __init__(self):
        self._modules = {}

    def plug_in(self):
        for name, module in DEVICES.items():
            if name not in self._modules:
                self._modules[name] = _pactl("load-module", *module).strip()
        _pactl("set-default-sink", "speakers")
        _pactl("set-default-source", "microphone")

    def unplug(self, *names):
        for name in names:
            _pactl("unload-module", self._modules.pop(name))

    @property
    def is_microphone_open(self):
        return f'application.process.id = "{os.getpid()}"' in _pactl("list", "source-outputs")

    async def say(self, wav):
        """Into the microphone."""
        command = ["paplay", "--device=room", "--latency-msec=50"]
        await asyncio.to_thread(subprocess.run, command, input=wav, check=True)

    @contextmanager
    def ear(self):
        command = ["parec", "--device=speakers.monitor", "--latency-msec=10", "--channels=1"]
        with subprocess.Popen([*command, f"--rate={RATE}"], stdout=subprocess.PIPE) as parec:
            ear = Ear(parec.stdout)
            (thread := threading.Thread(target=ear.listen)).start()
            try:
                yield ear
            finally:
                parec.kill()
                thread.join()


@contextmanager
def sound_server():
    """One for the whole process, since Qt connects once. None where it is not installed."""
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        socket = Path(folder) / "socket"
        os.environ.update(PULSE_SERVER=f"unix:{socket}", QT_AUDIO_BACKEND="pulseaudio")
        if not is_installed():
            yield None
            return
        command = ["pulseaudio", "-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no"]
        command += ["-L", f"module-native-protocol-unix socket={socket} auth-anonymous=1"]
        environment = {"PATH": os.environ["PATH"], "HOME": folder, "XDG_RUNTIME_DIR": folder}
        process = stack.enter_context(
            subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL)
        )
        stack.callback(process.kill)
        # The socket's file is there a moment before the server listens at it.
        while subprocess.run(["pactl", "info"], capture_output=True, check=False).returncode:
            assert process.poll() is None, "PulseAudio did not start"
            time.sleep(0.01)
        (server := SoundServer()).plug_in()
        yield server
