"""`companion serve`: runs the app with no window, for the HTTP face and Telegram."""

import asyncio
import gc
import signal
from argparse import Namespace
from contextlib import aclosing, suppress

from companion.app.app import App
from companion.app.http.access import ApiToken
from companion.app.launch import Launch
from companion.cli.passphrase import TerminalPrompt
from companion.cli.terminal import ProgressLines, print_json, warn
from companion.core.config.settings import HIGHEST_PORT
from companion.core.errors import InputError
from companion.core.events import Event, ModelsProgressed, OfferMade
from companion.core.language.text import without_controls
from companion.http_api.server import listening
from companion.telegram.bridge import Bridge

OFFLINE = "Offline mode is on, and it stops the HTTP face. Turn it off first."


def run(arguments: Namespace) -> None:
    launch = Launch(offline=arguments.offline, ask_passphrase=TerminalPrompt())
    if arguments.show_token:  # without opening the home, which a running server holds
        print_json({"token": asyncio.run(ApiToken(launch.home).get_lasting())})
    elif not 0 <= (arguments.port or 0) <= HIGHEST_PORT:
        raise InputError(f"A port is a number from 0 to {HIGHEST_PORT}.")
    else:
        asyncio.run(_serve_until_terminated(launch, arguments.port))


async def _serve_until_terminated(launch: Launch, port: int | None) -> None:
    loop, serving = asyncio.get_running_loop(), asyncio.create_task(_serve(launch, port))
    # The loop's own handlers do not exist on Windows.
    signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(serving.cancel))
    with suppress(asyncio.CancelledError):  # by that signal, or by Ctrl+C
        await serving


async def _serve(launch: Launch, port: int | None) -> None:
    async with aclosing(await App.open(launch)) as app:
        if app.settings.offline:
            raise InputError(OFFLINE)
        token = await app.http_access.token.get_lasting()
        _print_notices(app)
        bridge = Bridge(app)
        await app.warm_up()
        await app.start()
        gc.freeze()  # a full collection of all that was imported would stall the chat
        async with listening(app, app.settings.http_port if port is None else port, token) as url:
            bridge.start()
            print_json({"url": url})
            await asyncio.Future()


def _print_notices(app: App) -> None:
    """Prints progress, and the problems that the window would show in every chat."""
    progress = ProgressLines()

    def show(event: Event) -> None:
        match event:
            case OfferMade(offer) if offer.chat is None and offer.text:
                warn(without_controls(offer.text))
            case ModelsProgressed(step, fraction) if fraction is not None:
                progress(step, fraction)

    for offer in app.offers.standing(app.friends[0].chat):
        show(OfferMade(offer))
    app.events.listen(show)
