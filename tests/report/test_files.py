import os

import pytest
from click.testing import CliRunner

from mockarm.cli import mockarm
from mockarm.problem import Problem
from mockarm.report import files
from mockarm.report.shapes import Report


@pytest.mark.parametrize("command", [["run", "touch", "ran"], ["chaos", "touch", "ran"], ["repro", "id-casing"]])
@pytest.mark.parametrize(
    ("path", "cause"),
    [("report.pdf", "must end in .html"), ("gone/report.md", "No such file"), ("folder.html", "is a folder")],
)
def test_a_bad_path_is_refused_before_anything_runs(command, path, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    os.mkdir("folder.html")
    with pytest.raises(Problem, match=f"--report {path}: .*{cause}"):
        CliRunner().invoke(mockarm, [command[0], "--report", path, *command[1:]], catch_exceptions=False)
    assert os.listdir() == ["folder.html"]


def test_a_write_that_fails_leaves_the_old_report(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "report.html"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(Problem, match="No space left"):
        files.write(Report(title="t", verdict="failed", tone="bad", command="c", runs=[]), [path])
    assert (os.listdir(tmp_path), path.read_text()) == (["report.html"], "old")


@pytest.mark.parametrize(("own", "expected"), [(0, 2), (5, 5)])
def test_a_report_that_is_lost_fails_the_run_but_never_hides_its_status(mockarm_command, tmp_path, own, expected):
    (tmp_path / "out").mkdir()
    finished = mockarm_command("run", "--fresh", "--report", "out/r.md", "sh", "-c", f"rmdir out; exit {own}")
    assert finished.returncode == expected and "Cannot write out/r.md" in finished.stderr
