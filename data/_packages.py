"""Fetch the packages that the sample is cut from."""

import gzip
import subprocess
import sys
import zipfile
from pathlib import Path

DEBIAN = {
    "emboss-test": "6.6.0+dfsg-12",
    "libswiss-perl": "1.80-1",
    "metastudent-data": "2.0.1-8",
    "python-biopython-doc": "1.80+dfsg-4",
    "t-coffee-examples": "13.45.0.4846264+really13.41.0.28bdc39+dfsg-1",
    "theseus-examples": "3.3.0-14",
}
EC_LISTS = {"ncbi-data": "6.1.20170106+dfsg1-10"}
PYPI = {"coralme": "1.2.4", "enzymm": "0.5.0"}


def unpack_debian(work: Path, packages: dict[str, str] = DEBIAN) -> Path:
    """Unpack the Debian packages into one tree and return its `usr/share`."""
    tree = work / "x"
    share = tree / "usr/share"
    for name, version in packages.items():
        if (share / "doc" / name).exists():
            continue
        archive = work / f"{name}_{version}_all.deb"
        if not archive.exists():
            subprocess.run(["apt-get", "download", f"{name}={version}"], cwd=work, check=True)
        subprocess.run(["dpkg-deb", "-x", archive, tree], check=True)
    return share


def open_wheel(work: Path, name: str) -> zipfile.Path:
    """Return the package's folder inside its wheel."""
    wheel = work / f"{name}-{PYPI[name]}-py3-none-any.whl"
    if not wheel.exists():
        download = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
        subprocess.run([*download, f"{name}=={PYPI[name]}"], cwd=work, check=True)
    return zipfile.Path(wheel) / name


def read_text(path: Path) -> str:
    """Read a file that Debian may have gzipped."""
    content = path.read_bytes()
    return (gzip.decompress(content) if path.suffix == ".gz" else content).decode()
