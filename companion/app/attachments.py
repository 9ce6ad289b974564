"""Pictures and voice notes, as a face handles them."""

from companion.conversation.services import Services
from companion.core.messages import Message
from companion.store import attachments


class Attachments:
    def __init__(self, services: Services) -> None:
        self._services = services

    async def content(self, message: Message) -> bytes | None:
        """None once it is forgotten."""
        return await self._services.database.run(attachments.content, message.id)

    async def thumbnail(self, message: Message) -> bytes | None:
        return await self._services.database.run(attachments.thumbnail, message.id)
