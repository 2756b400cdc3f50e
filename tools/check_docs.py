"""Compiles the ```cpp blocks of Markdown pages.

Usage: check_docs.py PAGE... -- COMPILER [FLAG...]

A block with a main() is a program of its own. The other blocks of a page make one program, in
order: those that start with a declaration go before main(), and the rest inside it. A block marked
```c++ is a listing, and is left out.
"""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from pathlib import Path

BLOCK = re.compile(r"^```cpp\n(.*?)^```$", re.MULTILINE | re.DOTALL)
DECLARATION = re.compile(r"(\s*//.*\n)*(#include|struct|class|template|inline|static) ")
PREAMBLE = "#include <iostream>\n#include <tautnn/tautnn.hpp>\nusing namespace tautnn;\n"


def programs(page: Path) -> list[str]:
    text = page.read_text(encoding="utf-8")
    whole, declarations, statements = [], "", ""
    for match in BLOCK.finditer(text):
        line = text.count("\n", 0, match.start(1)) + 1
        code = f'#line {line} "{page}"\n{match[1]}'
        if "int main(" in code:
            whole.append(code)
        elif DECLARATION.match(match[1]):
            declarations += code
        else:
            statements += code
    if declarations or statements:
        whole.append(f"{PREAMBLE}{declarations}int main() {{\n{statements}}}\n")
    return whole


def main() -> int:
    split = sys.argv.index("--")
    sources = [source for page in sys.argv[1:split] for source in programs(Path(page))]
    command = [*sys.argv[split + 1 :], "-fsyntax-only", "-x", "c++", "-"]

    def compiles(source: str) -> bool:
        return subprocess.run(command, input=source.encode(), check=False).returncode == 0

    with ThreadPoolExecutor(cpu_count()) as pool:
        results = list(pool.map(compiles, sources))
    print(f"{sum(results)} of {len(results)} programs in the docs compile")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
