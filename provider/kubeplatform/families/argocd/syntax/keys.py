"""Certificates and keys. A fault never quotes its input, which may be secret."""

import binascii
import hashlib
import re
from base64 import b64decode

_PEM = re.compile(r"-----BEGIN ([A-Z0-9 ]+)-----\r?\n([^-]*(?:-[^-]+)*)-----END \1-----")
_ARMOUR = re.compile(
    r"-----BEGIN PGP PUBLIC KEY BLOCK-----(.*?)-----END PGP PUBLIC KEY BLOCK-----", re.DOTALL
)
_PUBLIC_KEY_PACKET = 6
# OpenSSH's own format names its cipher inside the base64, and nowhere in the text.
_ENCRYPTED_OPENSSH = re.compile(rb"openssh-key-v1\0(?!\0\0\0\x04none)")
# Go finds a PEM block only at the start of a line, where Python's readers find it anywhere.
_MISPLACED = re.compile(r"[^\n]-----BEGIN ")
_MISPLACED_FAULT = "its BEGIN line is indented, or follows a byte order mark or other text; remove that"


def from_base64(text: str) -> bytes | None:
    try:
        return b64decode(re.sub(r"[\r\n]", "", text), validate=True)
    except (binascii.Error, ValueError):
        return None


def certificate_fault(pem: str) -> str | None:
    from cryptography import x509

    if _MISPLACED.search(pem):
        return _MISPLACED_FAULT
    try:
        x509.load_pem_x509_certificates(pem.encode())
    except ValueError:
        return "it is not a PEM certificate; give the text from -----BEGIN CERTIFICATE----- to its END line"
    return None


def private_key_fault(pem: str) -> str | None:
    if _MISPLACED.search(pem):
        return _MISPLACED_FAULT
    blocks = [body for label, body in _PEM.findall(pem) if label.endswith("PRIVATE KEY")]
    body = from_base64("".join(blocks[0].split())) if blocks else None
    if (blocks and "ENCRYPTED" in pem) or _ENCRYPTED_OPENSSH.match(body or b""):
        return "the key has a passphrase, which Argo CD cannot enter; give it unencrypted"
    if not body:
        return (
            "it is not a PEM private key; give the whole text, with its BEGIN and END lines and line breaks"
        )
    return None


def ssh_key_type(data: str) -> str | None:
    """The type that the base64 of an SSH public key declares."""
    blob = from_base64(data) or b""
    length = int.from_bytes(blob[:4])
    return blob[4 : 4 + length].decode(errors="replace") if 0 < length < len(blob) - 4 else None


def gpg_key_id(armoured: str) -> str:
    """The ID of the one public key in an ASCII armour. Raises `ValueError`, with the reason."""
    if "PGP PRIVATE KEY" in armoured:
        raise ValueError("it holds a private key")
    keys = []
    for block in _ARMOUR.findall(armoured):
        lines = [line for line in map(str.strip, block.splitlines()) if ":" not in line]
        data = from_base64("".join(line for line in lines if not re.fullmatch(r"=[\w+/]{4}", line)))
        keys += [body for tag, body in _packets(data or b"") if tag == _PUBLIC_KEY_PACKET]
    if len(keys) != 1:
        raise ValueError(f"it holds {len(keys) or 'no'} armoured public keys")
    if keys[0][:1] != b"\x04" or len(keys[0]) > 0xFFFF:
        raise ValueError("it is not a version 4 key")
    fingerprint = hashlib.sha1(b"\x99" + len(keys[0]).to_bytes(2) + keys[0], usedforsecurity=False)
    return fingerprint.hexdigest()[-16:].upper()


def _packets(data: bytes) -> list[tuple[int, bytes]]:
    """RFC 4880, section 4.2."""
    packets, position = [], 0
    while position < len(data):
        first, second, third = data[position : position + 3].ljust(3, b"\0")
        if not first & 0x40:
            tag, header = first >> 2 & 0xF, 1 + (1 << (first & 3))
            length = int.from_bytes(data[position + 1 : position + header])
        elif second < 192:
            tag, header, length = first & 0x3F, 2, second
        elif second < 224:
            tag, header, length = first & 0x3F, 3, ((second - 192) << 8) + third + 192
        else:
            tag, header, length = first & 0x3F, 6, int.from_bytes(data[position + 2 : position + 6])
        start, position = position + header, position + header + length
        if not first & 0x80 or position > len(data):
            raise ValueError("it is damaged or cut short")
        packets.append((tag, data[start:position]))
    return packets
