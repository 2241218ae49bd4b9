"""The report as one HTML file that needs no other, and no script."""

import base64
from collections.abc import Sequence
from html import escape
from importlib import resources

from pq5lab.figures.output import cells, plots
from pq5lab.figures.results import Cell, Item, Report, Section, Table

_PAGE = """\
<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<header>
<h1>{title}</h1>
<p>{summary}</p>{warnings}
<nav><ol>{contents}</ol></nav>
</header>
<main>
{sections}
</main>
</body>
</html>
"""


def render(report: Report) -> str:
    machine = Table("", ["Part", "Version"], list(report.machine.items()))
    sections = [*report.sections, Section("machine", "Machine and versions", [machine])]
    mode = "A quick run, so expect wide spreads" if report.quick else "A full run"
    summary = f"{report.started}, on {report.machine.get('CPU')}. {mode}. {cells.SPREAD_NOTE}"
    return document("pq5-bench", summary, sections, cells.load_warning(report))


def document(
    title: str, summary: str, sections: Sequence[Section], warnings: Sequence[str] = ()
) -> str:
    return _PAGE.format(
        title=escape(title),
        style=resources.files(__package__).joinpath("page.css").read_text(),
        summary=escape(summary),
        warnings="".join(f'<p class="warning">{escape(text)}</p>' for text in warnings),
        contents="".join(map(_entry, sections)),
        sections="\n".join(map(_section, sections)),
    )


def _entry(section: Section) -> str:
    badge = ' <span class="failed">failed</span>' if section.error else ""
    return f'<li><a href="#{escape(section.name)}">{escape(section.title)}</a>{badge}</li>'


def _section(section: Section) -> str:
    lines = [f'<section id="{escape(section.name)}">', f"<h2>{escape(section.title)}</h2>"]
    lines += [f'<p class="warning">{escape(text)}</p>' for text in cells.warnings(section)]
    return "\n".join([*lines, *map(_item, section.items), "</section>"])


def _item(item: Item) -> str:
    if isinstance(item, str):
        return f"<p>{escape(item)}</p>"
    title = escape(item.title)
    heading = f"<h3>{title}</h3>\n" if title else ""
    if isinstance(item, Table):
        return heading + _table(item)
    image = base64.b64encode(plots.svg(item)).decode()
    return f'{heading}<img alt="{title}" src="data:image/svg+xml;base64,{image}">'


def _table(table: Table) -> str:
    styles = [' class="number"' if right else "" for right in cells.numeric_columns(table)]
    rows = [
        "".join(f"<{tag}{style}>{_cell(c)}</{tag}>" for style, c in zip(styles, row, strict=True))
        for tag, row in [("th", table.columns), *(("td", row) for row in table.rows)]
    ]
    body = "".join(f"<tr>{row}</tr>\n" for row in rows)
    note = f'\n<p class="note">{escape(table.note)}</p>' if table.note else ""
    return f'<div class="table"><table>\n{body}</table></div>{note}'


def _cell(cell: Cell) -> str:
    text, spread = cells.parts(cell)
    return escape(text) + (f" <small>{spread}</small>" if spread else "")
