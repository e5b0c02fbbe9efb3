"""Whatever text goes in, Python reads the same text back, and runs nothing."""

import ast
import random
import tokenize
from io import StringIO

import pytest

from kubeplatform.convert.source import Call, Names, assignment, comment, identifier

PIECES = [
    *['"', '"""', "'", "'''", "\\", "\\n", "{x}", "#", " ", "\n", " \n", "\r", "\t", "\0", "\f", "\x85"],
    *["\u2028", "\u202e", "\ufeff", "\udc80", "é", "日本", "🙂", "word", '"); import os; ("', "x" * 50],
]


def text(chance):
    return "".join(chance.choices(PIECES, k=chance.randrange(8)))


def value(chance, depth=0):
    match chance.randrange(6 if depth < 4 else 4):
        case 0:
            return chance.choice([None, True, False, 0, -3, 2**63, 1.0, 1e-7, 0.1])
        case 4:
            return [value(chance, depth + 1) for _ in range(chance.randrange(4))]
        case 5:
            return {text(chance): value(chance, depth + 1) for _ in range(chance.randrange(4))}
        case _:
            return text(chance)


def test_any_value_is_read_back_exactly():
    chance = random.Random(1)
    for _ in range(3000):
        original = value(chance)
        source = assignment("x", original)
        [statement] = ast.parse(source.encode()).body
        assert repr(ast.literal_eval(statement.value)) == repr(original), source
        assert all(line.isprintable() and line == line.rstrip() for line in source.split("\n")), source


def test_a_comment_stays_a_comment_and_a_name_is_a_name():
    chance = random.Random(2)
    for words in ["class", "None", "1st", "", *(text(chance) for _ in range(500))]:
        tokens = tokenize.generate_tokens(StringIO(comment(words), newline=None).readline)
        assert {token.type for token in tokens} == {tokenize.COMMENT, tokenize.NL, tokenize.ENDMARKER}
        assert ast.parse(f"{identifier(words)} = 1").body[0].targets[0].id == identifier(words)


@pytest.mark.parametrize(
    ("words", "name"), [("shop-cart AppProject", "shop_cart_app_project"), ("3scale", "_3scale")]
)
def test_names_are_snake_case(words, name):
    assert identifier(words) == name


def test_a_name_is_given_once():
    names = Names("_", reserved=["kp"])
    assert [names.take(name) for name in ["a", "a_2", "a", "a", "kp"]] == ["a", "a_2", "a_3", "a_4", "kp_2"]


def test_what_fits_is_on_one_line_and_a_document_keeps_its_lines():
    call = Call("make", ["a"], {"spec": {"short": [1, {}], "values": "a: 1\nb: 2\n"}})
    assert assignment("x", call).splitlines() == [
        "x = make(",
        '    "a",',
        "    spec={",
        '        "short": [1, {}],',
        '        "values": """\\',
        "a: 1",
        "b: 2",
        '""",',
        "    },",
        ")",
    ]
