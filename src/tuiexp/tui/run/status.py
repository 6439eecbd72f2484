"""The live screen's words about the run itself: its progress, and what to do next."""

from textual.content import Content

from tuiexp.analysis.live.headline import Headline
from tuiexp.store.state import State
from tuiexp.text import counted, duration
from tuiexp.tui.run_summary import unfinished_counts
from tuiexp.tui.widgets.paragraphs import StyledText

_COLOURS = {
    "running": "$primary",
    "finished": "$success",
    "imported": "$success",
    "failed": "$error",
}
_WIDEST_BAR = 60


def status_line(state: State, width: int, style: str, *, imported: bool) -> Content:
    status = "imported" if imported else state.status
    colour = _COLOURS.get(status, "$warning")
    badge = Content.assemble(" ", (f" {status.upper()} ", f"bold reverse {colour}"), " ")
    ended = status in ("finished", "imported")
    done = f"{state.done:,}/{state.total:,}".rjust(2 * len(f"{state.total:,}") + 1)
    whole = ended and state.done >= state.total
    parts = [Content(counted(state.done, "trial") if whole else f"{done} trials")]
    if state.reused:
        parts.append(Content.styled(f"{state.reused:,} reused", "$muted"))
    for count, words in unfinished_counts(state):
        parts.append(Content.styled(f"{count:,} {words}", "bold $error"))
    if status == "running" and state.seconds_left >= 0:
        parts.append(Content.styled(f"{duration(state.seconds_left)} left".rjust(10), "$muted"))
    elif ended and state.seconds:
        parts.append(Content.styled(f"in {duration(state.seconds)}", "$muted"))
    counts = Content("  ").join(parts)
    room = min(width - badge.cell_length - counts.cell_length - 3, _WIDEST_BAR)
    if imported or room < 4:
        return badge + counts
    filled = room if ended else room * min(state.done, state.total) // max(state.total, 1)
    full, empty = ("━", "─") if style == "braille" else ("█", "░")
    bar = Content.assemble((full * filled, colour), (empty * (room - filled), "$frame"), "  ")
    return badge + bar + counts


def notices(
    state: State, headline: Headline | None, mistake: str, *, imported: bool
) -> list[StyledText]:
    """The most pressing first. The last is advice on what to do next."""
    found = [(mistake.partition("\n")[0], "$error")] if mistake else []
    told = mistake and state.status == "failed"
    if state.message and not told and (message := " ".join(state.message.split())) != "starting":
        style = {"failed": "$error", "finished": ""}.get(state.status, "$warning")
        found.append((f"{message[0].upper()}{message[1:].rstrip('.')}.", style))
    found += [(caution, "$warning") for caution in (headline.cautions if headline else ())]
    if state.status == "paused":
        advice = "Press space to go on."
    elif state.live:
        advice = "The run goes on, and is saved, if you quit or disconnect."
    elif mistake:
        advice = "Press o to edit that line, r to run again, or ! for the whole message."
    elif state.status != "finished" and not imported:
        advice = "The trials so far are kept. Press r to resume."
    elif unfinished_counts(state):
        advice = "Some trials did not finish. Press ! to see why, or X to replay one."
    elif headline and headline.undecided and not imported:
        advice = "To settle what is undecided, m adds trials and n offers a next design."
    else:
        advice = "Press enter for comparisons, growth and other analyses."
    return [*found, (advice, "$muted")]
