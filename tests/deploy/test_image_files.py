"""The files that gather.sh puts in the image are enough for the programs."""

import os

import pytest

from harness.process import ROOT, output_of, program


@pytest.mark.skipif(os.geteuid() != 0, reason="chroot needs root")
def test_the_image_starts_the_daemon_and_reads_other_encodings(tmp_path):
    output_of(ROOT / "deploy/image/gather.sh", tmp_path, program("jobglot"), program("jobglotd"))
    assert output_of("chroot", tmp_path, "/usr/bin/jobglotd", "--version").startswith("jobglotd ")
    script = "#!/bin/sh\nls 数据\n"
    convert = ("chroot", tmp_path, "/usr/bin/jobglot", "convert", "-", "--to", "slurm")
    assert output_of(*convert, "--encoding", "GBK", stdin=script.encode("gbk")) == script
    assert output_of(*convert, stdin=script.encode("utf-16")) == script
