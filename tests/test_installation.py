import os
import subprocess
import sys
import zipfile

from tests.helpers import ROOT


def test_the_wheel_alone_runs_a_bundled_config_and_its_report(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    code = "import ssl_mcs.cli as cli; assert '/site/' in cli.__file__; cli.main()"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    for arguments in (["run", "iris", "--repeats", "1", "--jobs", "1"], ["report"]):
        subprocess.run(
            [sys.executable, "-c", code, *arguments], cwd=tmp_path, env=environment, check=True
        )
    assert "Chen, Pan &amp; Chen" in (tmp_path / "results" / "report.html").read_text()
