"""From the source of `new RegExp(source, "i")` to a tree, as Node.js 24 reads it."""

import re

from harness import limits
from harness.errors import PatternError
from harness.patterns.charsets import ANY, WITHIN_LINE, Ranges, complement, in_any_case
from harness.patterns.scanner import InvalidSyntaxError, Scanner, group_name
from harness.patterns.text import to_units
from harness.patterns.tokens import CLASS, ESCAPE, QUANTIFIER, quantifier
from harness.patterns.tree import Anchor, Backreference, Capture, Chars, Look, Node, Repeat, choice, series

_CAPTURE = r"\((?:\?<(?![=!])(?P<name>[^>]*)>|(?!\?))"
_CAPTURE_OR_SKIPPED = re.compile(rf"{ESCAPE}|{CLASS}|(?P<capture>{_CAPTURE})", re.DOTALL)
_ANCHORS = {"^": Anchor.START, "$": Anchor.END, r"\b": Anchor.WORD_EDGE, r"\B": Anchor.NO_WORD_EDGE}
_ENDLESS = 2**31 - 1  # Node.js reads any count from here up as "no limit"


def parse(source: str) -> Node:
    """Raises `InvalidSyntaxError` where JavaScript would throw."""
    return _Parser(to_units(source)).pattern()


class _Parser:
    def __init__(self, units: str) -> None:
        # What `\2` and `\k` mean depends on groups that may come later, so those are listed first.
        self._names = [
            None if found["name"] is None else group_name(found["name"])
            for found in _CAPTURE_OR_SKIPPED.finditer(units)
            if found["capture"]
        ]
        self._scanner = Scanner(units, has_named_groups=any(self._names))
        self._captures_opened = 0
        self._names_in_branch: frozenset[str] = frozenset()
        self._flags = frozenset("i")
        self._depth = 0

    def pattern(self) -> Node:
        tree = self._branches()
        if self._scanner.peek():
            raise InvalidSyntaxError("a `)` closes no group")
        return tree

    def _branches(self) -> Node:
        outer_names = all_names = self._names_in_branch
        branches: list[Node] = []
        while not branches or self._scanner.take(r"\|"):
            self._names_in_branch = outer_names
            terms = []
            while self._scanner.peek() not in ("", "|", ")"):
                terms.append(self._assertion() or self._repeated(self._atom()))
            branches.append(series(*terms))
            all_names |= self._names_in_branch
        self._names_in_branch = all_names
        return choice(*branches)

    def _assertion(self) -> Node | None:
        """Read one of the terms that take no quantifier."""
        if look := self._scanner.take(r"\(\?<([=!])"):
            return Look(self._group_body(), behind=True, negated=look[1] == "!")
        anchor = self._scanner.take(r"[$^]|\\[bB]")
        if anchor is None:
            return None
        if "m" in self._flags and anchor[0] in ("^", "$"):
            return Look(Chars(WITHIN_LINE), behind=anchor[0] == "^", negated=True)
        return _ANCHORS[anchor[0]]

    def _repeated(self, atom: Node) -> Node:
        written = self._scanner.take(QUANTIFIER.pattern)
        if written is None or (count := quantifier(written[0])) is None:
            return atom
        most = None if count.most is None or count.most >= _ENDLESS else count.most
        if most is not None and count.least > most:
            raise InvalidSyntaxError(f"the numbers in `{written[0]}` are out of order")
        return Repeat(atom, min(count.least, _ENDLESS), most, count.lazy)

    def _atom(self) -> Node:
        scanner = self._scanner
        if stray := scanner.take(QUANTIFIER.pattern):
            raise InvalidSyntaxError(f"`{stray[0]}` follows nothing that it could repeat")
        if scanner.peek() == "(":
            return self._group()
        if scanner.take(r"\."):
            return Chars(ANY if "s" in self._flags else WITHIN_LINE)
        if opening := scanner.take(r"\[(\^)?"):
            members = self._with_cases(scanner.class_members())
            return Chars(complement(members) if opening[1] else members)
        return self._backreference() or Chars(self._with_cases(scanner.character()))

    def _with_cases(self, ranges: Ranges) -> Ranges:
        return in_any_case(ranges) if "i" in self._flags else ranges

    def _backreference(self) -> Backreference | None:
        start = self._scanner.position
        numbers: list[int] = []
        if numbered := self._scanner.take(r"\\([1-9][0-9]*)"):
            numbers = [int(numbered[1])] if int(numbered[1]) <= len(self._names) else []
        elif any(self._names) and (named := self._scanner.take(r"\\k<([^>]*)>")):
            wanted = group_name(named[1])
            numbers = [number for number, name in enumerate(self._names, 1) if name == wanted]
        if not numbers:
            self._scanner.position = start
            return None
        return Backreference(tuple(numbers), ignore_case="i" in self._flags)

    def _group(self) -> Node:
        if self._scanner.take(_CAPTURE):
            return self._capture()
        if look := self._scanner.take(r"\(\?([=!])"):
            return Look(self._group_body(), negated=look[1] == "!")
        opening = self._scanner.take(r"\(\?([ims]*)(?:-([ims]*))?:")
        if opening is None:
            raise InvalidSyntaxError("a group opens with a `(?` form that JavaScript doesn't have")
        added, removed = opening.groups("")
        if len(set(added + removed)) < len(added + removed) or opening[0] == "(?-:":
            raise InvalidSyntaxError(f"the flags in `{opening[0]}` are missing or repeated")
        outer_flags = self._flags
        self._flags = outer_flags.union(added).difference(removed)
        body = self._group_body()
        self._flags = outer_flags
        return body

    def _capture(self) -> Capture:
        name = self._names[self._captures_opened]
        self._captures_opened = number = self._captures_opened + 1
        if name in self._names_in_branch:
            raise InvalidSyntaxError(f"two groups in one branch are named `{name}`")
        if name is not None:
            self._names_in_branch |= {name}
        return Capture(self._group_body(), number)

    def _group_body(self) -> Node:
        self._depth += 1
        if self._depth > limits.NESTING:
            raise PatternError(f"its groups are nested more than {limits.NESTING} deep")
        body = self._branches()
        if not self._scanner.take(r"\)"):
            raise InvalidSyntaxError("a `(` is never closed")
        self._depth -= 1
        return body
