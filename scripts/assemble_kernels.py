"""assemble_kernels.py TOOLS PTX FATBIN: assembles one module of PTX for each of the cards that would choose it.

TOOLS is the folder of ptxas and fatbinary.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

CARDS = [75, 80, 86, 89, 90, 100, 120]


def architecture(ptx: Path) -> str:
    return ptx.suffixes[-2].removeprefix(".sm")


def runs_on(variant: str, card: int) -> bool:
    return variant == f"{card}a" if variant.endswith("a") else int(variant) <= card


def cards_of(ptx: Path) -> list[str]:
    """A card takes the newest variant of a module that it can run."""
    variants = [architecture(variant) for variant in ptx.parent.glob(f"{ptx.name.partition('.')[0]}.sm*.ptx")]
    variants.sort(key=lambda variant: int(variant.removesuffix("a")), reverse=True)
    own = architecture(ptx)
    cards = [card for card in CARDS if next((variant for variant in variants if runs_on(variant, card)), None) == own]
    return [own if own.endswith("a") else str(card) for card in cards]


def assemble(tools: Path, ptx: Path, fatbin: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        images = []
        for card in cards_of(ptx):
            cubin = Path(folder, f"{ptx.stem}.{card}.cubin")
            subprocess.run([tools / "ptxas", f"--gpu-name=sm_{card}", ptx, "--output-file", cubin], check=True)
            images.append(f"--image3=kind=elf,sm={card},file={cubin}")
        # Drivers before CUDA 12.4 unpack no other mode.
        compression = ["--compress-all", "--compress-mode=speed"]
        subprocess.run([tools / "fatbinary", "-64", *compression, f"--create={fatbin}", *images], check=True)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    assemble(*map(Path, sys.argv[1:]))
