"""Checks a PDF with qpdf, and prints how far its picture is from a PNG of the same figure.

Usage: compare_pdf.py FIGURE.pdf FIGURE.png
"""

import json
import sys

import pikepdf
import pypdfium2
from PIL import Image, ImageChops, ImageFilter

pdf_path, png_path = sys.argv[1:]
with pikepdf.open(pdf_path) as pdf:
    problems = pdf.check_pdf_syntax()
    fonts = pdf.pages[0].Resources.Font.values()
    is_embedded = all("/FontFile2" in font.DescendantFonts[0].FontDescriptor for font in fonts)

png = Image.open(png_path)
page = pypdfium2.PdfDocument(pdf_path)[0]
rendered = page.render(scale=png.width / page.get_width()).to_pil().resize(png.size)
# The two programs smooth edges differently, which a blur of a third of a point hides.
blur = ImageFilter.GaussianBlur(png.width / page.get_width() / 3)
difference = ImageChops.difference(png.convert("RGB").filter(blur), rendered.convert("RGB").filter(blur))
counts = difference.convert("L").histogram()
answer = {
    "problems": problems,
    "isEmbedded": is_embedded,
    "text": page.get_textpage().get_text_range(),
    "dpi": round(png.info["dpi"][0]),
    "pixelsAcross": png.width,
    "differingShare": sum(counts[48:]) / sum(counts),
}
print(json.dumps(answer))
