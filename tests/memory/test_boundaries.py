import pytest

from companion.core.domain.classification import Classification, MemoryIntent
from companion.core.domain.messages import Kind
from companion.memory.boundaries import read_boundaries, with_names
from tests.support.provider import reply
from tests.support.user import chatting


@pytest.mark.parametrize(
    ("boundary", "written", "shown"),
    [
        ("don't call me bestie", "hey Bestieee, you got this", "hey you got this"),
        ("don't call me bestie", "you're my bestie. go get it", "go get it"),
        ("stop calling me love or darling", "i love that, darling", "i love that"),
        ("quit calling me boss its weird", "how's your boss?", "how's your boss?"),
        ("call me sam, don't call me sammy", "ok sam. night sammy", "ok sam. night"),
        ('no more "no worries" please', "no worries, it's fine", "it's fine"),
        ("no more pet names", "night sweetheart", "night"),
        ("stop bringing up my ex", "nice one. did your ex see?", "nice one."),
        ("stop bringing up my ex", "what's next?", "what's next?"),
        ("never mention jake to me again", "Jake's loss", ""),
        ("leave my baby out of it, don't mention her", "cute babies", ""),
        ("stop bringing up running", "nice one. did you run?", "nice one."),
        ("stop bringing up my car", "you're so caring", "you're so caring"),
        ("please stop using emojis", "amazing 🙌", "amazing"),
    ],
)
def test_the_check_mends_only_what_crosses_a_boundary(boundary, written, shown):
    assert read_boundaries([boundary]).mend(written) == shown


@pytest.mark.parametrize(
    ("who", "fact", "is_covered"),
    [
        ("Jake", "my ex is called Jake", True),
        ("Jake", "my ex's name is jake", True),
        ("Jake", "Jake is the user's ex.", True),
        ("Jake", "my ex boyfriend Jake rang", True),
        ("Jake", "my brother Jake met my ex", False),
        ("Jake", "my ex's brother is called Jake", False),
        ("Jake", "Jake's ex is moving", False),
        ("Will", "my ex is called Will", False),
    ],
)
def test_a_subject_covers_the_name_that_it_has(who, fact, is_covered):
    boundaries = with_names(read_boundaries(["stop bringing up my ex"]), [(who, fact)])
    assert boundaries.touches(f"how's {who}?") == is_covered
    assert boundaries.answering("i saw my ex").allows(f"how's {who}?")


async def test_a_name_that_is_learnt_after_the_boundary_is_left_out_too(cloud):
    cloud.usual = reply("soup", "did Jake like soup?")
    async with chatting() as user:
        await user.say("stop bringing up my ex")
        await user.say("my ex is called Jake")
        said = await user.say("what should i cook?")
        assert [each.text for each in said if each.kind is Kind.BURST] == ["soup"]


async def test_a_boundary_is_stored_prompted_checked_and_can_be_lifted(cloud):
    cloud.usual = reply("sure thing bestie", "how's your ex?")
    async with chatting() as user:
        await user.say("don't call me bestie")
        await user.say("stop bringing up my ex")
    async with chatting() as user:
        await user.say("what should i cook?")
        assert user.texts(Kind.BURST) == ["sure thing"]
        assert "don't call me bestie" in cloud.requests[-1]["messages"][0]["content"]
        assert "how's your ex?" in [m.text for m in await user.say("i saw my ex today")]
        for boundary in await user.app.memory.boundaries(user.chat):
            await user.app.memory.lift(boundary)
        assert (await user.say("and for pudding?"))[1].text == "sure thing bestie"


async def test_one_set_offline_is_enforced_and_never_sent(cloud):
    cloud.usual = reply("bestie")
    async with chatting(offline=True) as user:
        await user.say("don't call me bestie")
        await user.app.change_settings({"offline": False})
        assert (await user.say("what should i cook?"))[-1].kind is Kind.BURST
        assert "malformed" not in user.notices
    assert "bestie" not in cloud.all_sent + " ".join(user.texts(Kind.BURST, Kind.REFLEX))


async def test_call_me_that_means_the_name_that_was_just_used(cloud):
    cloud.usual = reply("go to bed pumpkin")
    async with chatting() as user:
        await user.say("should i sleep?")
        await user.say("never call me that again")
    assert user.texts(Kind.BURST) == ["go to bed pumpkin", "go to bed"]


async def test_reflexes_keep_to_it_too():
    async with chatting() as user:
        await user.say('never call me "you" or say "hello"')
        for _ in range(6):
            await user.say("hi")
    assert not any("hello" in text for text in user.texts(Kind.REFLEX))


async def test_an_errand_that_sounds_like_a_boundary_is_not_answered_as_one(monkeypatch):
    boundary = Classification(memory_intent=MemoryIntent.BOUNDARY)
    monkeypatch.setattr("companion.reflex.reflex.classify_by_rules", lambda *said: boundary)
    async with chatting() as user:
        for text in ("nah cancel the dog food one", "stop the music"):
            await user.say(text)
        assert user.steps("memory.noted") == []
        await user.say("no more fun facts")
        assert user.steps("memory.noted")
