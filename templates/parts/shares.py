# %% name="shares" tags=["locked"]
def cut(order, split):
    """Training, validation and test rows by a ratio. With two shares, none validate."""
    shares = np.array(split.split(":"), dtype=float)
    ends = np.round(len(order) * shares.cumsum() / shares.sum()).astype(int)
    return np.split(order, [ends[0], ends[-2]])


def round_and_fold(seed, folds):
    """Of cross-validation. A round begins at each thousand, as the seeds of a look do."""
    first = seed - seed % 1000
    return divmod(seed + -first % folds, folds)


def check_parts(train, test, split):
    if not (len(train) and len(test)):
        raise ValueError(f"the split {split} leaves nothing to train on, or nothing to test")


def hold_out(rows, share):
    """The rows to train on, and a share of them to choose on. It is the same for every seed."""
    order = np.random.default_rng(0).permutation(rows)
    held = max(1, round(len(rows) * share))
    return order[held:], order[:held]
