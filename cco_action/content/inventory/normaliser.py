"""Reads conditions and assertions, in any language and style, into claims."""

import re
from collections.abc import Iterator, Mapping, Sequence

from cco_action.content.inventory.claims import ALWAYS, MIRRORS, Claim, Matcher, all_of, any_of, canonical
from cco_action.content.inventory.code import (
    CALLS,
    NULL,
    TRUE,
    Code,
    is_literal,
    names,
    substituted,
    unquoted,
)
from cco_action.content.inventory.matchers import MESSAGE, MatcherMeaning, meaning_of
from cco_action.content.inventory.nodes import ChainLink, Syntax, dotted, field
from cco_action.content.syntax import Node, parts_of, text_of

_OPERATORS = {
    "==": "equal", "===": "equal", "is": "equal", "!=": "not equal", "!==": "not equal", "is not": "not equal",
    "<": "less", "<=": "at most", ">": "greater", ">=": "at least", "=~": "match", "instanceof": "instance",
    "in": "in", "not in": "not in",
}  # fmt: skip
# In a condition, only these names are sure to mean what they do in an assertion.
_PREDICATES = re.compile(
    r"equals?|eql?|contains?( key)?|includes?|(start|end)s? ?with|(is)?instance|kind|(is|all)?close"
    r"|empty|nil|none|null|present|fails"
)
_TAKES_A_MATCHER = re.compile(r"to|not_to|to_not|To|ToNot|NotTo|Should(Not)?|should(_not)?|is|not|andExpect")
_GIVES_THE_SUBJECT = ("that", "soft", "poll", "element")
_DESCRIBES = re.compile(
    r"as|describedAs|withFailMessage|overridingErrorMessage|inOrder|andReturn|andDo|Which"
)
_NARROWS = re.compile(
    r"extracting|filteredOn|first|last|element|get\w*|(root)?[cC]ause|has\w+That|Count|Length"
)
_HOLDS_STATEMENTS = re.compile(r"block|body|statement_list|expression_statement")
_TOLERANCES = ("abs", "delta", "abs_tol", "atol", "rel", "rel_tol", "rtol")
_NAMED_AS_EXPECTED = re.compile(r"want|expect", re.IGNORECASE)
_DEEPEST = 24


class Normaliser:
    """Turns the nodes of conditions and assertions into claims, so that two styles of one check compare equal."""

    def __init__(self, syntax: Syntax) -> None:
        self._syntax = syntax
        self._language = syntax.language

    def condition(self, node: Node, depth: int = 0) -> Claim:
        """The claim that this expression is true."""
        node = self._syntax.unwrapped(node)
        role = self._syntax.role(node) if depth < _DEEPEST else None
        if role == "list" and parts_of(node):
            return ALWAYS  # as in Python's `assert (a, "why")`
        claim = self._operation(node, depth) if role == "operator" else None
        if role == "call":
            claim = self._syntax.claim(node) or self._predicate(self._syntax.chain(node))
        return claim or canonical(Claim(Matcher.IS_TRUE, self._syntax.code(node)))

    def assertion(self, chain: Sequence[ChainLink]) -> list[Claim]:
        """The claims that a chain of calls asserts, if any."""
        matches = self._syntax.matches
        found: list[Claim] = []
        for index, link in enumerate(chain):
            # After a call, `expect` is a method of what that gave, as in supertest's `get("/").expect(200)`.
            is_a_method = link.name == "expect" and any(each.is_called for each in chain[:index])
            starts_a_chain = not is_a_method and matches(self._language.expectations, link.name)
            if starts_a_chain and (claims := self._expectation(chain[index:])):
                return claims
            may_be_a_method = index > 0 and (is_a_method or link.name != "expect")
            if may_be_a_method and matches(self._language.methods, link.name):
                return [*found, *self._steps(chain[index - 1].node, chain[index:])]
            if found or not (link.arguments or "actual" in link.named):
                continue
            if matches(self._language.assertions, dotted(chain[: index + 1])):
                found = list(self._function(link))  # and there may be more on what it gives
        return found

    def action(self, node: Node) -> Code:
        """The last statement of a function or a block. That is the one that is expected to raise."""
        node = self._syntax.unwrapped(node)
        if text_of(field(node, "method")) in ("lambda", "proc"):
            node = field(node, "block") or node
        while self._syntax.role(node) in ("function", "assign") or _HOLDS_STATEMENTS.search(node.type):
            inside = parts_of(node)[-1:]
            if not inside:
                break
            node = field(node, "body") or inside[0]
        return self._syntax.code(node)

    def _operation(self, node: Node, depth: int) -> Claim | None:
        operators, operands = self._syntax.operation(node)
        if operators in (["!"], ["not"]) and operands:
            return self.condition(operands[0], depth + 1).negated()
        if operators in (["&&"], ["and"], ["||"], ["or"]):
            parts = [self.condition(operand, depth + 1) for operand in operands]
            return all_of(parts) if operators[0] in ("&&", "and") else any_of(parts)
        first = self._syntax.unwrapped(operands[0]) if operands else node
        if (
            operators in (["=="], ["!="])
            and self._syntax.role(first) == "operator"
            and first != operands[0]
            and "nil" in text_of(first)
        ):
            left, right = (self.condition(each, depth + 1) for each in operands)  # `(err != nil) != wantErr`
            right = right if operators == ["=="] else right.negated()
            return any_of([all_of([left, right]), all_of([left.negated(), right.negated()])])
        if len(operands) != len(operators) + 1 or not all(each in _OPERATORS for each in operators):
            return None
        comparisons = zip(operands, operators, operands[1:], strict=False)
        return all_of(self._comparison(*each) for each in comparisons)

    def _comparison(self, left: Node, operator: str, right: Node) -> Claim:
        meaning = meaning_of(_OPERATORS[operator])
        if meaning.matcher is Matcher.ONE_OF:
            meaning, left, right = meaning._replace(matcher=Matcher.CONTAINS), right, left
        return self._claim(meaning, left, [right], {})

    def _predicate(self, chain: Sequence[ChainLink]) -> Claim | None:
        """Reads a call such as `a.contains(b)`, `isinstance(a, b)` or `strings.Contains(a, b)`."""
        last = chain[-1]
        meaning = self._meaning(last.name)
        if not _PREDICATES.fullmatch(meaning.words) and last.name not in self._language.matchers:
            return None
        needed = 2 if meaning.expected is None else 1
        operands = list(last.arguments)
        if len(operands) < needed:
            operands = [link.node for link in chain[-2:-1]] + operands
        if len(operands) < needed:
            return None
        return self._claim(meaning, operands[0], operands[1:], last.named)

    def _function(self, call: ChainLink) -> Iterator[Claim]:
        """Reads a plain assertion such as `assertEqual(a, b)`, `assert.Equal(t, b, a)` or `assert(a)`."""
        meaning, operands = self._meaning(call.name), self._operands(call)
        if meaning.matcher is Matcher.RAISES:
            yield from self._raising(meaning, call, operands)
        elif meaning.words.endswith("snapshot"):
            values = [each for each in operands if self._syntax.role(each) != "literal"] or operands
            inline = operands[operands.index(values[-1]) + 1 :]
            yield self._claim(meaning, values[-1], inline, {})
        elif not meaning.words and not re.search(r"Is|\bis", call.name):
            claim = self.condition(operands[0])
            yield from (claim if meaning.holds else claim.negated()).conjuncts
        elif meaning.words == "between" and operands[2:]:
            yield from self._between(operands[0], operands[1:])
        elif (
            meaning.matcher is Matcher.OTHER and self._syntax.role(operands[0]) == "literal"
        ):  # `assert_response :ok`
            yield Claim(Matcher.EQUALS, (call.name,), self._joined(operands))
        elif meaning.matcher is Matcher.OTHER:
            yield self._claim(meaning, operands[0], operands[1:], call.named)
        else:
            if self._syntax.matches(self._language.expected_first, call.name):
                operands[:2] = reversed(operands[:2])
            has_tolerance = operands[2:] and text_of(operands[2])[0].isdigit()
            if meaning.matcher is Matcher.EQUALS and has_tolerance:
                is_places = self._language.name == "c_sharp" and text_of(operands[2]).isdecimal()
                meaning = meaning_of("close places" if is_places else "close")._replace(holds=meaning.holds)
            takes_a_tolerance = meaning.matcher is Matcher.CLOSE and "match" not in meaning.words
            values = operands[1:3] if takes_a_tolerance else operands[1:2]
            values = values or self._type_arguments(call)
            yield from self._claim(meaning, operands[0], values, call.named).conjuncts

    def _operands(self, call: ChainLink) -> list[Node]:
        """An assertion's arguments, without Go's `t` and without the message that JUnit 4 takes first."""
        first, *rest = [
            *call.arguments,
            *(call.named[name] for name in ("expected", "actual") if name in call.named),
        ]
        is_tester = self._language.name == "go" and re.fullmatch(
            r"(\w+\.)?(t|tb|tt|b|\w*T|T\(\))", text_of(first)
        )
        needed = 2 if self._meaning(call.name).expected is None else 1
        texts = [self._syntax.role(each) == "literal" for each in call.arguments]
        is_message = self._language.name == "java" and len(rest) >= needed and texts[0] and not texts[-1]
        return rest if rest and (is_tester or is_message) else [first, *rest]

    def _type_arguments(self, call: ChainLink) -> list[Node]:
        """`Full` for C#'s `Assert.Throws<Full>(...)`."""
        node = field(call.node, "function")
        while node and node.type != "type_argument_list":
            node = next(iter(parts_of(node)[-1:]), None)
        return parts_of(node)

    def _raising(self, meaning: MatcherMeaning, call: ChainLink, operands: list[Node]) -> Iterator[Claim]:
        """Reads an assertion that code raises. That code is the function among the operands, or in Python the
        body of the `with`."""
        functions = [each for each in operands if self._syntax.role(each) == "function"]
        if not functions and not self._syntax.matches(self._language.expected_first, call.name):
            functions = operands[:1]
        kind, *rest = [
            *self._type_arguments(call),
            *(each for each in operands if each not in functions),
            None,
        ]
        subject = self.action(functions[0]) if functions else ()
        yield Claim(Matcher.RAISES, subject, self._syntax.code(kind), meaning.holds)
        if pattern := call.named.get("match") or (rest[0] if "regex" in meaning.words and rest else None):
            yield Claim(Matcher.CONTAINS, subject + MESSAGE, self._syntax.code(pattern))

    def _expectation(self, chain: Sequence[ChainLink]) -> list[Claim]:
        """Reads a chain such as `expect(a).not.toBe(b)`, `assertThat(a).isEqualTo(b)` or `assertThat(a, is(b))`."""
        start, *steps = chain
        if steps and steps[0].name in _GIVES_THE_SUBJECT and steps[0].arguments:
            start, *steps = steps
        given = list(start.arguments)
        if not steps and len(given) > 1:
            has_message_first = len(given) > 2 and self._syntax.role(given[0]) == "literal"
            subject, matcher = given[1:3] if has_message_first else given[:2]
            if self._syntax.role(matcher) == "literal":  # it is only a message
                return [self.condition(subject)]
            return list(self._steps(subject, self._syntax.chain(matcher)))
        if not given:
            claims = self._steps(start.node, steps) if start.name == "is_expected" else ()
            return [
                each.rewritten(lambda code: substituted(code, {"is_expected": ("subject",)}))
                for each in claims
            ]
        if start.name in ("verify", "then"):
            return self._verification(given, steps) if start.name == "verify" or steps[1:] else []
        if not steps and start.name == "That":
            return list(self.condition(given[0]).conjuncts)
        return list(self._steps(given[0], steps, raises="Thrown" in start.name))

    def _verification(self, given: Sequence[Node], steps: Sequence[ChainLink]) -> list[Claim]:
        """Mockito's `verify(mock, times(2)).save(a)` and `then(mock).should(times(2)).save(a)`."""
        if not steps or (steps[1:] and steps[0].name != "should"):
            return []
        often = "".join(self._joined([*given[1:], *(each for step in steps[:-1] for each in step.arguments)]))
        if often == "atLeast(0)":
            return [ALWAYS]
        times = () if often in ("", "times(1)", "never()") else (f'"{often}"',)
        subject = (*self._syntax.code(given[0]), ".", steps[-1].name, *CALLS)
        expected = ("(", *times, *self._joined(steps[-1].arguments), ")")
        return [Claim(Matcher.EQUALS, subject, expected, holds=often != "never()")]

    def _between(self, subject: Node, bounds: Sequence[Node]) -> Iterator[Claim]:
        yield self._claim(meaning_of("at least"), subject, bounds[:1], {})
        yield self._claim(meaning_of("at most"), subject, bounds[1:2], {})

    def _steps(self, subject: Node, steps: Sequence[ChainLink], raises: bool = False) -> Iterator[Claim]:
        """Reads the links after the subject of a chain, such as `.not.toBe(b)`."""
        holds = True
        part: Code = ()
        todo = list(reversed(steps))
        for _ in range(_DEEPEST * 4):
            if not todo:
                return
            step = todo.pop()
            meaning = self._meaning(step.name)
            if inner := self._matcher_in(step):
                holds, todo = holds == meaning.holds, todo + inner[::-1]
            elif step.name in ("status", "expectStatus") and todo and not todo[-1].arguments:
                yield Claim(
                    Matcher.EQUALS, (*self._syntax.code(subject), ".", "status"), (f'"{todo.pop().name}"',)
                )
            elif meaning.words == "between" and step.arguments[1:]:
                yield from self._between(subject, step.arguments)
            elif todo and todo[-1].name == "or" and todo[-1].arguments:
                either = (step, *self._syntax.chain(todo.pop().arguments[0]))
                yield any_of(claim for each in either for claim in self._steps(subject, [each]))
            elif step.name == "rejects":
                raises = True
            elif not meaning.words and not step.arguments:
                holds = holds == meaning.holds
            elif todo and (_NARROWS.fullmatch(step.name) or _is_a_property(step, meaning)):
                part += (".", step.name, *self._joined(step.arguments))
            elif todo and step.name in ("be_within", "isWithin"):
                todo[-1] = todo[-1]._replace(name="close", arguments=[*todo[-1].arguments, *step.arguments])
            elif todo and todo[-1].name == "Within":
                todo[-1] = step._replace(name="close", arguments=[*step.arguments, *todo[-1].arguments])
            elif not _DESCRIBES.fullmatch(step.name) and (step.is_called or meaning.expected is not None):
                if raises and meaning.matcher in (Matcher.HAS_TYPE, Matcher.RAISES):
                    meaning = meaning._replace(matcher=Matcher.RAISES)
                meaning = meaning._replace(part=part + meaning.part, holds=holds == meaning.holds)
                values = [*self._type_arguments(step), *step.arguments]
                yield from self._claim(meaning, subject, values, step.named).conjuncts
                holds = True

    def _matcher_in(self, step: ChainLink) -> list[ChainLink]:
        """The `eq(4)` of `to(eq(4))`. There is none in `is(4)`, which is a matcher itself."""
        if not step.arguments or not _TAKES_A_MATCHER.fullmatch(step.name):
            return []
        given = step.arguments[0]
        if step.name == "should" and self._syntax.role(given) == "literal":  # Cypress
            return [ChainLink(unquoted(text_of(given)), given, step.arguments[1:], is_called=True)]
        if self._syntax.role(given) == "operator":  # RSpec's `be > 3`
            operators, operands = self._syntax.operation(given)
            if text_of(operands[0]) == "be" and operators[0] in _OPERATORS:
                return [ChainLink(_OPERATORS[operators[0]], given, operands[1:], is_called=True)]
        chain = self._syntax.chain(given)
        is_known = chain[-1].is_called and self._meaning(chain[-1].name).matcher is not Matcher.OTHER
        return chain if is_known or step.name not in ("is", "not") else []

    def _meaning(self, name: str) -> MatcherMeaning:
        return meaning_of(self._language.matchers.get(name, name))

    def _claim(
        self, meaning: MatcherMeaning, subject: Node, values: Sequence[Node], named: Mapping[str, Node]
    ) -> Claim:
        matcher, holds = meaning.matcher, meaning.holds
        is_plain_equality = matcher is Matcher.EQUALS and not meaning.part and meaning.expected is None
        if is_plain_equality and values:
            value = values[0]
            if loose := self._loose_value(value, subject, holds) or self._loose_value(subject, value, holds):
                return loose
        code = self.action(subject) if matcher is Matcher.RAISES else self._syntax.code(subject)
        code += meaning.part
        if matcher is Matcher.CLOSE:
            values, extra = (values, []) if "match" in meaning.words else (values[:1], values[1:])
            expected, tolerance = self._joined(values), self._tolerance(meaning, extra, named)
            return Claim(matcher, code, expected, holds, tolerance)
        if meaning.words == "property" and values:
            code += (".", self._syntax.last_name(values[0]))
            return Claim(Matcher.EQUALS, code, self._joined(values[1:]) or NULL, holds == bool(values[1:]))
        expected = meaning.expected if meaning.expected is not None else self._joined(values, named)
        if matcher is Matcher.OTHER:
            return Claim(matcher, code, (meaning.words.replace(" ", "_"), *expected), holds)
        if matcher is Matcher.CONTAINS and self._syntax.role(self._syntax.unwrapped(subject)) == "list":
            return Claim(Matcher.ONE_OF, expected, code, holds)
        if matcher is Matcher.EQUALS and expected in (TRUE, ("false",)) and not meaning.part:
            claim = self.condition(subject)
            return claim if holds == (expected == TRUE) else claim.negated()
        if (
            matcher in MIRRORS
            and _resemblance_to_expected(code) > _resemblance_to_expected(expected)
            and expected
        ):
            return canonical(Claim(MIRRORS[matcher], expected, code, holds))
        return canonical(Claim(matcher, code, expected, holds))

    def _loose_value(self, value: Node, subject: Node, holds: bool) -> Claim | None:
        """The claim for an expected value that stands for many, as `approx(4)` and `expect.any(Date)` do."""
        if not re.match(r"(pytest\.)?approx\(|expect\.\w+\(", text_of(value)[:30]):
            return None
        last = self._syntax.chain(value)[-1]
        meaning = meaning_of(last.name)
        return self._claim(
            meaning._replace(holds=meaning.holds == holds), subject, last.arguments, last.named
        )

    def _tolerance(self, meaning: MatcherMeaning, given: Sequence[Node], named: Mapping[str, Node]) -> Code:
        stated = [*(named[name] for name in _TOLERANCES if name in named), *given]
        if ("almost" in meaning.words or "places" in meaning.words) and "delta" not in named:
            default = "2" if "places" in meaning.words else "7"
            places = text_of(named.get("places") or next(iter(given), None)) or default
            return (f"1e-{places}",) if places.isdecimal() else ("places", places)
        return self._syntax.code(stated[0]) if stated else ("1e-6",)

    def _joined(self, values: Sequence[Node], named: Mapping[str, Node] | None = None) -> Code:
        codes = [self._syntax.code(each) for each in values]
        codes += [
            (name, "=", *self._syntax.code(each))
            for name, each in sorted((named or {}).items())
            if name != "msg"
        ]
        return tuple(token for code in codes for token in (",", *code))[1:]


def _is_a_property(step: ChainLink, meaning: MatcherMeaning) -> bool:
    """Whether the step picks a property of the subject, as `Name` does in C#'s `.And.Name.Should()`."""
    return (
        not step.is_called
        and meaning.matcher is Matcher.OTHER
        and step.name[:1].isupper()
        and step.name != "Which"
    )


def _resemblance_to_expected(operand: Code) -> int:
    """How much an operand looks like the expected value."""
    if operand and (is_literal(operand[-1]) or operand[0] in "[{(") and not names(operand):
        return 2
    return int(len(operand) <= 3 and any(map(_NAMED_AS_EXPECTED.match, operand)))
