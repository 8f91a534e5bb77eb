"""A certificate authority of a test's own."""

from dataclasses import dataclass
from pathlib import Path

from harness.process import output_of

_NEW_KEY = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes")


@dataclass
class Issued:
    cert: Path
    key: Path


class Authority:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.cert = folder / "ca.crt"
        self._key = folder / "ca.key"
        output_of("openssl", "req", "-x509", *_NEW_KEY, "-days", "30", "-subj",
                  f"/CN=authority {folder.name}", "-out", self.cert, "-keyout", self._key)

    def issue(self, name: str, hosts: str = "IP:127.0.0.1,DNS:localhost", days: int = 1) -> Issued:
        """For a server or a client, as tls.crt and tls.key in the folder `name`."""
        folder = self.folder / name
        folder.mkdir(exist_ok=True)
        issued = Issued(folder / "tls.crt", folder / "tls.key")
        output_of("openssl", "req", "-x509", *_NEW_KEY, "-days", str(days), "-subj", f"/CN={name}",
                  "-CA", self.cert, "-CAkey", self._key, "-addext", f"subjectAltName={hosts}",
                  "-addext", "basicConstraints=CA:FALSE", "-out", issued.cert,
                  "-keyout", issued.key)
        return issued
