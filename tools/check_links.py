"""Checks that each link between the project's Markdown pages leads to a file, and to a heading.

Usage: check_links.py PAGE...
"""

import re
import sys
from pathlib import Path

CODE_BLOCK = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\(([^)\s]+)\)")
HEADING = re.compile(r"^#+ (.*)$", re.MULTILINE)


def prose(page: Path) -> str:
    return CODE_BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page: Path) -> set[str]:
    """As GitHub makes them."""
    headings = HEADING.findall(prose(page))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def is_broken(page: Path, link: str) -> bool:
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return not target.exists() or (anchor != "" and anchor not in anchors(target))


def main() -> int:
    links = [
        (page, link)
        for page in map(Path, sys.argv[1:])
        for link in LINK.findall(re.sub(r"`[^`\n]*`", "", prose(page)))
        if "://" not in link
    ]
    broken = [(page, link) for page, link in links if is_broken(page, link)]
    for page, link in broken:
        print(f"{page}: {link} leads nowhere")
    print(f"{len(links) - len(broken)} of {len(links)} links lead somewhere")
    return 0 if links and not broken else 1


if __name__ == "__main__":
    sys.exit(main())
