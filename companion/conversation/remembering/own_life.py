"""What the persona says of themselves with no reply model. It all comes from their passport."""

from collections.abc import Sequence

import regex

from companion.conversation.chat.chat import Chat
from companion.conversation.chat.classified import ClassifiedMessage
from companion.conversation.chat.question_kinds import NEAR, Question, QuestionKinds
from companion.core.domain.classification import Intent, Subject
from companion.core.domain.memories import Fact, FactSubject, Memories, Origin, Recollection
from companion.core.language.person import addresses_persona
from companion.core.language.repertoire import fill
from companion.core.language.text import fold, stem, stems, words
from companion.core.language.vocabulary import terms
from companion.persona.first_person import in_own_words
from companion.persona.self_portrait import (
    Aspect,
    Statement,
    aspects_named,
    statement,
    statements_of,
)
from companion.store.database import Database
from companion.store.queries import facts

MAX_TOLD, MAX_FACTS, MAX_TASTES = 2, 1000, 40

_TASTES = {Aspect.LIKES, Aspect.DISLIKES}
_OF_A_THING = {"favourite", "taste", "experience"}
_PERSONAL = {*Aspect, *_OF_A_THING, "introduction", "name"}
_BY_SUBJECT = {
    Subject.ASK_FAVOURITE: "favourite",
    Subject.ASK_LIKE: "taste",
    **dict.fromkeys([Subject.ASK_LIFE, Subject.ASK_KNOWN], "experience"),
}
_RETURNED = {
    **dict.fromkeys([Subject.HOBBY, Subject.TASTE, Subject.FOOD], Aspect.LIKES),
    Subject.JOB: Aspect.JOB,
    Subject.PLACE: Aspect.HOME,
}
_OF_THE_USER = regex.compile(r"\b(?:my|mine|our|should|(?:do|did|am|was|have|can|could) i)\b")
_OF_TASTE = regex.compile(r"\b(?:you|u) (?:\w+ )?(?:like|love|enjoy|hate|into|fan|keen|fond)\b")
_OF_THEIR_PAST = regex.compile(r"(?:have|did) (?:you|u) (?:ever|been)\b")
_FRAME = stems(
    "favourite favorite fave fav best love enjoy hate dislike fan keen fond feel think prefer"
    " usually go got tried seen called name what's who's how's one person big good"
)


class OwnLife:
    """Answers a question about the persona, or says that there is nothing to tell."""

    def __init__(self, chat: Chat, kinds: QuestionKinds, database: Database) -> None:
        self._chat = chat
        self._kinds = kinds
        self._run = database.run

    async def answer(self, incoming: ClassifiedMessage) -> Recollection | None:
        """None if the message asks nothing about the persona."""
        question = await self._kinds.question_in(incoming)
        if not question or not (kind := _kind_of(question, incoming)):
            return None
        known, chat = await self._statements(), self._chat
        if kind in {"introduction", "name"}:
            told = self._fresh(_outline(known)) if kind == "introduction" else []
            is_named = told and not question.text.startswith("who")
            return await self._telling(told, *([] if is_named else [f"i'm {chat.passport.name}"]))
        told = _people_named(question, known) or await self._matching(kind, question, known)
        if told:
            return await self._telling(self._fresh(told))
        is_taste = kind in {"favourite", "taste", *_TASTES}
        return Recollection(chat.line("no_taste" if is_taste else "untold"), Memories())

    async def about_someone(self, incoming: ClassifiedMessage) -> Recollection | None:
        """Answers "who's Noor?" about someone in the persona's life."""
        question = await self._kinds.question_in(incoming)
        if not question or _OF_THE_USER.search(question.text):
            return None
        told = _people_named(question, await self._statements())
        return await self._telling(told) if told else None

    async def _statements(self) -> list[Statement]:
        """The passport's, and what a reply model has had the persona say in this chat."""
        chat = self._chat
        learnt = await self._learnt()
        said = (pair for fact in learnt for pair in in_own_words(fact.text, [chat.passport.name]))
        known = [*statements_of(chat.passport), *(statement(text, source) for source, text in said)]
        return [each for each in known if chat.boundaries.allows(each.text)]

    async def _learnt(self) -> list[Fact]:
        return await self._run(facts.learnt, self._chat.id, FactSubject.PERSONA, MAX_TASTES)

    async def _matching(
        self, kind: str, question: Question, known: Sequence[Statement]
    ) -> list[Statement]:
        if kind not in _OF_A_THING:
            found = [each for each in known if kind in each.aspects]
            return [each for each in found if each.person] or found
        unasked = _FRAME | stems(self._chat.passport.name)
        topic = [term for term in terms(question.text) if stem(term) not in unasked]
        tastes = [each for each in known if each.aspects & _TASTES][:MAX_TASTES]
        likes = [each for each in tastes if Aspect.LIKES in each.aspects]
        if not topic:  # "your favourite one" is of whatever was just spoken of
            return likes if kind == "favourite" and "one" not in words(question.text) else []
        wanted, thing = set(map(stem, topic)), " ".join(topic)
        if kind == "favourite":
            category = await self._kinds.category_of(thing)
            return [
                each
                for each in likes
                if wanted & stems(each.text)
                or (category and await self._kinds.category_of(each.source) == category)
            ]
        in_order = [*tastes, *known] if kind == "taste" else known
        if named := [each for each in in_order if wanted <= stems(each.text)]:
            return named[:1]
        close = {each: await self._kinds.similarity(thing, each.source) for each in tastes}
        return sorted((each for each in close if close[each] >= NEAR), key=close.__getitem__)[-1:]

    def _fresh(self, found: Sequence[Statement]) -> list[Statement]:
        """The first few, with what they have said lately put last."""
        said = fold(" ".join(each.text for each in self._chat.history.recent if not each.is_user))
        return sorted(found, key=lambda each: fold(each.text)[-40:] in said)[:MAX_TOLD]

    async def _telling(self, told: Sequence[Statement], *opening: str) -> Recollection:
        chat = self._chat
        texts = [regex.sub(r"\bI\b", "i", each.text) for each in told]
        if len(texts) > 1 and all(each.aspects & _TASTES or each.person for each in told):
            opener = regex.match(r"i (?:don't )?like |there's |", texts[0])
            second = texts[1].removeprefix(opener[0] if opener else "")
            texts = [fill(chat.line("two_things"), first=texts[0], second=second)]
        stored = await self._run(facts.listed, chat.character.chat, MAX_FACTS)
        known = [
            *(fact for fact in stored if fact.origin is Origin.PASSPORT),
            *await self._learnt(),
        ]
        used = [fact for fact in known if any(each.source in fact.text for each in told)]
        return Recollection(". ".join([*opening, *texts]), Memories(tuple(used)))


def _kind_of(question: Question, incoming: ClassifiedMessage) -> str | None:
    """What it asks about the persona. Plain words decide first, then examples, then the subject."""
    meaning, text, kind = incoming.classification, question.text, question.kind
    by_subject = _BY_SUBJECT.get(meaning.subject) if meaning.subject else None
    if kind == "and_you":
        named = aspects_named(incoming.message.text)
        return named[0] if named else _RETURNED.get(meaning.subject) if meaning.subject else None
    if kind == "introduction" and regex.search(r"\bam i \w+ ?\w* to\b", text):
        return kind
    if kind == "name" and addresses_persona(text, besides_memory=True):  # "what do i call you?"
        return kind
    is_addressed = addresses_persona(text) or (by_subject and meaning.intent is not Intent.RECALL)
    is_of_memory = "remember" in words(text) and not addresses_persona(text, besides_memory=True)
    if not is_addressed or is_of_memory or _OF_THE_USER.search(text) or kind == "bond":
        return None
    if kind in {"favourite", "taste"} or (_OF_TASTE.search(text) and kind not in _TASTES):
        is_open = regex.search(r"\b(?:what|which|who|fav\w*)\b", text)
        return "favourite" if is_open else "taste"
    is_personal = by_subject or kind in _PERSONAL or regex.search(r"\b(?:your|ur)\b", text)
    if is_personal and (named := aspects_named(text)):
        return kind if named == [Aspect.FRIENDS] and kind == Aspect.PETS else named[0]
    if kind in _PERSONAL:
        return kind
    if _OF_THEIR_PAST.match(text):  # what it names may have pulled it towards another kind
        return "experience"
    return None if kind or "know" in words(text) else by_subject  # "do you know…" asks for a fact


def _outline(known: Sequence[Statement]) -> list[Statement]:
    """What to introduce oneself with: work, home and origin, and then the rest."""
    first = {Aspect.JOB, Aspect.HOME, Aspect.ORIGIN}
    return sorted(known, key=lambda each: not each.aspects & first)


def _people_named(question: Question, known: Sequence[Statement]) -> list[Statement]:
    asked = {word.removesuffix("'s") for word in words(question.text)}
    return [each for each in known if {*words(each.person)[-1:]} & asked]
