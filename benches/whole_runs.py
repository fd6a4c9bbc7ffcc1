"""Whole runs of bundled scenes, outputs included, beside another build: `whole_runs.py OTHER_MORULA`."""

import json
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

OURS = Path(__file__).parents[1] / "target/release/morula"
SCENES = ["chamber", "hypoxia", "macrophage", "vessels", "amoeboid", "drug", "spheroid", "wound", "tumour"]
ROUNDS = 5


def processor_seconds(program: Path, scene: Path, out: Path) -> float:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    subprocess.run([program, "run", scene, "--threads", "1", "--out", out, "--force", "--quiet"], check=True)
    return used() - before


def main() -> None:
    other = Path(sys.argv[1]).resolve()
    gains = []
    for name in SCENES:
        with tempfile.TemporaryDirectory() as folder:
            scene, out = Path(folder, "scene.ron"), Path(folder, "ours")
            # As the other build has it, so that both can run it.
            scene.write_bytes(subprocess.check_output([other, "examples", name]))
            times = [
                (processor_seconds(other, scene, Path(folder, "theirs")), processor_seconds(OURS, scene, out))
                for _ in range(ROUNDS)
            ]
            stages = json.loads((out / "run.json").read_text())["seconds"]
        gains.append(statistics.median(theirs / ours for theirs, ours in times))
        longest = max(stages, key=stages.get)
        seconds = statistics.median(ours for _, ours in times)
        share = stages[longest] / sum(stages.values())
        print(f"| `{name}` | {seconds:.2f} | {gains[-1]:.1f} | {longest}, {share:.0%} |", flush=True)
    print(f"geometric mean: {statistics.geometric_mean(gains):.2f}")


if __name__ == "__main__":
    main()
