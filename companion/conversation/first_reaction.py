"""A turn's first bubble."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace

from companion.conversation.chat import Chat
from companion.conversation.delivery import Delivery
from companion.conversation.gate import Gate
from companion.conversation.heard import Heard, privacy_of_reply
from companion.conversation.services import Services
from companion.conversation.stickers import EMOJI_FOR, sticker_for
from companion.conversation.trail import Trail
from companion.conversation.turn import Turn
from companion.core.media import Attachment, Picture
from companion.core.messages import Kind
from companion.core.reading import Intent
from companion.core.why import Why
from companion.reflex.reflex import Reaction
from companion.reflex.speaker import Speaker

MOST_CAUGHT_UP = 2
_NEWS = {Intent.SHARE, Intent.VENT, Intent.BANTER}


class FirstReactions:
    def __init__(
        self, services: Services, chat: Chat, speaker: Callable[[], Speaker], gate: Gate
    ) -> None:
        self._services = services
        self._chat = chat
        self._speaker = speaker
        self._gate = gate

    async def give(self, turn: Turn) -> None:
        """Takes the floor itself, once there is something to say."""
        hurting = [each for each in turn.unanswered if each.reading.mood.hurts]
        heard = (hurting or turn.unanswered)[-1]
        returns = None if hurting else turn.returns  # hours later, "sleep well" would be absurd
        if returns:
            reaction = Reaction(self._chat.line(returns, heard.reading.language), "repertoire")
        elif turn.follows_up and not hurting and heard.asks_of_day:
            reaction = Reaction(self._chat.line("day_asked"), "repertoire")  # the model would guess
        else:
            reaction = await self.write(heard)
        async with self._chat.floor:
            await self.post(turn, heard, reaction)
            if not (hurting or returns):
                await self._add_sticker(heard)
        if returns and not self._services.cloud:
            news = [each for each in turn.unanswered if each.reading.intent in _NEWS]
            await self.react_again(news[-MOST_CAUGHT_UP:])

    async def write(self, heard: Heard) -> Reaction:
        services = self._services
        if situation := self._about_picture(heard):
            reaction = Reaction(self._chat.line(situation), "repertoire")
        else:
            reaction = await services.reflex.react(
                self._chat.without_address(heard.message.text),
                heard.reading,
                self._speaker(),
                services.settings.local_deadline,
            )
        waited = services.clock.now() - heard.at
        services.events.step(
            "reflex.written", source=reaction.source, ms=round(waited.total_seconds() * 1000)
        )
        return reaction

    async def post(self, turn: Turn, heard: Heard, reaction: Reaction) -> None:
        """Hold the floor."""
        level = privacy_of_reply(self._services, [heard])
        why = replace(self._why(heard, reaction), waited=turn.is_brief or bool(turn.returns))
        if reaction.text:
            await self._chat.post(Kind.REFLEX, reaction.text, level, why=why)
        turn.owes_reflex = False
        self._gate.note_reflex(heard)

    async def react_again(self, told: Sequence[Heard]) -> None:
        """In place of the cloud's answer: to what waited, or from a second member of a group."""
        delivery = Delivery(self._services, self._chat)
        for heard in told:
            reaction = await self.write(heard)
            level = privacy_of_reply(self._services, [heard])
            if reaction.text:
                await delivery.send(reaction.text, level, partial(self._why, heard, reaction))

    def _about_picture(self, heard: Heard) -> str | None:
        """The local model cannot see, and given a caption it would write as if it could."""
        reading, speaker = heard.reading, self._speaker()
        if (
            reading.mood.hurts
            or reading.asks_identity
            or not isinstance(heard.message.media, Picture)
        ):
            return None
        if speaker.is_subdued(reading):
            return "picture_tender"
        return "picture_looking" if speaker.cloud_follows else "picture"

    async def _add_sticker(self, heard: Heard) -> None:
        services, chat = self._services, self._chat
        is_out_of_place = self._speaker().is_tender or chat.passport.voice.is_reserved
        if not services.settings.stickers or chat.boundaries.no_emoji or is_out_of_place:
            return
        if sticker := sticker_for(heard, list(chat.recent), services.rng):
            await chat.post(
                Kind.BURST,
                EMOJI_FOR[sticker.name],
                privacy_of_reply(services, [heard]),
                why=Trail(services.clock, [heard]).why("prepared"),
                attachment=Attachment(sticker),
            )

    def _why(self, heard: Heard, reaction: Reaction) -> Why:
        trail = Trail(self._services.clock, [heard])
        return trail.why("model" if reaction.source == "model" else "prepared")
