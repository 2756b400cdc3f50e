"""Runs clang-tidy on source files, several of them at a time as one translation unit.

Usage: tidy_in_groups.py BUILD_FOLDER FILE...

Parsing the library and matching its templates takes longer than most files' own code. So the files
of a folder that have the same flags are pasted into one, where the checks that look only at the
main file still see them. Pasting can cause errors, so the files of a group that fails are checked
again one by one, and only those results count.
"""

import json
import re
import shlex
import shutil
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from os import sched_getaffinity
from pathlib import Path

Flags = tuple[str, ...]

TIDY = ["clang-tidy-22", "--quiet", "--extra-arg=-Wno-error", "--extra-arg=-fexceptions"]
INCLUDE = re.compile(r'^#include (?:<.*>|"(.*)").*\n', re.MULTILINE)
# What would affect other files, or means something else inside a namespace.
STAYS_ALONE = re.compile(
    r'^(#define|(#if|namespace).*^#include|template <>|extern "C")', re.MULTILINE | re.DOTALL
)
# A named namespace, a definition of one of its functions, or an explicit instantiation.
NEEDS_TOP_LEVEL = re.compile(r"^(namespace \S+ \{|void \w+::|template [^<])", re.MULTILINE)


def flags_by_file(build: Path) -> dict[Path, set[Flags]]:
    """Several targets may build one file, and often with the same flags."""
    found = defaultdict(set)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        found[Path(entry["file"]).resolve()].add(tuple(words[: words.index("-o")]))
    return found


def pasted(files: list[Path]) -> str:
    """All includes, then each file in a namespace of its own, then those that cannot be in one."""
    includes, wrapped, bare = "", "", ""
    for number, file in enumerate(files):
        text = file.read_text(encoding="utf-8")
        for line in INCLUDE.finditer(text):
            beside = line[1] and (file.parent / line[1]).exists()
            includes += f'#include "{(file.parent / line[1]).resolve()}"\n' if beside else line[0]
        body = INCLUDE.sub("", text)
        if NEEDS_TOP_LEVEL.search(body):
            bare += body
        else:
            wrapped += f"namespace file_{number} {{\n{body}}}\n"
    return includes + wrapped + bare


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    work = build / "groups"
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir()
    flags_of = flags_by_file(build)

    groups: dict[tuple[Path, Flags | None], list[Path]] = defaultdict(list)
    for name in map(Path, sys.argv[2:]):
        file = name.resolve()
        alone = file not in flags_of or STAYS_ALONE.search(file.read_text(encoding="utf-8"))
        for flags in flags_of.get(file) or [None]:
            groups[name if alone else name.parent, flags].append(file)

    def tidy(file: Path, flags: Flags | None) -> subprocess.CompletedProcess[str]:
        # A file that no target builds gets the flags of the most similar one that does.
        options = ["--", *flags[1:]] if flags else ["-p", str(build)]
        return subprocess.run([*TIDY, file, *options], capture_output=True, text=True, check=False)

    def check(number: int, key: tuple[Path, Flags | None]) -> bool:
        folder, flags = key
        files = groups[key]
        if len(files) > 1:
            whole = work / str(number) / "group.cpp"
            whole.parent.mkdir()
            whole.write_text(pasted(files), encoding="utf-8")
            if (settings := Path(folder.parts[0], ".clang-tidy")).exists():
                shutil.copy(settings, whole.parent)
            if tidy(whole, flags).returncode == 0:
                return True
            print(f"{whole} fails, so the files of {folder} go one by one", flush=True)
        passed = True
        for file in files:
            if (result := tidy(file, flags)).returncode != 0:
                print(result.stdout, result.stderr, sep="", end="", flush=True)
                passed = False
        return passed

    # Single files are mostly quick, and come last so that no core idles at the end.
    keys = sorted(groups, key=lambda key: -len(groups[key]))
    with ThreadPoolExecutor(len(sched_getaffinity(0))) as pool:
        return 0 if all(list(pool.map(check, range(len(keys)), keys))) else 1


if __name__ == "__main__":
    sys.exit(main())
