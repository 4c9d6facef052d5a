import hashlib
import subprocess

from twoarm.audit import environment


def test_the_commit_and_uncommitted_changes_are_recorded(tmp_path, monkeypatch):
    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        return subprocess.check_output(["git", *identity, *arguments], cwd=tmp_path, text=True)

    (tmp_path / "src").mkdir()
    for name in ("kept", "edited", "deleted"):
        (tmp_path / "src" / name).write_text(name)
    git("init", "--quiet")
    git("add", ".")
    git("commit", "--quiet", "--no-gpg-sign", "--message", "Start")
    (tmp_path / "src/deleted").unlink()
    for name in ("src/edited", "src/new file", "diary"):
        (tmp_path / name).write_bytes(b"x")
    monkeypatch.setattr(environment, "PROJECT", tmp_path)
    monkeypatch.setattr(environment, "PACKAGE", tmp_path / "src/twoarm")
    digest = hashlib.sha256(b"x").hexdigest()
    assert environment.version_control() == {
        "commit": git("rev-parse", "HEAD").strip(),
        "uncommitted": {"src/edited": digest, "src/new file": digest, "src/deleted": None},
    }
