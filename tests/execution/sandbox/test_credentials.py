"""A tool's settings lose their credentials, and keep the rest."""

import pytest

from cco_action.execution.sandbox.credentials import clean_settings, clean_value


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("registry=https://mirror/\n//mirror/:_authToken=x\n_auth = x\n", "registry=https://mirror/\n"),
        ('registry "https://mirror"\r\n"//mirror/:_authToken" "x"\r\n', 'registry "https://mirror"\r\n'),
        (
            "[global]\nindex-url = https://me:a@b@mirror/simple\n",
            "[global]\nindex-url = https://mirror/simple\n",
        ),
        ('[registry]\ntoken = "x"\n[net]\nretry = 2\n', "[registry]\n[net]\nretry = 2\n"),
        (
            "url = https://me:a/b@mirror/\nhub = http://hub:80/@a\n",
            "url = https://mirror/\nhub = http://hub:80/@a\n",
        ),
        ("# the old one was x\n  ; and y\nretry = 2\n", "retry = 2\n"),
        ("npmAuthToken: >\n  x\nnodeLinker: pnp\n", "nodeLinker: pnp\n"),
        ("channels:\n  - https://mirror/t/ab-12/mine\n", "channels:\n  - https://mirror/mine\n"),
        ('[env]\nDATABASE = "x"\n[tools]\nnode = "22"\n', '[tools]\nnode = "22"\n'),
        (
            "<s><!-- x --><servers>\n<id>x</id></servers><url>https://mirror</url><gpg.passphrase>x</gpg.passphrase></s>",
            "<s><url>https://mirror</url></s>",
        ),
    ],
)
def test_a_file(text, cleaned):
    assert clean_settings(text) == cleaned


@pytest.mark.parametrize(
    ("value", "cleaned"),
    [
        ("-Xmx2g -Dhttp.proxyPassword=x -Dhttp.proxyHost=proxy", "-Xmx2g -Dhttp.proxyHost=proxy"),
        ("--db-password x -q", "-q"),
        ("--token='x y' --db-password \"x y\" -q", "-q"),
        ("--no-header -q tests", "--no-header -q tests"),
    ],
)
def test_a_variable(value, cleaned):
    assert clean_value(value) == cleaned
