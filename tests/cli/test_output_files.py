"""What becomes of the file that -o names: descriptors, links, owners and access lists."""

import os
import shutil
import socket
import struct
import subprocess
import tempfile
from pathlib import Path

import pytest
from helpers import BUILD, fit_linear, output, run

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as two users")
OWNER, WRITER = 12001, 12002
OLD = "old content\n" * 500


@pytest.fixture
def expected(curve):
    fit_linear()
    return output("predict", "m.bf", "new.csv")


def predict_to(path, program=BUILD / "bellfit", **options):
    command = [program, "predict", "m.bf", "new.csv", "-o", path]
    return subprocess.run(command, **{"stderr": subprocess.DEVNULL, **options}).returncode


@pytest.mark.parametrize("mode", ["a", "w"])
@pytest.mark.parametrize("path", ["/dev/stderr", "/dev/fd/2", "/proc/self/fd/2", "link"])
def test_a_descriptor_is_written_where_it_stands(expected, path, mode):
    Path("link").symlink_to("/dev/stderr")
    with open("log", mode, buffering=1) as log:
        log.write("before\n")
        assert predict_to(path, stderr=log) == 0
        log.write("after\n")
    text = Path("log").read_text()
    assert text.startswith("before\n")
    assert text.endswith("after\n")
    assert expected in text


def test_the_descriptor_of_another_process_or_a_socket(expected):
    Path("log").write_text("before\n")
    with open("log", "a") as log:
        assert predict_to(f"/proc/{os.getpid()}/fd/{log.fileno()}") == 0
    assert Path("log").read_text() == "before\n" + expected
    near, far = socket.socketpair()
    with near, far:
        assert predict_to(f"/dev/fd/{far.fileno()}", pass_fds=[far.fileno()]) == 0
        assert near.recv(1 << 16).decode() == expected


def test_a_descriptor_that_is_open_for_reading_is_refused(expected):
    Path("kept").write_text(OLD)
    with open("kept") as kept:
        assert predict_to("/dev/stdin", stdin=kept) == 1
    assert Path("kept").read_text() == OLD


def test_a_dangling_links_target_is_written(expected):
    Path("far/deep").mkdir(parents=True)
    Path("first").symlink_to("far/second")
    Path("far/second").symlink_to("deep/out.csv")
    assert predict_to("first") == 0
    assert Path("far/deep/out.csv").read_text() == expected
    assert Path("first").is_symlink()
    assert Path("far/second").is_symlink()


@pytest.mark.parametrize(("target", "fault"), [("link", "levels of"), ("absent/out", "No such")])
def test_a_link_that_leads_nowhere_is_kept(expected, target, fault):
    Path("link").symlink_to(target)
    result = run("predict", "m.bf", "new.csv", "-o", "link")
    assert (result.returncode, os.readlink("link")) == (1, target)
    assert fault in result.stderr


@needs_root
@pytest.mark.parametrize("old", ["", OLD], ids=["grows", "shrinks"])
@pytest.mark.parametrize(("writer", "folder_mode"), [(0, 0o755), (WRITER, 0o777), (WRITER, 0o755)])
def test_another_users_file_keeps_its_owner(expected, writer, folder_mode, old):
    with tempfile.TemporaryDirectory() as folder:  # the test's own is closed to other users
        os.chmod(folder, folder_mode)
        for source in BUILD / "bellfit", "m.bf", "new.csv":
            os.chmod(shutil.copy(source, folder), 0o755)
        path, user = Path(folder, "out.csv"), {"cwd": folder, "user": writer, "group": writer}
        path.write_text(old)
        path.chmod(0o666)
        os.chown(path, OWNER, OWNER)
        assert predict_to(path, "./bellfit", **user) == 0
        found = path.stat()
        assert (found.st_uid, found.st_gid, found.st_mode & 0o777) == (OWNER, OWNER, 0o666)
        assert path.read_text() == expected
        Path(folder, "new.csv").write_text("a,b\n1,2\n3,oops\n")
        assert predict_to(path, "./bellfit", **user) == 1
        assert path.read_text() == expected
        assert len(os.listdir(folder)) == 4


def test_an_access_list_is_kept(expected):
    """Its mask stands in the group's bits, so without the list the group would gain access."""
    entries = (1, 6, -1), (2, 6, WRITER), (4, 0, -1), (16, 6, -1), (32, 0, -1)
    rights = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *one) for one in entries)
    Path("out.csv").write_text(OLD)
    try:
        os.setxattr("out.csv", "system.posix_acl_access", rights)
    except OSError:
        pytest.skip("this file system has no access lists")
    assert predict_to("out.csv") == 0
    assert os.getxattr("out.csv", "system.posix_acl_access") == rights
    assert Path("out.csv").read_text() == expected
