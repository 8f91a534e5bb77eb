import pytest

from harness.samples import MANY_ERRORS, MISSPELT, SCRIPT, job_file


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Each test runs in a folder of its own, which holds the samples."""
    monkeypatch.chdir(tmp_path)
    samples = {"a.yaml": job_file("first"), "b.yaml": job_file("second"), "bad.yaml": MISSPELT,
               "many.yaml": MANY_ERRORS, "hello.sbatch": SCRIPT}
    for name, text in samples.items():
        (tmp_path / name).write_text(text)
    return tmp_path
