"""The tables as Markdown, padded so that they also read well in a terminal."""

from pq5lab.figures.output import cells
from pq5lab.figures.results import Report, Section, Table


def render(report: Report) -> str:
    machine = Table("Machine", ["Part", "Version"], list(report.machine.items()))
    blocks = [block for section in report.sections for block in _section(section)]
    run = f"A {'quick' if report.quick else 'full'} run of {report.started}. {cells.SPREAD_NOTE}"
    return (
        "\n\n".join([*cells.load_warning(report), *blocks, "## Machine", _grid(machine), run])
        + "\n"
    )


def _section(section: Section) -> list[str]:
    blocks = [f"## {section.title}", *cells.warnings(section)]
    for item in section.items:
        if isinstance(item, str):
            blocks.append(item)
        elif isinstance(item, Table):
            blocks += filter(None, [f"### {item.title}", _grid(item), item.note])
    return blocks


def _grid(table: Table) -> str:
    rows = [
        [" ".join(cells.parts(cell)).strip().replace("|", r"\|") for cell in row]
        for row in [table.columns, *table.rows]
    ]
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    layout = list(zip(widths, cells.numeric_columns(table), strict=True))
    rows.insert(1, ["-" * (width - 1) + (":" if right else "-") for width, right in layout])
    line = " | ".join(f"{{:{'>' if right else '<'}{width}}}" for width, right in layout)
    return "\n".join(f"| {line.format(*row)} |" for row in rows)
