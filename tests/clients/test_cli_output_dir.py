"""--output-dir: every document gets a file of its own, and nothing else is touched."""

from pathlib import Path

import yaml

from harness.cli import jobglot
from harness.samples import job, job_file


def written(*arguments, **options):
    done = jobglot("convert", "--to", "jobglot", *arguments, **options)
    assert done.returncode == 0, done.stderr
    return [Path(line) for line in done.stdout.splitlines()]


def test_names_never_collide():
    paths = written("a.yaml", "b.yaml", "a.yaml", "--output-dir", "new/out")
    assert sorted(paths) == sorted(Path("new/out").iterdir())
    assert [yaml.safe_load(each.read_text()) for each in paths] == [
        job("first"), job("second"), job("first")]


def test_a_file_with_other_content_is_replaced_only_by_force():
    Path("second.sbatch").write_text("written by hand")
    call = ("convert", "a.yaml", "b.yaml", "--to", "slurm", "--output-dir", ".")
    done = jobglot(*call)
    assert (done.returncode, done.stdout) == (1, "")
    assert "second.sbatch" in done.stderr and "--force" in done.stderr
    assert Path("second.sbatch").read_text() == "written by hand"
    assert not Path("first.sbatch").exists()
    assert jobglot(*call, "--force").returncode == 0
    assert "--job-name=second" in Path("second.sbatch").read_text()


def test_a_file_with_the_same_content_is_no_conflict():
    assert written("a.yaml", "--output-dir", "out") == written("a.yaml", "--output-dir", "out")
    assert len(list(Path("out").iterdir())) == 1


def test_input_is_never_overwritten():
    (path,) = written("a.yaml", "--output-dir", "out")
    precious = "# precious\n" + job_file("first")
    path.write_text(precious)
    (other,) = written(path, "--output-dir", "out/../out", "--force")
    assert path.read_text() == precious
    assert yaml.safe_load(other.read_text()) == job("first")


def test_job_name_cannot_leave_the_folder():
    (path,) = written("-", "--output-dir", "out/in", stdin=job_file('"../escape"'))
    assert [each for each in Path("out").rglob("*") if each.is_file()] == [path]
    assert path.parent == Path("out/in")


def test_link_in_the_folder_is_not_followed():
    (path,) = written("a.yaml", "--output-dir", "out")
    path.unlink()
    path.symlink_to("../b.yaml")
    written("a.yaml", "--output-dir", "out", "--force")
    assert Path("b.yaml").read_text() == job_file("second")


def test_folder_that_cannot_be_made():
    done = jobglot("convert", "a.yaml", "--to", "jobglot", "--output-dir", "b.yaml/out")
    assert done.returncode == 1 and "b.yaml/out" in done.stderr
