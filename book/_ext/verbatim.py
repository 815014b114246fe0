"""A Sphinx extension that leaves the quotes, dashes and dots in a cell's table as a reader wrote them."""

from typing import Any

from docutils import nodes
from sphinx.transforms import SphinxSmartQuotes, SphinxTransform


class VerbatimTables(SphinxTransform):
    default_priority = SphinxSmartQuotes.default_priority - 1

    def apply(self, **kwargs: Any) -> None:
        for container in self.document.findall(nodes.container):
            if "cell_output" in container["classes"]:
                for table in container.findall(nodes.table):
                    table["support_smartquotes"] = False


def setup(app: Any) -> dict[str, bool]:
    app.add_transform(VerbatimTables)
    return {"parallel_read_safe": True}
