"""Go: the testing package with its subtests and tables, and testify."""

from cco_action.content.inventory.languages.record import QUOTED, SLASH_COMMENTS, Language

TESTER = r"(.*\.)?(t|tb|tt|b|f|t\d|\w*T)"

LANGUAGE = Language(
    name="go",
    grammars={"go": "go"},
    test_paths=r"_test\.go$",
    modules=(),
    ignored=SLASH_COMMENTS + r"|\binterface\{\}|\bany\b",
    strings=QUOTED + r"|`[^`]*`",
    roles={
        "call": "call_expression",
        "member": "selector_expression",
        "pair": "keyed_element",
        "list": "literal_value",
        "literal": "interpreted_string_literal raw_string_literal",
        "wrapper": "parenthesized_expression literal_element",
        "function": "func_literal",
        "operator": "binary_expression unary_expression",
        "assign": "short_var_declaration assignment_statement var_spec const_spec",
        "update": "inc_statement dec_statement",
        "if": "if_statement",
        "switch": "expression_switch_statement type_switch_statement select_statement",
        "case": "expression_case type_case communication_case default_case",
        "loop": "for_statement",
        "return": "return_statement",
        "jump": "break_statement continue_statement",
    },
    declarations={
        r"^(SetupSuite|SetupTest|BeforeTest)\Z": "hook",
        r"^(?!TestMain\Z)(Test|Fuzz|Example)(?![a-z])\w*\Z": "test",
        rf"^({TESTER}|s|suite)\.Run\($": "test",
    },
    marks={},
    calls={
        rf"{TESTER}\.Skip(f|Now)?|runtime\.Goexit": "skip",
        r"os\.Exit": "exit",
        r"(.*\.)?([mM]aybe)?[sS]kip(If|On|Unless|When|Without)[A-Z]\w*": "skip sometimes",
        rf"{TESTER}\.(Fatalf?|Errorf?|Fail(Now)?)|(assert|require)\.Fail\w*": "fail",
        rf"({TESTER}|s|suite)\.Run": "subtest",
    },
    assertions=r"(assert|require|\w+\.(Assert|Require)|(assert|require)\.New)\.(?!New$)\w+|(.*\.)?[aA]ssert[A-Z]\w*"
    r"|(s|suite)\.(Not?)?(Equal\w*|Nil|Error\w*|True|False|Len|Contains|Empty|Zero|Greater\w*|Less\w*)",
    expected_first=r"(Not)?(Equal(Values)?|ElementsMatch|Exactly|Same|\w+Eq|InDelta|InEpsilon|Within\w+|Regexp|IsType|PanicsWith\w+)f?",
    expectations=r"Expect",
    matchers={
        "Error": "not null",
        "NoError": "null",
        "ErrorIs": "equal",
        "Is": "equal",
        "ErrorAs": "type",
        "As": "type",
        "ErrorContains": "contains",
        "EqualError": "equal",
        "HasPrefix": "contains",
        "HasSuffix": "contains",
    },
    has_subtests=True,
    sees_its_folder=True,
)
