"""Repository URLs in the form in which Argo CD compares them.

That form is whatever Go's `net/url` prints after parsing, and patterns go through it too.
Python's parser accepts and escapes different things, so this follows Go 1.26 step by step.
"""

import re
from functools import lru_cache
from ipaddress import IPv6Address
from urllib.parse import quote, unquote_to_bytes

_SSH = re.compile(r"(?:ssh://)?[^/:]*?@[^@]+")
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:")
_USERINFO = re.compile(r"[\w.:~!$&'()*+,;=%@-]*", re.ASCII)
_HOST = re.compile(r"(?:[\w.~!$&'()*+,;=:\[\]<>\"-]|[^\x00-\x7f]|%25|%[89a-f][0-9a-f])*", re.ASCII)
_ALREADY_ENCODED = re.compile(r"[\w.~!$&'()*+,;=:@\[\]%/?-]*", re.ASCII)


def is_ssh(url: str) -> bool:
    return _SSH.fullmatch(url) is not None


@lru_cache(maxsize=4096)
def normalise(url: str) -> str:
    """Empty if the URL does not parse."""
    url = url.strip().lower()
    if is_ssh(url) and not url.startswith("ssh://"):
        url = "ssh://" + url.replace(":", "/", 1)
    try:
        return _reprint(url.removesuffix(".git")).removeprefix("ssh://")
    except ValueError:
        return ""


def host_of(url: str) -> str:
    """The host name alone, for any of the forms that a repository URL takes."""
    authority = normalise(url).split("://")[-1].partition("/")[0].rpartition("@")[2]
    return re.sub(r":[0-9]*$", "", authority)


def has_password(url: str) -> bool:
    """Whether a URL carries credentials. Over HTTP, a token often stands as the user name."""
    return re.match(r"(?i)\s*(?:https?://[^/]*@|[a-z0-9+.-]+://[^/:]*:[^/]*@|[^/:]*:[^/]*@)", url) is not None


def shown(url: str) -> str:
    """For a message: without any credentials."""
    return re.sub(r"[^/]*@", "***@", url, count=1) if has_password(url) else url


def _reprint(url: str) -> str:
    url, _, fragment = url.partition("#")
    if re.search(r"[\x00-\x1f\x7f]", url):
        raise ValueError("control character")
    scheme = match[0] if (match := _SCHEME.match(url)) else ""
    rest, mark, query = url.removeprefix(scheme).partition("?")
    tail = mark + query + ("#" + _encoded(fragment, "$&+,/:;=?@!()*") if fragment else "")
    if not rest.startswith("/"):
        if scheme:
            return scheme + rest + tail
        if ":" in rest.partition("/")[0]:
            raise ValueError("colon in the first segment")
    start = scheme
    if rest.startswith("//") and (scheme or not rest.startswith("///")):
        authority, slash, path = rest[2:].partition("/")
        rest = slash + path
        if authority or (scheme and rest):
            start += "//" + _authority(authority, scheme)
    path = _encoded(rest, "$&+,/:;=@")
    return start + path + tail


def _authority(authority: str, scheme: str) -> str:
    userinfo, at, host = authority.rpartition("@")
    if not _USERINFO.fullmatch(userinfo) or not _HOST.fullmatch(host):
        raise ValueError("illegal character")
    if "[" in host:
        literal = re.fullmatch(r"\[([^\[]*)\](?::[0-9]*)?", host)
        IPv6Address(literal[1].replace("%25", "%") if literal else "")
    elif ":" in host:
        port = host.partition(":")[2] if scheme in ("http:", "https:") else host.rpartition(":")[2]
        if not re.fullmatch(r"[0-9]*", port):
            raise ValueError("bad port")
    user = ":".join(quote(_decoded(part), "$&+,;=") for part in userinfo.split(":", 1))
    return user + at + quote(_decoded(host), "!$&'()*+,;=:[]<>\"")


def _encoded(text: str, safe: str) -> str:
    """One character that needs escaping has the whole text escaped afresh, stars included."""
    decoded = _decoded(text)
    return text if _ALREADY_ENCODED.fullmatch(text) else quote(decoded, safe)


def _decoded(text: str) -> bytes:
    if re.search(r"%(?![0-9a-f]{2})", text):
        raise ValueError("bad escape")
    return unquote_to_bytes(text)
