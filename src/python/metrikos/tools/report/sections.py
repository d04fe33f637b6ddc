"""What a section of the report is made of."""

from dataclasses import dataclass, field

from metrikos.tools.figures import Chart
from metrikos.tools.table import Table


@dataclass
class Section:
    name: str
    title: str
    text: str
    table: Table
    charts: list[Chart] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add_chart(
        self, title: str, subtitle: str = "", tag: str = "", height: float = 1.7, panels: int = 1
    ) -> Chart:
        """`tag` is the short form of the subtitle, for the names of files."""
        self.charts.append(Chart(f"{title} {tag}", title, subtitle, height, panels))
        return self.charts[-1]
