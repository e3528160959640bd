"""The wheel, outside the checkout, where its installation and the home folder are read-only."""

import os
import re
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.helpers import ROOT, pdflatex

if sys.platform != "linux":
    pytest.skip("takes rights away as Linux does", allow_module_level=True)

# Root ignores permissions unless it gives up that right.
AS_A_USER = ["setpriv", "--bounding-set", "-dac_override"] if os.geteuid() == 0 else []


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """An environment with the wheel, which borrows its libraries from this one."""
    home = tmp_path_factory.mktemp("home")
    build = ["build", "--wheel", "--no-isolation", "--outdir", home, ROOT]
    subprocess.run([sys.executable, "-m", *build], check=True, capture_output=True)
    venv.create(home, symlinks=True)
    pip = ["pip", "--python", home, "install", "--no-deps", "--no-index", "--ignore-installed"]
    subprocess.run([sys.executable, "-m", *pip, *home.glob("*.whl")], check=True)
    (site,) = home.glob("lib/*/site-packages")
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    subprocess.run(["chmod", "-R", "a-w", home], check=True)
    yield {"HOME": str(home), "PATH": f"{home / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run(["chmod", "-R", "u+w", home], check=True)


@pytest.fixture
def shell(installed, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def shell(line, status=0):
        command = [*AS_A_USER, "sh", "-c", line]
        done = subprocess.run(command, env=installed, capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    return shell


def test_bundled_files_ship_and_read_only_results_can_be_read(shell):
    shell("touch ~/file", status=1)
    shell("""python -c 'import sys, ssl_mcs; assert ssl_mcs.__file__.startswith(sys.prefix)'""")
    shell("ssl-mcs run iris --repeats 1 --jobs 1 && chmod -R a-w results")
    assert "1 repeats, not 10" in shell("ssl-mcs check", status=1)
    shell("ssl-mcs report", status=2)
    shell("ssl-mcs report --out elsewhere && chmod -R u+w results")
    assert "Chen, Pan &amp; Chen" in Path("elsewhere/report.html").read_text()


def test_a_new_method_goes_from_its_own_file_to_a_pdf(shell):
    page = (ROOT / "docs" / "new-method.md").read_text("utf-8")
    for name, text in re.findall(r"as `([\w.]+)`[.:].*?```\w+\n(.*?)```", page, re.DOTALL):
        Path(name).write_text(text)
    assert len(Path("unanimous.py").read_text().splitlines()) <= 25
    said = "".join(map(shell, re.findall(r"^\$ (.*ssl-mcs.*)", page, re.MULTILINE)))
    assert "Friedman's test" in said
    assert "ours against tri-training" in said
    Path("notebook.py").write_text(re.findall(r"```python\n(.*?)```", page, re.DOTALL)[-1])
    assert "transductive_error" in shell("python notebook.py")
    pdflatex("paper.tex")
    assert Path("paper.pdf").read_bytes().startswith(b"%PDF")
    assert "curves-2-bcw.pdf" in Path("paper.log").read_text("latin-1").replace("\n", "")
