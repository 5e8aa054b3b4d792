"""Draws the manual's figures: `./run figures [NAME...]`.

A figure NAME.png is made by the manual's own command or Python that writes that file, so the two
cannot differ. Those that no page makes are drawn here.
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import diagrams
from PIL import Image

import adlb
from support.manual import draw_as_shown
from support.programs import MODELS
from support.scatter import Spectrometer

FOLDER = Path(__file__).resolve().parent
MOST_PIXELS = 1500


def aluminium_edges(path: str) -> None:
    """From simulated counts, finer than those that the page's commands are tested on."""
    model = adlb.scatter.read(MODELS / "aluminium.yaml")
    model.powder(
        temperature=100,
        resolution=1,
        points=20000,
        q_max=10,
        shells=200,
        e_min=4,
        e_max=44,
        bins=100,
    ).save("map.h5")
    data = Spectrometer("map.h5", detectors=300).count("run.nxspe", 300, seed=1)
    adlb.scatter.features(data, smooth=(0.12, 1.5), threshold=12).plot(path)


DRAWN_HERE = {
    "pool.png": diagrams.pool,
    "generation.png": diagrams.generation,
    "aluminium-edges.png": aluminium_edges,
}


def shrink(name: str) -> None:
    image = Image.open(name).convert("RGB")
    width = min(MOST_PIXELS, max(image.width // 2, 900))
    image.thumbnail((width, MOST_PIXELS), Image.Resampling.BOX)
    image.quantize(256, Image.MAXCOVERAGE, kmeans=1).save(FOLDER / name, optimize=True)


def main() -> None:
    names = [f"{name}.png" for name in sys.argv[1:]] or sorted(p.name for p in FOLDER.glob("*.png"))
    for name in names:
        with TemporaryDirectory() as scratch:
            os.chdir(scratch)
            DRAWN_HERE.get(name, draw_as_shown)(name)
            if Path(name).exists():
                shrink(name)
            else:
                print(f"{name} is left as it is: it needs public data, or hours", file=sys.stderr)
            os.chdir(FOLDER)


if __name__ == "__main__":
    main()
