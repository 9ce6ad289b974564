"""More of one mail. It stays unread."""

from companion.core.mail import Mail
from companion.core.reading import Topic
from companion.core.threads import off_thread
from companion.tools.bench import Bench
from companion.tools.mail import telling
from companion.tools.tool import Arguments, Result, Tool

LONGEST_SAID = 1500


async def run(bench: Bench, arguments: Arguments) -> Result:
    found = bench.thing(arguments["mail"], Mail)
    async with bench.patience(bench.account(found.account)):
        mail = await off_thread((await bench.mailbox(found.account)).read, found)
        return Result(
            (telling.say_mail(bench, mail, LONGEST_SAID),), telling.fields_of(bench, mail)
        )
    return Result(("i couldn't open that mail",))


TOOL = Tool(
    "read_mail",
    "The rest of a mail that you have found, if its text was cut and you need more.",
    {"mail": "#1"},
    run,
    Topic.MAIL,
    by_handle=True,
)
