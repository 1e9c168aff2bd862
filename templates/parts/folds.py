# %% [markdown] name="about-folds"
# Under the `public` split, a dataset with a test set of its own keeps it. Any other is
# cross-validated, as all are under `folds`, and each seed is one fold: `folds` seeds in a row test
# every example once, and the next round is shuffled anew. A ratio such as `8:2` draws one split for
# each seed. With `stratified`, every part has the classes in the shares of the whole. Without a
# validation part, `validation_share` of the training examples are held out to make choices on.

# %% include="parts/shares"

# %% include="parts/subset"


# %% name="folds" tags=["locked"]
def cross_validated(decisions):
    split = decisions["split"]
    return split == "folds" or (split == "public" and raw.public_test is None)


def shuffled(rows, decisions, seed):
    """Where `stratified`, each class is spread evenly over the order."""
    generator = np.random.default_rng(seed)
    order = generator.permutation(rows)
    if not decisions.get("stratified"):
        return order
    classes = pd.Series(order).groupby(raw.labels[order])
    places = (classes.cumcount() + generator.random(len(order))) / classes.transform("size")
    return order[np.argsort(places.to_numpy())]


def kept_rows(decisions):
    if decisions.get("incomplete_rows") == "drop":
        return np.flatnonzero(~raw.blanks.any(axis=1))
    return np.arange(len(raw.labels))


def split_rows(decisions, seed):
    """The training, validation and test rows."""
    rows = kept_rows(decisions)
    if cross_validated(decisions):
        round_, fold = round_and_fold(seed, decisions["folds"])
        test = np.array_split(shuffled(rows, decisions, round_), decisions["folds"])[fold]
        train, validation = np.setdiff1d(rows, test), rows[:0]
    elif decisions["split"] == "public":
        test, validation = raw.public_test, getattr(raw, "public_validation", None)
        validation = rows[:0] if validation is None else validation
        train = np.setdiff1d(rows, np.concatenate([validation, test]))
        validation, test = (part[np.isin(part, rows)] for part in (validation, test))
    else:
        train, validation, test = cut(shuffled(rows, decisions, seed), decisions["split"])
    check_parts(train, test, decisions["split"])
    return subset_of(train, raw.labels, decisions, seed), validation, test


def development_rows(decisions, seed):
    """The rows to train on, those to choose on, and whether these were taken from those."""
    train, validation, _ = split_rows(decisions, seed)
    if len(validation):
        return train, validation, False
    order = shuffled(train, decisions, 0)
    held, kept = np.split(order, [max(1, round(len(order) * decisions["validation_share"]))])
    return kept, held, True


def count_parts(decisions, seed):
    train, _, test = map(len, split_rows(decisions, seed))
    folds = {"folds": decisions["folds"]} if cross_validated(decisions) else {}
    kept = len(kept_rows(decisions))
    rows = len(raw.labels) + getattr(raw, "unlabelled", 0)
    sizes = {"samples": rows} | ({"samples_used": kept} if kept < rows else {})
    return {**sizes, "train_size": train, "test_size": test, **folds}


# %% name="leaks" tags=["audit"]
def shared_examples(decisions, seed):
    train, validation, test = split_rows(decisions, seed)
    return int(np.isin(test, np.concatenate([train, validation])).sum())


def scramble_test(decisions, seed):
    global split_rows
    parts = split_rows(decisions, seed)

    def split_rows(decisions, seed):  # a stratified split depends on labels: hold it still
        return parts

    raw.labels[parts[2]] = np.random.default_rng(0).permutation(raw.labels[parts[2]])
