"""Reads values back from the tool's SVG."""

import re
from dataclasses import dataclass
from xml.etree import ElementTree

import numpy as np
from helpers import output

SVG = "{http://www.w3.org/2000/svg}"

HOSTILE_NAMES = (
    "<script>alert(1)</script>",
    "a\"b'c&d</title>]]>",
    "温度 حرارة ✓",
    "</script><img src=x onerror=alert(2)><!--",
)


def with_class(element, name):
    return [one for one in element.iter() if name in one.get("class", "").split()]


def texts(element):
    return ["".join(one.itertext()) for one in element.iter(f"{SVG}text")]


@dataclass
class Chart:
    element: ElementTree.Element

    @property
    def area(self):
        return with_class(self.element, "area")[0]

    def range(self, axis):
        return [float(word) for word in self.area.get(f"data-{axis}").split()[:2]]

    def pixel(self, axis):
        """In the data's units."""
        low, high = self.range(axis)
        return (high - low) / float(self.area.get("width" if axis == "x" else "height"))

    def paths(self, kind):
        """The x and y of each such layer's corners, in the data's units."""
        found = []
        for path in with_class(with_class(self.element, "layers")[0], kind):
            pairs = re.findall(r"[ML](-?[\d.]+) (-?[\d.]+)", path.get("d"))
            across, down = np.array(pairs, dtype=float).reshape(-1, 2).T
            x = self.range("x")[0] + across * self.pixel("x")
            found.append((x, self.range("y")[1] - down * self.pixel("y")))
        return found

    def points(self):
        x, y = np.concatenate(self.paths("points"), axis=1)
        return x[np.argsort(x, kind="stable")], y[np.argsort(x, kind="stable")]

    def ticks(self, axis):
        return texts(with_class(self.element, f"{axis}-axis")[0])

    def assert_drawn(self, axis, drawn, expected):
        """Coordinates are written to a tenth of a pixel."""
        np.testing.assert_allclose(drawn, expected, rtol=0, atol=0.06 * self.pixel(axis))


def picture(kind, *words):
    text = output("plot", kind, *words)
    assert not re.search(r"\b(nan|inf)\b", text)
    return ElementTree.fromstring(text)


def charts(kind, *words):
    return [Chart(one) for one in with_class(picture(kind, *words), "chart")]


def write_hostile(random, rows=40):
    """data.csv, with a number, a category and a target, whose name this returns."""
    number, category, target, level = (name.replace('"', '""') for name in HOSTILE_NAMES)
    lines = [f'"{number}","{category}","{target}"']
    for i, x in enumerate(random.uniform(size=rows)):
        lines.append(
            f'{x},"{(level, number)[i % 2]}",{np.sin(5 * x) + i % 2 + random.normal() / 9}'
        )
    with open("data.csv", "w", encoding="utf-8") as file:
        file.write("\n".join(lines) + "\n")
    return HOSTILE_NAMES[2]
