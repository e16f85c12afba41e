"""The walk through one function or suite, in any language. It knows under what conditions each part runs."""

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from cco_action.content.inventory import handlers
from cco_action.content.inventory.assertions import note_claims, note_failure
from cco_action.content.inventory.bodies import OUTERMOST, Body, CallSite, CodeBranch, Skip, WalkContext
from cco_action.content.inventory.claims import ALWAYS, EMPTY_VALUES, NEVER, Claim, Matcher, all_of, folded
from cco_action.content.inventory.code import NULL, Code, as_text, words
from cco_action.content.inventory.effects import note_effect, note_mark, note_replacement
from cco_action.content.inventory.exits import Exits
from cco_action.content.inventory.languages.record import Effect, NodeRole
from cco_action.content.inventory.nodes import ChainLink, dotted, field
from cco_action.content.inventory.normaliser import Normaliser
from cco_action.content.inventory.strength import implies
from cco_action.content.inventory.tables import table_in
from cco_action.content.inventory.variables import Assignment
from cco_action.content.syntax import Node, line_of, parts_of, text_of

if TYPE_CHECKING:
    from cco_action.content.inventory.declarations import Declaration

_DEEPEST = 40  # blocks, calls and the like inside each other
_RECENT = 10  # assertions that may have settled a condition
_WAITS = re.compile(r"\bawait\b|Promise|Timers")
_ASYNCHRONOUS = re.compile(r"rejects|resolves|Throws\w*Async")
_LOOPING_METHODS = ("forEach", "for_each", "each", "each_pair", "map", "ForEach")
_EMPTY_SEQUENCE = re.compile(r"(range\(|\[0?:|slice\(0,|take\()0[)\]]$|\.of\(\)$")


class Walker:
    """Visits the nodes of one declaration, and fills a Body with its assertions, skips, mocks, calls and tables."""

    def __init__(self, declaration: "Declaration") -> None:
        self.declaration = declaration
        self.syntax = declaration.syntax
        self.normaliser = Normaliser(self.syntax)
        self.body = Body(declaration.variables)
        self._nested = {child.node.id for child in declaration.children}
        self._depth = 0
        self.last_failure = -1  # its position
        self.case_functions: list[Node] = []  # the functions that run as subtests
        self._exits = Exits(self)
        self.check_positions: list[int] = []
        self._data: list[tuple[Node, WalkContext]] = []  # lists that are walked last, unless they are tables
        self._visitors: dict[NodeRole | None, Callable[[Node, WalkContext], None]] = {
            "call": self._call, "assert": self._assert, "assign": self._assign, "update": self._update,
            "if": self._if, "unless": self._if, "switch": self._switch, "loop": self._loop, "try": self._try,
            "with": self._with, "return": self._exits.visit, "jump": self._exits.visit, "throw": self._throw,
            "function": self._function, "operator": self._operator,
        }  # fmt: skip

    def walk(self, node: Node | None, with_marks: bool = True) -> Body:
        if with_marks:
            for mark in self.syntax.marks(self.declaration):
                note_mark(self, mark)
        if node:
            self.visit(node, OUTERMOST)
        for data, context in self._data:
            if self.declaration.is_function and all(table.node != data for table in self.body.tables):
                self.visit(data, context)
        self._exits.finish()
        return self.body

    def visit(self, node: Node, context: WalkContext) -> None:
        if node.id in self._nested:
            self._note_nested_declaration(node, context)
        elif self._depth >= _DEEPEST:
            self.body.is_partial = True
        else:
            self._depth += 1
            self._visitors.get(self.syntax.roles.get(node.type), self.visit_children)(node, context)
            self._depth -= 1

    def condition(self, node: Node) -> Claim:
        """The claim that a condition makes, with values in place of its variables."""
        value = self.body.variables.node_of(text_of(node), node.start_byte) if not node.child_count else None
        return folded(self.resolved(self.normaliser.condition(value or node), node))

    def resolved(self, claim: Claim, node: Node) -> Claim:
        return claim.rewritten(lambda code: code and self.body.variables.resolved(code, node.start_byte))

    def visit_children(self, node: Node, context: WalkContext) -> None:
        """Goes down to the nodes that have a role."""
        roles, ignored = self.syntax.roles, self.syntax.ignored_types
        todo = node.named_children[::-1]
        while todo:
            child = todo.pop()
            kind = child.type
            if kind in ignored:
                continue
            if roles.get(kind) in self._visitors or child.id in self._nested:
                self.visit(child, context)
            else:
                todo += child.named_children[::-1]

    def _note_nested_declaration(self, node: Node, context: WalkContext) -> None:
        self.check_positions.append(node.start_byte)
        if context.branches:
            branch = context.branches[-1]
            self.body.conditions[node.id] = Skip(
                context.condition.negated(), f"{branch.text}: ...", line_of(node)
            )
        if context.tables:
            self.body.tables_around[node.id] = list(context.tables)

    def _call(self, node: Node, context: WalkContext, guarded: Node | None = None) -> None:
        """Visits a call. `guarded` is the body of the `with` that the call stands in."""
        chain = self.syntax.chain(node)
        if declared := next((link.node for link in chain if link.node.id in self._nested), None):
            self._note_nested_declaration(declared, context)
            return
        first = chain[0]
        is_local = first.name in self.body.variables.history and first.name not in self.declaration.parameters
        is_own = is_local or first.name in self.declaration.outline.helpers
        resolved_chain, effect = chain, None
        if not is_own or len(chain) > 1:
            resolved_chain = self.syntax.resolve_aliases(chain, self.declaration.outline)
            effect = self.syntax.effect_of_call(dotted(resolved_chain))
        claims = [] if effect or self._calls_own_helper(chain) else self.normaliser.assertion(resolved_chain)
        if self._failure_goes_unnoticed(chain, effect, claims):
            context = context._replace(is_swallowed=True)
        if effect:
            note_effect(self, effect, resolved_chain, context)
        elif claims:
            action = self.normaliser.action(guarded) if guarded else ()
            note_claims(
                self, node, context, [each._replace(subject=action + each.subject) for each in claims]
            )
        for index, link in enumerate(chain):
            is_known = any(claim.matcher is not Matcher.OTHER for claim in claims) and len(chain) > 1
            if link.is_called and not is_known:
                is_qualified = index > 0 and chain[index - 1].name not in ("self", "this", "cls")
                self.body.calls.append(CallSite(link, is_qualified, context.condition, context.is_swallowed))
        if any(self._expects_a_failure(claim) for claim in claims):
            context = context._replace(is_swallowed=True)
        self._arguments(chain, context, is_subtest=effect == "subtest")

    def _calls_own_helper(self, chain: Sequence[ChainLink]) -> bool:
        """Whether the chain starts with a helper of this file, which counts by what it does and not by its name."""
        called = chain[1:] if chain[0].name in ("self", "this") else chain
        return bool(called) and called[0].is_called and called[0].name in self.declaration.outline.helpers

    def _expects_a_failure(self, claim: Claim) -> bool:
        is_sure = self.syntax.language.failures != r"\w+"
        return (
            claim.matcher is Matcher.RAISES and is_sure and handlers.is_failure(self.syntax, claim.expected)
        )

    def _failure_goes_unnoticed(
        self, chain: Sequence[ChainLink], effect: Effect | None, claims: Sequence[Claim]
    ) -> bool:
        """Whether a failure in this call is caught, or comes when nothing waits for it."""
        last = chain[-1]
        if last.name == "catch":
            return all(handlers.ignores_failures(self.syntax, each) for each in last.arguments)
        if self._is_a_dropped_promise(chain):
            rest = self.declaration.text_without([], last.node.end_byte)
            return not self.declaration.parameters and not _WAITS.search(rest)
        if effect == "defer":
            return not self.declaration.parameters and not _WAITS.search(self.declaration.text)
        if effect == "catch":
            return True
        is_a_promise = bool(claims) and any(_ASYNCHRONOUS.fullmatch(link.name) for link in chain)
        return is_a_promise and _is_a_statement(last.node)

    def _is_a_dropped_promise(self, chain: Sequence[ChainLink]) -> bool:
        """Whether it is a `.then(...)` or a `waitFor(...)` that is neither awaited nor returned. Cypress needs neither."""
        last = chain[-1]
        if self.syntax.language.name != "javascript" or last.name not in ("then", "waitFor"):
            return False
        return _is_a_statement(last.node) and "cy." not in self.declaration.outline.text

    def _arguments(self, chain: Sequence[ChainLink], context: WalkContext, is_subtest: bool) -> None:
        if is_subtest or chain[-1].name in _LOOPING_METHODS:
            self.case_functions += chain[-1].arguments
        if not chain[0].name and not chain[0].is_called:
            self.visit(chain[0].node, context)
        for index, link in enumerate(chain):
            for argument in (*link.arguments, *link.named.values()):
                if self.syntax.role(argument) != "function":
                    if argument.named_child_count or argument.type in self.syntax.roles:
                        self.visit(argument, context)
                elif index and link.name in _LOOPING_METHODS:
                    variables = self.syntax.names_in(field(argument, "parameters", "parameter"))
                    self._visit_loop_body(argument, context, variables, chain[index - 1].node, [argument])
                else:
                    self.visit(argument, context)
        if is_subtest and context.tables:
            self.check_positions.append(chain[-1].node.start_byte)
            if table := context.tables[-1]:
                table.has_titles = self.syntax.language.name == "go"

    def _assert(self, node: Node, context: WalkContext) -> None:
        for asked in parts_of(node)[:1]:
            claim = self.normaliser.condition(asked)
            if folded(claim) == NEVER:
                note_failure(self, node, context)
            else:
                note_claims(self, node, context, claim.conjuncts)
            self.visit(asked, context)

    def _assign(self, node: Node, context: WalkContext) -> None:
        target = field(node, "left", "name", "pattern")
        value = field(node, "right", "value") or next(iter(parts_of(node)[1:][-1:]), None)
        if not target or value == field(node, "type"):
            return self.body.variables.declare(self.syntax.names_in(target), node.end_byte)
        assert value
        values = parts_of(value) if value.type.endswith(("expression_list", "assignment_list")) else [value]
        values = [self.syntax.unwrapped(each) for each in values]
        note_replacement(self, target, values[0], node)
        self._bind(target, values, node, context)
        for each in values:
            if self.syntax.collection(each) and not self._nested:
                self._data.append((each, context))
            elif self.syntax.role(each) == "function":
                self._function(each, context, text_of(target))
            else:
                self.visit(each, context)
        if otherwise := field(node, "alternative"):  # Rust's `let ... else`
            claim = Claim(Matcher.IS_TRUE, self.syntax.code(value), holds=False)
            branch = CodeBranch(claim, claim, f"unless {self.declaration.quote(value)}", node.start_byte)
            self._visit_branch(otherwise, context, branch)
        return None

    def _bind(self, target: Node, values: list[Node], node: Node, context: WalkContext) -> None:
        if self.syntax.role(target) == "member" or target.type in ("subscript", "instance_variable"):
            variables = ["".join(self.syntax.code(target))]  # `self.a` is `a`
        else:
            variables = self.syntax.names_in(target)
        is_plain = "+=" not in text_of(field(node, "operator"))
        for index, name in enumerate(variables):
            part: Code = ()
            if target.type == "object_pattern":
                part = (".", name)
            elif len(values) != len(variables) and index:
                part = (f"#{index}",)
            given = values[index] if len(values) == len(variables) else values[0]
            self.body.variables.assign(
                name, Assignment(given if is_plain else None, node.end_byte, context.end, part)
            )

    def _update(self, node: Node, context: WalkContext) -> None:
        self.body.variables.declare(self.syntax.names_in(parts_of(node)[0])[:1], node.end_byte)
        self.visit_children(node, context)

    def _function(self, node: Node, context: WalkContext, name: str = "") -> None:
        """Visits a nested function. A named one that is only ever called becomes a helper, which counts at each
        call."""
        name = name or text_of(field(node, "name"))
        if name.isidentifier() and self.declaration.is_function and node != self.declaration.body_node:
            note_replacement(self, field(node, "name"), node, node)
            uses = re.findall(rf"(?<![\w.]){name}\b(\()?", self.declaration.text)
            is_decorated = node.parent is not None and "decorated" in node.parent.type
            is_method = "method" in node.type or re.match(r"\(self\b", text_of(field(node, "parameters")))
            if not is_decorated and not is_method and all(uses[1:]):
                self.declaration.add_local_helper(name, node)
                return
        self.body.variables.declare(
            self.syntax.names_in(field(node, "parameters", "parameter")), node.start_byte
        )
        inner = context._replace(closure=node, loop=None, end=node.end_byte, tried=None)
        if body := field(node, "body"):
            self.visit(body, inner)

    def _operator(self, node: Node, context: WalkContext) -> None:
        operators, operands = self.syntax.operation(node)
        if len(operands) == 2 and operators[:1] in (["&&"], ["||"], ["and"], ["or"]):
            self.visit(operands[0], context)
            if self.syntax.role(operands[1]) != "operator" and operands[1].named_child_count:
                return self._visit_branch(
                    operands[1], context, self._branch_on(operands[0], operators[0] in ("&&", "and"))
                )
            return self.visit(operands[1], context)
        return self.visit_children(node, context)

    def _branch_on(self, condition: Node, holds: bool) -> CodeBranch:
        written = self.normaliser.condition(condition)
        claim = self._given_recent_assertions(self.condition(self.syntax.unwrapped(condition)))
        text = self.declaration.quote(self.syntax.unwrapped(condition))
        if holds:
            return CodeBranch(claim, written, f"if {text}", condition.start_byte)
        return CodeBranch(claim.negated(), written.negated(), f"unless {text}", condition.start_byte)

    def _given_recent_assertions(self, claim: Claim) -> Claim:
        """ALWAYS or NEVER for a condition that the last assertions decide. TypeScript needs an `if` to narrow a
        type, even right after an assertion of the same thing."""
        recent = [
            each for each in self.body.assertions[-_RECENT:] if each.can_fail and each.condition == ALWAYS
        ]
        known = [each.claim for each in recent]
        known += [
            Claim(Matcher.IS_TRUE, each.subject)
            for each in known
            if (each.expected, each.holds) == (NULL, False)
        ]
        if not known or claim in (ALWAYS, NEVER):
            return claim
        if implies(all_of(known), claim):
            return ALWAYS
        return NEVER if implies(all_of(known), claim.negated()) else claim

    def _visit_branch(self, node: Node, context: WalkContext, *branches: CodeBranch) -> None:
        self.visit(
            node, context._replace(branches=(*context.branches[-_RECENT:], *branches), end=node.end_byte)
        )

    def _if(self, node: Node, context: WalkContext) -> None:
        since = len(self.body.assertions)
        passed: list[CodeBranch] = []  # the opposites of the conditions so far
        todo = [node]
        while todo:
            clause = todo.pop(0)
            condition = field(clause, "condition")
            if clause.type == "else_clause" and len(parts_of(clause)) == 1:
                todo.insert(0, parts_of(clause)[0])
            elif not condition or self.syntax.role(clause) not in ("if", "unless"):
                self._visit_branch(clause, context, *passed[-_RECENT:])
            else:
                for part in (field(clause, "initializer"), condition):
                    if part:
                        self.visit(part, context)
                holds = self.syntax.role(clause) == "if"
                taken, other = self._branch_on(condition, holds), self._branch_on(condition, not holds)
                if consequence := field(clause, "consequence", "body"):
                    self._visit_branch(consequence, context, *passed[-_RECENT:], taken)
                passed.append(other)
                todo = clause.children_by_field_name("alternative") + todo
        self._make_unconditional(node, context, since)

    def _switch(self, node: Node, context: WalkContext) -> None:
        since = len(self.body.assertions)
        subject = field(node, "value", "subject", "condition")
        for child in parts_of(field(node, "body") or node):
            if self.syntax.role(child) == "case" or child.type == "else":
                pattern = self.syntax.code(next(iter(parts_of(child)[:-1]), None))
                written = Claim(Matcher.OTHER, self.syntax.code(subject), ("case", *pattern))
                text = f"case {' '.join(pattern) or 'default'}"
                branch = CodeBranch(self.resolved(written, node), written, text, child.start_byte)
                # A `break` here ends only the case.
                self._visit_branch(child, context._replace(loop=None), branch)
        if subject:
            self.visit(subject, context)
        self._make_unconditional(node, context, since)

    def _make_unconditional(self, fork: Node, context: WalkContext, since: int) -> None:
        """Drops the conditions from a fork's assertions if one of its branches fails the test, as then they are
        not optional."""
        inside = self.body.assertions[since:]
        if self.last_failure >= fork.start_byte and any(
            each.condition == context.condition for each in inside
        ):
            always = (
                each._replace(condition=context.condition) if each.condition != NEVER else each
                for each in inside
            )
            self.body.assertions[since:] = always

    def _loop(self, node: Node, context: WalkContext) -> None:
        variables, source, condition = self.syntax.loop(node)
        body = field(node, "body")
        for part in (source, condition):
            if part and not self.syntax.collection(part):
                self.visit(part, context)
        if condition and self.condition(self.syntax.unwrapped(condition)) == NEVER:
            context = context._replace(branches=(*context.branches, self._branch_on(condition, True)))
        self._visit_loop_body(node, context, variables, source, [body] if body else [])

    def _visit_loop_body(
        self, loop: Node, context: WalkContext, variables: list[str], source: Node | None, body: list[Node]
    ) -> None:
        table = table_in(source, variables, self.declaration) if source and variables else None
        if source and self._is_empty(source):
            text = f"a loop over {self.declaration.quote(source)}"
            context = context._replace(
                branches=(*context.branches, CodeBranch(NEVER, NEVER, text, loop.start_byte))
            )
        self.body.variables.declare(variables, source.end_byte if source else loop.start_byte)
        checks, calls = len(self.check_positions), len(self.body.calls)
        tables = (*context.tables[-_RECENT:], table) if source else context.tables
        for node in body:
            self.visit(node, context._replace(loop=loop, end=loop.end_byte, tables=tables))
        helpers = self.declaration.outline.helpers
        calls_a_helper = any(call.link.name in helpers for call in self.body.calls[calls:])
        has_checks = len(self.check_positions) > checks
        if source and self.declaration.is_function and (has_checks or calls_a_helper):
            self.body.is_table = True
            if table and table.rows and has_checks:
                self.body.tables.append(table)
                self.body.checks.append((table.node.start_byte, table.node.end_byte))

    def _is_empty(self, source: Node) -> bool:
        code = self.syntax.code(source) if source.end_byte - source.start_byte < 200 else ()
        collection = self.syntax.collection(source)
        if collection and not parts_of(collection):
            return True
        if value := self.body.variables.node_of(text_of(source), source.start_byte):
            mentions = re.findall(rf"\b{re.escape(text_of(source))}\b", self.declaration.outline.text)
            is_never_filled = len(mentions) == 2  # its assignment and this loop
            return is_never_filled and self._is_empty(value)
        return code in EMPTY_VALUES or _EMPTY_SEQUENCE.search("".join(code)) is not None

    def _try(self, node: Node, context: WalkContext) -> None:
        since = len(self.body.assertions)
        catches = [child for child in node.named_children if self.syntax.role(child) == "catch"]
        if not catches:
            return self.visit_children(node, context)
        swallows = any(handlers.swallows(self.syntax, each) for each in catches)
        for child in parts_of(node):
            if child in catches:
                claim = Claim(Matcher.OTHER, (), ("caught", *handlers.caught(self.syntax, child)))
                text = f"catch {as_text(claim.expected[1:])}".strip()
                branch = CodeBranch(claim, claim, text, child.start_byte, is_handler=True)
                self._visit_branch(child, context, branch)
            elif child.start_byte < catches[0].start_byte:
                self.visit(child, context._replace(is_swallowed=context.is_swallowed or swallows, tried=node))
            else:
                self.visit(child, context._replace(tried=node) if child.type.startswith("else") else context)
        return self._make_unconditional(node, context, since)

    def _with(self, node: Node, context: WalkContext) -> None:
        body = field(node, "body")
        head = text_of(parts_of(node)[0])
        for item in parts_of(parts_of(node)[0]):
            value = field(item, "value") or item
            call, *alias = parts_of(value) if value.type == "as_pattern" else [value]
            self._call(call, context, body)
            if alias:
                for name in self.syntax.names_in(alias[0]):
                    self.body.variables.assign(name, Assignment(call, value.end_byte, context.end))
        catches = re.search(r"suppress\(|[rR]aises\(", head) and handlers.is_failure(
            self.syntax, tuple(words(head))
        )
        if body:
            self.visit(body, context._replace(is_swallowed=context.is_swallowed or bool(catches)))

    def _throw(self, node: Node, context: WalkContext) -> None:
        for thrown in parts_of(node)[:1]:
            chain = self.syntax.resolve_aliases(self.syntax.chain(thrown), self.declaration.outline)
            note_effect(self, self.syntax.effect_of_call(dotted(chain)) or "throw", chain, context)


def _is_a_statement(call: Node) -> bool:
    """As a statement of its own, a call is neither awaited nor returned."""
    return call.parent is not None and call.parent.type == "expression_statement"
