"""Writes the label images in this folder with the programs that users save theirs with.

It needs numpy, pillow, tifffile and imagecodecs. The tests in `src/files/image/tests.rs` say what each file must give.
"""

from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from numpy.typing import ArrayLike, NDArray
from PIL import Image

HERE = Path(__file__).parent
BLACK, WHITE, RED, GREEN = (0, 0, 0), (255, 255, 255), (255, 0, 0), (0, 255, 0)

#: Two cells on a background: 0, 1 and 2 say which is where. Its width needs two tiles of 16.
PLANE = np.zeros((4, 18), np.uint8)
PLANE[1:3, 1:4] = 1
PLANE[2:4, 14:18] = 2
STACK = np.stack([PLANE, PLANE[::-1], PLANE[:, ::-1]])


def coloured(values: ArrayLike, dtype: str = "u1", cells: NDArray[np.uint8] = PLANE) -> NDArray[Any]:
    """The cells, with one of `values` for the background and for each of them."""
    return np.array(values, dtype)[cells]


def indexed(indices: list[int], palette: list[tuple[int, int, int]]) -> Image.Image:
    image = Image.fromarray(coloured(indices))
    image.putpalette([channel for colour in palette for channel in colour])
    return image


def with_pillow() -> None:
    picture = Image.fromarray(coloured([BLACK, GREEN, RED]))
    picture.quantize(3).save(HERE / "adaptive.png")
    picture.quantize(3).save(HERE / "adaptive.tif", compression="packbits")
    picture.save(HERE / "rgb.tif", compression="tiff_lzw")
    picture.save(HERE / "jpeg.tif", compression="jpeg")
    picture.save(HERE / "animated.png", save_all=True, append_images=[picture.rotate(180)])
    indexed([0, 1, 2], [WHITE, BLACK, RED]).save(HERE / "white-palette.png")
    indexed([2, 0, 1], [RED, BLACK, GREEN]).save(HERE / "transparent-index.png", transparency=2)
    indexed([255, 0, 255], [(grey, grey, grey) for grey in range(255, -1, -1)]).save(HERE / "inverting-lut.png")
    halves = indexed([0, 1, 1], [WHITE, BLACK])
    halves.paste(1, (1, 1, 17, 3))
    halves.save(HERE / "two-backgrounds.png")

    Image.fromarray(coloured([BLACK, (7, 7, 7), (0, 0, 7)])).save(HERE / "grey-and-blue.png")
    Image.fromarray(coloured([WHITE, (7, 7, 7), RED])).save(HERE / "transparent-colour.png", transparency=WHITE)
    Image.fromarray(coloured([(9, 9, 9, 0), (*RED, 255), (*RED, 90)])).save(HERE / "two-alphas.png")
    Image.fromarray(coloured([(9, 0), (3, 255), (200, 255)])).save(HERE / "grey-alpha.tif")
    Image.fromarray(coloured([0, 3, 200])).save(HERE / "inverted.tif", tiffinfo={262: 0})
    Image.fromarray(PLANE > 0).save(HERE / "fax.tif", compression="group4")


def with_tifffile() -> None:
    plane = coloured([0, 3, 200])
    stack = coloured([0, 3, 200], cells=STACK)
    grey = {"photometric": "minisblack"}
    files: dict[str, tuple[NDArray[Any], dict[str, Any]]] = {
        "white-is-zero": (plane, {"photometric": "miniswhite"}),
        "mask": (PLANE > 0, {}),
        "big-endian": (plane.astype("i8"), {"bigtiff": True, "byteorder": ">", "compression": "zlib", "predictor": 2}),
        "float": (plane.astype("f4"), {"tile": (16, 16), "compression": "zlib", "predictor": 3}),
        "lzw-tiles": (plane, {"tile": (16, 16), "compression": "lzw"}),
        "zstd": (plane, {"compression": "zstd"}),
        "three-planes": (stack, {"photometric": "rgb", "planarconfig": "separate", "tile": (16, 16), "compression": 8}),
        "one-page": (stack.astype("u2"), {"imagej": True, "truncate": True, "metadata": {"axes": "ZYX"}}),
        "ome": (stack, {**grey, "ome": True, "metadata": {"axes": "ZYX", "UUID": "urn:uuid:0"}}),
        "ome-time": (stack, {**grey, "ome": True, "metadata": {"axes": "TYX", "UUID": "urn:uuid:0"}}),
        "channels": (stack, {"imagej": True, "metadata": {"axes": "CYX"}}),
        "four-axes": (np.stack([stack[:2]] * 2), grey),
    }
    for name, (array, options) in files.items():
        tifffile.imwrite(HERE / f"{name}.tif", array, **options)
    Image.open(HERE / "channels.tif").save(HERE / "one-channel.tif", compression="tiff_lzw")
    with tifffile.TiffWriter(HERE / "thumbnail.tif") as writer:
        writer.write(plane)
        writer.write(plane[::2, ::2], subfiletype=1)


def with_numpy() -> None:
    np.save(HERE / "fortran.npy", np.asfortranarray(coloured([0, 3, 200], ">f2", STACK)[None]))
    np.save(HERE / "negative.npy", coloured([-1, 3, 100], "i1"))
    np.save(HERE / "cellpose_seg.npy", np.array({"masks": PLANE}))


if __name__ == "__main__":
    with_pillow()
    with_tifffile()
    with_numpy()
