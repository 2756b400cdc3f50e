"""Runs clang-tidy on source files, several of them at a time as one translation unit.

Usage: tidy_in_groups.py BUILD_FOLDER [--thorough REGEX] [--cuda=FLAGS] FILE...

Parsing the library and matching its templates takes longer than most files' own code. So the files
of a folder that have the same flags are pasted into one, where the checks that look only at the
main file still see them. Pasting can cause errors, so the files of a group that fails are checked
again one by one, and only those results count.

Most of the rest goes into instantiating the library's functions once more for each network. With
--thorough, only the files that match do that. The others get every check on their own code, but
start from a precompiled library without function bodies. One that fails is checked thoroughly.

CMake has only nvcc's flags for CUDA code, so --cuda gives clang's. Without them it is left out.
"""

import argparse
import json
import re
import shlex
import shutil
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from os import sched_getaffinity
from pathlib import Path

Flags = tuple[str, ...]
Group = tuple[Path, Flags | None, bool]  # The folder, the flags, and whether it is thorough.

TIDY = ["clang-tidy-22", "--quiet", "--extra-arg=-Wno-error", "--extra-arg=-fexceptions"]
TIDY += ["--extra-arg=-DTAUTNN_VARIANT=base"]  # The wrappers of tautnn_add_variants define it.
INCLUDE = re.compile(r'^#include (?:<.*>|"(.*)").*\n', re.MULTILINE)
# What would affect other files, or means something else inside a namespace.
STAYS_ALONE = re.compile(
    r'^(#define|(#if|namespace).*^#include|template <>|extern "C"|void\* operator new)',
    re.MULTILINE | re.DOTALL,
)
# A named namespace, a definition of one of its functions, or an explicit instantiation.
NEEDS_TOP_LEVEL = re.compile(r"^(namespace \S+ \{|void \w+::|template [^<])", re.MULTILINE)
# A CUDA test that runs one of the CPU's suites, which need not be instantiated a second time.
CPU_SUITE = re.compile(r"TEST_CASE_TEMPLATE_INVOKE|// The suite needs")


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


def precompile_outline(work: Path, flags: Flags) -> Flags:
    """Precompiles the library without function bodies, and gives the flags that use it."""
    header, outline = work / "outline.hpp", work / "outline.pch"
    header.write_text("#include <doctest/doctest.h>\n#include <tautnn/tautnn.hpp>\n")
    common: Flags = ("clang++-22", "-std=c++20", "-march=native", "-O1", "-isystem", "include")
    common += ("-D__clang_analyzer__",)  # clang-tidy's own definition would be lost.
    skip = ("-Xclang", "-skip-function-bodies", "-fpch-instantiate-templates")
    subprocess.run([*common, *preprocessing(flags), *skip, header, "-o", outline], check=True)
    return (*common, "-include-pch", str(outline))


def preprocessing(flags: Flags) -> Flags:
    """The flags that choose the language, define a macro or name a folder of headers."""
    return tuple(
        flag
        for before, flag in pairwise(flags)
        if flag.startswith(("-D", "-I", "-isystem", "-x")) or before in ("-isystem", "-x")
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--thorough", type=re.compile, default="")
    parser.add_argument("--cuda", type=str.split, default="")
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    work = build / "groups"
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir()
    flags_of = flags_by_file(build)
    test_flags = min(flags_of[Path("tests/testing/precompiled.cpp").resolve()], key=len)

    groups: dict[Group, list[Path]] = defaultdict(list)
    for name in arguments.files:
        file = name.resolve()
        is_cuda = name.suffix == ".cu" or "emulator" in name.parts
        if is_cuda:
            if not arguments.cuda:
                continue
            language = () if name.suffix == ".cu" else ("-x", "c++")
            idle = ("-DDOCTEST_CONFIG_DISABLE",) if CPU_SUITE.search(file.read_text()) else ()
            flags_of[file] = {(*test_flags, *arguments.cuda, *language, *idle)}
        alone = file not in flags_of or STAYS_ALONE.search(file.read_text(encoding="utf-8"))
        thorough = is_cuda or bool(arguments.thorough.match(str(name)))
        for flags in flags_of.get(file) or [None]:
            groups[name if alone else name.parent, flags, thorough].append(file)

    outline = () if all(key[2] for key in groups) else precompile_outline(work, test_flags)

    def tidy(file: Path, flags: Flags | None) -> subprocess.CompletedProcess[str]:
        # A file that no target builds gets the flags of the most similar one that does.
        options = ["--", *flags[1:]] if flags else ["-p", str(build)]
        return subprocess.run([*TIDY, file, *options], capture_output=True, text=True, check=False)

    def check(number: int, group: Group) -> bool:
        folder, flags, thorough = group
        files = groups[group]
        first_try = flags if thorough else outline + preprocessing(flags or test_flags)
        if len(files) > 1:
            whole = work / str(number) / "group.cpp"
            whole.parent.mkdir()
            whole.write_text(pasted(files), encoding="utf-8")
            if (settings := Path(folder.parts[0], ".clang-tidy")).exists():
                shutil.copy(settings, whole.parent)
            if tidy(whole, first_try).returncode == 0:
                return True
            print(f"{whole} fails, so the files of {folder} go one by one", flush=True)
        passed = True
        for file in files:
            if not thorough and tidy(file, first_try).returncode == 0:
                continue
            if (result := tidy(file, flags)).returncode != 0:
                print(result.stdout, result.stderr, sep="", end="", flush=True)
                passed = False
        return passed

    # The quick ones come last, so that no core idles at the end.
    keys = sorted(groups, key=lambda key: (key[2], len(groups[key])), reverse=True)
    with ThreadPoolExecutor(len(sched_getaffinity(0))) as pool:
        return 0 if all(list(pool.map(check, range(len(keys)), keys))) else 1


if __name__ == "__main__":
    sys.exit(main())
