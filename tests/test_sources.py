import pytest

from twoarm import sources
from twoarm.sources import fingerprint, reachable

CODE = "def f(x):\n    return x + 1\n"


@pytest.mark.parametrize(
    ("edited", "same"),
    [
        ('"""About."""\n\n\ndef f(x):\n    """Add."""\n    return (x +\n  1)  # one\n', True),
        (CODE.replace("1", "1.0"), False),
        (CODE.replace("1", "True"), False),
        (CODE.replace("+", "-"), False),
        (CODE.replace("(x)", "(x=None)"), False),
        ("def f(x", False),
    ],
)
def test_a_fingerprint_follows_what_the_code_does(tmp_path, edited, same):
    file = tmp_path / "module.py"
    file.write_text(CODE)
    before = fingerprint(file)
    file.write_text(edited)
    assert (fingerprint(file) == before) is same


def test_every_form_of_import_is_followed(tmp_path):
    used = {
        "main.py": "import plain, os\nfrom box import inner\ndef f():\n    from late import g\n",
        "plain.py": "import main",
        "late.py": "",
        "box/__init__.py": "from . import sibling",
        "box/inner.py": "from .deep import name",
        "box/sibling.py": "",
        "box/deep.py": "",
    }
    (tmp_path / "box").mkdir()
    for name, code in (used | {"unused.py": "", "box/unused.py": ""}).items():
        (tmp_path / name).write_text(code)
    assert reachable([tmp_path / "main.py"], tmp_path) == {tmp_path / name for name in used}


def test_the_libraries_beside_an_installed_twoarm_are_not_its_code(tmp_path, monkeypatch):
    (tmp_path / "twoarm").mkdir()
    own = [tmp_path / "twoarm" / name for name in ("first.py", "second.py")]
    own[0].write_text("import numpy\nfrom twoarm import second\n")
    own[1].touch()
    (tmp_path / "numpy.py").touch()
    monkeypatch.setattr(sources, "PACKAGE", tmp_path / "twoarm")
    assert reachable(own[:1], tmp_path) == set(own)


def test_a_class_is_not_taken_for_a_module_where_file_names_ignore_case(tmp_path, monkeypatch):
    (tmp_path / "box").mkdir()
    for name in ("box/__init__.py", "box/study.py", "box/Reader.py"):
        (tmp_path / name).touch()
    files = {str(file).lower() for top in (tmp_path, sources.PACKAGE) for file in top.rglob("*.py")}
    monkeypatch.setattr("os.path.isfile", lambda name: name.lower() in files)

    def last_file(module, *folder):
        return sources.module_files(module, *folder)[-1].name

    assert last_file("box.study", tmp_path) == "study.py"
    assert last_file("box.Reader", tmp_path) == "Reader.py"
    assert last_file("box.Study", tmp_path) == last_file("box.reader", tmp_path) == "__init__.py"
    assert last_file("twoarm.study.design.Study") == "__init__.py"
