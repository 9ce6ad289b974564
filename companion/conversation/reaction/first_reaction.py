"""A turn's first bubble, which the reflex writes."""

import random
from collections import deque
from collections.abc import Sequence
from functools import partial

import msgspec

from companion.conversation.chat.chat import Chat
from companion.conversation.chat.classified import ClassifiedMessage
from companion.conversation.chat.provenance import Provenance
from companion.conversation.delivery.delivery import Delivery
from companion.conversation.reaction.emoji import reaction_to
from companion.conversation.reaction.stickers import EMOJI_FOR, sticker_for
from companion.conversation.reply_models.selection import ReplyModels
from companion.conversation.safety.crisis_support import CrisisSupport
from companion.conversation.turn.last_fault import LastFault
from companion.conversation.turn.turn import Turn, TurnPlan
from companion.core.config.settings import GetSettings
from companion.core.domain.classification import Intent, Move
from companion.core.domain.media import Attachment, Picture
from companion.core.domain.messages import Kind
from companion.core.domain.why import Author, Why
from companion.core.events import Events
from companion.core.runtime.clock import Clock
from companion.reflex.reflex import Reaction, Reflex
from companion.reflex.reflex_context import ReflexContext

MAX_CAUGHT_UP = 2
DOTS_ONCE_IN = 5  # turns
_NEWS = {Intent.SHARE, Intent.VENT, Intent.BANTER}


class FirstReactions:
    """Chooses which message to react to, gets the line, and posts it with any emoji or sticker."""

    def __init__(
        self,
        chat: Chat,
        reflex: Reflex,
        crisis: CrisisSupport,
        last_fault: LastFault,
        models: ReplyModels,
        *,
        clock: Clock,
        rng: random.Random,
        events: Events,
        settings: GetSettings,
    ) -> None:
        self._chat = chat
        self._reflex = reflex
        self._crisis = crisis
        self._last_fault = last_fault
        self._models = models
        self._clock = clock
        self._rng = rng
        self._events = events
        self._settings = settings
        self._last_move: Move | None = None
        self._were_dots: deque[bool] = deque(maxlen=DOTS_ONCE_IN - 1)

    @property
    def is_turned_off(self) -> bool:
        """Whether the persona does without them. With no reply model, they are all there is."""
        return not self._chat.passport.first_reactions and self._models.current is not None

    def may_say(self, incoming: ClassifiedMessage, reaction: Reaction) -> bool:
        """False for a line that was turned down, which is chosen when no other is left."""
        is_turned_down = self._chat.boundaries.rules_out(reaction.text)
        return incoming.classification.needs_set_line or not is_turned_down

    def context(self) -> ReflexContext:
        """What the reflex needs to know of the chat as it stands."""
        chat, history = self._chat, self._chat.history
        return ReflexContext(
            chat.passport.voice,
            chat.character.repertoire,
            history.recent_reflexes,
            uses_emoji=chat.character.uses_emoji,
            model_follows=bool(
                self._models.local or (self._models.cloud and not self._last_fault.fault)
            ),
            model_is_local=self._models.is_local,
            is_tender=self._crisis.is_tender,
            follows_cheer=self._last_move is Move.CHEER,
            in_care=self._crisis.is_alarmed,
            boundaries=chat.boundaries,
            habits=history.habits,
            has_unseen_picture=any(each.is_unseen_picture for each in history.from_user[-2:]),
        )

    async def write_for_turn(self, turn: Turn) -> tuple[ClassifiedMessage, Reaction]:
        """Reacts to the last message that hurts, or else to the last of all."""
        hurting = [each for each in turn.unanswered if each.classification.mood.hurts]
        incoming, line = (hurting or turn.unanswered)[-1], self._chat.line
        if turn.plan.comeback and not hurting:  # hours later, "sleep well" would be absurd
            language = incoming.classification.language
            return incoming, Reaction(line(turn.plan.comeback, language), "repertoire")
        if turn.plan.follows_up and incoming.asks_of_day and not hurting:
            return incoming, Reaction(line("day_asked"), "repertoire")  # the reflex would guess
        self._were_dots.append(self._may_leave_to_dots(turn, incoming))
        return incoming, await self.write(incoming, is_left_to_dots=self._were_dots[-1])

    async def write(
        self, incoming: ClassifiedMessage, *, is_left_to_dots: bool = False
    ) -> Reaction:
        if is_left_to_dots:
            reaction = Reaction("", "repertoire")
        elif situation := self._about_picture(incoming):
            reaction = Reaction(self._chat.line(situation), "repertoire")
        else:
            reaction = await self._reflex.react(
                self._chat.roster.without_address(incoming.message.text),
                incoming.classification,
                self.context(),
                self._settings().local_deadline,
            )
        waited = (self._clock.now() - incoming.came_at).total_seconds()
        self._events.step("reflex.written", source=reaction.source, ms=round(waited * 1000))
        return reaction

    async def post(self, incoming: ClassifiedMessage, reaction: Reaction, plan: TurnPlan) -> None:
        self._last_move = incoming.classification.move
        why = self._why(incoming, reaction)
        why = msgspec.structs.replace(why, waited=plan.is_brief or bool(plan.comeback))
        if reaction.text and self.may_say(incoming, reaction):
            level = self._chat.privacy(incoming.privacy)
            await self._chat.post(Kind.REFLEX, reaction.text, level, why=why)

    async def catch_up(self, turn: Turn, delivery: Delivery) -> None:
        """Reacts to the news that came while the persona was away, if no model will."""
        if not self._models.current:
            news = [each for each in turn.unanswered if each.classification.intent in _NEWS]
            await self.react_in_burst(news[-MAX_CAUGHT_UP:], delivery)

    async def react_in_burst(self, told: Sequence[ClassifiedMessage], delivery: Delivery) -> None:
        """Sends reactions as paced bubbles, in place of a model's answer."""
        for incoming in told:
            reaction = await self.write(incoming)
            level = self._chat.privacy(incoming.privacy)
            if reaction.text:
                await delivery.send(reaction.text, level, partial(self._why, incoming, reaction))

    def emoji_for(self, incoming: ClassifiedMessage, *, is_unanswered: bool) -> str | None:
        """The emoji to put on the user's message, if any."""
        chat, meaning = self._chat, incoming.classification
        emoji = reaction_to(meaning, chat.passport.voice, self._rng, is_unanswered=is_unanswered)
        is_unwelcome = self._crisis.is_tender or chat.boundaries.no_emoji or self.is_turned_off
        is_unwelcome |= self._only_pauses(incoming) and not is_unanswered
        return None if is_unwelcome or chat.presence.is_offline else emoji

    async def add_sticker(self, incoming: ClassifiedMessage) -> None:
        chat = self._chat
        is_out_of_place = self._crisis.is_tender or chat.passport.voice.is_reserved
        is_out_of_place |= self._only_pauses(incoming)
        if not self._settings().stickers or chat.boundaries.no_emoji or is_out_of_place:
            return
        if sticker := sticker_for(incoming, list(chat.history.recent), self._rng):
            await chat.post(
                Kind.BURST,
                EMOJI_FOR[sticker.name],
                chat.privacy(incoming.privacy),
                why=Provenance(self._clock, [incoming]).why(Author.PREPARED),
                attachment=Attachment(sticker),
            )

    def _may_leave_to_dots(self, turn: Turn, incoming: ClassifiedMessage) -> bool:
        """Whether the typing dots may stand for a word that would only be a pause."""
        may_be_blank = turn.plan.follows_up and not (incoming.message.media or any(self._were_dots))
        return may_be_blank and self._only_pauses(incoming)

    def _only_pauses(self, incoming: ClassifiedMessage) -> bool:
        return self.context().only_pauses(incoming.message.text, incoming.classification)

    def _about_picture(self, incoming: ClassifiedMessage) -> str | None:
        """The prepared situation for a picture. Given a caption, the reflex would seem to see."""
        meaning, context = incoming.classification, self.context()
        is_picture = isinstance(incoming.message.media, Picture)
        if meaning.mood.hurts or meaning.asks_identity or not is_picture:
            return None
        if context.is_subdued(meaning):
            return "picture_tender"
        return "picture_looking" if context.model_follows else "picture"

    def _why(self, incoming: ClassifiedMessage, reaction: Reaction) -> Why:
        provenance = Provenance(self._clock, [incoming])
        return provenance.why(
            Author.REFLEX_MODEL if reaction.source == "model" else Author.PREPARED
        )
