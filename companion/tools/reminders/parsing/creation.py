"""Reads requests for a new reminder, alarm or timer."""

from dataclasses import replace
from datetime import datetime
from itertools import chain, islice

import regex

from companion.core.language.dates import spell_day
from companion.core.language.text import EMOJI
from companion.core.language.times.prose import find_dates
from companion.core.language.times.tokens import tokenize
from companion.core.language.times.zones import ZONE, city_of
from companion.core.runtime.clock import local
from companion.tools.reminders.parsing.clauses import Clauses, read_clauses
from companion.tools.reminders.parsing.event_times import read_with_event, spec_of, split_time
from companion.tools.reminders.parsing.follow_ups import split_correction
from companion.tools.reminders.parsing.politeness import PLEASE, caseless, plain, without_closing
from companion.tools.reminders.parsing.requests import SetReminder
from companion.tools.reminders.parsing.triggers import Trigger, find_triggers
from companion.tools.reminders.timing.reader import Timing, read_timing
from companion.tools.reminders.timing.resolver import TimeContext

MAX_TRIGGERS = 6  # that are tried in one message


_CLOCK_EMOJI = regex.compile("[⏰⏲⏱]")
_ASKS_TO_RECALL = caseless(
    r"\W*(?:again\W+)?(?:wh(?:at|y|o|ere|ich|ether)|how|if(?! you (?:would"
    r"|could|can|don))|wat|when(?! (?:it'?s|it is|i'?m|there"
    r"|(?:i|we) (?:get|arrive|leave|wake|finish|reach|am)|it \w+s|.*\b(?:up|done|over))\b)"
    r"|(?:to )?never|not to ever)(?:'?s)?\b"
)
_CHATTY = caseless(
    r"\W*(?:of|your?|ur|my|his|her|their|the(?!.* (?:before|after)\b)|is|was|are|did|again$|not to"
    r"|so much|a (?:lot|bit|little) (?:of|about))\b"
)
_STORY = caseless(
    r"\b(?:slept|overslept|went|didn'?t|did|was|were|woke|forgot|rang|never|yesterday|last night"
    r"|but|still|goes|going off|keeps?|is|are|it'?s|has|broke\w*|sucks?|should|won'?t|isn'?t)\b"
)
_MAY_BE_A_REMARK = caseless(  # "daily reminder that owls can't move their eyes"
    r"\W*(?:just )?(?:an? |your )?(?:daily|weekly|friendly|gentle) reminder that\b\D*"
)
_GRUMBLE = caseless(
    r"\b(?:u+gh+|lol|lmao|fml|kill me|hate|sigh|sadly|so|but|and|why|which"
    r"|again|night)\b|:\(|[😩😭😫🙄]"
)
_LEAD = caseless(
    rf"^(?:[\s,.:;!?–—-]|(?:{PLEASE}|again|for me|later(?= to|$)|then(?= to|$))\b)*+"
    r"(?:(?:to|2(?= [a-z]+(?<!s)\b)|that|regarding|about|abt|of|for|re"
    r"|called|named|label+ed|saying)\b[ :]*)?"
)
_LABELLED = caseless(r"\W*(?:$|(?:to|for|about|that|so|called|named|label+ed|saying)\b)")
_WHEN_IT_IS = caseless(
    r"\b(?:when|once) it(?:'?s| is| gets to| hits| turns)(?: been)? (?=\d|half|quarter|noon|midn)"
    r"|\b(?:when|once) ((?:\S+ ){1,4}?(?:min|hour|hr|sec)\w*) (?:is|are|has"
    r"|have) (?:up|passed|gone)"
)
_SAYS_NOTHING = caseless(
    r"^ (?:of|about|to do) (?:something|smth|sth)\b(?! \w)"
    r"| or (?:else )?(?:my )?\w+(?:'ll|'m| will)\b.*| or (?:else )?(?:ill|im)\b.*"
    r"| starting this week\b|(?<=^ then) (?:i|im|ill|so)\b.*"
)
NO_OBJECT = caseless(
    r"(?:\w+ ){1,2}(?:it|them|her|him|one|some)(?: (?:up|out|in|on|off|back|over))?"
)
_A_VERB_ALONE = caseless(r"\W*to \w+(?: (?:up|out|in|off|back|around|ready))?\W*")
_NO_TASK = caseless(
    r"(?:(?:it|that|this|then|them|those|these|when|too|also|as well|do|actually|though|tho|one"
    r"|again|at|on|for|right|exactly|times?|days?|the start|i guess|i think)(?: |$))*"
)
_THEIR_TIME = caseless(r"\b(?:his|her|their) time\b")
_SOMEONES_TIME = caseless(r"(?<=(?:\d|[ap]m) )(?:my )?(?!it|that)\w+'s time\b")
_SLEEPS_NOW = caseless(
    r"\b(?:nap\w*|kip|doze|siesta|(?:clos|rest)ing my eyes|lie down|lying down)\b"
)


def read_creation(text: str, now: datetime) -> SetReminder | None:
    clauses = _with_their_zone(plain(EMOJI.sub(", ", text)))
    clauses = regex.sub(r" ?,(?: ,)+| ,", ",", _WHEN_IT_IS.sub(_as_a_time, clauses)).strip(" ,")
    triggers = list(islice(find_triggers(clauses), MAX_TRIGGERS))
    if _CLOCK_EMOJI.search(text):
        triggers.append(Trigger("emoji", "", "", clauses, "alarm", "", is_addressed=True))
    if _GRUMBLE.search(text) and not regex.search(rf"(?i)\b{PLEASE}\b", text):
        triggers = [trigger for trigger in triggers if trigger.kind not in {"rise", "emoji"}]
    requests = [request for trigger in triggers if (request := _from_trigger(trigger, now))]
    if _MAY_BE_A_REMARK.fullmatch(text):
        requests = [replace(each, is_sure=False) for each in requests]
    return max(
        requests,
        key=lambda each: (bool(each.timing.options), bool(each.what), each.names_task),
        default=None,
    )


def _with_their_zone(text: str) -> str:
    """Names the zone of "his time", since the place may be in another clause."""
    text = _SOMEONES_TIME.sub("their time", text)
    for token in tokenize(text) if _THEIR_TIME.search(text) else ():
        if token.text.startswith(ZONE) and _THEIR_TIME.fullmatch(text[token.start : token.end]):
            return _THEIR_TIME.sub(f"{city_of(token.text.removeprefix(ZONE))} time", text)
    return text


def _as_a_time(match: regex.Match[str]) -> str:
    if match[1]:
        return f"in {match[1]}"
    return "in " if "been" in match[0] else "at "


def _from_trigger(trigger: Trigger, now: datetime) -> SetReminder | None:
    if _ASKS_TO_RECALL.match(trigger.after):
        return None
    trigger = replace(trigger, after=_SAYS_NOTHING.sub("", trigger.after))
    trigger = replace(trigger, before=_SAYS_NOTHING.sub("", trigger.before))
    after, correction = split_correction(trigger.after, now)
    clauses = read_clauses(replace(trigger, after=after), now)
    timing = _timing(trigger, clauses, now)
    if not _is_request(trigger, clauses, timing, now):
        return None
    if correction:
        rings = (read_timing(correction, now, base=due).options for due in timing.options)
        timing = replace(timing, options=tuple(dict.fromkeys(chain(*rings))))
    names_task = bool(clauses.name) or not _NO_TASK.fullmatch(_task(timing.rest))
    what, time_words = _what(trigger, clauses, timing, now), split_time(clauses.own, now)[0]
    return SetReminder(what, timing, trigger.is_alarm, names_task, time_words)


def _timing(trigger: Trigger, clauses: Clauses, now: datetime) -> Timing:
    own = clauses.own
    if trigger.is_timer:  # which counts minutes, where an alarm would tell the time
        own = regex.sub(r"(?i)^((?:for |on )?[0-9]+)$", r"\1 minutes", own)
    has_task = not (trigger.is_alarm or _NO_TASK.fullmatch(_task(split_time(own, now)[1])))
    is_nap = trigger.is_alarm and _SLEEPS_NOW.search(trigger.before + trigger.words + trigger.after)
    waking = "wake me " * (trigger.is_waking and not is_nap)
    context = TimeContext(now, is_alarm=trigger.is_alarm)
    timing = read_with_event(waking + own, clauses.others, context, has_task=has_task)
    length = trigger.noun and not timing.options and regex.search(r"(?i) (for \S+.*|\d.*)", own)
    if length:  # "timer for pasta for 8 minutes"
        reordered = read_timing(f"{length[1]} {own[: length.start()]}", now, is_alarm=True)
        timing = reordered if reordered.options and not split_time(own, now)[0] else timing
    return replace(timing, options=timing.options[:1]) if is_nap else timing


def _task(rest: str) -> str:
    return without_closing(_LEAD.sub("", rest, 1))


def _what(trigger: Trigger, clauses: Clauses, timing: Timing, now: datetime) -> str:
    """Chooses the words that say what the reminder is for."""
    if not _NO_TASK.fullmatch(task := _task(timing.rest)):
        about = [each for each in clauses.others if not regex.match(r"(?i)(?:they|it)\b", each)]
        if not NO_OBJECT.fullmatch(task):
            is_vague = _A_VERB_ALONE.fullmatch(timing.rest)
            about = [each for each in about if is_vague and spec_of(each, now).known]
        return f"{task} ({_with_dates(about[0], now)})" if about else task
    if clauses.name or trigger.is_waking or not clauses.others:
        return clauses.name
    clause = max(clauses.others, key=lambda each: bool(split_time(each, now)[0]))
    if spec_of(clauses.own, now).known:  # the event's own time is then worth telling
        return _with_dates(clause, now)
    return regex.sub(r"(?i)(?: is| are|'s)$", "", split_time(clause, now)[1])


def _with_dates(clause: str, now: datetime) -> str:
    """Spells out "tomorrow" and the like, which would be wrong by the time that it rings."""
    for period in reversed(find_dates(clause, local(now).date(), past=False)):
        start, end = period.span
        if period.is_relative and period.unit == "day":
            day = spell_day(period.first).removesuffix(f" {local(now).year}")
            clause = f"{clause[:start]}on {day}{clause[end:]}"
    return clause


def _is_request(trigger: Trigger, clauses: Clauses, timing: Timing, now: datetime) -> bool:
    """Whether the trigger asks for a reminder here. A weaker kind needs more evidence."""
    spec, has_time = spec_of(clauses.own, now), bool(timing.options)
    is_addressed = trigger.is_addressed
    is_exact = bool(spec.clock or spec.elapsed or spec.every) or (spec.offset is not None)
    rest = regex.split(r"[,.!?] ", timing.rest)[0]
    is_labelled = bool(_LABELLED.match(without_closing(rest)))
    is_story = bool(_STORY.search(rest)) and not is_labelled
    if _CHATTY.match(trigger.after) and not (has_time and spec.known):
        return False
    match trigger.kind:
        case "remind":
            return has_time or is_addressed or is_labelled or bool(spec.known)
        case "wake" | "set":
            return not is_story and (has_time or is_addressed)
        case "wish":
            return not is_story and (has_time or is_labelled)
        case "nudge":
            is_vague = regex.match(r"(?i)later|sometime|in a|at some|before|after", rest)
            return has_time or (is_addressed and bool(is_labelled or is_vague or spec.known))
        case "talk":
            is_errand = regex.match(r"(?i)to\b|(?:that )?(?:it'?s time|i (?:need|have) to)", rest)
            is_call = is_exact and is_labelled and not regex.match(r"(?i)about|for", rest)
            is_message = regex.match(r"(?i)about|re\b", rest) and not trigger.words.startswith(
                "tell"
            )
            is_call = is_call or bool((is_addressed and is_message) or (spec.every and spec.clock))
            return bool(spec.known) and bool(is_errand or is_call)
        case "noun" | "emoji":
            if _STORY.search(clauses.name) or is_story:
                return False
            is_note = is_addressed and regex.match(r"(?i) ?(?::|to\b|please|pls)", trigger.after)
            return has_time or bool(is_note) or (is_exact and is_labelled)
        case _:
            return has_time and (bool(spec.known) or trigger.is_timer) and not is_story
