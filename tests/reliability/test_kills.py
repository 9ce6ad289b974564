"""A few of the kills. `bench kills` has them all."""

import os
import random

import pytest

from tests.reliability import kill_trials as trials
from tests.reliability import phones
from tests.reliability.killed_process import kill_during
from tests.reliability.kills import FactFindingProvider, Tally, kill_repeatedly
from tests.reliability.lived_in import PASSPHRASE, Files, opened

pytestmark = pytest.mark.skipif(os.name == "nt", reason="Windows has no fork and no SIGKILL")


@pytest.fixture
def provider():
    with FactFindingProvider() as server:
        yield server


@pytest.mark.parametrize(
    ("kind", "passphrase"),
    [
        (trials.Chat, None),
        (trials.Sleep, None),
        (trials.ImportLog, None),
        (trials.ImportExport, None),
        (trials.Forget, PASSPHRASE),
        (trials.BackUp, None),
        (trials.Media, PASSPHRASE),
        (trials.Export, None),
        (trials.Migration, None),
        (trials.Restore, None),
        (trials.Relock, None),
    ],
)
def test_a_kill_loses_and_doubles_nothing(kind, passphrase, cloud, tmp_path):
    kill_repeatedly(kind(tmp_path, passphrase), 1, random.Random(0), Tally())


def test_a_kill_loses_and_doubles_no_message_from_the_phone(cloud, tmp_path):
    with phones.telegram_server() as phone:
        kill_repeatedly(trials.Telegram(tmp_path, phone=phone), 1, random.Random(0), Tally())


def test_an_export_that_is_killed_while_it_is_copied_leaves_nothing(tmp_path):
    (tmp_path / "out").mkdir()
    assert kill_during(trials.StalledCopy(tmp_path).work).left_behind == []
    assert list((tmp_path / "out").iterdir()) == []


async def test_a_start_deletes_what_a_kill_left_half_written(home, live_in):
    await live_in()
    for name in ("settings.toml", "companion.db.next", "personas/pia.json"):
        (home.folder / f"{name}.new").write_text("half")
    async with opened():
        pass
    assert Files().strays() == []


def test_llama_cpp_dies_with_the_app(cloud, real_models, tmp_path):
    kill_repeatedly(trials.ChatWithModels(tmp_path), 1, random.Random(0), tally := Tally())
    assert tally.with_children == 1
