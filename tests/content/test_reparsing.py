"""A parse that reuses another version's tree gives the tree of a parse from scratch."""

import random

import pytest
from support.languages import COLUMNS, Writer

from cco_action.content.inventory.nodes import syntax_of
from cco_action.content.reparsing import parse_version
from cco_action.content.syntax import descendants

INSERTED = ["\n", "\n\n", " ", "    ", '"', '"""', "/*", "*/", "#", "}", "é", "7"]


def nodes_of(version):
    return [
        (each.type, each.byte_range, *each.start_point, *each.end_point)
        for each in descendants(version.tree.root_node)
    ]


def shop_tests(language, numbers):
    shop = Writer(language)
    tests = [
        shop.test(f"case_{number}", shop.equal(shop.call("total", number), number)) for number in numbers
    ]
    ((path, text),) = shop.tests(*(f"{test}\n" for test in tests)).items()
    return syntax_of(path).language.grammars[path.rpartition(".")[2]], text


@pytest.mark.parametrize("language", COLUMNS)
def test_reuse_changes_neither_tree(language):
    grammar, text = shop_tests(language, range(8))
    old = parse_version(grammar, text.encode(), None)
    old_nodes = nodes_of(old)
    assert not old.tree.root_node.has_error
    assert text.count("\n\n") >= 7

    chance = random.Random(language)
    for _ in range(60):
        _, text = shop_tests(language, chance.choices(range(12), k=chance.randrange(1, 10)))
        if chance.random() < 0.5:
            position = chance.randrange(len(text) + 1)
            text = text[:position] + chance.choice(INSERTED) + text[position:]
        source = text.encode()
        assert nodes_of(parse_version(grammar, source, old)) == nodes_of(parse_version(grammar, source, None))
    assert nodes_of(old) == old_nodes
