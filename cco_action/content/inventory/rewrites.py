"""What the rest of an edit to a test says about its assertions."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property

from cco_action.content.inventory.model import Assertion, Helper, Matcher, Test
from cco_action.content.inventory.strength import is_tautology

_NAME = re.compile(r"[^\W\d]\w*")
_WORD = re.compile(r'"[^"]*"|\w+')
_CHECKS_BY_NAME = re.compile(r"_?(assert|expect|check|verify|validate|ensure|require|must)", re.IGNORECASE)
_ERROR_VARIABLE = re.compile(r"err\w*|\w+Err|ok")
_NAMES_COMPARED = 8  # of an expression, to know it again among a test's words
_MOST_LOST = 20


class Rewrite:
    def __init__(self, old: Test, new: Test, helpers: Mapping[str, Helper]) -> None:
        self._old = old
        self._new = new
        self._old_words = set(old.words)
        self._new_words = set(new.words)
        self._new_calls = new.calls - old.calls
        self._empty_helpers = {
            name for name, each in helpers.items() if not each.calls and not each.assertions
        }
        self._became_a_table = new.is_table and not old.is_table
        self._own_assertions = set(old.assertions)
        self._claims = {each.claim for each in new.assertions}

    def explains_loss_of(self, assertion: Assertion) -> bool:
        if self._became_a_table:
            return True
        if any(_CHECKS_BY_NAME.match(name) for name in self._new_calls - self._empty_helpers):
            return True  # it may have moved into that function
        if self._new_calls and self.is_in_a_helper(assertion):
            return True  # it stood in a helper, and another has taken its place
        if self._new_calls and assertion.claim in self._claims:
            return True  # one of several alike, whose step is now done another way
        return self._only_guarded_a_step(assertion)

    def lost_the_step_of(self, old: Assertion) -> bool:
        """The loop that it stood in, or the variable that it looked at, has left the test too."""
        if self._old.is_table and not self._new.is_table:
            return True
        variable = re.match(r"(?:len\()?(\w+)\b(?!\()", old.subject)
        return variable is not None and variable[1] not in self._new_words and bool(self._new.assertions)

    def is_in_a_helper(self, old: Assertion) -> bool:
        return old not in self._own_assertions

    @cached_property
    def has_new_purpose(self) -> bool:
        """It has another name, or expects another value of something."""
        if self._old.name != self._new.name:
            return True
        known = {each.claim for each in self._old.assertions}
        lost = {(claim.subject, claim.matcher) for claim in known - self._claims}
        return any((claim.subject, claim.matcher) in lost for claim in self._claims - known)

    def comparable(self, assertions: Sequence[Assertion]) -> list[Assertion]:
        """The new assertions, in the old test's terms."""
        if self._became_a_table:  # its conditions choose between the rows
            assertions = [each._replace(is_conditional=False) for each in assertions]
        return [self._unranked_if_a_new_flag(each) for each in self._with_variables_undone(assertions)]

    def _unranked_if_a_new_flag(self, new: Assertion) -> Assertion:
        """`assert found` is as strong as whatever sets the new `found`."""
        is_new_variable = new.subject in self._new_words and new.subject not in self._old_words
        if new.matcher is Matcher.IS_TRUE and is_new_variable and not is_tautology(new):
            return new._replace(matcher=Matcher.OTHER)
        return new

    def _with_variables_undone(self, assertions: Sequence[Assertion]) -> list[Assertion]:
        """After `ids = list_ids()`, an assertion on the new `ids` is one on `list_ids()`."""
        subjects = {each.subject for each in self._new.assertions}
        lost = [each.subject for each in self._old.assertions if each.subject not in subjects][:_MOST_LOST]
        values = (subject.removesuffix(".length") for subject in lost)  # as `toHaveLength` is read
        variables = {name: value for value in values if (name := self._variable_holding(value))}
        if not variables:
            return list(assertions)
        return [
            each._replace(subject=_NAME.sub(lambda name: variables.get(name[0], name[0]), each.subject))
            for each in assertions
        ]

    def _variable_holding(self, subject: str) -> str | None:
        names = [word.strip('"') for word in _WORD.findall(subject)[:_NAMES_COMPARED]]
        if len(names) < 2:
            return None
        words = list(self._new.words)
        for index, word in enumerate(words):
            is_new_variable = word not in self._old_words and word not in self._new.calls
            if is_new_variable and words[index + 1 : index + 1 + len(names)] == names:
                return word
        return None

    def _only_guarded_a_step(self, assertion: Assertion) -> bool:
        """`assert parsed is not None` and `if err != nil` go with the step that they stood after."""
        if _ERROR_VARIABLE.fullmatch(assertion.subject) and assertion.expected in ("nil", ""):
            lost_a_call = bool(self._old.calls - self._new.calls)
            return lost_a_call and assertion.matcher not in (Matcher.EXISTS, Matcher.RAISES)
        is_variable = assertion.subject.isidentifier()
        return (
            assertion.matcher is Matcher.EXISTS and is_variable and assertion.subject not in self._new_words
        )
