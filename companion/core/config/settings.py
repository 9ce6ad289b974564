"""The settings, and the TOML file that holds them."""

import difflib
import re
import tomllib
from collections.abc import Callable, Mapping
from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from companion.core.config.providers import PROVIDERS
from companion.core.disk.files import check_type, read_text, replace_file
from companion.core.disk.paths import ASSETS
from companion.core.errors import InputError
from companion.core.language.hours import Hours, read_hours
from companion.core.language.parsing import excerpt, filled_lines

MAX_BYTES = 100_000
LONGEST_NAME = 60
LONGEST_LOCAL_DEADLINE = 30
MAX_TOKENS_A_DAY = 1_000_000_000
HIGHEST_PRICE = 10_000
HIGHEST_PORT = 65_535

# "C:\temp\new" is valid TOML, with a tab and a line break in it.
_WINDOWS_PATH = re.compile(r'[^#=]*=\s*"[A-Za-z]:(?:[^"\\]|\\\\)*\\(?!\\)')
_BACKSLASHES = (
    "between double quotes, a backslash begins a special character. "
    "Write the value in single quotes, as in 'C:\\models\\tiny.gguf', or double each backslash."
)


class Pace(StrEnum):
    """How long a persona takes over typing each bubble."""

    SNAPPY = auto()
    NATURAL = auto()
    INSTANT = auto()


class Theme(StrEnum):
    """The window's colour scheme."""

    SYSTEM = auto()
    LIGHT = auto()
    DARK = auto()


class Pings(StrEnum):
    """How often personas may write first."""

    OFF = auto()
    RARE = auto()
    NORMAL = auto()
    OFTEN = auto()


class Notifications(StrEnum):
    """What a desktop notification shows of a new message."""

    PREVIEW = auto()
    HIDDEN = auto()
    OFF = auto()


class VoiceReplies(StrEnum):
    """When a persona answers with a voice note. `MATCHING` is when the user sent one."""

    OFF = auto()
    MATCHING = auto()
    ALWAYS = auto()


class Settings(msgspec.Struct, frozen=True):
    """Every setting, with its default. `assets/settings.toml` explains each."""

    name: Annotated[str, Meta(max_length=LONGEST_NAME)] = ""
    pace: Pace = Pace.SNAPPY
    theme: Theme = Theme.SYSTEM
    region: Annotated[str, Meta(pattern="^([A-Za-z]{2})?$")] = ""
    offline: bool = False
    provider: str = ""
    model: str = ""
    base_url: str = ""
    daily_token_budget: Annotated[int, Meta(ge=0, le=MAX_TOKENS_A_DAY)] = 500_000
    input_price: Annotated[float, Meta(ge=0, le=HIGHEST_PRICE)] = 0.3
    output_price: Annotated[float, Meta(ge=0, le=HIGHEST_PRICE)] = 2
    cloud_deadline: Annotated[float, Meta(gt=0, le=600)] = 20
    tool_deadline: Annotated[float, Meta(gt=0, le=600)] = 8
    local_replies: bool = False
    reply_model: str = ""
    local_model: str = ""
    local_deadline: Annotated[float, Meta(gt=0, le=LONGEST_LOCAL_DEADLINE)] = 0.8
    always_available: bool = False
    pings: Pings = Pings.NORMAL
    quiet_hours: str = "22:00-08:00"
    notifications: Notifications = Notifications.PREVIEW
    voice_replies: VoiceReplies = VoiceReplies.MATCHING
    stickers: bool = True
    share_facts: bool = False
    text_size: Annotated[int, Meta(ge=80, le=200)] = 100
    reduce_motion: bool = False
    recent_emoji: str = ""
    keep_in_tray: bool = True
    http_api: bool = False
    http_port: Annotated[int, Meta(ge=0, le=HIGHEST_PORT)] = 8737
    remember_passphrase: bool = False
    lock_after: Annotated[int, Meta(ge=0, le=24 * 60)] = 15
    onboarded: bool = False
    reply_model_offered: bool = False

    @property
    def quiet(self) -> Hours:
        """The quiet hours, parsed. They are empty if none are set."""
        return read_hours(self.quiet_hours) if self.quiet_hours.strip() else Hours(0, 0)


_CHOICES = {
    "pace": [*Pace],
    "theme": [*Theme],
    "provider": ["", *PROVIDERS],
    "pings": [*Pings],
    "notifications": [*Notifications],
    "voice_replies": [*VoiceReplies],
}
# These tell of the user, so a locked home keeps them in its database. Each is empty by default.
PERSONAL = ("name", "region", "recent_emoji")


# Returns the settings in force, which the user can change at any time.
GetSettings = Callable[[], Settings]


def changed(settings: Settings, changes: Mapping[str, Any]) -> Settings:
    """A copy of the settings with those changes. Raises `InputError` for a bad name or value."""
    values = msgspec.structs.asdict(settings)
    for written, value in changes.items():
        key = normalized_key(written)
        if key not in values:
            hint = "".join(
                f' Did you mean "{k}"?' for k in difflib.get_close_matches(key, values, 1)
            )
            raise InputError(f'There is no setting "{excerpt(written)}".{hint}')
        values[key] = _checked_choice(key, value) if key in _CHOICES else value
    try:
        new = msgspec.convert(values, Settings, strict=False)
        return msgspec.structs.replace(new, quiet_hours=str(new.quiet) if new.quiet.spans else "")
    except InputError as error:
        raise InputError(f'The setting "quiet_hours" is wrong: {error}.') from error
    except msgspec.ValidationError as error:
        cause, _, key = str(error).partition(" - at `$.")
        raise InputError(f'The setting "{key.rstrip("`")}" is wrong: {cause}.') from error


def load_settings(path: Path) -> Settings:
    _, values = _read(path)
    try:
        return changed(Settings(), values)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def save_settings(path: Path, settings: Settings, keys: list[str]) -> None:
    """Writes only those keys to the file, so that the user's comments and other edits stay."""
    values = msgspec.to_builtins(settings)
    replace_file(path, text_with(path, {key: values[key] for key in map(normalized_key, keys)}))


def text_with(path: Path, values: Mapping[str, Any]) -> str:
    """The text of a settings file, with those values in place of its own."""
    import tomlkit  # slow to import, and the window reads the settings before it paints

    document = tomlkit.parse(_read(path)[0])
    as_written = {normalized_key(key): key for key in document}
    for key, value in values.items():
        document[as_written.get(key, key)] = value
    return tomlkit.dumps(document)


def parse_toml(text: str, path: Path | str) -> dict[str, Any]:
    """Parses the text of a settings file. `path` is for errors."""
    lines = dict(filled_lines(text))
    for number, line in lines.items():
        if _WINDOWS_PATH.match(line):
            raise InputError(f"{path}, line {number}: {_BACKSLASHES}")
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        check_type(path, text, "a settings file")
        place = re.search(r"at line (\d+)", str(error))
        number = int(place[1]) if place else max(lines, default=0)
        if re.search(r'"[^"]*\\', lines.get(number, "")):
            raise InputError(f"{path}, line {number}: {_BACKSLASHES}") from error
        raise InputError(f"{path} is not valid TOML: {error}. Mend it, or delete it.") from error


def _read(path: Path) -> tuple[str, dict[str, Any]]:
    text = read_text(path if path.exists() else ASSETS / "settings.toml", MAX_BYTES)
    return text, parse_toml(text, path)


def normalized_key(key: str) -> str:
    return key.strip().lower().replace("-", "_")


def _checked_choice(key: str, value: object) -> str:
    choice = "off" if value is False else str(value).strip().lower().replace(" ", "-")
    if choice not in _CHOICES[key]:
        choices = ", ".join(filter(None, _CHOICES[key]))
        raise InputError(
            f'The setting "{key}" cannot be "{excerpt(value)}". Choose from: {choices}.'
        )
    return choice
