"""What a pipeline will do to the cluster, gathered as lines for the preview."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from kubeplatform.families.crossplane.preview.masking import Masker, secret_fields
from kubeplatform.model.changes import ABSENT, field_changes
from kubeplatform.model.redaction import MASK
from kubeplatform.model.values import Manifest, Path, format_path, is_under

_MOST_FIELDS = 20
_UNKNOWN_PART = "<generated>"


@dataclass
class Forecast:
    """Lines are worded last, once the masker has seen every secret."""

    masker: Masker = field(default_factory=Masker)
    removed: list[str] = field(default_factory=list)
    changed: list[tuple[str, Manifest, Manifest]] = field(default_factory=list)
    """What each is called, with its live and its future form."""
    added: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    """Parts of the change that are unknown, and resources that are left behind."""
    hides_existing: bool = False
    """Whether a gap is in a composite that exists, and so may lose resources."""
    placeholders: set[str] = field(default_factory=set)
    """Made-up UIDs, and the parts of names that follow from them."""

    @property
    def is_empty(self) -> bool:
        return not (self.removed or self.changed or self.added or self.gaps)

    def compare(self, what: str, live: Manifest, future: Manifest) -> None:
        if any(True for _ in field_changes(live, future)):
            self.changed.append((what, live, future))

    def counts(self) -> str:
        parts = (("remove", self.removed), ("change", self.changed), ("add", self.added))
        return ", ".join(f"{len(items)} to {verb}" for verb, items in parts if items)

    def lines(self) -> Iterator[str]:
        yield from (f"  - {self.name(what)}" for what in self.removed)
        for what, live, future in self.changed:
            yield f"  ~ {self.name(what)}"
            fields = list(self._fields(live, future))
            yield from (f"      {line}" for line in fields[:_MOST_FIELDS])
            if len(fields) > _MOST_FIELDS:
                yield f"      and {len(fields) - _MOST_FIELDS} more fields"
        yield from (f"  + {self.name(what)}" for what in self.added)
        yield from (f"  ? {self.message(gap)}" for gap in self.gaps)
        yield from (f"  ! {self.message(remark)}" for remark in dict.fromkeys(self.remarks))

    def name(self, text: str) -> str:
        return self.masker.name(self._without_placeholders(text))

    def message(self, text: str) -> str:
        return self.masker.message(self._without_placeholders(text))

    def _without_placeholders(self, text: str) -> str:
        for placeholder in self.placeholders:
            text = text.replace(placeholder, _UNKNOWN_PART)
        return text

    def _fields(self, live: Manifest, future: Manifest) -> Iterator[str]:
        secrets = [*secret_fields(live), *secret_fields(future)]

        def show(path: Path, value: object) -> str:
            is_secret = any(is_under(path, each) or is_under(each, path) for each in secrets)
            return MASK if is_secret else self.masker.value(value)

        for change in field_changes(live, future):
            path, where = change.path, self.name(format_path(change.path))
            if change.new is ABSENT:
                # What goes may have come from a secret that the program no longer declares.
                yield f"- {where}"
            elif change.old is ABSENT:
                yield f"+ {where}: {show(path, change.new)}"
            else:
                yield f"~ {where}: {show(path, change.old)} => {show(path, change.new)}"
