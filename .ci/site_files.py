"""A MkDocs hook. The site has the checkout's layout, so that the same links work in both."""

from pathlib import Path

from mkdocs.structure.files import File, Files

ROOT = Path(__file__).parents[1]
PATTERNS = ("README.md", "CHANGELOG.md", "docs/**/*.*", "models/**/*.md", "models/*/tiny.*")


def on_files(files, config):
    paths = (path.relative_to(ROOT).as_posix() for one in PATTERNS for path in ROOT.glob(one))
    pages = [File(path, str(ROOT), config.site_dir, config.use_directory_urls) for path in paths]
    of_the_theme = [file for file in files if file.src_dir != config.docs_dir]
    return Files([*of_the_theme, *pages])
