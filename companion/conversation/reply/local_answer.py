"""Answers a turn with the reply model on this computer."""

from collections.abc import Sequence
from contextlib import aclosing
from functools import partial

from companion.conversation.chat.chat import Chat
from companion.conversation.chat.classified import ClassifiedMessage
from companion.conversation.chat.provenance import Provenance
from companion.conversation.delivery.delivery import Delivery
from companion.conversation.local_reply.directions import (
    asks_about_user,
    clearance_for,
    directions_for,
    prepared_situation,
)
from companion.conversation.local_reply.notes import Note, direction
from companion.conversation.local_reply.prompts import LocalPrompt, LocalPrompts
from companion.conversation.local_reply.reader import PromptReader
from companion.conversation.local_reply.recall import RecallReader
from companion.conversation.local_reply.supervisor import Supervisor
from companion.conversation.local_reply.writer import MAX_BUBBLES, BurstWriter, Style
from companion.conversation.remembering.own_life import OwnLife
from companion.conversation.remembering.recollection import Recollector
from companion.conversation.reply.cloud_answer import boundaries_for
from companion.conversation.reply_models.local import LocalReplyModel
from companion.conversation.reply_models.selection import ReplyModels
from companion.conversation.safety.crisis_support import CrisisSupport
from companion.conversation.turn.closing import TurnCloser
from companion.conversation.turn.turn import Turn
from companion.core.domain.classification import ENGLISH, Intent, Move
from companion.core.domain.memories import Recollection
from companion.core.domain.messages import Privacy
from companion.core.domain.why import Author
from companion.core.errors import LocalModelError
from companion.core.events import Events
from companion.core.language.text import stems
from companion.core.runtime.clock import Clock
from companion.reflex.promises import promises_more

_NOTHING = None, Author.PREPARED


class LocalAnswers:
    """Delivers the bubbles that pass their checks, and an honest line if none does."""

    def __init__(
        self,
        chat: Chat,
        models: ReplyModels,
        own_life: OwnLife,
        recollector: Recollector,
        recall: RecallReader,
        prompts: LocalPrompts,
        reader: PromptReader,
        writer: BurstWriter,
        closer: TurnCloser,
        crisis: CrisisSupport,
        clock: Clock,
        events: Events,
    ) -> None:
        self._chat = chat
        self._models = models
        self._own_life = own_life
        self._recollector = recollector
        self._recall = recall
        self._prompts = prompts
        self._reader = reader
        self._writer = writer
        self._closer = closer
        self._crisis = crisis
        self._clock = clock
        self._events = events

    def read_ahead(self, draft: str) -> None:
        self._reader.follow(self._chat, draft)

    async def give(
        self, turn: Turn, delivery: Delivery, asked: Sequence[ClassifiedMessage]
    ) -> bool:
        """Returns False if there is no local model, it may not answer, or its process died."""
        is_optional = turn.plan.joins or turn.plan.replaces  # so no prepared line was tried
        if not (model := self._models.local) or (is_optional and prepared_situation(asked)):
            return False
        try:
            await self._give(model, turn, delivery, asked)
        except LocalModelError:  # its owner names the fault
            return False
        return True

    async def _give(
        self,
        model: LocalReplyModel,
        turn: Turn,
        delivery: Delivery,
        asked: Sequence[ClassifiedMessage],
    ) -> None:
        chat, plan, provenance = self._chat, turn.plan, Provenance(self._clock, asked)
        self._reader.stop()
        chat.presence.show_typing(True)
        latest, clearance = asked[-1], clearance_for(chat, [asked[-1].message])
        is_recall = asks_about_user(latest) or await self._recollector.asks_of_someone(latest)
        found, author = await self._recalled(model, latest, clearance) if is_recall else _NOTHING
        prompt = await self._prompt(turn, asked, clearance)
        provenance.used = found.used if found else prompt.recalled
        provenance.reached("recalled")
        quoted = found.used if found else prompt.quoted
        level = chat.privacy(quoted.privacy, *(each.privacy for each in asked))

        async def say(text: str, author: Author) -> None:
            async with delivery.sending(text, level, partial(provenance.why, author)):
                turn.mark_bubble_posted()
                if not (turn.is_closed or plan.joins):
                    await self._closer.close_in_place(turn, asked)

        if any(each.message.is_unseen_picture for each in asked) and not plan.joins:
            await say(chat.line("picture_blind"), Author.PREPARED)
        is_short = plan.is_brief or plan.joins or latest.classification.intent is Intent.ACK
        most = 1 if is_short or is_recall else MAX_BUBBLES
        supervisor = self._supervisor(turn, prompt, asked, is_recall=is_recall)
        style = Style(chat.passport, boundaries_for(chat, asked))
        if found:
            await say(found.text, author)
        elif any(each.message.text for each in asked):
            bubbles = self._writer.bubbles(model, prompt, supervisor, style, most)
            async with aclosing(bubbles):
                async for text in bubbles:
                    await say(text, Author.LOCAL_REPLY_MODEL)
        if not (turn.is_closed or plan.joins or plan.replaces):
            if line := self._in_place_of_an_answer(latest, is_recall=is_recall):
                await say(line, Author.PREPARED)
            await self._closer.close(turn)
        self._events.step("reply.generated", bubbles=delivery.sent)

    async def _recalled(
        self, model: LocalReplyModel, asked: ClassifiedMessage, clearance: Privacy
    ) -> tuple[Recollection | None, Author]:
        """The model's answer to a question about the user, or else their own sentence."""
        erasures = model.erasures
        read = await self._recall.answer(model, asked, clearance)
        if model.erasures != erasures:  # the answer may be what was just forgotten
            return _NOTHING
        if read:
            return read, Author.LOCAL_REPLY_MODEL
        quoted = await self._recollector.answer(asked)
        may_be_said = quoted and quoted.used and quoted.used.privacy.is_within(clearance)
        return (quoted, Author.MEMORY) if may_be_said else _NOTHING

    async def _prompt(
        self, turn: Turn, asked: Sequence[ClassifiedMessage], clearance: Privacy
    ) -> LocalPrompt:
        chat, latest = self._chat, asked[-1]
        said = [each.message for each in asked]
        notes: list[Note] = []
        own = await self._own_life.answer(latest) or await self._own_life.about_someone(latest)
        said_lately = " ".join(each.text for each in chat.history.recent if not each.is_user)
        is_new = own and not stems(own.text) <= stems(said_lately)  # or the model says it again
        if own and is_new and own.used and own.used.privacy.is_within(clearance):
            notes.append(Note(direction("own_life", quote=own.text).text, own.used))
        notes += directions_for(asked, is_tender=self._is_tender(asked))
        return await self._prompts.for_answer(
            chat, said, clearance, notes, left_out=turn.plan.replaces
        )

    def _supervisor(
        self,
        turn: Turn,
        prompt: LocalPrompt,
        asked: Sequence[ClassifiedMessage],
        *,
        is_recall: bool,
    ) -> Supervisor:
        return Supervisor(
            prompt,
            asked[-1].message.text,
            asked[-1].classification,
            also_said=[
                *(each.text for each in turn.plan.replaces),
                self._chat.history.reflex_just_sent,
            ],
            is_tender=self._is_tender(asked),
            asks_about_user=is_recall,
        )

    def _is_tender(self, asked: Sequence[ClassifiedMessage]) -> bool:
        meanings = [each.classification for each in asked]
        is_still_low = self._crisis.is_tender and not meanings[-1].move.is_bright
        return is_still_low or any(each.mood.hurts or each.may_grieve for each in meanings)

    def _in_place_of_an_answer(self, incoming: ClassifiedMessage, *, is_recall: bool) -> str | None:
        """The prepared line for when no bubble passed, or None if the reflex will do."""
        chat, meaning = self._chat, incoming.classification
        line = partial(chat.line, language=meaning.language)
        if is_recall:
            return line("not_remembered" if meaning.language == ENGLISH else "unknown")
        if meaning.intent.is_request or promises_more(chat.history.reflex_just_sent):
            return line("not_sure")
        if meaning.mood.hurts:
            return line("invite_tender")
        return line(f"{chat.passport.voice}/{Move.LISTEN}") if chat.history.ends_with_user else None
