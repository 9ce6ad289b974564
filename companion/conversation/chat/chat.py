"""One chat, and the only way to post to it."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from sqlmodel import Session

from companion.conversation.chat.character import Character
from companion.conversation.chat.faces import FaceRouter
from companion.conversation.chat.history import History
from companion.conversation.chat.lock import WriteLock
from companion.conversation.chat.offers import ChatOffers
from companion.conversation.chat.presence import ChatPresence
from companion.conversation.chat.recent_rings import RecentRings
from companion.conversation.chat.roster import Roster
from companion.core.config.settings import GetSettings
from companion.core.domain.classification import ENGLISH
from companion.core.domain.media import Attachment
from companion.core.domain.memories import Participants
from companion.core.domain.messages import Envelope, Face, Form, Kind, Message, Privacy
from companion.core.domain.relationship import Relationship
from companion.core.domain.why import Author, Why
from companion.core.events import Events, Posted
from companion.core.language.boundaries import Boundaries, line_checksum
from companion.core.offers import Offers
from companion.core.runtime.clock import Clock
from companion.memory.boundaries import read_boundaries, with_names
from companion.memory.memory import Memory
from companion.memory.relationship import stage_after
from companion.persona.passport import Passport
from companion.store.database import Database
from companion.store.queries import alternatives, chats, facts, messages, nights

_UNSTYLED = {Author.PREPARED, Author.REFLEX_MODEL, Author.MEMORY}  # which write in lowercase
_IN_CHARACTER = {Kind.REFLEX, Kind.BURST, Kind.PING}


class Chat:
    """Joins a chat's roster, history, presence and offers, and posts its messages."""

    def __init__(
        self,
        chat_id: int,
        roster: Roster,
        *,
        database: Database,
        clock: Clock,
        events: Events,
        settings: GetSettings,
        offers: Offers,
        memory: Memory,
        faces: FaceRouter,
        privacy_now: Callable[[], Privacy],
    ) -> None:
        self.id = chat_id
        self.roster = roster
        self.write_lock = WriteLock()
        self.history = History(chat_id, self.write_lock, database, events, memory)
        self.presence = ChatPresence(chat_id, roster, clock, events, settings)
        self.offers = ChatOffers(chat_id, offers)
        self.recent_rings = RecentRings(clock)
        self.boundaries = Boundaries()
        self.active_at = clock.now()  # of the last line or keystroke
        self._run = database.run
        self._clock = clock
        self._events = events
        self._settings = settings
        self._idle_gate = memory.idle_gate
        self._faces = faces
        self._privacy_now = privacy_now
        self._rejected: frozenset[int] = frozenset()  # checksums of reactions that were off
        self._name_in_log = ""  # what an imported log called the user

    async def load(self) -> None:
        """Replaces every copy that it holds from the database. Call it after an erasure too."""
        if newest := await self.history.load():  # whose time is ahead of a clock that was set back
            self.active_at = min(newest.at, self._clock.now())
        self._name_in_log = await self._run(chats.user_name, self.id)
        await self.load_boundaries()

    async def load_boundaries(self) -> None:
        """In a group, those set with its members hold too. They filter, and reach no prompt."""
        ids = (self.id, *(member.chat for member in self.roster.members))
        stored = [fact for each in ids for fact in await self._run(facts.boundaries, each)]
        self._rejected = await self._run(alternatives.rejected, ids)
        boundaries = read_boundaries(fact.text for fact in stored)
        if boundaries.subjects:
            people = [fact for each in ids for fact in await self._run(facts.about_others, each)]
            boundaries = with_names(boundaries, people)
        self.boundaries = replace(boundaries, lines=self._rejected)

    def turn_down(self, lines: Iterable[str]) -> None:
        """Rules out the lines of earlier answers, until the next message or the next call."""
        ruled_out = self._rejected.union(map(line_checksum, lines))
        self.boundaries = replace(self.boundaries, lines=ruled_out)

    @property
    def name(self) -> str:
        return self.roster.name

    @property
    def is_group(self) -> bool:
        return bool(self.roster.members)

    @property
    def character(self) -> Character:
        return self.roster.character

    @property
    def passport(self) -> Passport:
        return self.character.passport

    @property
    def participants(self) -> Participants:
        return Participants(self.id, self.name, (self._settings().name, self._name_in_log))

    async def relationship(self) -> Relationship:
        days = await self._run(nights.count, self.id)
        return Relationship(stage_after(days), days, self.history.habits)

    def privacy(self, *sources: Privacy) -> Privacy:
        """The level for a line that is said now, and that draws on text of these levels."""
        return Privacy.strictest([self._privacy_now(), *sources])

    def note_activity(self) -> None:
        """Keeps pings and background work out of the way for a while."""
        self.active_at = self._clock.now()
        self._idle_gate.disturb()

    def line(self, situation: str, language: str = ENGLISH) -> str:
        """A prepared line that crosses no boundary and does not repeat the reflex."""
        allows, reflex = self.boundaries.allows, self.history.reflex_just_sent.lower()
        return self.character.repertoire.line(
            situation, lambda line: allows(line) and line != reflex, language
        )

    async def post(
        self,
        kind: Kind,
        text: str,
        privacy: Privacy,
        form: Form = Form.PLAIN,
        why: Why | None = None,
        reply_to: Message | None = None,
        alongside: Callable[[Session], object] = lambda session: None,
        attachment: Attachment | None = None,
        face: Face | None = None,
        envelope: Envelope | None = None,
    ) -> Message:
        """Stores a message, and announces it to the faces.

        `alongside` runs in the same transaction. With no `face`, the message follows the user.
        """
        if kind in _IN_CHARACTER and (why or Why()).author in _UNSTYLED:
            text = self.character.styled(text)

        def store(session: Session) -> Message:
            alongside(session)
            if kind is Kind.USER:
                alternatives.drop(session, self.id)
            return messages.add(
                session,
                self.id,
                now,
                kind,
                form,
                privacy,
                text,
                why,
                speaker=speaker,
                reply_to=reply_to.id if reply_to else None,
                attachment=attachment,
                face=face or choose_face(session),
                envelope=envelope,
            )

        async with self.write_lock:
            now, choose_face = self._clock.now(), self._faces.chooser(self.id, kind, privacy)
            speaker = "" if kind is Kind.USER else self.roster.speaker
            message = await self.history.add(store)
            self.note_activity()
            if kind is Kind.USER:
                self.turn_down(())
            else:
                self.presence.show_typing(False)
            self._events.emit(Posted(message))
        return message
