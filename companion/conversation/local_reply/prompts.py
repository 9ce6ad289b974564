"""Builds the local model's prompts, each as a continuation of the one before."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from companion.conversation.chat.chat import Chat
from companion.conversation.local_reply.character_sheet import WORDING, examples, system_prompt
from companion.conversation.local_reply.notes import (
    Note,
    NoteFinder,
    lore_notes,
    reply_note,
)
from companion.conversation.local_reply.profile import ShortProfiles
from companion.conversation.local_reply.window import Annotation, PromptWindow, clipped, is_filler
from companion.core.config.settings import GetSettings
from companion.core.domain.memories import Memories
from companion.core.domain.messages import Message, Privacy
from companion.core.language.vocabulary import terms
from companion.core.runtime.clock import Clock
from companion.core.runtime.threads import off_thread
from companion.local.replies.protocol import ChatPrompt, ChatTurn
from companion.memory.memory import Memory
from companion.store.queries import messages

MAX_MESSAGES = 300


@dataclass(frozen=True)
class LocalPrompt:
    """A prompt, and all that is stored and appears in it."""

    system: str
    examples: tuple[ChatTurn, ...]
    turns: tuple[ChatTurn, ...]
    quoted: Memories
    recalled: Memories  # what of that was looked up for the latest message
    speaker: str = ""  # in a group, the name that starts their lines
    profile: str = ""

    @property
    def bubbles(self) -> list[str]:
        """What the personas have said in it."""
        turns = (turn.text for turn in self.turns if turn.role == "assistant")
        lines = (line for text in turns for line in text.splitlines())
        return [line.partition(": ")[2] if self.speaker else line for line in lines]

    @property
    def has_reaction(self) -> bool:
        """Whether the persona has begun to answer its last message."""
        return bool(self.turns) and self.turns[-1].role == "assistant"

    def plus(self, turn: ChatTurn) -> "LocalPrompt":
        """Adds a turn, or a line to the last turn if that has the same role."""
        turns = self.turns
        if turns and turns[-1].role == turn.role:
            turns, turn = turns[:-1], ChatTurn(turn.role, f"{turns[-1].text}\n{turn.text}")
        return replace(self, turns=(*turns, turn))

    def with_bubble(self, text: str) -> "LocalPrompt":
        line = f"{self.speaker}: {text}".rstrip() if self.speaker else text
        return self.plus(ChatTurn("assistant", line))

    def for_model(self) -> ChatPrompt:
        first, *rest = self.turns
        if first.role != "user":
            first, rest = ChatTurn("user", WORDING["opener"]), [first, *rest]
        # After the examples, so that a change to the profile leaves those in the model's cache.
        lines = filter(
            None, [WORDING["after_examples"] * bool(self.examples), self.profile, first.text]
        )
        first = ChatTurn("user", "\n".join(lines))
        return ChatPrompt(self.system, (*self.examples, first, *rest))


class _Draft(NamedTuple):
    text: str = ""
    notes: tuple[Note, ...] = ()

    def notes_for(self, text: str) -> tuple[Note, ...]:
        """Its notes, if that text has grown from it."""
        return self.notes if text.startswith(self.text) else ()


class LocalPrompts:
    """Keeps a window on each chat, and the notes that were found for the text being typed."""

    def __init__(self, memory: Memory, settings: GetSettings, clock: Clock) -> None:
        self._run = memory.database.run
        self._settings = settings
        self.notes = NoteFinder(memory, settings)
        self._profiles = ShortProfiles(memory, settings, clock)
        self._windows: defaultdict[int, PromptWindow] = defaultdict(PromptWindow)
        self._drafted: dict[int, _Draft] = {}

    def clear(self) -> None:
        self._windows.clear()
        self._drafted.clear()
        self.notes.clear()

    async def for_draft(self, chat: Chat, draft: str) -> LocalPrompt:
        """The prompt as far as it can be known while the user types."""
        shown = await self._shown(chat, Privacy.PRIVATE, is_idle=not draft)
        notes = self._drafted.get(chat.id, _Draft()).notes_for(draft)
        if terms(draft):  # Enter empties the composer, and the notes must outlast that
            found = await self._new_notes(chat, draft, Privacy.PRIVATE, shown)
            if _besides(found, notes):  # changing them makes the model read the draft again
                notes = tuple(found)
            self._drafted[chat.id] = _Draft(draft, notes)
        prompt = await self._prompt(chat, shown, Privacy.PRIVATE)
        return prompt.plus(ChatTurn("user", Annotation(notes).around(clipped(draft))))

    async def for_answer(
        self,
        chat: Chat,
        asked: Sequence[Message],
        clearance: Privacy,
        directions: Sequence[Note],
        *,
        left_out: Sequence[Message] = (),
    ) -> LocalPrompt:
        """The prompt for an answer to these messages, with the persona's bubbles so far."""
        window, latest = self._windows[chat.id], asked[-1]
        shown = [m for m in await self._shown(chat, clearance) if m not in left_out]
        if shown and is_filler(shown, len(shown) - 1):  # the burst takes its place in the prompt
            shown.pop()
        is_newest = latest in [each for each in shown if each.is_user][-1:]
        if not is_newest:  # an old question is asked again, at the end
            shown = [*(each for each in shown if each not in asked), *asked]
        drafted = await self._drafted_notes(chat, latest, clearance)
        window.annotations[latest.id] = Annotation(drafted)
        text = "\n".join(each.spelt_out for each in asked)
        # Memories come first, or the model answers them in place of the message.
        before = drafted or tuple(await self._new_notes(chat, text, clearance, shown))
        after = [*await self._scene_notes(chat, asked, clearance, shown), *directions]
        annotation = Annotation(before, _besides(after, before))
        window.annotations[latest.id] = annotation
        recalled = sum((each.used for each in annotation.notes), Memories())
        return replace(await self._prompt(chat, shown, clearance), recalled=recalled)

    async def for_ping(self, chat: Chat, clearance: Privacy, reason: Note) -> LocalPrompt:
        prompt = await self._prompt(chat, await self._shown(chat, clearance), clearance)
        return replace(
            prompt.plus(ChatTurn("user", reason.text)), quoted=prompt.quoted + reason.used
        )

    async def _drafted_notes(
        self, chat: Chat, message: Message, clearance: Privacy
    ) -> tuple[Note, ...]:
        """The notes that were read ahead of a message, now or for an earlier answer to it."""
        earlier = self._windows[chat.id].annotations.get(message.id)
        typed = self._drafted.pop(chat.id, _Draft())
        drafted = earlier.before if earlier else typed.notes_for(message.text)
        true = await self.notes.still_true(drafted, clearance)
        return tuple(each for each in drafted if each in true)

    async def _scene_notes(
        self, chat: Chat, asked: Sequence[Message], clearance: Privacy, shown: Sequence[Message]
    ) -> list[Note]:
        """The speaker's lore that is new to the prompt, and any message that is replied to."""
        recent, told = [each.text for each in shown], self._windows[chat.id].notes_of(shown)
        lore = await off_thread(lore_notes, chat, recent, self._settings().name)
        replied_to = await self._run(messages.by_ids, filter(None, (m.reply_to for m in asked)))
        quotes = (reply_note(each) for each in replied_to if each.privacy.is_within(clearance))
        return [*(each for each in lore if each not in told), *quotes]

    async def _new_notes(
        self, chat: Chat, text: str, clearance: Privacy, shown: Sequence[Message]
    ) -> list[Note]:
        told = self._windows[chat.id].notes_of(shown)
        found = await self.notes.find(chat, text, clearance, {each.id for each in shown})
        return list(_besides(found, told))

    async def _shown(
        self, chat: Chat, clearance: Privacy, *, is_idle: bool = False
    ) -> list[Message]:
        window = self._windows[chat.id]
        history = await self._run(messages.quotable, chat.id, clearance, MAX_MESSAGES)
        first = window.first
        shown = window.shown(history, is_idle=is_idle)
        # A new profile has the whole window read again, so the window is cut back with it.
        if is_idle and await self._profiles.is_outdated(window.profile, chat, shown):
            first = window.first = None
            shown = window.shown(history, is_idle=True)
        if first is None or window.first != first:
            window.profile = await self._profiles.choose(chat, shown)
        window.keep_only(await self.notes.still_true(window.notes_of(shown), clearance))
        return shown

    async def _prompt(
        self, chat: Chat, shown: Sequence[Message], clearance: Privacy
    ) -> LocalPrompt:
        window, members = self._windows[chat.id], chat.roster.members
        standing = await self.notes.standing(chat, clearance)
        profile = await self._profiles.note(window.profile, chat, clearance)
        speakers = [each.passport for each in members] or [chat.passport]
        system = [system_prompt(speakers, self._settings().name), *(n.text for n in standing)]
        names = {each.key: each.passport.name for each in members}
        return LocalPrompt(
            "\n".join(system),
            examples(speakers, self._settings().name),
            tuple(window.turns(shown, names)),
            sum((note.used for note in (*standing, profile)), window.quoted(shown)),
            Memories(),
            speaker=chat.passport.name if members else "",
            profile=profile.text,
        )


def _besides(notes: Sequence[Note], told: Sequence[Note]) -> tuple[Note, ...]:
    """Compares their words, since a fact and its message make the same note."""
    texts = {each.text for each in told}
    return tuple(each for each in notes if each.text not in texts)
