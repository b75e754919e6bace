"""What a page holds, read without a browser."""

import base64
import gzip
import json
import re
from html import unescape
from typing import NamedTuple


class Rows(NamedTuple):
    listed: list  # each row's texts, by heading
    cards: list
    scenes: dict  # by row


class Written:
    """A page's words, and the data of its tables."""

    def __init__(self, path):
        self.html = path.read_text(encoding="utf-8")
        body = re.sub(r"(?s)<(script|style)\b.*?</\1>", "", self.html)
        self.text = " ".join(unescape(re.sub("<[^>]*>", "", body)).split())
        self.title = unescape(re.search("<h1>(.*?)</h1>", body)[1])
        found = re.findall(
            r'(?s)"text/plain">(.*?)</script>.*?<table aria-label="(.*?)"', self.html
        )
        self.tables = {name: self._rows(data) for data, name in found}

    @staticmethod
    def _rows(data):
        table = json.loads(gzip.decompress(base64.b64decode(data)))

        def texts(places):
            columns = [table["columns"][place] for place in places]
            return [
                {c["heading"]: c["texts"][c["codes"][row]] for c in columns if c["codes"][row] >= 0}
                for row in range(table["rowCount"])
            ]

        scenes = {int(row): scene for row, scene in table["scenes"].items()}
        return Rows(texts(range(table["listedCount"])), texts(table["card"]), scenes)
