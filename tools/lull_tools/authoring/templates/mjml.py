"""The build's step that compiles MJML, so that no function needs the compiler."""

from pathlib import Path

from lull.config.templates import TemplateCatalog
from lull.render import html_files


def compile_all(policies_dir: Path) -> None:
    """Writes beside each MJML file that a template names, so give it a copy of the folder. Raises Refused."""
    catalog = TemplateCatalog(policies_dir / "templates")
    for file in {catalog.html_file(path) for path in catalog.all_paths()}:
        if file and file.suffix == ".mjml":
            html_files.built_path(file).write_text(html_files.source_of(file), "utf-8")
