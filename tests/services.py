"""The public services, imitated on loopback, and a PDB archive that tests can change."""

import gzip
import hashlib
import json
import threading
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

HOLDINGS = "holdings/released_structures_last_modified_dates.json.gz"
REMOVED = "holdings/all_removed_entries.json.gz"

ENZYME_DAT = """\
CC   A made-up release in the layout of enzyme.dat
CC
//
ID   1.1.1.1
DE   alcohol dehydrogenase.
AN   aldehyde reductase.
CC   -!- A comment.
DR   P07327, ADH1A_HUMAN;
//
ID   1.1.1.2
DE   Transferred entry: 1.1.1.1, 1.1.1.303 and
DE   1.1.1.n99.
//
ID   1.1.1.74
DE   Deleted entry.
//

ID   2.1.1.n1
DE   tRNA (guanine-N(7))-
DE   methyltransferase of a
DE   long name.
//
"""
ENZCLASS = """\
----------------------------------------
A made-up release in the layout of enzclass.txt
----------------------------------------

1. -. -.-  Oxidoreductases.
1. 1. -.-   Acting on the CH-OH group
            of donors.
1. 1.98.-    With other, known, acceptors.
3. -. -.-  Hydrolases.
3. 4. -.-   Acting on peptide bonds (peptidases).
3. 4.21.-    Serine endopeptidases.
7. -. -.-  Translocases.
7. 2. -.-   Catalysing the translocation of inorganic cations.

----------------------------------------
Terms of use
----------------------------------------
"""


class Reply(NamedTuple):
    body: bytes = b""
    status: int = 200
    headers: tuple = ()
    cut_at: int | None = None  # hang up after this many bytes


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append((self.path, self.headers.get("Range")))
        path = self.path.lstrip("/")
        file = server.root / path.partition("?")[0]
        if server.scripts[path]:
            reply = server.scripts[path].pop(0)
        elif handler := server.handlers.get(path.partition("?")[0]):
            reply = handler(path)
        else:
            reply = Reply(file.read_bytes()) if file.is_file() else Reply(b"<html>No</html>", 404)
        body, status, headers = reply.body, reply.status, dict(reply.headers)
        headers["ETag"] = f'"{hashlib.md5(body).hexdigest()}"'
        if status == 200 and self.headers.get("If-Range") == headers["ETag"]:
            start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
            headers["Content-Range"] = f"bytes {start}-{len(body) - 1}/{len(body)}"
            body, status = body[start:], 206
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body[: reply.cut_at])

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """Serves a folder. A path's `scripts` are played first, and `handlers` compute replies."""

    def __init__(self, root):
        super().__init__(("127.0.0.1", 0), Handler)
        self.root, self.url = root, f"http://127.0.0.1:{self.server_port}/"
        self.requests, self.scripts, self.handlers = [], defaultdict(list), {}
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def put(self, path, content):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(content)

    def settings(self):
        """Every address, so that no test can reach a real host."""
        names = ("pdb_archive", "uniprot_api", "uniprot_files", "alphafold_api", "mcsa", "sifts")
        lines = [f'{name} = "{self.url}"' for name in (*names, "cath", "enzyme")]
        lines.append(f'aaindex = "{self.url}aaindex1"')
        return "\n".join(["[sources]", *lines, "backoff = 0", "retries = 3", ""])


class Archive:
    """A PDB archive in a folder. Each change is dated a minute after the last."""

    def __init__(self, root, new_layout=False):
        self.root, self.new_layout = root, new_layout
        self.holdings, self.removed = {}, {}
        self.time = datetime.now(UTC) - timedelta(days=1)

    def path(self, name):
        if not self.new_layout:
            return f"data/structures/divided/mmCIF/{name[-3:-1]}/{name}.cif.gz"
        long = f"pdb_{name.removeprefix('pdb_').zfill(8)}"
        return f"data/entries/{name[-3:-1]}/{long}/structures/{long}.cif.gz"

    def release(self, name, content):
        self.time += timedelta(minutes=1)
        self.holdings[name.upper()] = self.time.strftime("%Y-%m-%dT%H:%M:%S+0000")
        self.removed.pop(name.upper(), None)
        self._write(self.path(name), content)
        self.publish()

    def withdraw(self, name, **details):
        del self.holdings[name.upper()]
        self.removed[name.upper()] = {"status_code": "OBS", **details}
        (self.root / self.path(name)).unlink()
        self.publish()

    def publish(self):
        self._write(HOLDINGS, json.dumps(self.holdings).encode())
        self._write(REMOVED, json.dumps(self.removed).encode())

    def _write(self, path, content):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(gzip.compress(content, 1))
