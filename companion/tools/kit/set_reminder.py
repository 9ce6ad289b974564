"""Sets a reminder that the user asked for in words that the app could not read by itself."""

from companion.core.reading import Topic
from companion.tools.bench import Bench
from companion.tools.kit import offer_reminder
from companion.tools.reminders import planned
from companion.tools.reminders.book import describe
from companion.tools.tool import Arguments, Result, Tool


async def run(bench: Bench, arguments: Arguments) -> Result:
    asked, due = bench.asked, planned.due_in(bench, arguments)
    added = await bench.box.reminders.add(
        asked.chat, arguments["what"], due, asked.privacy, asked.id
    )
    return Result((f"set: {describe(added.what, added.due, bench.now)}",))


TOOL = Tool(
    "set_reminder",
    "Sets a reminder or an alarm that they have just asked for, when its time is clear.",
    planned.ARGUMENTS,
    run,
    Topic.REMINDER,
    with_a_click=offer_reminder.TOOL,
)
