"""The examples in the prose run as written."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("page", ["README.md", "chapters/api.md"])
def test_the_first_example_makes_a_comparison(page):
    text = (ROOT / page).read_text(encoding="utf-8")
    names = {}
    exec(re.search(r"```python\n(.*?)```", text, re.S)[1], names)
    assert names["result"].loss("discount", 0).mean > 0


def test_the_readmes_second_example_gives_a_verdict(capsys):
    text = (ROOT / "README.md").read_text(encoding="utf-8")
    exec("import discreg\n" + re.findall(r"```python\n(.*?)```", text, re.S)[1], {})
    assert "current practice" in capsys.readouterr().out.splitlines()[-1]


def test_the_api_page_and_the_contents_list_every_topic():
    topics = [path.stem for path in ROOT.glob("chapters/api-*.md")]
    entry = (ROOT / "chapters/api.md").read_text(encoding="utf-8")
    contents = (ROOT / "_toc.yml").read_text(encoding="utf-8")
    assert sorted(re.findall(r"^\| \[.*?\]\((api-\w+)", entry, re.M)) == sorted(topics)
    assert sorted(re.findall(r"chapters/(api-\w+)", contents)) == sorted(topics)
