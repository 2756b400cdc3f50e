"""Times the compiler on two training programs, and a stream in a debug build."""

import argparse
import os
import re
import subprocess
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[1]
WIDTHS = [8 + 37 * layer % 57 for layer in range(31)]
LAYERS = ", ".join(f"Linear<{a}, {b}>, ReLU" for a, b in pairwise(WIDTHS))
DEEP = f"""#include <tautnn/tautnn.hpp>
using namespace tautnn;
int main() {{
  Model<Sequential<{LAYERS}>> model;
  Trainer trainer{{model, Adam{{}}}};
  const Tensor<> x({{16, {WIDTHS[0]}}}, 1.F), y({{16, {WIDTHS[-1]}}}, 1.F);
  mse_loss(trainer.forward(x), y).backward();
  trainer.step();
}}
"""
STREAM = """#include <chrono>
#include <iostream>
#include <tautnn/core.hpp>
using namespace tautnn;
int main() {
  const Model<Sequential<LSTM<1, 40>, Linear<40, 1>>> model;
  Stream stream{model};
  std::array<float, 64> x{0.5F}, y{};
  auto least = std::chrono::duration<double, std::micro>::max();
  for (int block = 0; block < 300; ++block) {
    const auto start = std::chrono::steady_clock::now();
    stream.process(x, y);
    least = std::min<decltype(least)>(least, std::chrono::steady_clock::now() - start);
  }
  std::cout << least.count() / 64;
}
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compiler", default="g++")
    parser.add_argument("--include", default=ROOT / "include", help="another version's headers")
    options = parser.parse_args()
    readme = re.findall(r"```cpp\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[0]

    with TemporaryDirectory() as folder:
        output = Path(folder, "output")

        def build(source: str, *flags: str) -> float:
            command = [options.compiler, "-std=c++20", f"-I{options.include}", *flags]
            before = sum(os.times()[2:4])
            subprocess.run(
                [*command, "-xc++", "-", "-o", output], input=source.encode(), check=True
            )
            return sum(os.times()[2:4]) - before

        for name, source in ("The README's program", readme), ("30 layers", DEEP):
            seconds = build(source, "-c", "-O2", "-march=native", "-DXTENSOR_USE_XSIMD")
            print(f"{name} compiles in {seconds:.1f} s")
        for name, flag in ("AVX2", "-march=haswell"), ("SSE2", "-msse2"):
            build(STREAM, "-O0", flag)
            microseconds = float(subprocess.check_output(output))
            print(f"At -O0 with {name}, LSTM 40 takes {microseconds:.2f} us for a sample")


if __name__ == "__main__":
    main()
