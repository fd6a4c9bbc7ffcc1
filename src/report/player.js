/* global document, setInterval, clearInterval */
"use strict";

const FRAME_MILLISECONDS = 80;

/** Makes a movie's controls work, and marks the frame's time in the plots. */
function attach(movie) {
  const frames = [...movie.querySelectorAll("img")];
  const button = movie.querySelector("button");
  const scrubber = movie.querySelector("input");
  const last = frames.length - 1;
  let shown = last;
  let timer;

  function show(index) {
    frames[shown].hidden = true;
    shown = index;
    const frame = frames[shown];
    frame.hidden = false;
    scrubber.value = shown;
    scrubber.setAttribute("aria-valuetext", frame.alt);
    movie.querySelector(".moment").textContent = frame.alt;
    document.body.classList.toggle("marked", shown < last && "at" in frame.dataset);
    document.body.style.setProperty("--now", frame.dataset.at ?? "");
  }

  function pause() {
    clearInterval(timer);
    timer = undefined;
    button.textContent = "Play";
  }

  function advance() {
    show(shown === last ? 0 : shown + 1);
    if (shown === last) pause();
  }

  function toggle() {
    if (timer) return pause();
    timer = setInterval(advance, FRAME_MILLISECONDS);
    button.textContent = "Pause";
  }

  button.addEventListener("click", toggle);
  scrubber.addEventListener("input", () => {
    pause();
    show(scrubber.valueAsNumber);
  });
  scrubber.addEventListener("keydown", (event) => {
    if (event.key !== " ") return;
    event.preventDefault();
    toggle();
  });
  movie.querySelector(".controls").hidden = last === 0;
  show(last);
}

document.querySelectorAll(".movie").forEach(attach);
