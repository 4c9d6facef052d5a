"""Which source files some code runs, and whether what they do has changed.

The compile cache, the workflow and users' plug-ins all ask here.
"""

import ast
import hashlib
import json
import os
import re
from collections.abc import Iterable, Set
from contextlib import suppress
from functools import cache
from importlib.util import cache_from_source
from pathlib import Path
from typing import Any

import platformdirs

from twoarm.files import write_text

PACKAGE = Path(__file__).resolve().parent
#: A template is named from one of these: "study.html", or "papers/best/page.html".
TEMPLATE_FOLDERS = (PACKAGE / "report" / "templates", PACKAGE)

_TEMPLATE = re.compile(r"""["']([\w/-]+\.(?:html|css))["']""")
_THIS_FILE = Path(__file__).read_bytes()


def reachable(
    roots: Iterable[Path], folder: Path = PACKAGE.parent, without: Set[Path] = frozenset()
) -> set[Path]:
    """The files, with the templates and the modules under `folder` that they use, at any depth."""
    waiting = list(roots)
    found = set(waiting)
    # The package is walked dozens of times in a run. A user's folder may gain a module at any time.
    named_in = _named_in_package if folder == PACKAGE.parent else _named_in
    while waiting:
        path = waiting.pop()
        new = set(filter(Path.is_file, named_in(path, path.read_bytes(), folder) - found - without))
        found |= new
        waiting.extend(new)
    return found


def module_files(module: str, folder: Path = PACKAGE.parent) -> list[Path]:
    """The files under `folder` that importing a module runs, its packages' included."""
    parts = module.split(".")
    stems = [os.sep.join([str(folder), *parts[: depth + 1]]) for depth in range(len(parts))]  # noqa: PTH118
    names = [name for stem in stems for name in (f"{stem}.py", f"{stem}/__init__.py")]
    return [Path(name) for name in names if _is_module(name)]


def fingerprint(path: Path) -> str:
    """A SHA-256 of the file. Of Python code it leaves out comments, docstrings and layout."""
    content = path.read_bytes()
    if path.suffix == ".smk":
        content = re.sub(rb"(?m)^[ \t]*(#.*)?\r?\n", b"", content)
    return _outline(content)[0] if path.suffix == ".py" else hashlib.sha256(content).hexdigest()


def drop_old_bytecode(files: Iterable[Path]) -> None:
    """Python itself would run the old code of a file that was edited but kept its size and date."""
    for file in files:
        with suppress(OSError):
            bytecode = Path(cache_from_source(str(file)))
            if bytecode.stat().st_mtime_ns <= changed_at(file):
                bytecode.unlink()


def changed_at(file: Path) -> int:
    """When the file last changed, in nanoseconds, even if its date was then set back."""
    status = file.stat()
    # On Windows, st_ctime is when the file was made.
    return max(status.st_ctime_ns, status.st_mtime_ns) if os.name == "nt" else status.st_ctime_ns


def cache_folder() -> Path:
    """Where compiled kernels and parsed sources are kept. Anything in it may be deleted."""
    return Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("twoarm"))


def _is_module(file: str) -> bool:
    """Windows and macOS find study.py when asked for the class Study, but an import does not."""
    if not os.path.isfile(file):  # noqa: PTH113 - far quicker.
        return False
    folder, name = os.path.split(file.removesuffix("/__init__.py"))
    # Listing a folder is slow, and the package's own files have no capitals.
    is_own = name.islower() and folder.startswith(str(PACKAGE))
    return is_own or name in os.listdir(folder or os.curdir)  # noqa: PTH208


def _named_in(path: Path, content: bytes, folder: Path) -> frozenset[Path]:
    if path.suffix == ".py":
        _, imports, templates = _outline(content)
    else:
        imports, templates = [], _TEMPLATE.findall(content.decode(errors="replace"))
    places = TEMPLATE_FOLDERS if folder == PACKAGE.parent else ()
    named = {place / name for place in places for name in templates}
    for level, module in imports:
        # An installed twoarm has every other library beside it.
        if level or folder != PACKAGE.parent or module.partition(".")[0] == PACKAGE.name:
            named.update(module_files(module, path.parents[level - 1] if level else folder))
    return frozenset(named)


_named_in_package = cache(_named_in)


@cache
def _outline(source: bytes) -> tuple[str, list[tuple[int, str]], list[str]]:
    """The code's hash, imports and templates. They are kept on disk, as parsing is slow."""
    kept = cache_folder() / "sources" / hashlib.sha256(_THIS_FILE + source).hexdigest()
    with suppress(OSError, ValueError):
        return tuple(json.loads(kept.read_bytes()))
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return hashlib.sha256(source).hexdigest(), [], []
    # An imported name may be a module itself.
    imports = [
        (getattr(node, "level", 0), f"{getattr(node, 'module', '') or ''}.{alias.name}".strip("."))
        for node in ast.walk(tree)
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    ]
    meaning = ascii(_meaning(tree))
    outline = hashlib.sha256(meaning.encode()).hexdigest(), imports, _TEMPLATE.findall(meaning)
    with suppress(OSError):
        write_text(json.dumps(outline), kept)
    return outline


def _meaning(node: Any) -> Any:
    """A syntax tree as plain data. Unlike `ast.dump`, it is the same in every version of Python."""
    if isinstance(node, list):
        return [_meaning(item) for item in node if not _is_docstring(item)]
    if isinstance(node, ast.AST):
        fields = [(name, value) for name, value in ast.iter_fields(node) if value not in (None, [])]
        return type(node).__name__, [(name, _meaning(value)) for name, value in fields]
    return node


def _is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
