"""What can be said for one release, which may have no description of its own."""

from collections.abc import Iterator
from typing import NamedTuple

from harness.config.validation import Verdicts
from harness.config.validation.accepted import release_order
from harness.config.validation.rejection import Rejection


class Judgement(NamedTuple):
    rejection: Rejection
    by: str  # the described release that makes it
    is_certain: bool


def judgements(verdicts: Verdicts, release: str | None) -> Iterator[Judgement]:
    """A release with no description is judged by those on either side of it, and an unknown one by all.

    A rejection is then certain only if they all make it, and it isn't of a key that a release between them
    may have had. Nothing is certain before the first described release or after the last.
    """
    wanted = release_order(release)
    before = [known for known in verdicts if release_order(known) <= wanted][-1:]
    after = [known for known in verdicts if release_order(known) >= wanted][:1]
    judges = list(dict.fromkeys(before + after)) if wanted else list(verdicts)
    is_described, is_enclosed = bool(before) and before == after, bool(before and after) or not wanted
    refusals = [{rejection.path for rejection in verdicts[judge]} for judge in judges]
    # Where they differ, a config that works is more likely than one that doesn't, so nothing is said.
    for rejection in verdicts[judges[-1]] if judges else ():
        is_unanimous = all(rejection.path in paths for paths in refusals)
        if is_described or (is_enclosed and is_unanimous and not rejection.is_stranger):
            yield Judgement(rejection, judges[-1], True)
        elif is_unanimous or wanted[:2] == release_order(judges[-1])[:2]:
            yield Judgement(rejection, judges[-1], False)
