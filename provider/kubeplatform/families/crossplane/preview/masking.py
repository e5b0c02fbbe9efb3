"""Keeps secrets, and whatever a function may have made of them, out of the preview.

A function can hash, encode or cut up a secret, so looking for the secret is not enough. Once a
pipeline has touched one, a value is shown only if each of its words is known to be public: it
appears in the composite or the Composition, outside their secrets.
"""

import base64
import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import Any

from kubeplatform.model.redaction import MASK, Redactor
from kubeplatform.model.values import Manifest, Path, dig, is_under, leaves

_WORD = re.compile(r"[^\W_]+")
_DIGEST = re.compile(r"[0-9a-fA-F]{5,}|(?=.*\d)(?:[a-z0-9]{5,}|[A-Z0-9]{8,})")
_LONGEST_VALUE = 100


class Masker:
    def __init__(self) -> None:
        self._secrets: set[str] = set()
        self._public: set[str] = set()

    def add_secret(self, value: object) -> None:
        if isinstance(value, bytes):
            value = value.decode(errors="replace")
        if type(value) in (str, int, float) and (text := str(value).strip()):
            self._secrets.add(text)

    def add_public(self, text: str) -> None:
        self._public.update(_words(text))

    def learn(self, manifest: Manifest, secret_paths: Sequence[Path] = ()) -> None:
        """Take in the secrets of an object."""
        for path in (*secret_paths, *secret_fields(manifest)):
            for inner, value in leaves(dig(manifest, *path), path):
                self.add_secret(value)
                if "data" in inner and isinstance(value, str):
                    with suppress(ValueError):
                        self.add_secret(base64.b64decode(value, validate=True))

    def learn_public(self, manifest: Manifest, secret_paths: Sequence[Path] = ()) -> None:
        """Take in an object's secrets, and the words of the rest of its spec, name and labels."""
        self.learn(manifest, secret_paths)
        self._publish(manifest, secret_paths)

    def learn_earlier(self, live: Manifest, secret_paths: Sequence[Path]) -> None:
        """The same for the live form of a declared object, in whose lists a secret may have moved."""
        self.learn(live, secret_paths)
        self._publish(
            live, [tuple(takewhile(lambda part: isinstance(part, str), path)) for path in secret_paths]
        )

    def _publish(self, manifest: Manifest, hidden: Sequence[Path]) -> None:
        hidden = [*hidden, *secret_fields(manifest)]
        for root in (("kind",), ("spec",), *(("metadata", part) for part in ("name", "namespace", "labels"))):
            for path, value in leaves(dig(manifest, *root), root):
                if type(value) in (str, int, float) and not any(is_under(path, each) for each in hidden):
                    self.add_public(" ".join([*_keys(path), str(value)]))

    def value(self, value: Any) -> str:
        """A field's value, for a line of the preview."""
        if self._secrets:
            texts = [str(leaf) for _, leaf in leaves(value) if not isinstance(leaf, bool | None)]
            redact = Redactor(self._secrets)
            if not all(self._is_public(text) and redact(text) == text for text in texts):
                return MASK
        shown = self.name(json.dumps(value, ensure_ascii=False))
        return shown if len(shown) <= _LONGEST_VALUE else f"{shown[: _LONGEST_VALUE - 3]}..."

    def name(self, text: str) -> str:
        """An object's name or a field's path, less the secrets and any word that looks like a hash.

        Most words of a name are the function's own, so asking each to be public would hide them all.
        """
        if not self._secrets:
            return text
        # A Secret often repeats a public name, which stays.
        redact = Redactor(secret for secret in self._secrets if not self._is_public(secret))
        return self._mask(redact(text), _DIGEST.fullmatch)

    def message(self, text: str) -> str:
        """A function's own words, less the secrets and any word that looks like a token."""
        if not self._secrets:
            return text
        return self._mask(self.name(text), lambda word: len(word) >= (20 if word.isalpha() else 8))

    def _mask(self, text: str, is_suspect: Callable[[str], object]) -> str:
        def shown(word: re.Match[str]) -> str:
            return MASK if is_suspect(word[0]) and not self._is_public(word[0]) else word[0]

        return _WORD.sub(shown, text)

    def _is_public(self, text: str) -> bool:
        words = _words(text)
        return self._public.issuperset(words) and bool(words or not text.strip())


def secret_fields(value: Any, path: Path = ()) -> Iterator[Path]:
    """The data of a Secret, also of one wrapped in another object."""
    if isinstance(value, dict):
        if isinstance(value.get("kind"), str) and value["kind"] == "Secret":
            yield from ((*path, field) for field in ("data", "stringData"))
        for key, item in value.items():
            yield from secret_fields(item, (*path, key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from secret_fields(item, (*path, index))


def _keys(path: Path) -> list[str]:
    return [part for part in path if isinstance(part, str)]


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower())
