# %% [markdown] name="about-protocol"
# ### Protocol
#
# Under the `public` split, a dataset with a test set of its own keeps it. Any other is
# cross-validated, and each seed is one fold: `folds` seeds in a row test every text once, and the
# next round is shuffled anew. A ratio such as `8:1:1` draws one split for each seed.
#
# Texts are split at spaces. Each word gets a number from 1, and 0 pads a short text.

# %% include="parts/shares"

# %% include="parts/subset"

# %% name="protocol" tags=["locked"]
from functools import cache


@cache
def numbered(lowercase):
    """One row of word numbers for each text. No label goes into it."""
    texts = [(text.lower() if lowercase else text).split() for text in raw.texts]
    numbers = {word: n for n, word in enumerate(sorted({w for text in texts for w in text}), 1)}
    rows = [torch.tensor([numbers[word] for word in text], dtype=torch.int64) for text in texts]
    return nn.utils.rnn.pad_sequence(rows, batch_first=True).to(DEVICE)


def cross_validated(decisions):
    split = decisions["split"]
    return split == "folds" or (split == "public" and raw.public_test is None)


def split_texts(decisions, seed):
    """The training, validation and test rows."""
    rows = np.arange(len(raw.texts))
    if decisions["split"] not in ("public", "folds"):
        order = np.random.default_rng(seed).permutation(rows)
        train, validation, test = cut(order, decisions["split"])
    else:
        test = raw.public_test
        if cross_validated(decisions):
            round_, fold = round_and_fold(seed, decisions["folds"])
            test = np.random.default_rng(round_).permutation(rows)[fold :: decisions["folds"]]
        validation = getattr(raw, "public_validation", None)
        validation = rows[:0] if validation is None or cross_validated(decisions) else validation
        train = np.delete(rows, np.concatenate([validation, test]))
    check_parts(train, test, decisions["split"])
    return subset_of(train, raw.labels, decisions, seed), validation, test


def examples(rows, decisions):
    return numbered(decisions["lowercase"])[rows], torch.tensor(raw.labels[rows], device=DEVICE)


def development_data(decisions, seed):
    train, validation, _ = split_texts(decisions, seed)
    if carved := not len(validation):
        train, validation = hold_out(train, decisions["validation_share"])
    return SimpleNamespace(
        train=examples(train, decisions),
        validation=examples(validation, decisions),
        carved=carved,
        words=int(numbered(decisions["lowercase"]).max()) + 1,
        classes=int(raw.labels.max()) + 1,
    )


def test_data(decisions, seed):
    return examples(split_texts(decisions, seed)[2], decisions)


def describe(decisions, seed):
    train, _, test = map(len, split_texts(decisions, seed))
    facts = {"samples": len(raw.texts), "classes": int(raw.labels.max()) + 1}
    folds = {"folds": decisions["folds"]} if cross_validated(decisions) else {}
    return facts | {"train_size": train, "test_size": test} | folds


# %% name="sample"
pd.DataFrame({"words": [len(text.split()) for text in raw.texts], "label": raw.labels}).head(3)

# %% [markdown] name="about-bags"
# For linear models, a text is the set of its words and, if `order` is 2, of its pairs of adjacent
# words. Only those of the training texts count. `Linear` scores such sets.


# %% name="bags"
class Bags:
    def __init__(self, texts, order):
        self.order = order
        self.known = np.unique(self.terms(texts)[1])

    def terms(self, texts):
        """For each word or pair: its text's row, and a number that names it."""
        words = texts.cpu().numpy()
        pairs = (words[:, :-1] << 32 | words[:, 1:]) * (words[:, 1:] > 0)
        terms = np.hstack([words, pairs][: self.order])
        return terms.nonzero()[0], terms[terms > 0]

    def __call__(self, texts):
        """A sparse matrix with a 1 where a text has a term."""
        from scipy import sparse

        rows, terms = self.terms(texts)
        columns = np.searchsorted(self.known, terms).clip(max=len(self.known) - 1)
        seen = self.known[columns] == terms
        entries = np.ones(seen.sum()), (rows[seen], columns[seen])
        return sparse.csr_matrix(entries, shape=(len(texts), len(self.known))).sign()


class Linear(nn.Module):
    def __init__(self, bags, weights, biases):
        super().__init__()
        self.bags, self.weights, self.biases = bags, np.asarray(weights), np.asarray(biases)

    def forward(self, texts):
        return torch.tensor(self.bags(texts) @ self.weights.T + self.biases, device=texts.device)


# %% include="parts/classes"


# %% name="leaks" tags=["audit"]
def shared_examples(decisions, seed):
    train, validation, test = split_texts(decisions, seed)
    return int(np.isin(test, np.concatenate([train, validation])).sum())


def scramble_test(decisions, seed):
    test = split_texts(decisions, seed)[2]
    raw.labels[test] = np.random.default_rng(0).permutation(raw.labels[test])
