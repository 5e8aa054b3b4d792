"""The two drawings of docs/concepts.md."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle, FancyBboxPatch

BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#666666"
Point = tuple[float, float]


def sheet(width: float, height: float) -> Axes:
    axes = plt.figure(figsize=(10, 10 * height / width)).add_axes((0, 0, 1, 1))
    axes.set(xlim=(0, width), ylim=(0, height))
    axes.axis("off")
    return axes


def box(axes: Axes, centre: Point, size: Point, fill: str, edge: str = "none") -> None:
    corner = centre[0] - size[0] / 2, centre[1] - size[1] / 2
    axes.add_patch(FancyBboxPatch(corner, *size, "round,pad=0,rounding_size=0.8", fc=fill, ec=edge))


def label(axes: Axes, centre: Point, text: str, colour: str = "black") -> None:
    axes.text(*centre, text, ha="center", va="center", color=colour, size=11)


def arrow(axes: Axes, start: Point, end: Point, colour: str = GREY) -> None:
    axes.annotate("", end, start, arrowprops={"arrowstyle": "-|>", "color": colour, "lw": 1.4})


def pool(path: str) -> None:
    axes = sheet(100, 38)
    for node, (middle, queued) in enumerate([(22, 7), (78, 1)]):
        box(axes, (middle, 19), (42, 36), "#f2f2f2")
        label(axes, (middle, 35), f"node {node}", GREY)
        box(axes, (middle, 8), (36, 10), "white", ORANGE)
        label(axes, (middle, 4.8), "server, with its queue of units")
        for place in range(queued):
            box(axes, (middle - 13.5 + 4.5 * place, 9.5), (3.4, 3.4), ORANGE)
        for client, x in enumerate([middle - 13, middle, middle + 13]):
            box(axes, (x, 28.5), (11, 7), BLUE)
            label(axes, (x, 28.5), f"client {3 * node + client}", "white")
            arrow(axes, (x + 1, 13), (x + 1, 25))
            label(axes, (x + 3.6, 21), "get")
            if node == 0:
                arrow(axes, (x - 1, 25), (x - 1, 13))
                label(axes, (x - 3.6, 17), "put")
    arrow(axes, (40, 8), (60, 8), ORANGE)
    label(axes, (50, 14), "units move\nto a server\nthat runs low")
    plt.savefig(path, dpi=150)


def generation(path: str) -> None:
    axes = sheet(100, 43)
    uneven = [1.1, 0.15, 2.05, 0.9, 1.6, 0.9, 0.2, 1.1]
    parents = [0, 2, 2, 3, 4, 5, 4, 7]
    rows = np.array([33, 29.5, 26, 22.5, 16, 12.5, 9, 5.5]) + 2
    for x, weights in (20, [1.0] * 8), (47, uneven), (90, [1.0] * 8):
        for unit in rows[:4], rows[4:]:
            box(axes, (x, unit.mean()), (7, 15.5), "#f2f2f2")
        for place, (y, weight) in enumerate(zip(rows, weights, strict=True)):
            is_copy = x == 90 and parents[place] != place
            axes.add_patch(Circle((x, y), 1.2 * weight**0.5, fc=ORANGE if is_copy else BLUE))
    random = np.random.default_rng(1)
    for place, y in enumerate(rows):
        path_y = y + np.r_[0, random.normal(0, 0.5, 12), 0]
        axes.plot(np.linspace(22, 44.5, 14), path_y, color=GREY, lw=1)
        copied = parents[place] != place
        axes.plot([49.5, 70], [y, y], color=GREY, lw=1, ls=":" if copied else "-", zorder=0.5)
        arrow(axes, (69.7, rows[parents[place]]), (88.6, y), ORANGE if copied else GREY)
        if copied:
            label(axes, (70.7, y), "×", GREY)
    box(axes, (60, 21.25), (7, 32), "white", GREY)
    axes.text(60, 21.25, "energy, radius, densities", rotation=90, ha="center", va="center")
    for x, text in (33, "1. Move"), (60, "2. Add up"), (80, "3. Branch"):
        label(axes, (x, 40.5), text)
    for unit in rows[:4], rows[4:]:
        label(axes, (8, unit.mean()), "a unit of\n4 walkers")
    label(axes, (50, 2), "A walker's area is its weight. Orange walkers are copies.", GREY)
    plt.savefig(path, dpi=150)
