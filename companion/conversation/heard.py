"""A message of the user's, with what it is taken to mean."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from companion.conversation.day_questions import Tense, tense_asked
from companion.conversation.services import Services
from companion.core.media import Picture
from companion.core.messages import Message, Privacy
from companion.core.reading import Reading, Told


@dataclass(frozen=True)
class Heard:
    message: Message
    reading: Reading
    at: datetime  # by the clock: the message's own time stands still after the clock is set back
    is_button: bool = False

    @cached_property
    def asks_of_day(self) -> Tense | None:
        return tense_asked(self.message.text)


async def read(services: Services, message: Message) -> Reading:
    reading = await services.reflex.read(message.text) if message.text else Reading()
    if not isinstance(message.media, Picture):
        return reading
    # "Remember this" means the picture, which its description sees to.
    told = Told.FACT if reading.told is Told.REMEMBER else reading.told
    return replace(reading, needs_followup=True, told=told)


async def hear(services: Services, said: Iterable[Message]) -> list[Heard]:
    """Reads stored messages, as if they came now."""
    now = services.clock.now()
    return [Heard(message, await read(services, message), now) for message in said]


def privacy_of_reply(services: Services, heard: Iterable[Heard]) -> Privacy:
    """A local reply can quote what it answers, so it is as private as that is."""
    return Privacy.strictest([services.privacy, *(each.message.privacy for each in heard)])
