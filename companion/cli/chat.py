"""`companion chat`: holds the conversation in the terminal."""

import asyncio
import gc
import itertools
import sys
from argparse import Namespace
from contextlib import aclosing
from pathlib import Path

from companion.app.app import App
from companion.app.launch import Launch
from companion.cli.passphrase import TerminalPrompt
from companion.cli.remote_faces import remote_faces
from companion.cli.terminal import ProgressLines, input_lines, say, warn
from companion.core.domain.life import Mode
from companion.core.domain.messages import Face, Kind, Message, ReplyStatus
from companion.core.domain.status import Friend
from companion.core.errors import InputError
from companion.core.events import (
    EditableText,
    Event,
    ModelsProgressed,
    Offer,
    OfferMade,
    OfferWithdrawn,
    Posted,
    PresenceChanged,
    RemoteDeliveryFailed,
    SettingsWanted,
    Updated,
)

HELP = (
    "Type to chat. /1, /2 and so on press a button; /send FILE sends a picture or a recording; "
    "/offline and /online switch; /quit leaves."
)
HISTORY_SHOWN = 10


def run(arguments: Namespace) -> None:
    asyncio.run(
        _chat(Launch(offline=arguments.offline, ask_passphrase=TerminalPrompt()), arguments.persona)
    )


async def _chat(launch: Launch, persona: str | None) -> None:
    async with aclosing(await App.open(launch)) as app:
        friend = await app.personas.named(persona) if persona else app.friends[0]
        await TerminalChat(app, friend).run()


class TerminalChat:
    """Prints one chat's messages and offers, and acts on each line that is typed."""

    def __init__(self, app: App, friend: Friend) -> None:
        self._app = app
        self._friend = friend
        self._draft: EditableText | None = None
        self._progress = ProgressLines()
        self._buttons: dict[str, tuple[Offer, int]] = {}
        self._unheard: set[int] = set()  # voice notes that are not yet transcribed

    async def run(self) -> None:
        app = self._app
        warn(f"{self._friend.name} (AI). {HELP}")
        for message in await app.history(self._friend.chat, None, HISTORY_SHOWN):
            self._show_message(message)
        for offer in app.offers.standing(self._friend.chat):
            self._on_event(OfferMade(offer))
        app.events.listen(self._on_event)
        start_remote_faces = remote_faces(app)
        await app.warm_up()
        await app.start()
        gc.freeze()  # a full collection of all that was imported would stall the chat
        start_remote_faces()
        async for line in input_lines():
            if line.strip().lower() == "/quit":
                break
            try:
                await self._handle_line(line)
            except InputError as error:
                warn(str(error))
        await app.finish()

    async def _handle_line(self, line: str) -> None:
        app, chat = self._app, self._friend.chat
        match command := line.strip().lower():
            case "":
                pass
            case "/offline" | "/online":
                await app.change_settings({"offline": command == "/offline"})
                say(f"· Offline mode is {'on' if app.settings.offline else 'off'}.")
            case "/wake":
                await app.wake(chat)
            case _ if command.startswith("/send "):
                path = Path(line.strip()[len("/send ") :].strip(" \"'")).expanduser()
                await app.send(chat, "", attachment=await app.attachments.read(path))
            case _ if command.startswith("/edit ") and self._draft:
                self._draft.text = line.strip()[len("/edit ") :]
                say(f"· The reply now reads: {self._draft.text}")
            case _ if command.startswith("/") and command[1:].isdecimal():
                if command not in self._buttons:
                    raise InputError("There is no such button to press.")
                await app.offers.press(*self._buttons[command])
            case _:
                await app.send(chat, line)

    def _on_event(self, event: Event) -> None:
        match event:
            case Posted(message) if message.kind is Kind.REMINDER or (
                message.kind is not Kind.USER and message.chat == self._friend.chat
            ):
                self._show_message(message)
                _ring_for(message)
            case RemoteDeliveryFailed(message):
                _ring_for(message)
            case Posted(message) if message.chat == self._friend.chat:
                if message.status is ReplyStatus.UNHEARD:
                    self._unheard.add(message.id)
                elif message.face is not Face.DESK:
                    self._show_message(message)
            case Updated(message) if message.id in self._unheard and message.text:
                self._unheard.remove(message.id)
                self._show_message(message)
            case OfferMade(offer) if offer.chat in {self._friend.chat, None}:
                buttons = [self._add_button(offer, index) for index in range(len(offer.actions))]
                self._draft = offer.draft or self._draft
                draft = f"\n{offer.draft.text}\n[/edit NEW TEXT]" if offer.draft else ""
                say(" ".join(filter(None, ["·", offer.text, draft, *buttons])))
            case OfferWithdrawn(offer):
                self._buttons = {key: b for key, b in self._buttons.items() if b[0] is not offer}
            case PresenceChanged(self._friend.chat, presence) if presence.mode is not Mode.ONLINE:
                warn(f"· {self._friend.name} is {presence.reason}. /wake gets an answer now.")
            case SettingsWanted():
                say(f"· Settings are in the window, and in {self._app.home.settings}")
            case ModelsProgressed(step, fraction) if fraction is not None:
                self._progress(step, fraction)

    def _add_button(self, offer: Offer, index: int) -> str:
        """Gives an offer's action the lowest free number, and returns its label.

        Open offers never share a number, so an answer to one cannot accept another.
        """
        keys = (f"/{number}" for number in itertools.count(1))
        key = next(key for key in keys if key not in self._buttons)
        self._buttons[key] = (offer, index)
        return f"[{key} {offer.actions[index].label}]"

    def _show_message(self, message: Message) -> None:
        speaker = "You" if message.kind is Kind.USER else self._app.speaker_of(message).name
        say(f"{speaker}: {message.spelt_out}" if message.form.is_bubble else f"· {message.text}")


def _ring_for(message: Message) -> None:
    if message.kind is Kind.REMINDER and message.face is Face.DESK and sys.stderr.isatty():
        warn("\a")
