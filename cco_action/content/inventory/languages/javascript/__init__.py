"""JavaScript and TypeScript: jest, vitest, mocha, Jasmine, `node:test` and Playwright."""

from cco_action.content.inventory.languages.record import QUOTED, SLASH_COMMENTS, Language

_EXTENSIONS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs")
_MODIFIERS = (
    r"(\.(skip|todo|fails?|failing|fixme|ignore|each|for|only|skipIf|runIf|if|concurrent|sequential|serial"
    r"|shuffle|parallel|extend|))*"
)
_CONTEXT = r"(.*\.)?(this|t|ctx|context|test|testInfo|info|task)"
_CASTS = r"\bas (?:const|any|unknown|[A-Z]\w*)\b|(?<=[\w)\]])!(?=[,;\s])"
# What prettier adds when it wraps a function's only parameter, or a union of types.
_WRAPPING = r",(?=\s*=>)|(?<=[:=])\n\s*\|"
# A slash starts one where a value is due, as on a wrapped line. After a value, it divides.
_REGULAR_EXPRESSION = r"(?<=[(,=>:&|] |.[(\[!]|\s\s)/(?![*\s])(?:[^/\\\n]|\\.)+/"

LANGUAGE = Language(
    name="javascript",
    grammars={
        **dict.fromkeys(("js", "jsx", "mjs", "cjs"), "javascript"),
        **dict.fromkeys(("ts", "mts", "cts"), "typescript"),
        "tsx": "tsx",
    },
    test_paths=r"[._-](test|spec|eval)s?\.\w+$|(^|/)(__tests__|tests?|specs?|e2e)/|(^|/)test(-[^/]*)?\.\w+$",
    modules=(*_EXTENSIONS, "/index.ts", "/index.js"),
    ignored=f"{SLASH_COMMENTS}|{_CASTS}|{_WRAPPING}",
    strings=QUOTED + r"|`(?:[^`\\]|\\[\s\S])*`|" + _REGULAR_EXPRESSION,
    placeholders=r"\$\{([^{}]+)\}",
    optional_delimiters=r"""["']:|\w,?\s*\) =>|(?:[=>]|return) \(""",
    roles={
        "call": "call_expression new_expression",
        "member": "member_expression subscript_expression",
        "pair": "pair",
        "list": "array",
        "map": "object",
        "literal": "string template_string regex",
        "wrapper": "parenthesized_expression await_expression non_null_expression as_expression "
        "satisfies_expression",
        "function": "arrow_function function_expression function_declaration method_definition",
        "operator": "binary_expression unary_expression",
        "assign": "variable_declarator assignment_expression",
        "update": "augmented_assignment_expression update_expression",
        "if": "if_statement ternary_expression",
        "switch": "switch_statement",
        "case": "switch_case switch_default",
        "loop": "for_statement for_in_statement while_statement",
        "try": "try_statement",
        "catch": "catch_clause",
        "return": "return_statement",
        "jump": "break_statement continue_statement",
        "throw": "throw_statement",
    },
    declarations={
        r"^(test\.)?((before|after)(All|Each)?|setup|suiteSetup)\($": "hook",
        rf"^(test\.)?([xf]?describe([A-Z_]\w*)?|x?context|suite|\w+Describe){_MODIFIERS}\($": "suite",
        # Projects wrap the runner's functions under such names as `itIf` and `evalTest`.
        rf"^(Deno\.)?([xf]?(it|test|specify)|(it|test)[A-Z_]\w*|\w+(It|Test)){_MODIFIERS}\($": "test",
    },
    marks={
        r"skip|todo|fails?|failing|fixme|ignore|x(it|test|specify|describe|context)": "skip",
        r"skipIf|(skip|todo|fails|ignore|expectFailure)=": "skip if",
        r"if|\w+If|skipUnless": "skip unless",
        r"only=?|fit|fdescribe": "focus",
        r"retry=|retries=": "retry",
        r"each|for": "table",
    },
    calls={
        rf"({_CONTEXT}\.)?(skip|todo|fixme)|(.*\.)?(test|testInfo)\.fail|pending": "skip if",
        r"(.*\.)?process\.exit": "exit",
        r"this\.retries|(.*\.)?jest\.retryTimes": "retry",
        r"fail|(.*\.)?(assert|expect)\.(fail|unreachable)": "fail",
        r"(.*\.)?((jest|vi)\.(mock|doMock)|(spyOn|mocked|stub)\.(mock[A-Z]\w+|returns|resolves|and\.\w+))": "mock",
        r"(.*\.)?mock\.method": "mock",
        r"setTimeout|setImmediate": "defer",
    },
    assertions=r"(?!console)(.*\.)?(assert(\.\w+){0,2}|(assert|expect)[A-Z]\w*)|(node:)?assert/strict\.\w+"
    r"|t\.(is|not|true|false|truthy|falsy|deepEqual|equal|ok|throws)",
    expectations=r"expect|expectTypeOf",
    methods=r"should|expect",
    matchers={"toBeCloseTo": "close places", "a": "type", "an": "type", "is": "equal", "not": "not"},
    failures=r"\w+",
)
