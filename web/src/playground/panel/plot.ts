/** The live plot. */

import uPlot from "uplot";
import type { Description } from "../../morula";
import { find, onThemeChange, themeColour } from "../dom";
import { brief, timeUnit } from "../format";
import { css } from "../run/colours";
import type { Plot } from "../run/history";

const HEIGHT = 170;
/** For lines that stand for no one kind. */
const LINES = ["#1fa392", "#e0912f", "#4a86d8", "#d9596b", "#9270d4", "#7da83c", "#8b94a1", "#c565b4", "#a9794f"];

export class LivePlot {
  readonly #choice = find<HTMLSelectElement>("#plotted");
  readonly #frame = find("#plot");
  #chart: uPlot | undefined;
  /** What the chart was made for. */
  #signature = "";
  #axis = { name: "", perStep: 1 };

  constructor(onChoice: () => void) {
    this.#choice.addEventListener("change", onChoice);
    onThemeChange(() => this.#chart?.redraw(false, true));
    new ResizeObserver(() => {
      if (this.#frame.clientWidth > 0) this.#chart?.setSize({ width: this.#frame.clientWidth, height: HEIGHT });
    }).observe(this.#frame);
  }

  get chosen(): string {
    return this.#choice.value;
  }

  prepare({ units, steps }: Description, names: string[], wanted: string | undefined): void {
    this.#choice.replaceChildren(...names.map((name) => new Option(name, name)));
    this.#choice.value = names.find((name) => name.startsWith(wanted ?? "")) ?? names[0];
    const unit = units && timeUnit(units.step * steps);
    this.#axis =
      units && unit ? { name: unit.name, perStep: units.step / unit.seconds } : { name: "steps", perStep: 1 };
  }

  show({ steps, series }: Plot): void {
    const data: uPlot.AlignedData = [
      steps.map((step) => step * this.#axis.perStep),
      ...series.map(({ values }) => values),
    ];
    const signature = JSON.stringify([this.#axis, series.map(({ name, colour }) => [name, colour])]);
    if (signature !== this.#signature) {
      this.#signature = signature;
      this.#chart?.destroy();
      this.#chart = new uPlot(this.#options(series), data, this.#frame);
    }
    this.#chart?.setData(data);
  }

  #options(series: Plot["series"]): uPlot.Options {
    const font = `11px ${getComputedStyle(this.#frame).fontFamily}`;
    const axis: uPlot.Axis = {
      font,
      stroke: () => themeColour("muted"),
      ticks: { show: false },
      values: (_, ticks) => ticks.map((tick) => brief(tick, 4)),
    };
    const line = ({ name, colour }: Plot["series"][number], index: number): uPlot.Series => ({
      label: name,
      stroke: colour ? css(colour) : LINES[index % LINES.length],
      width: 1.75,
      points: { show: false },
      // Without a pointer over the plot, the legend has the latest values.
      value: (chart, value, number, at) => brief(at === null ? (chart.data[number].at(-1) ?? null) : value),
    });
    return {
      width: this.#frame.clientWidth,
      height: HEIGHT,
      padding: [8, 14, 0, 0],
      cursor: { y: false, drag: { x: false } },
      legend: { markers: { width: 0, fill: (chart, number) => (chart.series[number].stroke as () => string)() } },
      scales: { x: { time: false } },
      axes: [
        { ...axis, grid: { show: false }, size: 20, label: this.#axis.name, labelFont: font, labelSize: 16 },
        { ...axis, grid: { stroke: () => themeColour("line"), width: 1 }, size: 44, space: 28 },
      ],
      series: [{}, ...series.map(line)],
    };
  }
}
