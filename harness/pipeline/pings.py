"""The ways of calling on the bot: a tap, a pattern, its number, or a quote."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from harness.config import Settings
from harness.errors import PatternError
from harness.messages import digits
from harness.patterns import Pattern, PatternTimeout
from harness.pipeline.arrival import Arrival
from harness.pipeline.intake import Intake
from harness.pipeline.record import Ping, PingRoute


@dataclass(slots=True)
class _Searched:
    """The messages that one agent's patterns are tried on, and what each pattern has found."""

    arrivals: list[Arrival] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    found: dict[Pattern, list[int]] = field(default_factory=dict)


class PingFinder:
    """Finds the pings of a whole chat at once. It looks for each kind, and each pattern, only one time."""

    def __init__(self, intake: Intake, settings: Settings) -> None:
        self.by_route: dict[PingRoute, list[int]] = {"tap": [], "number": [], "quote": []}
        self.deaf_to_patterns: set[int] = set()
        self._searched: dict[str, _Searched] = defaultdict(_Searched)
        self._settings = settings
        self._profile = profile = settings.profile
        self._is_bot = intake.directory.is_bot
        number = intake.directory.bot_number
        self._hides_taps = (
            profile.own_number_in_allow_from_hides_taps and number in settings.allow_from.numbers
        )

        gap = "[^0-9]*+" if profile.number_spans_any_text else r"[\s.()\[\]-]*+"
        find_number = re.compile(gap.join(digits(number)) if number else "(?!)").search
        groups = {name: self._searched[chat.agent_id] for name, chat in intake.chats.items() if chat.is_group}
        for arrival in intake.arrivals:
            searched = groups.get(arrival.chat)
            if searched is None or arrival.kind != "message":
                continue
            is_for_others = (arrival.taps or arrival.quote) and self._read_taps_and_quote(arrival)
            if is_for_others and not profile.patterns_count_beside_other_taps:
                self.deaf_to_patterns.add(arrival.seq)
            else:
                searched.arrivals.append(arrival)
                searched.texts.append(arrival.searchable)
            counts_number = not is_for_others or profile.number_counts_beside_other_taps
            if counts_number and number and find_number(arrival.searchable):
                self.by_route["number"].append(arrival.seq)

    @property
    def agent_ids(self) -> list[str]:
        """The agents that serve a group."""
        return list(self._searched)

    def pings(self, settings: Settings) -> dict[int, Ping]:
        """Each ping by `seq`. Of several routes, it names the one that the gateway tries first."""
        pings = dict.fromkeys(self.by_route["quote"], Ping("quote"))
        pings |= dict.fromkeys(self.by_route["number"], Ping("number"))
        for agent_id in self.agent_ids:
            for pattern in reversed(settings.working_patterns(agent_id)):
                pings |= dict.fromkeys(self.matching(agent_id, pattern), Ping("pattern", pattern.source))
        return pings | dict.fromkeys(self.by_route["tap"], Ping("tap"))

    def matching(self, agent_id: str, pattern: Pattern) -> list[int]:
        """The `seq` of each message to this agent that the pattern makes a ping."""
        searched = self._searched[agent_id]
        if pattern not in searched.found:
            try:
                searched.found[pattern] = [
                    searched.arrivals[at].seq for at in pattern.matching(searched.texts)
                ]
            except PatternTimeout as error:
                raise runaway(error, searched.arrivals[error.index]) from None
        return searched.found[pattern]

    def _read_taps_and_quote(self, arrival: Arrival) -> bool:
        """Note the pings among them, and say whether only other people were tapped."""
        quote, profile = arrival.quote, self._profile
        own_taps = () if self._hides_taps else arrival.taps
        quoted_taps = (
            quote.mentions if quote and profile.inherits_quoted_taps and not self._hides_taps else ()
        )
        is_tapped = any(map(self._is_bot, own_taps))
        was_tapped = any(map(self._is_bot, quoted_taps))
        is_self_chat = self._settings.self_chat_mode and arrival.sender.is_bot
        quotes_count = profile.quoting_bot_pings and (profile.self_chat_quote_pings or not is_self_chat)
        if is_tapped:
            self.by_route["tap"].append(arrival.seq)
        if was_tapped or (quote and quotes_count and self._is_bot(quote.sender)):
            self.by_route["quote"].append(arrival.seq)
        return bool(own_taps or quoted_taps) and not (is_tapped or was_tapped)


def runaway(error: PatternTimeout, arrival: Arrival) -> PatternError:
    return PatternError(f"Message {arrival.id}: {error}")
