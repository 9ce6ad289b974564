"""Checks each part that Companion depends on."""

from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from typing import Literal, NamedTuple

from companion.app import model_loading
from companion.app.app import App, Launch
from companion.app.pairing import Pairing
from companion.cloud.keys import KeyringError, check_keyring
from companion.core.errors import CompanionError, HomeInUseError, LockedError
from companion.core.pairing import Standing
from companion.core.system import display_problem
from companion.local.catalogue import load_catalogue


class Finding(NamedTuple):
    part: str
    verdict: Literal["ok", "note", "broken"]  # a note limits the app without breaking it
    text: str


async def examine(launch: Launch) -> AsyncIterator[Finding]:
    yield await _models(launch)
    try:
        yield Finding("keyring", "ok", await check_keyring())
    except KeyringError as error:
        yield Finding("keyring", "note", str(error))
    problem = display_problem()
    yield Finding("display", "note" if problem else "ok", problem or "A window can open.")
    try:
        async with aclosing(_home(launch)) as findings:
            async for finding in findings:
                yield finding
    except CompanionError as error:
        is_shut = isinstance(error, HomeInUseError | LockedError)
        yield Finding("database", "note" if is_shut else "broken", f"{error}")
        yield Finding("provider", "note", "It cannot be checked until the home opens.")


async def _models(launch: Launch) -> Finding:
    catalogue = load_catalogue(launch.models)
    if catalogue.broken():
        text = f"Missing or damaged in {launch.models}. Run: companion setup"
        return Finding("models", "broken", text)
    try:
        await (await model_loading.start_built_in_writer(catalogue)).llama.close()
    except CompanionError:
        return Finding("models", "broken", "llama.cpp does not start. Install Companion again.")
    return Finding("models", "ok", f"Verified and run, in {launch.models}")


async def _home(launch: Launch) -> AsyncGenerator[Finding]:
    async with aclosing(await App.open(launch)) as app:
        await app.backups.check()
        yield Finding("database", "ok", str(launch.home.database))
        yield await _provider(app)
        if app.pairing.standing is not Standing.OFF:
            yield await _telegram(app.pairing)


async def _provider(app: App) -> Finding:
    status = app.status
    if app.settings.offline:
        return Finding("provider", "note", "Offline mode is on, so none was contacted.")
    if not (status.provider or app.settings.provider):
        return Finding("provider", "note", "None yet. Connect one in the window's Settings.")
    try:
        await app.test_provider({"provider": ""} if status.is_from_environment else {})
    except CompanionError as error:
        return Finding("provider", "broken", str(error))
    return Finding("provider", "ok", f"{status.provider} answered.")


async def _telegram(pairing: Pairing) -> Finding:
    """It makes no connection: a poll would take the messages that wait."""
    if not pairing.owner:
        return Finding("telegram", "note", "No phone is paired. Do that in the window's Settings.")
    if pairing.standing is Standing.OFFLINE or not await pairing.token():
        return Finding("telegram", "note", pairing.standing.value)
    return Finding("telegram", "ok", f"@{pairing.bot_name} is paired with {pairing.owner_name}.")
