"""A real GNOME Keyring, on a session bus that reaches nothing of the machine's own."""

import os
import shutil
import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from jeepney import DBusAddress, HeaderFields, message_bus, new_method_call, new_method_return
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg

IS_INSTALLED = all(map(shutil.which, ["dbus-daemon", "gnome-keyring-daemon"]))
NAME, PROMPTER = "org.freedesktop.secrets", "org.gnome.keyring.SystemPrompter"
LOGIN = "/org/freedesktop/secrets/collection/login"
PASSWORD = b"pw"
# It names no services, so the bus starts none.
CONFIG = """<busconfig><type>session</type><listen>unix:dir={}</listen>
<policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/>
</policy></busconfig>"""


class SecretService:
    """The keyring is absent until `start`. With nobody to show it, a prompt is dismissed."""

    def __enter__(self):
        with ExitStack() as self._stack:
            # Not pytest's folder, which is too deep for a socket's name.
            self._folder = self._stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp"))
            config = Path(self._folder, "bus.conf")
            config.write_text(CONFIG.format(self._folder))
            bus = self._run("dbus-daemon", f"--config-file={config}", "--print-address")
            self.address = bus.stdout.readline().decode().strip()
            self._connection = self._stack.enter_context(open_dbus_connection(self.address))
            self._stack = self._stack.pop_all()
        return self

    def __exit__(self, *exception):
        self._stack.close()

    @property
    def environment(self):
        """For a process that is to find it, as it would find the desktop's."""
        ours = {"DBUS_SESSION_BUS_ADDRESS": self.address, "XDG_CONFIG_HOME": self._folder}
        return {k: v for k, v in os.environ.items() if k != "PYTHON_KEYRING_BACKEND"} | ours

    def start(self):
        folders = dict.fromkeys(["HOME", "XDG_RUNTIME_DIR"], self._folder)
        daemon = self._run(
            *("gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets"),
            **folders,
            DBUS_SESSION_BUS_ADDRESS=self.address,
        )
        daemon.stdin.write(PASSWORD)
        daemon.stdin.close()
        while not self._send(message_bus.NameHasOwner(NAME))[0]:
            assert daemon.poll() is None
            time.sleep(0.02)

    def lock(self):
        self._call("org.freedesktop.Secret.Service", "Lock", "ao", [LOGIN])

    def unlock(self):
        _, session = self._call(
            "org.freedesktop.Secret.Service", "OpenSession", "sv", "plain", ("s", "")
        )
        self._call(
            "org.gnome.keyring.InternalUnsupportedGuiltRiddenInterface",
            "UnlockWithMasterPassword",
            "o(oayays)",
            LOGIN,
            (session, b"", PASSWORD, "text/plain"),
        )

    @contextmanager
    def nobody_answering(self):
        """Takes each prompt and leaves it open. Yields a list of them."""
        prompts, ended = [], threading.Event()

        def take_prompts():
            while not ended.is_set():
                with suppress(TimeoutError):
                    call = prompter.receive(timeout=0.05)
                    if call.header.fields.get(HeaderFields.member) == "BeginPrompting":
                        prompts.append(call)
                        prompter.send(new_method_return(call))

        with open_dbus_connection(self.address) as prompter:
            prompter.send_and_get_reply(message_bus.RequestName(PROMPTER))
            (taking := threading.Thread(target=take_prompts)).start()
            try:
                yield prompts
            finally:
                ended.set()
                taking.join()

    def _run(self, *command, **environment):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen(
            command, env={"PATH": os.environ["PATH"], **environment}, **pipes
        )
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process

    def _call(self, interface, method, signature, *body):
        service = DBusAddress("/org/freedesktop/secrets", NAME, interface)
        return self._send(new_method_call(service, method, signature, body))

    def _send(self, message):
        return unwrap_msg(self._connection.send_and_get_reply(message, timeout=30))
