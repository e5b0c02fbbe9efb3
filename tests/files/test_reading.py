import json
import random
import subprocess

import pytest
import yaml

from kubeplatform.files import dump_yaml, parse_documents, parse_yaml
from kubeplatform.files.limits import MAX_BYTES, MAX_DEPTH
from kubeplatform.model.errors import PlatformError

VALUES = {
    **dict.fromkeys(["y", "Y", "yes", "On", "TRUE"], True),
    **dict.fromkeys(["n", "No", "off", "false"], False),
    **dict.fromkeys(["~", "null", "NULL", ""], None),
    **{text: text for text in ["yEs", "2024-01-02", "2001-12-14T21:59:43Z", "12:30", "=", "1.2.3", "1e999"]},
    **{text: text for text in ["0x", "+", ".", "1e", "_1", "100m", "1Gi", "١٢"]},
    "3": 3,
    "-0": 0,
    "+12": 12,
    "1_000": 1000,
    "0644": 420,
    "0o17": 15,
    "0x1F": 31,
    "0b101": 5,
    "089": 89,
    "1.0": 1,
    "1e3": 1000,
    "1.10": 1.1,
    ".5": 0.5,
    "9007199254740993": 9007199254740993,
    '"yes"': "yes",
    "'1'": "1",
    "!!str 1": "1",
    "!!int '1'": 1,
    "!!binary aGk=": "hi",
    "!!timestamp 2024-01-02": "2024-01-02",
    "!custom 12": "12",
    "{1: a, on: b, 1.5: c}": {"1": "a", "true": "b", "1.5": "c"},
    "[&a {x: 1}, *a]": [{"x": 1}, {"x": 1}],
    "{<<: {x: 1, z: 1}, x: 2}": {"x": 2, "z": 1},
    "{x: 2, <<: {x: 1}}": {"x": 1},
    "{<<: [{x: 1}, {x: 2, z: 2}]}": {"x": 1, "z": 2},
    '{"<<": 1}': {"<<": 1},
}
CLEAN = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  text: |\n    é😀\n    two\n"
OBJECT = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"text": "é😀\ntwo\n"}}


def manifests(text):
    return [document.manifest for document in parse_documents(text, "f")]


def refusal(text):
    with pytest.raises(PlatformError) as raised:
        parse_documents(text, "f")
    return str(raised.value)


@pytest.mark.parametrize("text", VALUES)
def test_value(text):
    assert json.dumps(parse_yaml(f"v: {text}", "f")) == json.dumps([{"v": VALUES[text]}])


def test_kubectl_reads_the_same_values(sandbox, tmp_path):
    lines = "".join(f"- {text}\n" for text in VALUES)
    printed = subprocess.run(
        ["kubectl", "label", "--local", "--filename=-", "--output=json", "a=b"],
        input=f"apiVersion: example.com/v1\nkind: Thing\nmetadata: {{name: a}}\nspec:\n{lines}",
        env=sandbox.env | {"HOME": str(tmp_path)},
        capture_output=True,
        text=True,
        check=True,
    )
    assert dict(zip(VALUES, json.loads(printed.stdout)["spec"], strict=True)) == VALUES


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        f"\ufeff{CLEAN}",
        f"# one\n---\n\ufeff{CLEAN}",
        f"---\n# nothing\n---\n\n--- # here\n{CLEAN}...\n---\nnull\n",
        f"%YAML 1.1\n---\n{CLEAN}",
        json.dumps(OBJECT),
        "\ufeff" + json.dumps(OBJECT, indent="\t").replace("\n", "\r\n"),
        f"---\n{json.dumps(OBJECT, ensure_ascii=False)}\n---\n",
        f"{json.dumps(OBJECT)}\n---\n# more to come\n",
        f"# made by a script\n{json.dumps(OBJECT, ensure_ascii=False)}",
        '{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {text: "é😀\\ntwo\\n"},}',
        json.dumps({"kind": "List", "items": [{"kind": "List", "items": [OBJECT]}]}),
        json.dumps(
            {
                "apiVersion": "v1",
                "kind": "ConfigMapList",
                "items": [{"metadata": OBJECT["metadata"], "data": OBJECT["data"]}],
            }
        ),
    ],
)
def test_every_way_of_saving_gives_the_same_object(text):
    assert manifests(text) == [OBJECT]


@pytest.mark.parametrize("text", ["", " \n", "# only\n", "---\n---\n", "kind: List\nitems:\n"])
def test_nothing(text):
    assert manifests(text) == []


def test_a_kind_that_only_ends_in_list_is_an_object():
    assert manifests("kind: AllowList\nspec: {}") == [{"kind": "AllowList", "spec": {}}]


def test_origins():
    documents = parse_documents("# top\na: 1\n---\n\nkind: List\nitems: [{b: 1}, {c: 1}]\n", "f")
    assert [document.origin for document in documents] == ["f:2", "f:5 items[0]", "f:5 items[1]"]
    assert [document.origin for document in parse_documents('\n{"a": 1}\n{\n}{}', "f")] == [
        "f:2",
        "f:3",
        "f:4",
    ]


def test_an_alias_shares_nothing_with_its_anchor():
    (value,) = parse_yaml("a: &a {list: []}\nb: *a", "f")
    value["a"]["list"].append(1)
    assert value["b"] == {"list": []}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a: 1\nb: 2\na: hunter2", 'f:3: duplicate key "a", first given on line 1'),
        ("x:\r\n  1: a\r\n  '1': hunter2", 'f:3: duplicate key "1"'),
        (
            '{"a": {"a": "}"},\n"b": "\\"",\n"\\u0061": "hunter2"}',
            'f:3: duplicate key "a", first given on line 1',
        ),
        ('{}\n{"a":\n hunter2}', "f:3: not valid JSON"),
        ('{"a": 1\n"b": "hunter2"}', "f:2: not valid YAML"),
        ('a: 1\nb: "hunter2\nc: 1', "that starts on line 2"),
        ("a:\n\tb: hunter2", "f:2: not valid YAML at column 1"),
        ("a:\n\tb: hunter2", "not tabs"),
        ("```yaml\na: hunter2\n```", "Markdown fence"),
        ("a:\xa0hunter2\nb: 1", "no-break space"),
        ('{\n// hunter2\n"a": 1}', "comment"),
        ('// hunter2\n{\n  "a": 1}', "comment"),
        ('a: "C:\\hunter2"', "double a backslash"),
        ("a: hunter2: b", "f:1: not valid YAML"),
        ("a: 1\nb: *hunter2", "f:2: an alias"),
        ("a: &a [*a]", "f:1: an alias"),
        ("a: &a 1\n---\nb: *a", "f:3: an alias"),
        ("a: {{ .Values.hunter2 }}", "render it first"),
        ("a: !!int hunter2", "does not fit its tag"),
        ("a: !!binary hunter2", "base64"),
        ("a: .inf", "no infinity"),
        ("<<: hunter2", "<< merges"),
        ("a: é\nb: hunter2\x00", "f:2: not valid YAML: control characters"),
        ("hunter2", "f:1: expected an object"),
        ("- kind: A", "found a list"),
        ("kind: List\nitems: [hunter2]", "f:1 items[0]: expected an object"),
        ("kind: List\nItems: []", "needs a list under items"),
    ],
)
def test_a_mistake_is_placed_and_never_quoted(text, expected):
    assert expected in refusal(text)
    assert "hunter2" not in refusal(text)


@pytest.mark.parametrize("key", ["a", '"a"'], ids=["yaml", "json"])
def test_nesting_limit(key):
    def nested(depth):
        return f"{{{key}: " * depth + "1" + "}" * depth

    assert manifests(nested(MAX_DEPTH))
    assert "nested more than" in refusal(nested(MAX_DEPTH + 1))
    assert "nested more than" in refusal(nested(200_000))


def test_aliases_cannot_get_round_the_limits():
    deepening = "a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(MAX_DEPTH))
    assert "nested more than" in refusal(deepening)
    growing = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(20))
    assert "aliases expand" in refusal(growing)
    assert "aliases expand" in refusal(f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 1000}]")


def test_size_limit():
    assert "64 MiB" in refusal("#" * (MAX_BYTES + 1))


def test_written_text_stays_text_for_any_reader():
    chance = random.Random(1)
    pieces = [*VALUES, "\n", " ", "\t", "\r", "#", ": ", "---", "<<", "\x85", "\ufeff", "é", "😀", "\\ud83d"]
    texts = ["".join(chance.choices(pieces, k=chance.randint(1, 3))) for _ in range(1000)]
    value = {text: [text] for text in [*pieces, *texts]}
    written = dump_yaml(value, {"next": 1})
    assert parse_yaml(written, "f") == [value, {"next": 1}]
    assert list(yaml.load_all(written, yaml.CSafeLoader)) == [value, {"next": 1}]


def test_damaged_text_is_read_or_refused():
    chance = random.Random(2)
    outcomes = set()
    for _ in range(3000):
        characters = list(chance.choice([CLEAN, json.dumps(OBJECT, indent=1)]))
        for _ in range(3):
            characters[chance.randrange(len(characters))] = chance.choice("{}[]&*!|>'\"\\%:,-? \t\n0\ud800")
        try:
            outcomes.add(type(manifests("".join(characters))))
        except PlatformError:
            outcomes.add(PlatformError)
    assert outcomes == {list, PlatformError}
