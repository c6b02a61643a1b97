import importlib
import pkgutil
import re
from pathlib import Path

import typer

from tests.settings import variables_read
from vasculum_cli import commands
from vasculum_cli.app import app

ROOT = Path(__file__).parents[2]
PAGES = {page: page.read_text(encoding="utf-8") for page in (ROOT / "README.md", *ROOT.glob("docs/*.md"))}


def test_the_docs_name_every_setting_and_no_other():
    named = {name for text in PAGES.values() for name in re.findall(r"VASCULUM_(?!TEST_)[A-Z_]*[A-Z]\b", text)}
    assert named == variables_read()


def test_every_link_leads_somewhere_and_the_readme_lists_every_page():
    links = {page: set(re.findall(r"\]\((?!https?:)([^)#]+)", text)) for page, text in PAGES.items()}
    assert [link for page in PAGES for link in links[page] if not (page.parent / link).exists()] == []
    assert links[ROOT / "README.md"] >= {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")}


def test_every_link_to_a_heading_finds_it():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    links = ((page, *link) for page, text in PAGES.items() for link in re.findall(r"\]\(([^):#]*)#([^)]+)", text))
    assert [link for link in links if link[2] not in anchors(link[0].parent / (link[1] or link[0].name))] == []


def test_the_docs_and_the_manifests_use_only_commands_and_options_that_exist():
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}")
    lines = [
        line for text in PAGES.values() for line in re.findall(r"(?<!-n )(?<!from )\bvasculum ([a-z][^`#|\n]*)", text)
    ]
    for file in (ROOT / "docker-compose.yml", *ROOT.glob("deploy/k8s/**/*.yaml")):
        lists = re.findall(r"(?:args|command): \[((?:serve|train|models),.*)\]", file.read_text(encoding="utf-8"))
        lines += (each.replace(",", "").replace('"', "") for each in lists)
    top = typer.main.get_command(app)
    for line in lines:
        command, words = top, line.split()
        while words and hasattr(command, "commands"):
            assert words[0] in command.commands, line
            command = command.commands[words.pop(0)]
        known = {name for each in command.params for name in (*each.opts, *each.secondary_opts)} | {"--help"}
        assert {word.partition("=")[0] for word in words if word.startswith("--")} <= known, line
