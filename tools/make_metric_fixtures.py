"""Writes scikit-learn's metrics for small data sets to tests/report/fixtures.

A line holds a name and its values, and `case` starts a new data set. A metric's line holds the
model's value and the baseline's; with `each_`, that pair for every class, label or output.
"""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

import numpy as np
from scipy.special import expit, softmax
from sklearn import metrics
from sklearn.dummy import DummyClassifier, DummyRegressor

Array: TypeAlias = np.ndarray
Scores = dict[str, float]
Scorer = Callable[[Array, Array, Array], tuple[Scores, list[Scores]]]

FIXTURES = Path(__file__).resolve().parent.parent / "tests" / "report" / "fixtures"
BETA = 2


def counted(true: Array, predicted: Array, average: str) -> Scores:
    return {
        "precision": metrics.precision_score(true, predicted, average=average),
        "recall": metrics.recall_score(true, predicted, average=average),
        "f1": metrics.f1_score(true, predicted, average=average),
        "f_beta": metrics.fbeta_score(true, predicted, beta=BETA, average=average),
    }


def ranked(true: Array, scores: Array, average: str = "macro") -> Scores:
    return {
        "roc_auc": metrics.roc_auc_score(true, scores, average=average),
        "average_precision": metrics.average_precision_score(true, scores, average=average),
    }


def one_class(true: Array, predicted: Array, scores: Array) -> Scores:
    def confusion(normalize: str | None) -> Array:
        return metrics.confusion_matrix(true, predicted, labels=[0, 1], normalize=normalize)

    counts, of_true, of_predicted = confusion(None), confusion("true"), confusion("pred")
    return {
        "accuracy": metrics.accuracy_score(true, predicted),
        "error_rate": metrics.zero_one_loss(true, predicted),
        **counted(true, predicted, "binary"),
        **ranked(true, scores),
        "matthews": metrics.matthews_corrcoef(true, predicted),
        "specificity": of_true[0, 0],
        "negative_predictive_value": of_predicted[0, 0],
        "false_positive_rate": of_true[0, 1],
        "false_negative_rate": of_true[1, 0],
        "false_discovery_rate": of_predicted[0, 1],
        "true_positives": counts[1, 1],
        "false_positives": counts[0, 1],
        "false_negatives": counts[1, 0],
        "true_negatives": counts[0, 0],
        "support": counts[1].sum(),
    }


def averages(true: Array, predicted: Array, indicators: Array, scores: Array) -> Scores:
    return {
        f"{average}_{name}": value
        for average in ("macro", "weighted")
        for name, value in (
            counted(true, predicted, average) | ranked(indicators, scores, average)
        ).items()
    }


def binary(true: Array, predicted: Array, scores: Array) -> tuple[Scores, list[Scores]]:
    return one_class(true, predicted, scores[:, -1]), []


def multiclass(true: Array, predicted: Array, scores: Array) -> tuple[Scores, list[Scores]]:
    one_hot = np.eye(scores.shape[1], dtype=int)
    whole = {
        "accuracy": metrics.accuracy_score(true, predicted),
        "error_rate": metrics.zero_one_loss(true, predicted),
        "matthews": metrics.matthews_corrcoef(true, predicted),
        **averages(true, predicted, one_hot[true], scores),
    }
    try:
        metrics.average_precision_score(true, scores if len(one_hot) > 2 else scores[:, 1])
    except ValueError:
        whole["macro_average_precision"] = np.nan
    return whole, list(map(one_class, one_hot[true].T, one_hot[predicted].T, scores.T))


def multilabel(true: Array, predicted: Array, scores: Array) -> tuple[Scores, list[Scores]]:
    whole = {
        "label_accuracy": 1 - metrics.hamming_loss(true, predicted),
        "exact_match_accuracy": metrics.accuracy_score(true, predicted),
        **averages(true, predicted, true, scores),
    }
    return whole, list(map(one_class, true.T, predicted.T, scores.T))


def regression(true: Array, predicted: Array, _: Array) -> tuple[Scores, list[Scores]]:
    def errors(a: Array, b: Array) -> Scores:
        return {
            "mse": metrics.mean_squared_error(a, b),
            "rmse": metrics.root_mean_squared_error(a, b),
            "mae": metrics.mean_absolute_error(a, b),
            "r2": metrics.r2_score(a, b),
        }

    parts = list(map(errors, true.T, predicted.T)) if true.shape[1] > 1 else []
    return errors(true, predicted), parts


def decide(scorer: Scorer, kind: str, outputs: Array, threshold: float) -> tuple[Array, Array]:
    """The hard predictions and the scores that a scikit-learn user would make of `outputs`."""
    if scorer is regression or (kind == "labels" and scorer is multilabel):
        return outputs, outputs
    if kind == "labels":
        return outputs[:, 0], np.eye(max(outputs.max() + 1, 2))[outputs[:, 0]]
    independent = scorer is multilabel or outputs.shape[1] == 1
    scores = outputs
    if kind == "logits":
        scores = expit(outputs) if independent else softmax(outputs, axis=1)
    if scorer is multiclass:
        return scores.argmax(axis=1), scores
    decisions = (scores > threshold).astype(int)
    return (decisions if scorer is multilabel else decisions[:, -1]), scores


def line(name: str, values: Array | list[float]) -> str:
    return " ".join([name, *(f"{value:.10g}" for value in np.ravel(values))]) + "\n"


def case(
    scorer: Scorer, name: str, kind: str, outputs: Array, true: Array, threshold: float = 0.5
) -> str:
    outputs = outputs.reshape(len(true), -1)
    predicted, scores = decide(scorer, kind, outputs, threshold)
    dummy = DummyRegressor() if scorer is regression else DummyClassifier(strategy="most_frequent")
    constant = dummy.fit(outputs, true).predict(outputs).reshape(true.shape)
    whole, parts = scorer(true, predicted, scores)
    dummy_whole, dummy_parts = scorer(true, constant, np.zeros(scores.shape))

    text = f"case {kind} {name}\n" + line("rows", [len(true)])
    text += line("outputs", outputs) + line("target", true)
    if threshold != 0.5:
        text += line("threshold", [threshold])
    if scorer is multiclass:
        classes = range(scores.shape[1])
        text += line("confusion", metrics.confusion_matrix(true, predicted, labels=classes))
    for metric, value in whole.items():
        text += line(metric, [value, dummy_whole[metric]])
    for metric in parts[0] if parts else ():
        pairs = zip(parts, dummy_parts, strict=True)
        text += line(f"each_{metric}", [part[metric] for pair in pairs for part in pair])
    return text


def main() -> None:
    warnings.simplefilter("ignore")  # Zero divisions and missing classes are meant.
    random = np.random.default_rng(0)

    def noisy(signal: Array, decimals: int = 2) -> Array:
        return np.round(signal + random.normal(size=signal.shape), decimals)

    yes = random.integers(2, size=40)
    rare = (np.arange(40) % 10 == 0).astype(int)
    four = random.choice(4, size=30, p=[0.4, 0.3, 0.2, 0.1])
    gap = np.where(four == 2, 0, four)
    guesses = np.where(random.random(30) < 0.6, gap, random.choice([0, 1, 3], size=30))
    tags = (random.random((24, 3)) < [0.7, 0.5, 0.2]).astype(int)
    values = noisy(np.zeros((12, 3))) * [1, 10, 100]
    flat = np.full((4, 2), 2.5)
    two_hot, four_hot = np.eye(2)[yes], np.eye(4)[four]

    cases: dict[Scorer, list[tuple]] = {
        binary: [
            ("distinct", "logits", noisy(2.0 * yes - 1), yes),
            ("ties", "probabilities", np.round(expit(noisy(yes - 0.5)), 1), yes),
            ("threshold", "logits", noisy(2.0 * rare - 2), rare, 0.2),
            ("two_outputs", "logits", noisy(two_hot, 4), yes),
            ("two_outputs_threshold", "logits", noisy(two_hot, 4), yes, 0.8),
            ("decisions", "labels", (noisy(yes - 0.5) > 0).astype(int), yes),
            ("never_positive", "probabilities", np.full(40, 0.25), rare),
            ("no_positives", "logits", noisy(np.zeros(6)), np.zeros(6, dtype=int)),
            ("no_negatives", "logits", noisy(np.zeros(6)), np.ones(6, dtype=int)),
        ],
        multiclass: [
            ("distinct", "logits", noisy(1.5 * four_hot, 3), four),
            ("ties", "probabilities", np.round(softmax(noisy(four_hot), axis=1), 1), four),
            ("two_classes", "logits", noisy(two_hot, 4), yes),
            ("class_only_predicted", "logits", noisy(np.eye(4)[gap], 3), gap),
            ("class_never_predicted", "logits", noisy(four_hot - [0, 9, 0, 0], 3), four),
            ("class_never_occurs", "labels", guesses, gap),
        ],
        multilabel: [
            ("distinct", "logits", noisy(2.0 * tags - 1), tags),
            ("threshold", "probabilities", np.round(expit(noisy(tags - 0.5)), 1), tags, 0.3),
            ("label_never_occurs", "labels", (noisy(tags) > 0.5) * [1, 1, 0], tags * [1, 1, 0]),
        ],
        regression: [
            ("one_output", "values", noisy(values[:, :1]), values[:, :1]),
            ("three_outputs", "values", noisy(values), values),
            ("far_from_zero", "values", noisy(values[:, :1] + 1e6), values[:, :1] + 1e6),
            ("constant_target", "values", flat + [0, 1], flat),
            ("one_row", "values", np.array([[1.0]]), np.array([[3.0]])),
        ],
    }
    FIXTURES.mkdir(exist_ok=True)
    for scorer, arguments in cases.items():
        text = "".join(case(scorer, *one) for one in arguments)
        (FIXTURES / f"{scorer.__name__}.txt").write_text(text, newline="\n")


if __name__ == "__main__":
    main()
