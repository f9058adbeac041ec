"""The manual's examples run, and the report is current."""

import doctest
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from forked import run_forked
from helpers import ROOT

from ttt_fast.rules.vocabulary import LOOK_AHEAD, NAMED, RULES

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def run(command):
    """As a shell would. Only a lone `ttt` command goes without one, to save its start-up."""
    words = shlex.shlex(command.replace("\\\n", ""), posix=True, punctuation_chars=True)
    words.whitespace_split = True
    program, *arguments = words
    if program == "ttt" and not {"|", "<", ">", "&&", ";"} & set(arguments):
        return run_forked(arguments, "")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run(command, shell=True, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
@pytest.mark.slow
def test_examples_and_links(page):
    text = page.read_text()
    for block in re.findall(r"```console\n(.*?)```", text, re.DOTALL):
        for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
            done = run(command)
            assert done.returncode == (2 if shown.startswith("Error") else 0), done.stderr
            printed = re.sub("^Compiling.*\n", "", done.stderr) if done.returncode else done.stdout
            assert doctest.OutputChecker().check_output(shown or "...", printed, doctest.ELLIPSIS), printed
    session = "\n".join(re.findall(r"```pycon\n(.*?)```", text, re.DOTALL))
    assert not doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(session, {}, page.name, None, 0)).failed
    prose = re.sub("`[^`\n]*`", "", text)
    assert [link for link in re.findall(r"\]\((?!https:)([^)#]+)", prose) if not (page.parent / link).exists()] == []


def test_the_manual_has_every_rule():
    manual = (ROOT / "docs/strategies.md").read_text()
    wanted = *RULES, *(rule.pattern for rule in LOOK_AHEAD.values()), *NAMED, *(named.rules for named in NAMED.values())
    assert [name for name in wanted if f"`{name}`" not in manual] == []


@pytest.mark.slow
def test_the_report_is_current():
    """If this fails, run `python results/build.py`."""
    subprocess.run([sys.executable, ROOT / "results/build.py", "."], check=True)
    kept = {path.name: path for path in (ROOT / "results").iterdir() if path.suffix in (".md", ".png", ".parquet")}
    assert kept.keys() == set(os.listdir())
    assert kept["README.md"].read_text() == Path("README.md").read_text()
    for table in Path().glob("*.parquet"):
        for old, new in zip(pq.read_table(kept[table.name]).to_pylist(), pq.read_table(table).to_pylist(), strict=True):
            assert old == {
                name: pytest.approx(value) if isinstance(value, float) else value for name, value in new.items()
            }
    assert sum(path.stat().st_size for path in kept.values()) < 2_000_000
