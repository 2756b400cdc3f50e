"""The Python side: trains a classifier of irises, and saves it for main.cpp.

Usage: python export.py iris.csv FOLDER
"""

import csv
import json
import sys
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import nn


class Standardize(nn.Module):
    """tautnn's layer of this name. With it in the model, C++ takes raw measurements too."""

    def __init__(self, x: torch.Tensor) -> None:
        super().__init__()
        self.mean = nn.Buffer(x.mean(0))
        self.scale = nn.Buffer(x.std(0, correction=0))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return (x - self.mean) / self.scale


class Classifier(nn.Module):
    def __init__(self, x: torch.Tensor) -> None:
        super().__init__()
        self.scaler = Standardize(x)
        self.body = nn.Sequential(nn.Linear(4, 16), nn.BatchNorm1d(16), nn.ReLU(), nn.Dropout(0.1))
        self.head = nn.Linear(16, 3)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.head(self.body(self.scaler(x)))


def main(table: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    header, *rows = csv.reader(table.read_text().splitlines())
    classes = sorted({row[-1] for row in rows})
    x = torch.tensor([[float(cell) for cell in row[1:-1]] for row in rows])
    y = torch.tensor([classes.index(row[-1]) for row in rows])

    torch.manual_seed(1)
    model = Classifier(x)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    for _ in range(100):
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(x), y).backward()
        optimizer.step()

    # This call is the whole export. The names are optional.
    names = {
        "tautnn.feature_names": json.dumps(header[1:-1]),
        "tautnn.class_names": json.dumps(classes),
    }
    save_file(model.state_dict(), folder / "iris.safetensors", names)

    scores = model.eval()(x).tolist()
    lines = [",".join(f"{score:.9g}" for score in row) + "\n" for row in scores]
    (folder / "scores.csv").write_text("".join(lines))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
