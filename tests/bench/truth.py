"""Prints the tables of truth.sh from the directories that it has filled, one for each program."""
import collections
import json
import re
import sys
from pathlib import Path


def read_times(path):
    """The wall time and the CPU time of each run."""
    rows = [[float(word) for word in line.split()] for line in path.read_text().splitlines()]
    return [row[0] for row in rows], [row[1] + row[2] for row in rows]


def quickest(times):
    return times.index(min(times)) + 1


def reported_shares(report):
    """By label, without shown values, in percent of the run as it would be without nvgen."""
    shares = collections.Counter()
    for row in report["ranges"]:
        if row["kind"] == "scoped":
            share = 100 * row["total_ns"] / (report["wall_ns"] - report["overhead_ns"])
            shares[row["label"].split("(")[0]] += share
    return shares


def sampled_shares(text, labels):
    """A range has the samples that have its function on their stack."""
    stacks = [re.findall(r"^\s*\w+ (.*) \((.*)\)$", sample, re.M) for sample in text.split("\n\n")]
    stacks = [stack for stack in stacks if stack]
    samples_of = collections.defaultdict(set)
    for number, stack in enumerate(stacks):
        for symbol, _ in stack:
            samples_of[symbol.split("@")[0]].add(number)
        # This function jumps into code that has no symbol, and so leaves the stack.
        in_fftw = [symbol for symbol, library in stack if "libfftw3" in library]
        if in_fftw and not any("plan" in symbol for symbol in in_fftw):
            samples_of["dfftw_execute_dft_"].add(number)
    shares = collections.Counter()
    for label in labels:
        domain, name = map(re.escape, label.split("::", 1))
        spelling = re.compile(rf"(p?{domain}\d*_)?{name}_?", re.I)
        found = [samples for symbol, samples in samples_of.items() if spelling.fullmatch(symbol)]
        shares[label] = 100 * len(set().union(*found)) / len(stacks)
    return shares


def true_shares(folder, labels):
    if (folder / "stacks").exists():
        return sampled_shares((folder / "stacks").read_text(errors="replace"), labels)
    lines = (folder / f"clock.{quickest(read_times(folder / 'plain')[0])}").read_text().splitlines()
    return collections.Counter({line.split()[0]: float(line.split()[1]) for line in lines})


def read_report(folder):
    run = quickest(read_times(folder / "recorded")[0])
    return json.loads((folder / f"report.{run}").read_text())


def print_ranges(folder):
    """The five largest by either account, so that a range which nvgen has lost still shows."""
    reported = reported_shares(read_report(folder))
    true = true_shares(folder, reported)
    for label, _ in (reported | true).most_common(5):
        ratio = f"{reported[label] / true[label]:.2f}" if true[label] else "-"
        print(f"| {folder} | `{label}` | {true[label]:.1f} | {reported[label]:.1f} | {ratio} |")


def print_cost(folder):
    plain, plain_cpu = read_times(folder / "plain")
    recorded, recorded_cpu = read_times(folder / "recorded")
    real, noise = min(recorded) - min(plain), max(plain) - min(plain)
    reported = read_report(folder)["overhead_ns"] / 1e9
    ratio = f"{reported / real:.2f}" if real > noise else "in the noise"
    print(
        f"| {folder} | {min(plain):.2f} | {min(recorded) / min(plain):.3f}"
        f" | {min(recorded_cpu) / min(plain_cpu):.3f} | {1000 * real:.0f} | {1000 * noise:.0f}"
        f" | {1000 * reported:.0f} | {ratio} |"
    )


folders = [Path(name) for name in sys.argv[1:]]
print("| program | range | true, % | reported, % | reported / true |\n|---|---|--:|--:|--:|")
for each in folders:
    print_ranges(each)
print("\n| program | plain, s | run / plain | in CPU time | real cost, ms | noise, ms | reported, ms", end="")
print(" | reported / real |\n|---|--:|--:|--:|--:|--:|--:|--:|")
for each in folders:
    print_cost(each)
