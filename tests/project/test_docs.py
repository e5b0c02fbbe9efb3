"""Each ```python block of the manual is a whole program, which previews with no cluster.

A program that shows a mistake has `<!-- refused: RULE -->` on the line before its fence.
"""

import re

import pytest

from tests.harness import ROOT

_BLOCK = re.compile(r"^(?:<!-- refused: ([\w-]+) -->\n)?```python\n(.*?)^```", re.MULTILINE | re.DOTALL)

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
PROGRAMS = [
    pytest.param(program, rule, id=f"{page.name}-{number}")
    for page in PAGES
    for number, (rule, program) in enumerate(_BLOCK.findall(page.read_text()), 1)
]


@pytest.mark.parametrize(("program", "rule"), PROGRAMS)
def test_program_previews(stack, program, rule):
    run = stack.preview(program, env={"KUBECONFIG": "/nonexistent"}, fails=bool(rule))
    if rule:
        assert f"[{rule}]" in run.output
    else:
        assert set(run.changes.values()) == {"create"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text())
    targets = re.findall(r"\]\((?![a-z]+:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
