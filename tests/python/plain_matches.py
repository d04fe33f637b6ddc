"""Random words, RapidFuzz's scores, and the matches that follow from them."""

import numpy as np
from rapidfuzz import distance, process

PEERS = {"levenshtein": distance.Levenshtein, "indel": distance.Indel, "osa": distance.OSA}


def words(rng, count, longest=9, letters="abcé日😀"):
    return ["".join(rng.choice(list(letters), rng.integers(1, longest + 1))) for _ in range(count)]


def theirs(peer, a, b, **options):
    return process.cdist(a, b, scorer=peer.normalized_similarity, dtype="f8", scorer_kwargs=options)


def listed(scores, allowed, top_k=None, min_score=0):
    rows = (
        [[i, j, row[j]] for j in np.argsort(-row, kind="stable") if allowed[i, j] and row[j] >= min_score][
            :top_k
        ]
        for i, row in enumerate(scores)
    )
    return [match for row in rows for match in row]
