"""Run the chapters side by side, into a cache that no edit can leave stale."""

import shutil
from functools import partial
from pathlib import Path

import nbformat
from jupyter_cache import get_cache
from jupyter_cache.base import CacheBundleIn
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment

import discreg
from discreg.course.digest import digest
from tools.kernels import for_each, run


def fingerprint(package: Path, book: Path) -> str:
    """A digest of all that a chapter's outputs depend on, besides its own code."""
    beside_chapters = (
        path
        for path in book.glob("chapters/**/*")
        if path.suffix not in (".ipynb", ".md", ".pyc")
    )
    # No chapter imports the code that builds and grades the problem sets.
    imported = set(package.rglob("*")) - set(package.glob("course/**/*"))
    inputs = [*imported, *beside_chapters, book / "requirements.txt"]
    return digest(inputs)[:16]


def choose_cache(app: Sphinx, config: Config) -> None:
    """Keep one cache, named by the fingerprint: jupyter-cache sees only the cells."""
    caches = Path(app.outdir).parent / ".executed"
    current = caches / fingerprint(Path(discreg.__file__).parent, Path(app.srcdir))
    for cache in set(caches.glob("*")) - {current}:
        shutil.rmtree(cache)
    # A changed setting also makes Sphinx read every page again.
    config.nb_execution_cache_path = str(current)


def fill_cache(app: Sphinx, env: BuildEnvironment, docnames: list[str]) -> None:
    """Run the notebooks that are about to be read, unless they are cached."""
    folder = app.config.nb_execution_cache_path
    # The later chapters take longest, so they start first.
    pages = [Path(env.doc2path(name)) for name in sorted(docnames, reverse=True)]
    missing = [p for p in pages if p.suffix == ".ipynb" and not _is_cached(p, folder)]
    for_each(partial(_run_into_cache, folder=folder), missing)


def cache_late_edit(app: Sphinx, docname: str, source: list[str]) -> None:
    """Run a notebook that was saved since ``fill_cache`` ran it.

    MyST-NB would run it as JupyterLab does, and keep those outputs for later builds.
    """
    path, folder = Path(app.env.doc2path(docname)), app.config.nb_execution_cache_path
    if path.suffix == ".ipynb" and not _is_cached(path, folder):
        _run_into_cache(path, folder)


def _is_cached(path: Path, folder: str) -> bool:
    try:
        get_cache(folder).match_cache_notebook(nbformat.read(path, as_version=4))
    except KeyError:
        return False
    return True


def _run_into_cache(path: Path, folder: str) -> None:
    bundle = CacheBundleIn(run(path, "book"), str(path))
    get_cache(folder).cache_notebook_bundle(
        bundle, check_validity=False, overwrite=True
    )
