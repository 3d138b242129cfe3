"""MkDocs hooks: which files the site has, and the API reference."""

import inspect
from pathlib import Path

from mkdocs.structure.files import File, Files

import teachopt

ROOT = Path(__file__).parents[1]
PATTERNS = ("README.md", "CHANGELOG.md", "docs/**/*.*", "models/**/*.md", "models/*/tiny.*")


def on_files(files, config):
    """The site has the checkout's layout, so that the same links work in both."""
    paths = (path.relative_to(ROOT).as_posix() for one in PATTERNS for path in ROOT.glob(one))
    pages = [File(path, str(ROOT), config.site_dir, config.use_directory_urls) for path in paths]
    of_the_theme = [file for file in files if file.src_dir != config.docs_dir]
    return Files([*of_the_theme, *pages])


def on_page_markdown(markdown, page, **_):
    if page.file.src_uri != "docs/api.md":
        return markdown
    return "\n\n".join([markdown, *directives(teachopt, "to")])


def directives(module, prefix):
    """One for each public name, which mkdocstrings replaces by its docstring."""
    for name in module.__all__:
        value, title = getattr(module, name), f"{prefix}.{name}"
        if inspect.ismodule(value):
            yield from directives(value, title)
        else:
            options = f"{{heading: {title}, toc_label: {title}}}"
            yield f"::: {value.__module__}.{value.__name__}\n    options: {options}"
