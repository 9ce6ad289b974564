"""What memory can say with no reply model: an answer, "I don't know", or "how did it go?"."""

from collections.abc import Callable
from weakref import WeakKeyDictionary

import regex

from companion.conversation.chat.chat import Chat
from companion.conversation.chat.classified import ClassifiedMessage
from companion.conversation.remembering import own_day
from companion.conversation.remembering.open_loops import OpenLoops
from companion.conversation.remembering.own_life import OwnLife
from companion.conversation.remembering.past_days import retell
from companion.conversation.remembering.shared_facts import other_chats
from companion.core.config.settings import GetSettings
from companion.core.domain.classification import ENGLISH, Intent
from companion.core.domain.memories import Category, Memories, Recollection
from companion.core.domain.messages import Privacy
from companion.core.language.person import addresses_persona
from companion.core.language.repertoire import fill
from companion.core.language.text import fold
from companion.core.language.vocabulary import terms
from companion.core.runtime.clock import Clock, local
from companion.memory.answering.answers import Answerer, MemoryAnswer
from companion.memory.answering.question import asks_for_profile
from companion.memory.answering.wording import said_back
from companion.memory.memory import Memory
from companion.memory.profile import profile_facts
from companion.store.queries import facts

MAX_TOLD, LONGEST_TOLD = 8, 110

_ASKS_FOR_A_FACT = regex.compile(
    r"\b(?:wh(?:at|en|ere|ich|o|ose)(?:'?s)?|how (?!about|come|are|is|was|were)\w+)\b"
    r"|^(?:\w+ ){0,3}?(?:do|does|did|am|is|are|have|has)\b"
)
_ABOUT_THE_USER = regex.compile(
    r"\b(?:my|our|(?:do|did|am|have|was) (?:i|we))\b|\b(?<!tell )me\W*$"
)
_ASKS_WHO_IS_THERE = regex.compile(r"\b(?:talk|speak|chatt)ing (?:to|with)\W*$")
_ASKS_FOR_ADVICE = regex.compile(
    r"\b(?:should|shall|could|would|can (?:i|we|you|u)|how (?:do i|to)|think|tonight|wrong with)\b"
)


class Recollector:
    """Answers a message from memory or from the persona's schedule or passport."""

    def __init__(
        self,
        chat: Chat,
        own_life: OwnLife,
        open_loops: OpenLoops,
        memory: Memory,
        clock: Clock,
        settings: GetSettings,
    ) -> None:
        self._chat = chat
        self._own_life = own_life
        self._open_loops = open_loops
        self._memory = memory
        self._clock = clock
        self._settings = settings
        self._answerers = WeakKeyDictionary[ClassifiedMessage, Answerer]()

    def answerer(self, incoming: ClassifiedMessage) -> Answerer:
        """The same one for as long as a message is being answered, so that it reads just once."""
        new = Answerer(self._memory, self._chat.participants, incoming.message)
        return self._answerers.setdefault(incoming, new)

    async def answer(self, incoming: ClassifiedMessage) -> Recollection | None:
        classification, text = incoming.classification, fold(incoming.message.text)
        if classification.is_alarming or classification.asks_identity or classification.command:
            return None
        if asks_for_profile(text):
            return await self._overview()
        if day := await retell(self._memory, self._chat, incoming.message):
            return day
        if await self._is_of_the_users_life(incoming):
            return await self._from_memory(incoming) or self._unknown(incoming)
        if not classification.mood.hurts and (
            told := own_day.answer(self._chat, self._clock.now(), incoming)
        ):
            return Recollection(told, Memories())
        if not classification.mood.hurts and (own := await self._own_life.answer(incoming)):
            return own
        if classification.intent is Intent.GREETING and not classification.may_hurt:
            return await self._how_did_it_go()
        if not _asks_for_a_fact(incoming):
            return await self._own_life.about_someone(incoming)
        is_recall = classification.intent is Intent.RECALL  # or it may be about the world
        found = await self._from_memory(incoming, lambda answer: is_recall or not answer.is_quote)
        return found or await self._own_life.about_someone(incoming) or self._unknown(incoming)

    async def sure_answer(self, incoming: ClassifiedMessage) -> Recollection | None:
        """An answer about the user that a reply model could only make slower or less true."""
        meaning = incoming.classification
        if meaning.command or meaning.language != ENGLISH:
            return None
        if asks_for_profile(incoming.message.text):
            return await self._overview()
        if day := await retell(self._memory, self._chat, incoming.message):
            return day
        if meaning.intent is Intent.GREETING and not meaning.may_hurt:
            return await self._how_did_it_go()
        is_of_persona = _is_of_the_persona(fold(incoming.message.text))
        if is_of_persona or not (_asks_for_a_fact(incoming) and self._memory.answer_finder):
            return None
        return await self._from_memory(
            incoming, lambda answer: bool(answer.words) and not answer.is_quote
        )

    async def asks_of_someone(self, incoming: ClassifiedMessage) -> bool:
        """Whether it calmly asks for a fact about one of the user's people, by name."""
        text, is_calm = fold(incoming.message.text), not incoming.classification.mood.hurts
        is_factual = _asks_for_a_fact(incoming) and not _is_of_the_persona(text)
        return is_calm and is_factual and await self._names_someone(text)

    async def _is_of_the_users_life(self, incoming: ClassifiedMessage) -> bool:
        """Whether it asks of the user or their people, who may share a name with the persona's."""
        text = fold(incoming.message.text)
        if not _asks_for_a_fact(incoming) or _is_of_the_persona(text):
            return False
        return bool(_ABOUT_THE_USER.search(text)) or await self._names_someone(text)

    async def _names_someone(self, text: str) -> bool:
        near = await self._memory.recall.facts(self._chat.participants, text, MAX_TOLD)
        return any(fact.who.istitle() and fact.who.lower() in terms(text) for fact in near)

    def _unknown(self, incoming: ClassifiedMessage) -> Recollection | None:
        """Admits to not knowing, unless the question may be one for a reply model."""
        meaning, text = incoming.classification, fold(incoming.message.text)
        if meaning.intent is not Intent.RECALL and not _ABOUT_THE_USER.search(text):
            return None
        return Recollection(self._chat.line("unknown", meaning.language), Memories())

    async def _from_memory(
        self, incoming: ClassifiedMessage, will_do: Callable[[MemoryAnswer], bool] = lambda _: True
    ) -> Recollection | None:
        """Of another persona's chat it uses the facts, and never the messages."""
        chats = await other_chats(self._memory.database, self._settings(), self._chat)
        others = (Answerer(self._memory, c, incoming.message, facts_only=True) for c in chats)
        for answerer in (self.answerer(incoming), *others):
            if not (answer := await answerer.answer()):
                continue
            if not will_do(answer):
                return None
            line = self._chat.line(_situation(answer))
            return Recollection(fill(line, answer=answer.words), answer.used)
        return None

    async def _overview(self) -> Recollection:
        chat, database = self._chat, self._memory.database
        chats = [chat.participants, *await other_chats(database, self._settings(), chat)]
        known = await database.run(profile_facts, [each.chat for each in chats], Privacy.PRIVATE)
        known = known or await database.run(facts.in_category, chat.id, Category.OTHER, MAX_TOLD)
        short = (fact for fact in known if len(fact.text) <= LONGEST_TOLD)
        told = [fact for fact in short if not chat.boundaries.touches(fact.text)][:MAX_TOLD]
        if not told:
            return Recollection(chat.line("nothing_known"), Memories())
        listed = ". ".join(said_back(fact.text) for fact in told)
        return Recollection(fill(chat.line("known"), facts=listed), Memories(tuple(told)))

    async def _how_did_it_go(self) -> Recollection | None:
        today = local(self._clock.now()).date()
        for loop in await self._open_loops.due(self._chat):
            if question := next(loop.questions(self._chat, today), None):
                await self._memory.database.run(facts.mark_raised, [loop.event.id])
                return Recollection(question, loop.used)
        return None


def _situation(answer: MemoryAnswer) -> str:
    if not answer.words:
        return "doubted"
    if answer.is_quote:
        return "recalled_quote"
    if answer.confirms:
        return "recalled_yes"
    return "recalled_change" if answer.is_news else "recalled"


def _is_of_the_persona(text: str) -> bool:
    return addresses_persona(text, besides_memory=True) or bool(_ASKS_WHO_IS_THERE.search(text))


def _asks_for_a_fact(incoming: ClassifiedMessage) -> bool:
    """Someone who hurts is asking what a friend thinks, however they put it."""
    meaning, text = incoming.classification, fold(incoming.message.text)
    is_factual = _ASKS_FOR_A_FACT.search(text[:300]) and not _ASKS_FOR_ADVICE.search(text)
    is_calm_question = meaning.intent.is_request and not meaning.mood.hurts
    return meaning.intent is Intent.RECALL or bool(is_calm_question and is_factual)
