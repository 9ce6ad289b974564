"""Keeps something old that a provider refuses from getting every later turn refused."""

from companion.store.database import Database
from companion.store.queries import chats


class Refusals:
    """Tells, for one chat, when a refusal is more likely due to the earlier chat than the latest.

    A refused message is withheld from then on. So if the next is refused too, the cause may be
    further back, and the turn is asked again with no history and no memories.
    """

    def __init__(self, chat: int, database: Database) -> None:
        self._chat = chat
        self._run = database.run
        self._was_refused = False
        self.history_starts_at = 0  # the id of the oldest message that a prompt's history may hold

    async def load(self) -> None:
        self._was_refused, self.history_starts_at = await self._run(chats.refusals, self._chat)

    async def note_refusal(self) -> bool:
        """Returns whether to ask again without the earlier chat."""
        is_suspect = self._was_refused or self.history_starts_at > 0
        await self._store(True, self.history_starts_at)
        return is_suspect

    async def note_answer(self, history_starts_at: int = 0) -> None:
        """Name the first message of a prompt that was answered only without the earlier chat."""
        await self._store(False, history_starts_at or self.history_starts_at)

    async def _store(self, was_refused: bool, history_starts_at: int) -> None:
        if (was_refused, history_starts_at) != (self._was_refused, self.history_starts_at):
            await self._run(chats.set_refusals, self._chat, was_refused, history_starts_at)
            self._was_refused, self.history_starts_at = was_refused, history_starts_at
