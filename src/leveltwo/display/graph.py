"""A small dependency graph as SVG: nodes in columns, with every arrow pointing to the right."""

import html
import textwrap
from itertools import pairwise
from statistics import mean
from typing import NamedTuple, TypeAlias

_BOX_WIDTH, _BOX_HEIGHT = 124, 36
_COLUMN_GAP, _ROW_GAP = 46, 8
_LETTERS, _LINE_HEIGHT = 17, 14  # of a box's text
_SMALLEST_SCALE = 0.85  # on a narrower screen the drawing scrolls
_SWEEPS = 6


class Box(NamedTuple):
    name: str
    link: str
    style: str
    tooltip: str


# A place in a column: a node, or the gap that an arrow passes through on its way from one node to another.
Slot: TypeAlias = Box | tuple[Box, Box, int]


def _columns(nodes: list[Box], edges: list[tuple[Box, Box]]) -> dict[Box, int]:
    column = dict.fromkeys(nodes, 0)
    for _ in nodes:
        for source, target in edges:
            column[target] = max(column[target], column[source] + 1)
    for node in nodes:  # what rests on nothing moves up to its first use, which shortens the arrows
        if all(target != node for _, target in edges):
            column[node] = min((column[target] - 1 for source, target in edges if source == node), default=0)
    return column


def _heights(columns: list[list[Slot]], links: list[tuple[Slot, Slot]]) -> dict[Slot, float]:
    """Sort each column by the mean height of its neighbours, a few times over, so that few arrows cross."""
    height: dict[Slot, float] = {}

    def stack(slots: list[Slot]) -> None:
        sizes = [_ROW_GAP + (_BOX_HEIGHT if isinstance(slot, Box) else 0) for slot in slots]
        top = -sum(sizes) / 2
        for slot, size in zip(slots, sizes, strict=True):
            height[slot] = top + size / 2
            top += size

    def pull(slot: Slot) -> float:
        neighbours = [a if b == slot else b for a, b in links if slot in (a, b)]
        return mean(height[other] for other in neighbours) if neighbours else float("inf")

    for slots in columns:
        stack(slots)
    for slots in columns * _SWEEPS:
        stack(sorted(slots, key=pull))
    return height


def svg(nodes: list[Box], edges: list[tuple[Box, Box]], name: str) -> str:
    column: dict[Slot, int] = dict(_columns(nodes, edges).items())
    routes: list[list[Slot]] = []
    for source, target in edges:
        gaps = {(source, target, index): index for index in range(column[source] + 1, column[target])}
        column.update(gaps.items())
        routes.append([source, *gaps, target])
    columns = [
        [slot for slot in column if column[slot] == index] for index in range(max(column.values()) + 1)
    ]
    y = _heights(columns, [link for route in routes for link in pairwise(route)])
    x = {slot: index * (_BOX_WIDTH + _COLUMN_GAP) for slot, index in column.items()}

    parts = []
    for route in routes:
        path = f"M{x[route[0]] + _BOX_WIDTH} {y[route[0]]}"
        for before, after in pairwise(route):
            bend = x[after] - _COLUMN_GAP / 2
            path += f" C{bend} {y[before]} {bend} {y[after]} {x[after]} {y[after]}"
            path += "" if isinstance(after, Box) else f" h{_BOX_WIDTH}"
        parts.append(f'<path d="{path}" marker-end="url(#arrow-{name})"/>')
    parts += [_box(node, x[node], y[node]) for node in nodes]

    width, half = max(x.values()) + _BOX_WIDTH + 4, max(map(abs, y.values())) + _BOX_HEIGHT / 2 + 2
    size = f"max-width: {width}px; min-width: {width * _SMALLEST_SCALE:.0f}px"
    marker = f'<marker id="arrow-{name}" refX="6" refY="3" markerWidth="6" markerHeight="6" orient="auto">'
    return (
        f'<div class="graph"><svg viewBox="-2 {-half} {width} {2 * half}" style="{size}" role="group" '
        f'aria-label="What rests on what. The list below says the same in words.">'
        f'{marker}<path d="M0 0 L6 3 L0 6 z"/></marker>'
        f"{''.join(parts)}</svg></div>"
    )


def _box(node: Box, left: float, middle: float) -> str:
    lines = textwrap.wrap(node.name, _LETTERS)
    first = middle - _LINE_HEIGHT * (len(lines) - 1) / 2
    texts = (
        f'<text x="{left + _BOX_WIDTH / 2}" y="{first + _LINE_HEIGHT * row}">{html.escape(text)}</text>'
        for row, text in enumerate(lines)
    )
    return (
        f'<a href="{node.link}" class="{node.style}"><title>{html.escape(node.tooltip)}</title>'
        f'<rect x="{left}" y="{middle - _BOX_HEIGHT / 2}" width="{_BOX_WIDTH}" height="{_BOX_HEIGHT}" rx="6" '
        f'fill="none" stroke="gray"/>{"".join(texts)}</a>'
    )
