"""Which of a file's first rows is the header, and where the data start."""

import re
import statistics
from dataclasses import dataclass
from itertools import islice

from leveltwo import names
from leveltwo.files import listing, numbers
from leveltwo.files.numbered import are_names, is_an_index
from leveltwo.files.source import Reading
from leveltwo.files.text import Row, Text

_TOP_ROWS = 100  # titles and the header must come within these
_TOP_CELLS = 20_000  # of a wide file fewer rows are looked at,
_FEW_ROWS = 5  # but these at least
_MARK = "# "  # of a comment
# A comment with such a word, or with a setting such as "seed 42", is a title and names no columns.
_TITLE_WORDS = "of|from|the|with|by|my|our|logits|alphas|probabilities|predictions|outputs|shape"
_TITLE = re.compile(rf"\b({_TITLE_WORDS})\b", re.IGNORECASE)
_SETTING = re.compile(r"[a-z]:? \d", re.IGNORECASE)


@dataclass(frozen=True)
class Top:
    """``names`` has one for each column. Without a header they are V1, V2 and so on."""

    names: list[str]
    header: Row | None
    rows: list[Row]  # the first rows of data

    @property
    def first_line(self) -> int:
        return self.header.end + 1 if self.header else self.rows[0].line


def read_top(text: Text, reading: Reading, notices: list[str]) -> Top:
    rows = _first_rows(text)
    counts = [0 if _is_comment(row) else len(row.numbers) for row in rows]
    if not any(counts):
        cause = "Found no rows of numbers" if rows else "The file is empty"
        raise ValueError(f"{cause}. Give a header such as point,member,cat,dog, and rows below it.")
    # A title may hold numbers too, but fewer than a row of data does.
    usual = statistics.median_high(count for count in counts if count)
    full = next(row for row, count in zip(rows, counts, strict=True) if count >= usual)
    body = [row for row in rows if row.line >= full.line and not _is_comment(row)]
    above = [_uncommented(row, full, body) for row in rows if row.line < full.line]
    header = _named_header(above, full)
    if header and header not in rows and reading.by_position and not reading.finds_columns_in(header.cells):
        header = None  # the reader takes the comment for a title
    after = header.line if header else 0
    first = next((row for row in above if row.line > after and _is_data(row, full)), full)
    below = [row for row in rows if row.line > first.line and not _is_comment(row)]
    # A comment or a title can have as many words as the table has columns.
    in_doubt = header not in rows or any(map(names.key, first.cells[:2]))
    if header and header.numbers and reading.finds_columns_in(header.cells):
        in_doubt = False
    was_a_comment = first not in rows
    if in_doubt and below and (was_a_comment or are_names(first, below, text, reading)):
        header = first
        notices.append(f"Line {header.line} has numbers, and was read as the header.")
    if header and header not in rows and text.separator == " " and not reading.columns:
        _check_short_comment(header, body)
    start = header or first
    if titles := [row.line for row in above if row.line < start.line]:
        notices.append(f"Skipped {listing.lines(titles)}, above the table.")
    below = [row for row in rows if row.line > start.line and not _is_comment(row)]
    if header:
        return Top(_with_row_names(header, below or [full], text, notices), header, below or [full])
    notices.append(f"The file has no header, and line {start.line} was read as data.")
    return Top(names.positions(max(len(row.cells) for row in (start, *below))), None, [start, *below])


def _first_rows(text: Text) -> list[Row]:
    rows, cells = [], 0
    for row in islice(text.rows(), _TOP_ROWS):
        if text.separator == " " and row.cells[0] == "#":  # the space behind it was taken for a separator
            row.cells[0] = _MARK
        rows.append(row)
        cells += len(row.cells)
        if cells > _TOP_CELLS + _FEW_ROWS * len(row.cells):
            break
    return rows


def _is_comment(row: Row) -> bool:
    return row.cells[0].startswith(_MARK) or (row.cells[0].startswith("#") and not row.numbers[1:])


def _uncommented(row: Row, full: Row, rows: list[Row]) -> Row:
    """`np.savetxt` writes its header behind "# ", with whatever separators it was given."""
    if not _is_comment(row):
        return row
    cells = [row.cells[0].lstrip("# "), *row.cells[1:]]
    comment = " ".join(cells).strip()
    words = re.split(r"[,;\s]+", comment)
    over_fractions = any(numbers.value_of(below.cells[0]) % 1 > 0 for below in rows)
    numbered = len(words) > 2 and numbers.is_word(words[0]) and all(map(numbers.is_number, words[1:]))
    is_keyed = (numbered or names.key(words[0]) or names.is_of_points(words[0])) and not over_fractions
    is_a_title = _TITLE.search(comment) or (_SETTING.search(comment) and not is_keyed)
    may_be_a_header = not is_a_title or re.search("[,;]", comment)
    fits = all(cells) or (may_be_a_header and (row.cells[0] != _MARK or _may_have_an_index(rows)))
    for header, possible in ((cells, fits), (words, may_be_a_header)):
        labels = list(filter(numbers.is_number, header))
        can_be_names = is_keyed or (all(map(numbers.is_whole, labels)) and len(set(labels)) == len(labels))
        if possible and can_be_names and len(header) == len(full.cells):
            return row._replace(cells=header)
    return row


def _may_have_an_index(rows: list[Row]) -> bool:
    firsts = [row.cells[0] for row in rows]
    if not all(map(numbers.is_integer, firsts)):
        return is_an_index(firsts)
    return len(set(firsts)) == len(firsts) or not _all_integers(rows)


def _all_integers(rows: list[Row]) -> bool:
    return all(numbers.is_integer(cell) for row in rows for cell in row.numbers)


def _check_short_comment(header: Row, rows: list[Row]) -> None:
    """Among whole numbers, nothing tells a first column of ids from a class."""
    if not header.cells[0] and _all_integers(rows) and not is_an_index([row.cells[0] for row in rows]):
        raise ValueError(
            f"line {header.line} could be a title, or a header that leaves the first column unnamed. "
            f"If it is a header, add {listing.option(header.cells[1:], header.cells)} (and if it is a title, "
            "delete it)."
        )


def _over_numbers(row: Row, below: Row) -> list[str]:
    """The cells of a row that stand where a row below has numbers."""
    return [cell for cell, under in zip(row.cells, below.cells, strict=False) if numbers.is_number(under)]


def _named_header(above: list[Row], full: Row) -> Row | None:
    """Of the rows above the first full one: one that names point or member, or else has the most words."""
    count = len(full.numbers)
    best, best_rank = None, (False, 1, False)
    for row in above:
        keyed = any(map(names.key, row.cells)) and len(row.cells) >= max(count, 2)
        words = len(set(filter(numbers.could_be_a_name, _over_numbers(row, full))))
        wide = sum(map(bool, row.cells)) >= min(count, 2) and 2 * len(row.cells) >= len(full.cells)
        plausible = keyed or (wide and all(map(numbers.is_whole, row.numbers)))
        rank = keyed, words, any(map(names.is_of_points, row.cells))
        if plausible and not _is_comment(row) and rank >= best_rank:
            best, best_rank = row, rank
    return best


def _is_data(row: Row, full: Row) -> bool:
    """A first row with a gap or a damaged cell is not to be taken for a title."""
    cells = _over_numbers(row, full)
    if not cells or _is_comment(row):
        return False
    return not any(map(numbers.is_word, cells)) or (len(row.cells) == len(full.cells) and bool(row.numbers))


def _with_row_names(header: Row, rows: list[Row], text: Text, notices: list[str]) -> list[str]:
    """R's `write.table` gives its first column, the row names, no name. Nor does pandas, with spaces."""
    if len(rows[0].cells) != len(header.cells) + 1:
        return header.cells
    firsts = [row.cells[0] for row in rows if row.cells != header.cells]
    quoted = text.line(rows[0].line).startswith('"')
    named = all(numbers.is_word(cell) or (quoted and numbers.is_whole(cell)) for cell in firsts)
    counted = numbers.counts_up(firsts, 1) or (numbers.counts_up(firsts, 0) and len(firsts) > 1)
    numbered = counted and len(header.cells) > 1
    if len(set(firsts)) < len(firsts) or not (named or numbered):
        return header.cells
    notices.append("The header is one name short, so the first column was read as row names.")
    return ["", *header.cells]
