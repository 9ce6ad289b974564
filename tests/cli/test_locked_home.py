import asyncio
import os
import subprocess
import sys

import pytest

from tests.support.commands import companion, json_lines
from tests.support.locks import PASSPHRASE
from tests.support.user import chatting


@pytest.fixture(autouse=True)
def locked(home):
    async def lock():
        async with chatting() as user:
            await user.type("i love olives")
            await user.app.lock.set(PASSPHRASE)

    asyncio.run(lock())


def test_with_no_terminal_the_first_line_of_input_is_the_passphrase():
    [found] = json_lines(companion("recall", "--offline", stdin=f"{PASSPHRASE}\r\nolives\n"))
    assert found["messages"][0]["text"] == "i love olives"


@pytest.mark.parametrize(("typed", "cause"), [("", "no passphrase"), ("a guess\n", "not the pass")])
def test_without_it_a_command_says_why_and_does_nothing(tmp_path, typed, cause):
    ended = companion("export", tmp_path / "all.zip", stdin=typed)
    assert ended.returncode == 1
    assert cause in ended.stderr.splitlines()[-1]
    assert not (tmp_path / "all.zip").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="needs a pseudo-terminal")
def test_a_terminal_asks_again_shows_nothing_and_warns_of_the_export(tmp_path):
    def read_until(words):
        nonlocal shown
        seen = shown.count(words)
        while shown.count(words) == seen:
            shown += os.read(ours, 1000).decode()

    ours, theirs = os.openpty()
    shown, command = "", [sys.executable, "-m", "companion", "export", str(tmp_path / "all.zip")]
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    with subprocess.Popen(["setsid", "--ctty", "--wait", *command], **streams) as process:
        os.close(theirs)
        for typed in ("a guess", PASSPHRASE):
            read_until("Passphrase: ")
            os.write(ours, f"{typed}\n".encode())
        read_until("not encrypted")
    os.close(ours)
    assert process.returncode == 0
    assert "That is not the passphrase" in shown
    assert PASSPHRASE not in shown
