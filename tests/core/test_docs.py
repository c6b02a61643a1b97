import re
from pathlib import Path

from tests.settings import variables_read

ROOT = Path(__file__).parents[2]
PAGES = {page: page.read_text(encoding="utf-8") for page in (ROOT / "README.md", *ROOT.glob("docs/*.md"))}


def test_the_docs_name_every_setting_and_no_other():
    named = {name for text in PAGES.values() for name in re.findall(r"VASCULUM_(?!TEST_)[A-Z_]*[A-Z]\b", text)}
    assert named == variables_read()


def test_every_link_leads_somewhere_and_the_readme_lists_every_page():
    links = {page: set(re.findall(r"\]\((?!https?:)([^)#]+)", text)) for page, text in PAGES.items()}
    assert [link for page in PAGES for link in links[page] if not (page.parent / link).exists()] == []
    assert links[ROOT / "README.md"] >= {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")}
