"""The cells of Markdown tables, each with what names it: its column's heading, or its row's label.

This is for redaction, so unlike `Document.rows` it also looks inside code and quotes, and at text of any size.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from clew.markdown.document import CELL

_TABLE = r"(?m)^[ \t>]*+(?P<head>\|.*+)\n[ \t>]*+\|[ :]*+-[ :|-]*+\r?$(?P<rows>(?:\n[ \t>]*+\|.*+)*+)"
_HEADING_LETTERS = 64  # it is looked at again for every row
_DECORATION = " \t\r`*"


class Cell(NamedTuple):
    start: int
    text: str
    heading: str
    label: str  # for the second cell of a row, the first


def cells(text: str) -> Iterator[Cell]:
    cell, row = re.compile(rf"\|{CELL}"), re.compile(".+")
    for table in re.finditer(_TABLE, text):
        headings = [each.strip(_DECORATION)[-_HEADING_LETTERS:] for each in cell.findall(table["head"])]
        for line in row.finditer(text, *table.span("rows")):
            found = list(islice(cell.finditer(text, *line.span()), len(headings)))
            contents = [each[1].strip(_DECORATION) for each in found]
            for column, (each, content) in enumerate(zip(found, contents, strict=True)):
                start = each.end() - len(each[1].lstrip(_DECORATION))
                yield Cell(start, content, headings[column], contents[0] if column == 1 else "")
