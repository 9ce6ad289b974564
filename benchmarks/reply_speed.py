"""How soon the local reply model's first bubble comes in the window, beside two baselines."""

import asyncio
import time
from contextlib import asynccontextmanager
from statistics import median

import psutil

from benchmarks import screen
from benchmarks.common import heldout, messages_of, p95, report
from benchmarks.reflex import SECONDS_A_KEY, SECONDS_BEFORE_ENTER
from benchmarks.replies import turn_on_replies
from benchmarks.reply_baselines import through_chat_api, through_server
from companion.conversation.turn.gate import QUICK_RUN
from companion.core.domain.messages import Kind
from companion.core.events import TraceStep
from companion.local.llama import ReplyClient
from companion.local.replies.protocol import WriteLine, WriteText

TIMED = 10  # turns, for each figure
LATE_TURN, REFILLED_FOR = 200, 30
LOADS_WITHIN = 6  # seconds. Loading cannot be interrupted, and is no reply
EVERYDAY = [text for text in messages_of("everyday") if 25 < len(text) < 70]
FILLER = messages_of("statements") * 2


def run(server, long_chat):
    if long_chat:
        screen.on_qt_loop(_long_chat)
        return
    path, typed, pasted = screen.on_qt_loop(_in_the_window)
    prompts = [prompt for prompt, _ in typed + pasted]
    for name, turns in (("Typed", typed), ("Pasted", pasted)):
        ours = median(ms for _, ms in turns)
        report(f"{name}: Enter to the first burst bubble, median of {len(turns)}", ours, "ms")
    baselines = {"The chat API": through_chat_api(path, prompts)}
    if server:
        baselines["llama-server"] = through_server(server, path, prompts)
    for name, turns, part, target in (
        ("Typed", typed, slice(len(typed)), 0.5),
        ("Pasted", pasted, slice(len(typed), None), 1.1),
    ):
        ours = median(ms for _, ms in turns)
        for baseline, times in baselines.items():
            report(f"{name}: {baseline}, on the same prompts", median(times[part]), "ms")
        faster = min(median(times[part]) for times in baselines.values())
        report("  Ours ÷ the faster", ours / faster, at_most=target)


class Session:
    """A chat in the window, with a note of each line that the model was asked for."""

    def __init__(self, desk):
        self.desk, self.app, self.chat = desk, desk.window.app, desk.controller.friend.chat
        self.asked, self.ended_at, self.reflex_times = [], [], []
        exchange = ReplyClient._exchange

        def noting(client, request):
            self.asked += [request.prompt] * isinstance(request, WriteLine | WriteText)
            try:
                return exchange(client, request)
            finally:
                self.ended_at.append(time.perf_counter())

        ReplyClient._exchange = noting
        self.app.events.listen(self._note)

    async def fill(self, texts):
        """Plays turns with the reflex alone, which is quick, and has the model read them."""
        await self.app.change_settings({"local_replies": False})
        for text in texts:
            await self.app.send(self.chat, text)
            await self.app.finish()
        await turn_on_replies(self)

    async def timed(self, texts, *, is_typed=False):
        """The prompt and the milliseconds of each turn that the model answered."""
        turns = []
        for text in texts:
            await asyncio.sleep(QUICK_RUN.total_seconds())
            await self.app._parts.shared.reader.finish()
            for key in text if is_typed else [text]:
                await asyncio.sleep(SECONDS_A_KEY * is_typed)
                self.desk.type(key)
            await asyncio.sleep(SECONDS_BEFORE_ENTER * is_typed)
            seen = len(self.asked)
            started, shown = await screen.enter(self.desk)
            bubbles = [each for each in shown if each.kind is Kind.BURST and not each.media]
            if bubbles and len(self.asked) > seen:
                turns.append((self.asked[seen], screen.painted_after(started, bubbles[0])))
        return turns

    async def interrupting(self, texts):
        """Sends each text into the answer before it. Returns the reflex's and the stops' times."""
        seen, stops = len(self.reflex_times), []
        for text in texts:
            is_busy = self.app._friends[self.chat]._parts.turns.is_running
            started = time.perf_counter()
            await self.app.send(self.chat, text)
            await asyncio.sleep(QUICK_RUN.total_seconds() + 0.1)
            stops += [(at - started) * 1000 for at in self.ended_at if at > started][:is_busy]
        await self.app.finish()
        return self.reflex_times[seen:], stops

    def _note(self, event):
        if isinstance(event, TraceStep) and event.name == "reflex.written":
            self.reflex_times.append(event.data["ms"])


@asynccontextmanager
async def _session():
    async with screen.window() as desk:
        chat = Session(desk)
        await chat.app.change_settings({"pace": "instant", "always_available": True})
        yield chat


async def _in_the_window():
    life = [row for row in heldout("reply-questions") if row["life"] == "1"]
    told, asked = ([r["message"] for r in life if r["kind"] == k] for k in ("earlier", "fact"))
    rushed = EVERYDAY[2::3][:TIMED]
    async with _session() as chat:
        alone, _ = await chat.interrupting(rushed)
        unloaded = _megabytes()
        await chat.fill([*told, *FILLER[:REFILLED_FOR]])
        typed = await chat.timed(asked[:5] + EVERYDAY[-3:], is_typed=True)
        pasted = await chat.timed(asked[5:10] + EVERYDAY[-6:-3])
        loaded = _megabytes()
        chat.app._parts.shared.reader.forget()  # so that it is at work throughout
        chat.app.attend_to(chat.chat)
        await asyncio.sleep(LOADS_WITHIN)
        await chat.app.send(chat.chat, EVERYDAY[0])
        await asyncio.sleep(QUICK_RUN.total_seconds() + 0.1)
        beside, stops = await chat.interrupting(rushed)
        chat.app._parts.shared.reader.forget()
        await asyncio.sleep(2)
        report("The reflex alone, median", median(alone), "ms")
        report("  With the reply model at work ÷ that", median(beside) / median(alone), at_most=1.3)
        report("A new message to the old reply stopped, p95", p95(stops), "ms", at_most=300)
        report("Memory, all processes: reflex-only", unloaded, "MB")
        report("  Loaded", loaded, "MB", at_most=3200)
        report("  Unloaded again", _megabytes(), "MB")
        return chat.app._parts.local_replies.path, typed, pasted


async def _long_chat():
    async with _session() as chat:
        await chat.fill([])
        early = await chat.timed(EVERYDAY[::3][:TIMED])
        await chat.fill(FILLER[: LATE_TURN - TIMED - REFILLED_FOR])
        await chat.fill(FILLER[-REFILLED_FOR:])  # a full prompt is the slowest
        late = await chat.timed(EVERYDAY[1::3][:TIMED])
    first, last = (p95([ms for _, ms in turns]) for turns in (early, late))
    report("Pasted, early in the chat, p95", first, "ms")
    report(f"  Around turn {LATE_TURN} ÷ that", last / first, at_most=1.3)


def _megabytes():
    app = psutil.Process()
    return sum(each.memory_info().rss for each in [app, *app.children(recursive=True)]) / 1e6
