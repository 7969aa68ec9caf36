"""Installs the library from a wheel and from a git URL, and runs the examples with it."""

import re

import pytest
from bs4 import BeautifulSoup

from tests.install.commands import (
    create_virtualenv,
    download_linked_files,
    read_code_blocks,
    run_command,
)
from tests.support.checkout import ROOT


def read_runnable_blocks(html_path):
    """Return the code of the blocks that have a Run button on the page."""
    page = BeautifulSoup(html_path.read_bytes(), "html.parser")
    blocks = [block.text for block in page.select(".runnable pre > code")]
    assert blocks, f"{html_path} has no runnable block"
    return blocks


@pytest.mark.parametrize("url_kind", ["wheel", "git"])
def test_install_needs_only_numpy_and_runs_examples(url_kind, site, repository, tmp_path):
    (wheel,) = site.glob("downloads/*.whl")
    url = wheel.as_uri() if url_kind == "wheel" else f"git+{repository.as_uri()}"
    env = create_virtualenv(tmp_path)

    run_command(["pip", "install", url], tmp_path, env)

    package_list = run_command("pip list --format=freeze", tmp_path, env)
    package_names = set(re.findall(r"(?m)^([\w-]+)==", package_list))
    assert package_names == {"decoding-explained", "numpy", "pip"}
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    (readme_example,) = re.findall(r"(?s)```python.*?\n(.*?)```", readme)
    run_command(["python", "-c", readme_example], tmp_path, env)
    for article in ("temperature-and-truth", "temperature-limits"):
        code = "\n".join(read_runnable_blocks(site / article / "index.html"))
        run_command(["python", "-c", code], tmp_path, env)
    output = run_command("decoding-protocol report .", tmp_path, env, expected_status=1)
    assert ".[protocol]" in output


def test_rebuild_page_command_installs_plot_extra(site, tmp_path):
    download_linked_files(site, "en/rebuild/", tmp_path)
    install_script = read_code_blocks(site, "en/rebuild/")[1]
    env = create_virtualenv(tmp_path)
    run_command(install_script, tmp_path, env)
    run_command("python -c 'import decoding.plot'", tmp_path, env)


def test_notebook_page_commands_run_notebook(site, tmp_path):
    download_linked_files(site, "en/notebook/", tmp_path)
    script = read_code_blocks(site, "en/notebook/")[0]
    # The script's last command starts Jupyter's server, which --help replaces with a usage text.
    run_command(f"{script.strip()} --help", tmp_path)
    for language_prefix in ("en/", ""):
        assert read_code_blocks(site, f"{language_prefix}notebook/")[0] == script
        download_linked_files(site, f"{language_prefix}notebook/", tmp_path)
        run_command(".venv/bin/jupyter-execute --inplace notebook.ipynb", tmp_path)
        assert "image/svg+xml" in (tmp_path / "notebook.ipynb").read_text(encoding="utf-8")
