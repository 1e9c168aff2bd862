# %% [markdown] name="about-subset"
# With `train_size`, `train_share` or `train_per_class`, each seed draws that much of the training
# set, and the rest goes unused. Examples to choose on are then held out from the subset.


# %% name="subset" tags=["locked"]
def subset_of(rows, labels, decisions, seed):
    """The training rows that are used."""
    size, share, each = (decisions[f"train_{name}"] for name in ("size", "share", "per_class"))
    if (asked := bool(size) + (share < 1) + bool(each)) == 0:
        return rows
    if asked > 1:
        raise ValueError("give only one of train_size, train_share and train_per_class")
    order = np.random.default_rng([seed, 1]).permutation(rows)
    groups = [order[labels[order] == y] for y in np.unique(labels[rows])] if each else [order]
    count, fewest = each or size or round(share * len(rows)), min(map(len, groups))
    if count > fewest or count * len(groups) < 2:
        raise ValueError(f"a training subset cannot take {count} of {fewest} examples")
    return np.sort(np.concatenate([group[:count] for group in groups]))
