#!/usr/bin/env python3
"""unlink-source.py FOLDER: mend the links in the pages that `meson install` has put in FOLDER.

Some lead to files that only the source tree has. Each of those becomes its text and the file's path.
"""

import os
import re
import sys
from pathlib import Path

# Code is matched too, so that nothing inside it is taken for a link.
CODE_OR_LINK = re.compile(
    r"^```.*?^```|`[^`\n]*`|\[(?P<text>(?:`[^`\n]*`|[^][`])*)\]\((?P<path>[^)#:\s]+)(?:#[^)\s]*)?\)", re.M | re.S)


def unlink_source(page: Path, folder: Path) -> None:
    def mended(match: re.Match[str]) -> str:
        if not match["path"] or (page.parent / match["path"]).exists():
            return match[0]
        path = os.path.relpath(page.parent / match["path"], folder)
        if path.endswith(match["text"].strip("`/")):
            return f"`{path}` in the source"
        return f"{match['text']} (`{path}` in the source)"

    page.write_text(CODE_OR_LINK.sub(mended, page.read_text(encoding="utf-8")), encoding="utf-8")


def main(installed: str) -> None:
    folder = Path(os.environ.get("DESTDIR", "") + installed)
    for page in folder.rglob("*.md"):
        unlink_source(page, folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
