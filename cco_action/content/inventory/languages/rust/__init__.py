"""Rust: `#[test]` and its relatives, rstest, the assert macros and insta."""

from cco_action.content.inventory.languages.record import SLASH_COMMENTS, Language

# These only borrow, unwrap or convert a value.
_PLUMBING = (
    r"""&mut\b|(?<!&)&(?!&)|\?|\.(?:unwrap|to_string|to_owned|as_str|clone|into)\(\)"""
    r"""|\.expect\(\s*"[^"]*",?\s*\)"""
)

LANGUAGE = Language(
    name="rust",
    grammars={"rs": "rust"},
    test_paths="",  # any file can hold a test module
    modules=(".rs", "/mod.rs"),
    ignored=f"{SLASH_COMMENTS}|{_PLUMBING}",
    strings=r'''b?r##+"[\s\S]*?(?:"##+|\Z)|b?r#"[\s\S]*?(?:"#|\Z)|b?r"[^"]*"|b?"(?:[^"\\]|\\[\s\S])*"'''
    r"|'(?:[^'\\\n]|\\.)'",
    placeholders=r"(?<!\{)\{([a-z_]\w*)(?::[^{}]*)?\}",
    roles={
        "call": "call_expression macro_invocation attribute",
        "member": "field_expression scoped_identifier",
        "pair": "field_initializer",
        "list": "array_expression tuple_expression",
        "map": "field_initializer_list",
        "literal": "string_literal raw_string_literal",
        "wrapper": "parenthesized_expression await_expression try_expression generic_function attribute_item "
        "inner_attribute_item",
        "function": "closure_expression function_item",
        "mark": "attribute_item",
        "operator": "binary_expression unary_expression",
        "assign": "let_declaration assignment_expression const_item static_item",
        "update": "compound_assignment_expr",
        "if": "if_expression",
        "switch": "match_expression",
        "case": "match_arm",
        "loop": "for_expression while_expression loop_expression",
        "return": "return_expression",
        "jump": "break_expression continue_expression",
    },
    declarations={r"^#\[(cfg_attr\(.*, *)?(\w+::)*(\w*test|test_case|test_matrix|quickcheck)\b": "test"},
    marks={
        r"ignore": "skip",
        r"should_panic": "raises",
        r"(.*\.)?(case(\.\w+)?|test_case)": "row",
        r"retry": "retry",
    },
    calls={
        r"(.*\.)?process\.exit": "exit",
        r"panic|unreachable|bail|Err": "throw",
        r"(.*\.)?catch_unwind": "catch",
    },
    assertions=r"(\w+\.)?((debug_|prop_)?assert\w*|\w*snapshot)",
    methods=r"unwrap_err|expect_err|assert",
    matchers={
        **dict.fromkeys(("is_ok", "is_some"), "not null"),
        **dict.fromkeys(("is_err", "unwrap_err", "expect_err"), "fails"),
        "assert_matches": "pattern",
    },
)
