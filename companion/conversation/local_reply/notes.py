"""What a local prompt is told beside a message: a few memories, and how to answer."""

import itertools
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime

import regex

from companion.conversation.chat.chat import Chat
from companion.conversation.local_reply.character_sheet import WORDING
from companion.conversation.remembering.shared_facts import facts_from, other_chats
from companion.core.config.settings import GetSettings
from companion.core.domain.memories import Fact, FactSubject, Memories
from companion.core.domain.messages import Form, Message, Privacy
from companion.core.language.person import addresses_persona, in_first_person, is_first_person
from companion.core.language.questions import holds_a_question
from companion.core.language.repertoire import fill
from companion.core.language.text import sentences, shortened
from companion.memory.answering.answers import states_something
from companion.memory.answering.evidence import Excerpt
from companion.memory.memory import Memory
from companion.memory.noting.cues import topic_keys
from companion.persona.lore import lore_for
from companion.store.queries import facts, messages

MAX_NOTES = 3  # with a longer list, it picks the wrong one
MAX_CANDIDATES = 6
LONGEST_NOTE, LONGEST_EVIDENCE, LONGEST_LORE = 160, 400, 400


@dataclass(frozen=True)
class Note:
    """A line for a prompt, and the memories that it quotes."""

    text: str
    used: Memories = field(default_factory=Memories)


def direction(name: str, **slots: str) -> Note:
    """One of the prompt's set instructions."""
    return Note(fill(WORDING["directions"][name], **slots))


class NoteFinder:
    """Finds the memories that bear on a text, and words them so that the speakers stay clear."""

    def __init__(self, memory: Memory, settings: GetSettings) -> None:
        self._database, self._run = memory.database, memory.database.run
        self._memory, self._recall = memory, memory.recall
        self._settings = settings
        self._is_statement: dict[int, bool] = {}  # by id, since each word of a draft asks again

    async def find(
        self, chat: Chat, text: str, clearance: Privacy, in_view: Collection[int]
    ) -> list[Note]:
        """The best few, oldest first, less those whose messages are `in_view`."""
        found = await self._recall.search(
            chat.participants, text, MAX_CANDIDATES, clearance=clearance, ignored=in_view
        )
        others = await other_chats(self._database, self._settings(), chat)
        known = [*found.facts, *await facts_from(self._recall, others, text, MAX_NOTES)]
        cited = await self._run(facts.citing, [each.id for each in found.messages])
        covered = {source for fact in (*known, *cited) for source in fact.sources}
        # It works whatever it is told into its answer: the persona's cat, or an old text whole.
        questions = " ".join(filter(holds_a_question, sentences(text)))
        if is_first_person(text) or not (questions or addresses_persona(text)):
            known = [fact for fact in known if fact.about is not FactSubject.PERSONA]
        told = (each for each in found.messages if each.is_user and each.id not in covered)
        asked_of = topic_keys(questions)
        said = [each for each in told if topic_keys(each.text) & asked_of]
        new = (fact for fact in known if not fact.sources or fact.sources[-1] not in in_view)
        notes = [*map(self._of_fact, new), *map(_of_message, said)]
        limits = chat.boundaries.answering(text)
        allowed = (each for each in notes if not limits.touches(each.text))
        best = itertools.islice(allowed, MAX_NOTES)
        return sorted([n for n in best if await self._may_quote(n, clearance)], key=_said_at)

    async def evidence(self, excerpts: Sequence[Excerpt], clearance: Privacy) -> list[Note]:
        """What may answer a question about the user, oldest first, so that a correction is last."""
        notes = [
            Note(
                _one_line(". ".join(each.text.rstrip(".") for each in excerpt), LONGEST_EVIDENCE),
                sum((each.used for each in excerpt), Memories()),
            )
            for excerpt in list(dict.fromkeys(excerpts))[:MAX_NOTES]
        ]
        return sorted([n for n in notes if await self._may_quote(n, clearance)], key=_said_at)

    async def standing(self, chat: Chat, clearance: Privacy) -> list[Note]:
        """What every prompt is told: the user's boundaries, and the facts that they pinned."""
        rules = await self._run(facts.boundaries, chat.id)
        pinned = await self._run(facts.pinned, chat.id, MAX_NOTES)
        kept = [
            *rules[:MAX_NOTES],
            *(each for each in pinned if not chat.boundaries.touches(each.text)),
        ]
        return [
            Note(_quote("standing", each.text), Memories((each,)))
            for each in kept
            if each.privacy.is_within(clearance)
        ]

    async def still_true(self, notes: Sequence[Note], clearance: Privacy) -> set[Note]:
        """Those whose memories have not been changed, erased or made private since."""
        quoted = sum((note.used for note in notes), Memories())
        stored: set[Fact | Message] = {
            *await self._run(facts.by_ids, [each.id for each in quoted.facts]),
            *await self._run(messages.by_ids, [each.id for each in quoted.messages]),
        }
        allowed = {each for each in stored if each.privacy.is_within(clearance)}
        return {note for note in notes if allowed.issuperset(note.used.all)}

    def clear(self) -> None:
        self._is_statement.clear()

    async def _may_quote(self, note: Note, clearance: Privacy) -> bool:
        """An old question is no answer, and an old crisis must never be brought up."""
        said = note.used.messages
        if any(each.form is Form.HIDDEN for each in said):
            return False
        for message in (each for each in said if each.id not in self._is_statement):
            self._is_statement[message.id] = await states_something(self._memory, message.text)
        is_told = all(self._is_statement[each.id] for each in said)
        return is_told and note.used.privacy.is_within(clearance)

    def _of_fact(self, fact: Fact) -> Note:
        if fact.about is FactSubject.PERSONA:
            text = regex.sub(r"^About [^:]{1,40}: ", "", fact.text)  # as the passport's are stored
            return Note(_quote("about_you", text), Memories((fact,)))
        return Note(_quote("told", in_first_person(fact.text)), Memories((fact,)))


def lore_notes(chat: Chat, recent: Sequence[str], user: str) -> list[Note]:
    """The entries of the speaker's lorebook that the latest messages trigger. It blocks."""
    entries = lore_for(chat.passport, recent, user)[:MAX_NOTES]
    return [direction("lore", quote=_one_line(each, LONGEST_LORE)) for each in entries]


def reply_note(replied_to: Message) -> Note:
    return Note(_quote("replying", replied_to.spelt_out), Memories((), (replied_to,)))


def _said_at(note: Note) -> datetime:
    return max([*(f.said_at for f in note.used.facts), *(m.at for m in note.used.messages)])


def _of_message(message: Message) -> Note:
    return Note(_quote("told", message.spelt_out), Memories((), (message,)))


def _quote(name: str, text: str) -> str:
    return direction(name, quote=_one_line(text, LONGEST_NOTE)).text


def _one_line(text: str, longest: int) -> str:
    return shortened(" ".join(text.split()), longest)
