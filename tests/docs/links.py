"""links.py: each link between the manual's pages leads to a file, and to a heading if it names one."""

import re
import sys

from pages import PAGES, ROOT, prose


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page))]
broken = [f"{page.relative_to(ROOT)}: {link}" for page, link in links if not leads_somewhere(page, link)]
print(*broken, f"links: {len(links) - len(broken)} passed, {len(broken)} failed, 0 skipped", sep="\n")
sys.exit(bool(broken) or not links)
