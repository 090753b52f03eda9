"""How well words alone tell the items with a call from those without."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from goldcall.schemas.items import Item
from goldcall.schemas.records import Json, fraction
from goldcall.stages.checks.words import words

FEWEST_FAMILIES = 10
# More would cost minutes and hundreds of MiB, to narrow an interval of some three points.
MOST_ITEMS = 4000
FOLDS, REPEATS, RESAMPLES = 5, 3, 1000
WORDS_SHOWN = 8

Hits = NDArray[np.float64]
"""For each item, the share of the repeats in which it was labelled rightly while held out."""


def shortcut(items: list[Item], seed: int) -> Json:
    """The best of three classifiers, so that the figure errs against the release."""
    items = sorted(items, key=lambda item: (fraction("shortcut", item.family), item.id))
    items = items[:MOST_ITEMS]
    if not _are_enough(items):
        return {"too_few": f"it takes {FEWEST_FAMILIES} families with a call and as many without"}
    with _one_thread():
        return _figures(items, seed)


def _one_thread() -> AbstractContextManager[object]:
    """In so small a fit, further threads only spend CPU time on waiting."""
    from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

    # Only libraries that are loaded can be limited.
    _classifiers()
    limited: AbstractContextManager[object] = threadpool_limits(1)
    return limited


def _figures(items: list[Item], seed: int) -> Json:
    name, hits = _best(items, seed)
    languages = {}
    for language in sorted({item.language for item in items}):
        own = [item for item in items if item.language == language]
        chosen = np.array([item.language == language for item in items])
        languages[language] = _figure(own, hits[chosen], seed) if _are_enough(own) else None
    # Both sides of a pair have nearly the same words, which pulls any classifier towards chance.
    paired = {id_ for item in items if item.pair_of for id_ in (item.id, item.pair_of)}
    rest = [item for item in items if paired.isdisjoint((item.id, item.translation_of))]
    unpaired = _figure(rest, _best(rest, seed)[1], seed) if paired and _are_enough(rest) else None
    return {
        "classifier": name,
        "overall": _figure(items, hits, seed),
        "languages": languages,
        "without_pairs": unpaired,
        "words": _telling_words(items),
    }


def _are_enough(items: list[Item]) -> bool:
    sides = ({item.family for item in items if bool(item.gold) is side} for side in (True, False))
    return min(map(len, sides)) >= FEWEST_FAMILIES


def _labels(items: list[Item]) -> NDArray[np.bool_]:
    return np.array([bool(item.gold) for item in items])


def _tokens(item: Item) -> list[str]:
    # A question mark is among the first things that a shortcut would use.
    return [*words(item.said), "?" if {"?", "？", "؟"} & set(item.request) else "."]


def _with_bigrams(tokens: Sequence[str]) -> list[str]:
    return [*tokens, *map(" ".join, pairwise(tokens))]


def _classifiers() -> dict[str, tuple[Any, Any]]:
    """For each, what counts the words, and what learns from the counts."""
    from sklearn import feature_extraction, linear_model, naive_bayes, pipeline  # type: ignore[import-untyped]

    text = feature_extraction.text

    def logistic(analyzer: Any, strength: float) -> tuple[Any, Any]:
        return text.CountVectorizer(analyzer=analyzer), pipeline.make_pipeline(
            text.TfidfTransformer(sublinear_tf=True),
            linear_model.LogisticRegression(C=strength, class_weight="balanced", max_iter=1000),
        )

    return {
        "logistic regression on words": logistic(list, 3),
        "logistic regression on words and bigrams": logistic(_with_bigrams, 1),
        "naive Bayes on words": (
            text.CountVectorizer(analyzer=list, binary=True),
            naive_bayes.MultinomialNB(fit_prior=False),
        ),
    }


def _hits(learner: Any, counts: Any, labels: NDArray[np.bool_], folds: list[Any]) -> Hits:
    """Words are counted once for all folds, and each fold drops those it was not trained on."""
    hits = np.zeros(len(labels))
    for trained, held_out in folds:
        seen = counts[:, np.unique(counts[trained].indices)]
        learner.fit(seen[trained], labels[trained])
        hits[held_out] += learner.predict(seen[held_out]) == labels[held_out]
    return hits / REPEATS


def _best(items: list[Item], seed: int) -> tuple[str, Hits]:
    from sklearn import model_selection

    texts, labels = [_tokens(item) for item in items], _labels(items)
    families = [item.family for item in items]
    dealers = (
        model_selection.StratifiedGroupKFold(
            FOLDS, shuffle=True, random_state=(seed + repeat) % 2**32
        )
        for repeat in range(REPEATS)
    )
    folds = [fold for dealer in dealers for fold in dealer.split(labels, labels, families)]
    hits = {
        name: _hits(learner, counter.fit_transform(texts), labels, folds)
        for name, (counter, learner) in _classifiers().items()
    }
    best = max(hits, key=lambda name: hits[name][labels].mean() + hits[name][~labels].mean())
    return best, hits[best]


def _figure(items: list[Item], hits: Hits, seed: int) -> Json:
    """With a 95% interval from resampling families, whose items are not independent."""
    families = np.unique([item.family for item in items], return_inverse=True)[1]
    labels = _labels(items)
    right = np.array([np.bincount(families, hits * side) for side in (labels, ~labels)])
    total = np.array([np.bincount(families, side) for side in (labels, ~labels)])
    count, random = total.shape[1], np.random.default_rng(seed % 2**32)
    draws = (random.integers(count, size=count) for _ in range(RESAMPLES))
    sums = ((right[:, draw].sum(1), total[:, draw].sum(1)) for draw in draws)
    low, high = np.percentile([(r / t).mean() for r, t in sums if t.all()], [2.5, 97.5])
    rates = {"balanced_accuracy": (right.sum(1) / total.sum(1)).mean(), "low": low, "high": high}
    counts = {"items": len(items), "families": count}
    return {name: round(float(rate), 3) for name, rate in rates.items()} | counts


def _telling_words(items: list[Item]) -> dict[str, list[str]]:
    counter, learner = _classifiers()["logistic regression on words"]
    learner.fit(counter.fit_transform(map(_tokens, items)), _labels(items))
    weights = learner[-1].coef_[0].round(4)
    ranked = sorted(zip(weights, counter.get_feature_names_out(), strict=True))
    return {
        "call": [str(word) for weight, word in ranked[::-1][:WORDS_SHOWN] if weight > 0],
        "no_call": [str(word) for weight, word in ranked[:WORDS_SHOWN] if weight < 0],
    }
