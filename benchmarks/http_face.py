"""The HTTP face: its first bubble beside the window's, and many clients that hang up."""

import asyncio
import json
import multiprocessing
import os
import random
import statistics
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import aclosing, suppress

import aiohttp
import psutil

from benchmarks import screen
from benchmarks.common import fetch_models, messages_of, p95, report
from companion.app.app import App
from companion.app.launch import Launch
from companion.core.disk.paths import default_home
from companion.http_api.server import listening
from tests.support.http_client import Stream
from tests.support.provider import Provider

TOKEN = "for-the-benchmark"
HEADERS = {"Authorization": f"Bearer {TOKEN}"}
AT_ONCE, HANGS_UP = 20, 0.3
QUICK_RUN_SECONDS = 2.6  # a message that comes sooner gets no first reaction


def run(turns, requests):
    with Provider() as provider:
        os.environ |= {"COMPANION_CLOUD_URL": provider.url, "COMPANION_API_TOKEN": TOKEN}
        if turns:
            # In the app's process, the client would wait for the interpreter's lock.
            with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as client:
                client.submit(int).result()  # forks before there is a window
                screen.on_qt_loop(lambda: _first_bubbles(turns, client))
        if requests:
            asyncio.run(_crowd(requests))


async def _first_bubbles(turns, client):
    """Each text is sent both ways, first by each in turn, and nothing is drafted ahead."""
    in_window, over_http = [], []
    async with screen.window() as desk, listening(desk.window.app, 0, TOKEN) as url:
        await desk.window.app.change_settings({"pace": "instant", "always_available": True})

        async def type_it(text):
            desk.type(text)
            started, (_, first, *_) = await screen.enter(desk)
            in_window.append(screen.painted_after(started, first))

        async def post_it(text):
            over_http.append(await asyncio.wrap_future(client.submit(_request, url, text)))

        for number, text in enumerate(messages_of("followup")[:turns]):
            for send in (type_it, post_it) if number % 2 else (post_it, type_it):
                await asyncio.sleep(QUICK_RUN_SECONDS)
                await send(text)
    for name, measure in (("median", statistics.median), ("p95", p95)):
        report(f"Enter to the first bubble in the window, {name}", measure(in_window), "ms")
        report(f"Request to the first bubble over HTTP, {name}", measure(over_http), "ms")
    more = statistics.median(over_http) - statistics.median(in_window)
    report("HTTP beyond the window, median", more, "ms", at_most=20)


def _request(url, text):
    return asyncio.run(_first_bubble(url, text))


async def _first_bubble(url, text):
    async with aiohttp.ClientSession(url, headers=HEADERS) as session:
        started = time.perf_counter()
        stream = Stream(await session.post("/edge/message", json={"text": text}))
        await stream.until("bubble")
        waited = time.perf_counter() - started
        await stream.until("end")
    return waited * 1000


async def _crowd(requests):
    await fetch_models()
    default_home().settings.write_text('always_available = true\npace = "instant"')
    texts = [f"what do you make of number {number}?" for number in range(requests)]
    command = [sys.executable, "-m", "companion", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            url, process = json.loads(server.stdout.readline())["url"], psutil.Process(server.pid)
            rng, fifth, usage = random.Random(0), requests // 5, []
            for first in range(0, requests, fifth):
                waiting = iter(texts[first : first + fifth])
                await asyncio.gather(*(_client(url, waiting, rng) for _ in range(AT_ONCE)))
                await asyncio.sleep(2)
                usage.append(_usage(process))
                for name, value in usage[-1].items():
                    report(f"{name} after {min(first + fifth, requests)} messages", value)
        finally:
            server.terminate()
    for name in ("Handles", "Threads"):
        report(f"{name} gained after the first fifth", usage[-1][name] - usage[0][name], at_most=0)
    report("Memory gained after the first fifth", usage[-1]["MB"] - usage[0]["MB"], "MB")
    async with aclosing(await App.open(Launch())) as app:
        history = await app.history(app.friends[0].chat, None, 20 * requests)
    stored = Counter(message.text for message in history if message.is_user)
    report("Messages not stored exactly once", sum(stored[text] != 1 for text in texts), at_most=0)


async def _client(url, texts, rng):
    """Hangs up on some messages, before or after they are stored, and sends those again."""
    async with aiohttp.ClientSession(url, headers=HEADERS, raise_for_status=True) as session:
        for text in texts:
            route = rng.choice(["/orchestrator/message", "/edge/message"])
            for seconds in [rng.random() / 4] * (rng.random() < HANGS_UP) + [None]:
                with suppress(TimeoutError):
                    async with asyncio.timeout(seconds):
                        await (await session.post(route, json={"text": text, "id": text})).read()


def _usage(process):
    handles = process.num_handles() if psutil.WINDOWS else process.num_fds()
    megabytes = process.memory_info().rss / 1e6
    return {"MB": megabytes, "Handles": handles, "Threads": process.num_threads()}
