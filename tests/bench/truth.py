"""Prints the tables of truth.sh from the directories that it has filled, one for each program."""
import collections
import functools
import json
import re
import subprocess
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


@functools.cache
def read_object(path):
    """Its bytes, and the names of its PLT's entries by their offsets."""
    command = ["objdump", "-dF", "-j", ".plt", "-j", ".plt.sec", "-j", ".plt.got", path]
    listing = subprocess.run(command, capture_output=True, text=True).stdout
    entries = re.findall(r"^\w+ <(\S+)@plt> \(File Offset: (\w+)\):", listing, re.M)
    return Path(path).read_bytes(), {int(offset, 16): name for name, offset in entries}


def function_called_at(path, offset):
    """perf gives the last byte of a call instruction. This knows x86-64's, and gives None for others."""
    if not Path(path).is_file():
        return None
    code, entries = read_object(path)
    if code[offset - 4 : offset - 3] != b"\xe8":
        return None
    distance = int.from_bytes(code[offset - 3 : offset + 1], "little", signed=True)
    return entries.get(offset + 1 + distance)


def sampled_shares(text, labels):
    """A range has the samples with its function on their stack. A function that ends with a jump is
    no longer there, so the call of it counts too."""
    stacks = [re.findall(r"^\s*(\w+) (.*) \((.*)\)$", sample, re.M) for sample in text.split("\n\n")]
    stacks = [stack for stack in stacks if stack]
    samples_of = collections.defaultdict(set)
    for number, stack in enumerate(stacks):
        for offset, symbol, path in stack:
            samples_of[symbol.split("@")[0]].add(number)
            samples_of[function_called_at(path, int(offset, 16)) or ""].add(number)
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
