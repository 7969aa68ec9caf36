"""The settings from mkdocs.yml, as picklable values that can be sent to a worker process."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

lazy from mkdocs.config import load_config


@dataclass(frozen=True)
class Settings:
    markdown_extensions: list[Any]
    markdown_extension_configs: dict[str, dict[str, Any]]
    example_page: str  # the page whose logits every `example` code block must repeat
    page_order: list[str]  # the names of the pages in `nav`
    asset_generators: list[str]  # functions, as "module:name", that return file contents by URL

    @classmethod
    def from_mkdocs_config(cls, config: Any) -> Settings:
        return cls(
            markdown_extensions=list(config.markdown_extensions),
            markdown_extension_configs=dict(config.mdx_configs),
            example_page=config.extra.get("example_page", ""),
            page_order=list(_find_page_names(config.nav or [])),
            asset_generators=config.extra.get("asset_generators", []),
        )

    @classmethod
    def load(cls, root: Path) -> Settings:
        """Load mkdocs.yml without its plugins and hooks, for a caller outside MkDocs."""
        return cls.from_mkdocs_config(load_config(str(root / "mkdocs.yml"), plugins=[], hooks=[]))

    def get_nav_index(self, page_name: str) -> int:
        """Return the page's index in `page_order`, or `len(page_order)` if it is not listed."""
        order = self.page_order
        return order.index(page_name) if page_name in order else len(order)


def _find_page_names(nav: Any) -> Iterator[str]:
    if isinstance(nav, str):
        yield PurePosixPath(nav).stem
    else:
        for nav_entry in nav.values() if isinstance(nav, Mapping) else nav:
            yield from _find_page_names(nav_entry)
