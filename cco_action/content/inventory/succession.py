"""What became of each assertion of a test that is still there."""

from collections.abc import Callable, Hashable, Sequence, Set
from typing import NamedTuple

from cco_action.content.counting import grouped
from cco_action.content.inventory.bodies import Assertion
from cco_action.content.inventory.claims import EMPTY_VALUES, Claim, Matcher
from cco_action.content.inventory.code import (
    Code,
    contains,
    is_name,
    literals,
    names,
    operators,
    outer_calls,
    shape,
)
from cco_action.content.inventory.pairing import are_alike
from cco_action.content.inventory.strength import (
    ClaimChange,
    compare_claims,
    form,
    implies,
    is_implied_by_use,
)

MOST_CHANGES = 200  # in one test, since each lost assertion is compared with each gained one


class AssertionPair(NamedTuple):
    """An assertion that a test no longer has as it was, with the one that took its place."""

    old: Assertion
    new: Assertion | None  # None if it is gone
    how: ClaimChange = ClaimChange.NONE


def pair_assertions(
    lost: Sequence[Assertion], gained: Sequence[Assertion], kept: Sequence[Assertion], renamed: Set[str]
) -> list[AssertionPair]:
    """Finds the successor of each lost assertion. `renamed` are the variables that only one version of the test has."""
    matching = _Matching(lost, gained, renamed)
    matching.by_same_key(lambda each: each.claim)
    matching.by_same_key(lambda each: matching.ignoring_renames(each.claim))
    matching.by_same_key(lambda each: (each.helper, matching.ignoring_renames(each.written)))
    matching.by_subject()
    matching.drop_covered([*kept[:MOST_CHANGES], *gained[:MOST_CHANGES]])
    matching.on_other_subjects()
    return matching.assertion_pairs


class _Matching:
    """Finds a successor for each lost assertion, from the surest way to the least sure."""

    def __init__(self, lost: Sequence[Assertion], gained: Sequence[Assertion], renamed: Set[str]) -> None:
        self.assertion_pairs: list[AssertionPair] = []
        self._renamed = renamed
        self._lost = [each for each in lost if each.can_fail]
        self._waiting = list(self._lost)
        self._unused = sorted(gained, key=lambda each: not each.can_fail)
        self._candidates: list[Assertion] = []
        self._used: set[int] = set()  # by id

    def ignoring_renames(self, claim: Claim) -> Claim:
        if self._renamed.isdisjoint(claim.code):
            return claim
        return claim.rewritten(lambda code: tuple("_" if token in self._renamed else token for token in code))

    def by_same_key(self, key: Callable[[Assertion], Hashable]) -> None:
        if not self._waiting:
            return
        by_key = grouped(reversed(self._unused), key)
        waiting, self._waiting = self._waiting, []
        for old in waiting:
            if found := by_key.get(key(old)):
                new = found.pop()
                self._used.add(id(new))
                how = _compare_written_alike(
                    self.ignoring_renames(old.claim), self.ignoring_renames(new.claim)
                )
                self.assertion_pairs.append(AssertionPair(old, new, how))
            else:
                self._waiting.append(old)
        self._unused = [each for each in self._unused if id(each) not in self._used]

    def by_subject(self) -> None:
        """Pairs assertions about one subject. A new one may succeed several that it implies, and otherwise only one."""
        self._candidates = self._unused = self._unused[:MOST_CHANGES]
        self.assertion_pairs += [AssertionPair(old, None) for old in self._waiting[MOST_CHANGES:]]
        waiting, self._waiting = self._waiting[:MOST_CHANGES], []
        by_subject = grouped(self._candidates, lambda each: each.claim.subject)
        for old in waiting:
            same_subject = by_subject.get(old.claim.subject) if old.claim.subject else None
            candidates = same_subject or self._candidates
            changes = ((new, _compare_assertions(old, new)) for new in candidates)
            related = [
                (new, how)
                for new, how in changes
                if how and (id(new) not in self._used or (how is ClaimChange.NONE and new.claim != old.claim))
            ]
            if related:
                new, how = min(related, key=lambda each: each[1].value)
                self._join(old, new, _given_the_other_checks(old, how, self._candidates))
            else:
                self._waiting.append(old)

    def drop_covered(self, others: Sequence[Assertion]) -> None:
        uncovered = (old for old in self._waiting if not _is_covered(old, others))
        self._waiting = [old for old in uncovered if not _only_prepares(old, self._lost)]

    def on_other_subjects(self) -> None:
        for old in self._waiting:
            unused = [each for each in self._candidates if id(each) not in self._used]
            self._join(old, *_on_another_subject(old, unused, self._candidates))

    def _join(self, old: Assertion, new: Assertion | None, how: ClaimChange) -> None:
        self.assertion_pairs.append(AssertionPair(old, new, how))
        if how is not ClaimChange.UNKNOWN:
            self._used.add(id(new))


def _compare_written_alike(old: Claim, new: Claim) -> ClaimChange:
    """Compares two assertions that are written alike, so that only the value of a variable can differ."""
    if old.parts or new.parts:
        return compare_claims(old, new) or _compare_inputs(old.code, new.code)
    if old.matcher is not new.matcher and old.subject != new.subject:
        return ClaimChange.OTHER_INPUT
    how = compare_claims(old, new._replace(subject=old.subject)) or ClaimChange.NONE
    if new.expected == new.subject and not names(old.expected):
        return ClaimChange.WEAKER
    lost_values = set(literals(old.expected)).difference(new.expected)
    follows_an_input = bool(lost_values) and lost_values <= set(old.subject).difference(new.subject)
    if how is ClaimChange.OTHER_VALUE and follows_an_input:
        return ClaimChange.OTHER_INPUT
    return _compare_inputs(old.subject, new.subject) if how is ClaimChange.NONE else how


def _compare_inputs(old: Code, new: Code, or_names: bool = False) -> ClaimChange:
    """Whether two subjects call the same functions with the same literals and operators. With `or_names`,
    code that calls nothing must also end in the same name."""
    is_the_same = all(aspect(old) == aspect(new) for aspect in (literals, operators, _called))
    if or_names:
        is_the_same = is_the_same and old[-1:] == new[-1:] and (bool(_called(old)) or old[:1] == new[:1])
    return ClaimChange.NONE if is_the_same else ClaimChange.OTHER_INPUT


def _called(code: Code) -> list[str]:
    return [name for _, name in outer_calls(code)]


def _compare_assertions(old: Assertion, new: Assertion) -> ClaimChange | None:
    how = compare_claims(old.claim, new.claim)
    if how is None and old.helper == new.helper:
        # A variable that has the same name in both may now hold another value.
        how = compare_claims(old.written, new.written)
        if how is ClaimChange.NONE:
            return _compare_inputs(old.claim.subject, new.claim.subject)
        if how is ClaimChange.WEAKER and not are_alike(set(old.claim.code), set(new.claim.code)):
            calls_the_same = _called(old.claim.subject)[-1:] == _called(new.claim.subject)[-1:]
            return ClaimChange.WEAKER if calls_the_same else ClaimChange.UNKNOWN
    return how


def _given_the_other_checks(old: Assertion, how: ClaimChange, gained: Sequence[Assertion]) -> ClaimChange:
    """Softens a verdict of WEAKER where other new assertions check the subject piece by piece, or bound it from
    both sides."""
    if how is not ClaimChange.WEAKER or not old.claim.subject:
        return how
    real = [each for each in gained if each.can_fail]
    was, about_it = old.claim, _about(old.claim, [each.claim for each in real])
    if not about_it:  # a variable in the subject now holds another value
        was, about_it = old.written, _about(old.written, [each.written for each in real])
    is_range = form(was) == "close" and {"at most", "at least"} <= set(map(form, about_it))
    return ClaimChange.UNKNOWN if is_range else _compare_with_pieces(was, about_it) or how


def _about(old: Claim, others: Sequence[Claim]) -> list[Claim]:
    return [each for each in others if each.subject[: len(old.subject)] == old.subject]


def _compare_with_pieces(old: Claim, others: Sequence[Claim]) -> ClaimChange | None:
    """Compares a check of a whole value with checks of its pieces. They ask less if one of its values is in no
    piece."""
    pieces = [each for each in _about(old, others) if each.subject != old.subject]
    is_real_piece = (form(each) in ("equals", "true") and not compare_claims(old, each) for each in pieces)
    if form(old) != "equals" or not any(is_real_piece):
        return None
    kept = {token.strip('"') for each in pieces for token in each.code} | {"true", "false"}
    keeps_each_value = all(each.strip('"') in kept for each in literals(old.expected))
    return ClaimChange.UNKNOWN if keeps_each_value else ClaimChange.SMALLER_PART


def _is_covered(old: Assertion, others: Sequence[Assertion]) -> bool:
    """Whether another assertion asks more than this one did. The same claim at another step does not count."""
    claims = [each.claim for each in others if each.can_fail and implies(old.condition, each.condition)]
    return any(
        is_implied_by_use(old.claim, claim)
        or (claim != old.claim and compare_claims(old.claim, claim) is ClaimChange.NONE)
        for claim in claims
    )


def _only_prepares(old: Assertion, lost: Sequence[Assertion]) -> bool:
    """Whether it only guards another lost assertion, as `assert a is not None` does before `assert a.b == 1`."""
    return any(is_implied_by_use(old.claim, each.claim) and each.can_fail for each in lost[:MOST_CHANGES])


def _on_another_subject(
    old: Assertion, unused: Sequence[Assertion], gained: Sequence[Assertion]
) -> tuple[Assertion | None, ClaimChange]:
    was = old.claim
    real = [each for each in unused if each.can_fail]
    if real and (how := _compare_with_pieces(was, [each.claim for each in real])):
        return real[0], how
    for new in real:
        if form(new.claim) == form(was) and shape(new.claim.subject) == shape(was.subject) != ():
            how = _compare_written_alike(was, new.claim)
            if how is ClaimChange.OTHER_INPUT or len(real) == 1 or _called(was.subject):
                return new, how if how is not ClaimChange.WEAKER else ClaimChange.UNKNOWN
    has_a_telling_value = bool(was.expected) and was.expected not in EMPTY_VALUES
    for new in real:
        expects_the_same = (form(new.claim), new.claim.expected) == (form(was), was.expected)
        if expects_the_same and (has_a_telling_value or _looks_at_the_same(old, new)):
            # A shorter subject is the same one if the matcher now takes its last steps.
            is_shorter = was.subject[: len(new.claim.subject)] == new.claim.subject
            if is_shorter and has_a_telling_value:
                return new, ClaimChange.NONE
            return new, _compare_inputs(was.subject, new.claim.subject, or_names=True)
    for new in gained:
        if new.can_fail and _may_restate(old, new):
            return new, ClaimChange.UNKNOWN
    return None, ClaimChange.NONE


def _looks_at_the_same(old: Assertion, new: Assertion) -> bool:
    if contains(old.claim.code, new.claim.code) and form(new.claim) in ("true", "exists"):
        return False  # only the whole is there, of which the old one checked a part
    was, now = names(old.written.code), names(new.written.code)
    return was[-1:] == now[-1:] or are_alike(set(old.claim.code), set(new.claim.code))


def _may_restate(old: Assertion, new: Assertion) -> bool:
    """Whether the new assertion has the old one's values, or looks at a part or the whole of its subject."""
    was, now = old.claim, new.claim
    is_bare = form(now) == "true" and len(new.written.subject) == 1 and contains(was.code, now.code)
    if is_bare or form(now) in ("exists", "type"):
        return False
    values = {value.strip('"') for value in literals(was.expected) if (value,) not in EMPTY_VALUES}
    stated = (*now.expected, *new.written.code)
    texts = " ".join(token for token in stated if token[0] == '"')
    if values and all(value in stated or (not value[:1].isdigit() and value in texts) for value in values):
        return True
    is_specific = form(now) in ("equals", "other", "contains", "raises") or now.matcher is Matcher.IS_TRUE
    has_its_subject = contains(now.code, was.subject) and any(map(is_name, was.subject))
    return is_specific and (has_its_subject or (form(now) != "true" and contains(was.code, now.subject)))
