"""A throwaway certificate authority."""

import ipaddress
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Self

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

_LOOPBACK = [x509.DNSName("localhost"), x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]


@dataclass(frozen=True)
class KeyPair:
    """A certificate and its private key, both as PEM text."""

    certificate: str
    key: str

    @classmethod
    def authority(cls, name: str) -> Self:
        return cls._create(name, (), issuer=None)

    @classmethod
    def read(cls, stem: Path) -> Self:
        return cls(stem.with_suffix(".crt").read_text(), stem.with_suffix(".key").read_text())

    def write(self, stem: Path) -> None:
        stem.with_suffix(".crt").write_text(self.certificate)
        stem.with_suffix(".key").touch(0o600)
        stem.with_suffix(".key").write_text(self.key)

    def issue(self, name: str, groups: Sequence[str] = ()) -> Self:
        """A pair that serves for a client of this name, and for a server on loopback."""
        return self._create(name, groups, issuer=self)

    @classmethod
    def _create(cls, name: str, groups: Sequence[str], issuer: "KeyPair | None") -> Self:
        key = ec.generate_private_key(ec.SECP256R1())
        subject = x509.Name(
            [x509.NameAttribute(NameOID.ORGANIZATION_NAME, group) for group in groups]
            + [x509.NameAttribute(NameOID.COMMON_NAME, name)]
        )
        signer, signer_name = key, subject
        if issuer:
            issuer_key = serialization.load_pem_private_key(issuer.key.encode(), password=None)
            assert isinstance(issuer_key, ec.EllipticCurvePrivateKey)
            signer = issuer_key
            signer_name = x509.load_pem_x509_certificate(issuer.certificate.encode()).subject
        now = datetime.now(UTC)
        builder = (
            x509.CertificateBuilder()
            .subject_name(subject)
            .issuer_name(signer_name)
            .public_key(key.public_key())
            .serial_number(x509.random_serial_number())
            .not_valid_before(now - timedelta(hours=1))
            .not_valid_after(now + timedelta(days=365))
            # From 3.13, Python refuses a chain that lacks key identifiers or key usage.
            .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
            .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()), False)
            .add_extension(_key_usage(signs_certificates=issuer is None), True)
            .add_extension(x509.BasicConstraints(ca=issuer is None, path_length=None), True)
        )
        if issuer:
            purposes = [ExtendedKeyUsageOID.SERVER_AUTH, ExtendedKeyUsageOID.CLIENT_AUTH]
            builder = builder.add_extension(x509.ExtendedKeyUsage(purposes), False)
            builder = builder.add_extension(x509.SubjectAlternativeName(_LOOPBACK), False)
        pem = serialization.Encoding.PEM
        return cls(
            builder.sign(signer, hashes.SHA256()).public_bytes(pem).decode(),
            key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()).decode(),
        )


def _key_usage(*, signs_certificates: bool) -> x509.KeyUsage:
    return x509.KeyUsage(
        digital_signature=True,
        key_cert_sign=signs_certificates,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        crl_sign=False,
        encipher_only=False,
        decipher_only=False,
    )
