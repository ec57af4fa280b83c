"""Cuts the figures' font out of Arimo, and lists its widths.

Usage: python scripts/font.py FOLDER, where FOLDER holds Arimo-Regular.ttf and Arimo-Bold.ttf (Debian's
fonts-croscore). Needs fonttools.
"""

import sys
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

TARGET = Path(__file__).parent.parent / "src/figures/font"
# Latin, Greek, Cyrillic, punctuation, raised and lowered digits, arrows and mathematical signs.
LETTERS = (
    "20-7E,A0-17F,218-21B,384-3CE,400-45F,490-491,2010-2015,2018-2022,2026,2030,2032-2033,2070-208E,20AC,2122,"
    "2190-2195,2206,2211-2212,221A,221E,2248,2260,2264-2265,2640,2642"
)
FAMILY, UNIQUE, FULL, POSTSCRIPT = 1, 3, 4, 6


def cut(folder: Path, weight: str) -> None:
    font = TTFont(folder / f"Arimo-{weight}.ttf", recalcTimestamp=False)
    options = subset.Options(hinting=False, layout_features=[], notdef_outline=True, name_IDs=[0, 1, 2, 3, 4, 6, 13])
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=subset.parse_unicodes(LETTERS))
    subsetter.subset(font)
    # The licence reserves the original's name.
    for record in font["name"].names:
        if record.nameID in (FAMILY, UNIQUE, FULL, POSTSCRIPT):
            record.string = "OncowireSans" if record.nameID == FAMILY else f"OncowireSans-{weight}"
    font.save(TARGET / f"{weight.lower()}.ttf")
    glyphs = sorted(font.getBestCmap().items())
    rows = [f"{code}\t{font.getGlyphID(name)}\t{font['hmtx'][name][0]}\n" for code, name in glyphs]
    (TARGET / f"{weight.lower()}.tsv").write_text("letter\tglyph\tadvance\n" + "".join(rows))


if __name__ == "__main__":
    cut(Path(sys.argv[1]), "Regular")
    cut(Path(sys.argv[1]), "Bold")
