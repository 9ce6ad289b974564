"""Traces the system calls of whole offline runs, in a home that has somewhere to connect to."""

import json
import re
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import asdict
from datetime import UTC, datetime, time, timedelta

from companion.core.config.settings import changed, load_settings, save_settings
from companion.core.disk.paths import default_home, models_folder
from tests.reliability.keyrings import KEY, calendar_account, set_up_home
from tests.reliability.window_driver import ROOT, driving
from tests.support import ics
from tests.support.bot_api import TOKEN
from tests.support.logs import entry, write_log
from tests.support.pictures import HEIC
from tests.support.reply_model import small_instruct_model
from tests.support.secret_service import SecretService
from tests.support.sounds import QUESTION, spoken

WAYS = ("flag", "setting")
CHAT = (
    "my sister is moving back next month",
    "remind me in 2 hours to water the plants",
    "what's on my calendar today?",
    "any new mail?",
    "how tall is everest?",
)
_CONNECTION = re.compile(r"\b(connect|sendto|sendm?msg)\(.*sa_family=AF_INET")
# The resolver reads its files, or else asks nscd or systemd-resolved. DNS is a connection.
_LOOK_UP = re.compile(r'"/etc/(hosts|host\.conf|resolv\.conf)"|hosts\\0|io\.systemd\.Resolve')


class Trace:
    """One run's log from strace."""

    def __init__(self, path):
        self._path = path
        calls = "trace=%network,execve,?open,openat"
        self.command = ["strace", "-f", "-qq", "--seccomp-bpf", "-s200", "-e", calls, "-o", path]

    @property
    def connections(self):
        return self._matching(_CONNECTION)

    @property
    def look_ups(self):
        return self._matching(_LOOK_UP)

    @property
    def programs(self):
        return self._matching(re.compile(r"\bexecve\("))

    def _matching(self, pattern):
        return list(filter(pattern.search, self._path.read_text(errors="replace").splitlines()))


@contextmanager
def trial(folder):
    with SecretService() as keyring:
        keyring.start()
        environment = keyring.environment | {"no_proxy": "127.0.0.1,localhost"}
        environment.pop("ORT_DISABLE_TELEMETRY", None)  # each process must see to that itself
        yield Trial(folder, environment)


class Trial:
    """Runs the window and the commands under strace, and keeps a trace of each run."""

    def __init__(self, folder, environment):
        self._folder = folder
        self._environment = environment
        self._day = datetime.combine(datetime.now(UTC), time(18), UTC)
        self.traces = {}

    def set_up_online(self, provider, calendar, mail):
        """Connects a provider and accounts while online, as the control.

        Returns its trace, and what the Privacy page then lists.
        """
        set_up_home()
        trace, url = Trace(self._folder / "control"), provider.url.replace("127.0.0.1", "localhost")
        with driving(self._environment, trace.command) as do:
            do("open")
            before = do("contacts")  # the models' downloads
            do("change_settings", {"provider": "openai", "base_url": f"{url}/v1"}, KEY)
            assert do("connect", calendar_account(calendar), calendar.password).startswith("Found")
            assert do("connect", asdict(mail.account), mail.password).startswith("Signed in")
            assert "first thought" in do("say", CHAT[-1])
            return trace, [each for each in do("contacts") if each not in before]

    def pair_phone(self, phone):
        """Pairs a phone while online. A message from it then waits at the server."""
        self._environment["COMPANION_TELEGRAM_URL"], phone.holds_polls = phone.url, True
        with driving(self._environment) as do:
            do("open")
            phone.write(do("connect_bot", TOKEN))
            do("wait_for_owner")
        assert phone.called("getUpdates")
        phone.write("a message that must wait")

    def window(self, way):
        with driving(self._environment, self._trace("window", way).command) as do:
            do("open", way == "flag")
            assert do("has_models")
            for text in CHAT:
                assert do("say", text).strip()
            for refusal in (do("test_provider"), *do("test_accounts")):
                assert "Offline mode" in refusal
            assert do("export_and_import", str(self._folder / f"window-{way}.zip")) is None
            do("look_around")

    def reply_model(self, way):
        """Has the tests' small model answer a question, and turns it off again."""
        path, model = default_home().settings, str(small_instruct_model(models_folder()))
        on = {"local_replies": True, "reply_model": model}
        save_settings(path, changed(load_settings(path), on), list(on))
        printed = self._command(way, "chat", said=["what is the capital of France?"])
        save_settings(path, changed(load_settings(path), {"local_replies": False}), list(on))
        assert "local.written" in default_home().trace.read_text("utf-8"), printed
        assert any("replies.worker" in line for line in list(self.traces.values())[-1].programs)

    def days(self, way):
        """Replays three simulated days, to cover the midnight jobs, a reminder, pings and media."""
        first = self._day = self._day + timedelta(days=4)
        living = {"pings": "normal", "always_available": False}
        (note := self._folder / "note.wav").write_bytes(spoken(QUESTION))
        lines = [
            *({"at": first + timedelta(minutes=n), "say": text} for n, text in enumerate(CHAT)),
            {"at": first + timedelta(minutes=20), "attach": str(HEIC)},
            {"at": first + timedelta(minutes=30), "attach": str(note)},
            {"at": first + timedelta(hours=1), "set": living},
            {"at": first + timedelta(days=3), "set": {"pings": "off", "always_available": True}},
        ]
        script = self._folder / "script"
        script.write_text("\n".join(json.dumps(line, default=datetime.isoformat) for line in lines))
        printed = self._command(way, "replay", script)
        for sign in ("memory.sleep", "schedule.daily", "ping.considered", '"kind": "reminder"'):
            assert sign in printed, sign
        programs = "\n".join(list(self.traces.values())[-1].programs)
        for worker in ("picture_worker", "listening.worker", "speaking.worker"):
            assert worker in programs, worker

    def commands(self, way):
        log = write_log(self._folder / "log", [entry("Mira", way, self._day, is_user=False)])
        schedule, archive = self._folder / "diary.ics", self._folder / f"{way}.zip"
        schedule.write_text(ics.calendar(ics.event("Dentist", "DTSTART:20270302T150000Z")))
        for command in (
            ["setup"],
            ["doctor"],
            ["chat"],
            ["reflex"],
            ["recall"],
            ["requests"],
            ["agenda", schedule, "--from", "2027-03-01", "--to", "2027-03-05"],
            ["import", log],
            ["export", archive],
            ["import", archive],
        ):
            self._command(way, *command)
        self._command(way, under=["timeout", "--foreground", "--preserve-status", "20"])

    def _command(self, way, *arguments, under=(), said=CHAT):
        trace = self._trace(" ".join(["companion", *arguments[:1]]), way)
        companion = [sys.executable, "-m", "companion", *["--offline"] * (way == "flag")]
        ended = subprocess.run(
            [*trace.command, *under, *companion, *arguments],
            input="\n".join(said),
            capture_output=True,
            encoding="utf-8",
            env=self._environment,
            cwd=ROOT,
        )
        assert ended.returncode == 0, ended.stdout + ended.stderr
        return ended.stdout

    def _trace(self, name, way):
        path = default_home().settings
        save_settings(
            path, changed(load_settings(path), {"offline": way == "setting"}), ["offline"]
        )
        trace = Trace(self._folder / f"trace-{len(self.traces)}")
        self.traces[f"{len(self.traces) + 1}. {name}, by the {way}"] = trace
        return trace


def connections_made(trace):
    """Counts connections, less the resolver's own probes and a first try of localhost over IPv6."""
    return sum(not ('"::1"' in line or "htons(0)" in line) for line in trace.connections)
