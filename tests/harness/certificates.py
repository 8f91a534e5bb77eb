"""Certificates and a certificate authority of a test's own."""

from dataclasses import dataclass
from pathlib import Path

from harness.process import output_of


def make_certificate(stem: Path, subject: str, *options: str | Path, days: int = 1,
                     algorithm: str = "ec") -> Path:
    """Writes STEM.crt and STEM.key. It signs itself, unless the options name an authority."""
    stem.parent.mkdir(parents=True, exist_ok=True)
    curve = ("-pkeyopt", "ec_paramgen_curve:P-256") if algorithm == "ec" else ()
    output_of("openssl", "req", "-x509", "-newkey", algorithm, *curve, "-nodes", "-days", str(days),
              "-subj", subject, "-keyout", stem.with_suffix(".key"),
              "-out", stem.with_suffix(".crt"), *options)
    return stem.with_suffix(".crt")


@dataclass
class KeyPair:
    cert: Path
    key: Path

    @classmethod
    def make(cls, folder: Path, algorithm: str = "ec", names: str = "IP:127.0.0.1") -> "KeyPair":
        """A new one for these names, which signs itself, as tls.crt and tls.key in the folder."""
        cert = make_certificate(folder / "tls", "/CN=jobglot", "-addext", f"subjectAltName={names}",
                                algorithm=algorithm)
        return cls(cert, cert.with_suffix(".key"))

    def webhook_flags(self, address: str = "127.0.0.1:0") -> tuple[str | Path, ...]:
        return ("--webhook-listen", address, "--webhook-cert", self.cert, "--webhook-key", self.key)


class Authority:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.cert = make_certificate(folder / "ca", f"/CN=authority {folder.name}", days=30)

    def issue(self, name: str, hosts: str = "IP:127.0.0.1,DNS:localhost", days: int = 1) -> KeyPair:
        """For a server or a client, as tls.crt and tls.key in the folder `name`."""
        cert = make_certificate(self.folder / name / "tls", f"/CN={name}", "-CA", self.cert,
                                "-CAkey", self.cert.with_suffix(".key"),
                                "-addext", f"subjectAltName={hosts}",
                                "-addext", "basicConstraints=CA:FALSE", days=days)
        return KeyPair(cert, cert.with_suffix(".key"))
