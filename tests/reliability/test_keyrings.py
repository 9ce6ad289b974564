import pytest

pytest.importorskip("jeepney", reason="Secret Service is Linux's")

from tests.reliability import keyrings
from tests.support import secret_service
from tests.support.user import bytes_in

pytestmark = pytest.mark.skipif(not secret_service.IS_INSTALLED, reason="needs GNOME Keyring")

ANSWERED, LOCKED = "first thought", "Your keyring is locked"


def test_an_unlocked_keyring_works_and_a_locked_one_is_named(provider, calendar, home):
    outcomes, on_saving = keyrings.with_a_keyring(provider, calendar)
    unlocked, relented, unanswered = outcomes.values()
    assert "keyring" not in " ".join(on_saving)
    assert all(ANSWERED in turn for turn in [*unlocked.turns, relented.turns[1]])
    assert unlocked.account.startswith("Found 1 calendar")
    assert {sent["Authorization"] for sent in provider.headers} == {f"Bearer {keyrings.KEY}"}
    assert keyrings.KEY.encode() not in bytes_in(home)

    for said in (relented.turns[0], relented.account, *unanswered.turns, unanswered.account):
        assert LOCKED in said
    assert unanswered.prompts == 1
    assert all(outcome.takes_typing for outcome in outcomes.values())


def test_no_keyring_is_named_on_saving_and_after_a_restart(provider, calendar):
    outcomes, on_saving = keyrings.with_no_keyring(provider, calendar)
    absent = outcomes["absent"]
    for said in (*on_saving, *absent.turns, absent.account):
        assert "This computer has no keyring" in said
    assert absent.takes_typing
