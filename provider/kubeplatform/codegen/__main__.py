"""`python -m kubeplatform.codegen`: write the generated files of a checkout, or say which are stale."""

import argparse
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from kubeplatform.codegen import reference
from kubeplatform.codegen.inputs import embedded_inputs, family_inputs

ROOT = Path(__file__).parents[3]
FAMILIES = ("argocd", "coco", "crossplane", "vcluster")
_PACKAGE = ROOT / "components" / "pulumi_kubeplatform"
_REFERENCE = ROOT / "docs" / "reference"


def generated_files(families: Sequence[str] = FAMILIES) -> Iterator[tuple[Path, str]]:
    yield _tidied(_PACKAGE / "inputs.py", embedded_inputs())
    for family in families:
        yield _tidied(_PACKAGE / family / "inputs.py", family_inputs(family))
    for family in families:
        yield _REFERENCE / f"{family}.md", reference.family_page(family)
    if set(families) == set(FAMILIES):
        yield _REFERENCE / "README.md", reference.index_page(FAMILIES)
        yield _REFERENCE / "top-level.md", reference.top_level_page()
        yield _REFERENCE / "aws.md", reference.aws_page()
        yield _REFERENCE / "kubernetes.md", reference.kubernetes_page()
        yield _REFERENCE / "findings.md", reference.findings_page()


def _tidied(path: Path, source: str) -> tuple[Path, str]:
    for command in (["check", "--fix-only", "--select=F401,I"], ["format"]):
        ruff = [sys.executable, "-m", "ruff", *command, "--quiet", f"--stdin-filename={path}"]
        source = subprocess.check_output(ruff, input=source, encoding="utf-8", cwd=ROOT)
    return path, source


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m kubeplatform.codegen", description=__doc__)
    parser.add_argument("families", nargs="*", metavar="FAMILY", help=f"any of {', '.join(FAMILIES)}")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a file is stale")
    options = parser.parse_args(arguments)
    if unknown := set(options.families) - set(FAMILIES):
        parser.error(f"no family is named {', '.join(sorted(unknown))}")
    if not _PACKAGE.is_dir():
        parser.error("run this from a checkout that is installed with `pip install -e`")

    stale = {
        path: text
        for path, text in generated_files(options.families or FAMILIES)
        if not path.exists() or path.read_text(encoding="utf-8") != text
    }
    for path, text in stale.items():
        if options.check:
            print(f"{path.relative_to(ROOT)} is stale; run {parser.prog}")
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
            print(f"wrote {path.relative_to(ROOT)}")
    return 1 if options.check and stale else 0


if __name__ == "__main__":
    sys.exit(main())
