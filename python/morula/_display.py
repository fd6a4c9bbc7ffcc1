"""What a notebook shows."""

import base64
import math
from collections.abc import Mapping
from html import escape
from pathlib import Path

#: A longer movie is thinned, since the notebook's file has to hold it.
_MOST_BYTES = 4_000_000

_SHOW = """
const frames = this.parentNode.parentNode.querySelectorAll('img');
frames.forEach((frame, n) => frame.style.display = n == this.value ? 'block' : 'none');
"""
_PLAY = """
const bar = this.nextElementSibling;
this.timer = this.timer ? clearInterval(this.timer) : setInterval(() => {
  if (!bar.isConnected) clearInterval(this.timer);
  bar.value = (Number(bar.value) + 1) % (Number(bar.max) + 1);
  bar.oninput();
}, 80);
this.textContent = this.timer ? 'Pause' : 'Play';
"""


def _image(png: bytes, description: str, display: str = "block") -> str:
    source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    return f'<img src="{source}" alt="{escape(description)}" style="display: {display}; max-width: 100%">'


def scene(png: bytes | None, summary: str, text: str) -> str:
    picture = _image(png, "the cells as they are placed") if png else ""
    source = f"<details><summary>The scene</summary><pre>{escape(text)}</pre></details>"
    return f'<div style="max-width: 560px">{picture}<pre>{escape(summary)}</pre>{source}</div>'


def player(frames: Mapping[int, Path], title: str) -> str | None:
    """It opens on the last frame, which is all that a viewer without scripts shows."""
    if not frames:
        return None
    every = math.ceil(sum(file.stat().st_size for file in frames.values()) / _MOST_BYTES)
    steps = list(frames)[::-every][::-1]
    last = len(steps) - 1
    images = [_image(frames[step].read_bytes(), f"step {step}", "none") for step in steps[:last]]
    images.append(_image(frames[steps[last]].read_bytes(), f"step {steps[last]}"))
    scrubber = f'<input type="range" aria-label="Frame" max="{last}" value="{last}" style="flex: 1" oninput="{_SHOW}">'
    controls = f'<div style="display: flex; gap: 8px"><button onclick="{_PLAY}">Play</button>{scrubber}</div>'
    note = escape(title + (f" (one frame in {every})" if every > 1 else ""))
    return f'<div style="max-width: 560px">{"".join(images)}{controls}<small>{note}</small></div>'
