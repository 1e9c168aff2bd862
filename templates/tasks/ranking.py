# %% [markdown] name="about-protocol"
# ### Protocol
#
# Every interaction counts as a liking. `split` is `public`, the dataset's own; `leave_one_out`, in
# which each user's last interaction tests and the one before validates; or a ratio such as `8:2` of
# each user's interactions, which each seed draws anew. Validation interactions go back into the
# training set for the final fit, unless the ratio sets them apart.
#
# With `test_negatives = 0`, a user's held-out items are ranked among all items that the user has
# not met. Otherwise they are ranked among that many, drawn evenly or, by `negative_sampling`, in
# proportion to their training interactions. With `negatives_per = "item"`, each held-out item is
# ranked alone among a draw of its own. Sampling gives far higher numbers than ranking all items, so
# the two must never be compared.

# %% include="parts/shares"

# %% include="parts/interactions"


# %% name="split" tags=["locked"]
def split_interactions(decisions, seed):
    """The training, validation and test rows, and whether validation is carved from training."""
    rows = kept_rows(decisions)
    if decisions["split"] == "leave_one_out":
        order = by_time(rows)
        later = pd.Series(raw.pairs[order, 0]).groupby(raw.pairs[order, 0]).cumcount(False).values
        return order[later > 1], order[later == 1], order[later == 0], True
    train, validation, test = cut_rows(rows, decisions, seed, per_user=True)
    check_parts(train, test, decisions["split"])
    if carved := not len(validation):
        train, validation = hold_out(train, decisions["validation_share"])
    return train, validation, test, carved


# %% name="protocol" tags=["locked"]
def matrix_of(rows):
    met = np.zeros(raw.pairs.max(axis=0) + 1, dtype=bool)
    met[raw.pairs[rows, 0], raw.pairs[rows, 1]] = True
    return met


def sample_rivals(rivals, count, weights, seed):
    """Keeps `count` in each row, drawn without replacement in proportion to `weights`."""
    generator, allowed = np.random.default_rng(seed), rivals & (weights > 0)
    for block in np.split(allowed, range(1024, len(allowed), 1024)):
        waits = -np.log1p(-generator.random(block.shape)) / weights.clip(min=1)
        lots = np.where(block, waits, np.inf)
        block &= lots <= np.sort(lots)[:, min(count, lots.shape[1]) - 1, None]
    return allowed


def to_rank(held, known, decisions, seed):
    """Users, and for each of their items: 1 if held out, 0 if a rival, −1 if not ranked."""
    kept, count = np.ix_(*kept_ids(decisions)), decisions["test_negatives"]
    wanted, rivals = matrix_of(held)[kept], ~matrix_of(np.concatenate([held, known]))[kept]
    users = np.arange(len(wanted))
    if count and decisions["negatives_per"] == "item":
        users, items = pairs_of(np.sort(held), decisions).T
        wanted, rivals = items[:, None] == np.arange(wanted.shape[1]), rivals[users]
    if count:
        popular = decisions["negative_sampling"] == "popularity"
        weights = matrix_of(known)[kept].sum(axis=0) if popular else np.ones(rivals.shape[1])
        rivals = sample_rivals(rivals, count, weights, seed)
    tested, marks = wanted.any(axis=1), 2 * wanted.astype(np.int8) + rivals - 1
    return torch.tensor(users[tested], device=DEVICE), torch.tensor(marks[tested], device=DEVICE)


def development_data(decisions, seed):
    train, validation, _, carved = split_interactions(decisions, seed)
    users, items = map(len, kept_ids(decisions))
    return SimpleNamespace(
        train=tuple(torch.tensor(pairs_of(train, decisions).T.copy(), device=DEVICE)),
        held_out=tuple(torch.tensor(pairs_of(validation, decisions).T.copy(), device=DEVICE)),
        validation=to_rank(validation, train, decisions, seed),
        carved=carved,
        users=users,
        items=items,
    )


def test_data(decisions, seed):
    train, validation, test, _ = split_interactions(decisions, seed)
    return to_rank(test, np.concatenate([train, validation]), decisions, seed)


def describe(decisions, seed):
    return count_interactions(decisions)


# %% include="parts/sparse"

# %% [markdown] name="about-negatives"
# `Negatives` draws, for each user, an item that the user has not met in training.


# %% name="negatives"
class Negatives(nn.Module):
    def __init__(self, data):
        super().__init__()
        met = torch.zeros(data.users, data.items, dtype=torch.bool, device=data.train[0].device)
        met[data.train] = True
        met[met.all(dim=1)] = False  # such a user has no item left to draw
        self.register_buffer("met", met, persistent=False)

    def forward(self, users):
        items = torch.randint_like(users, self.met.shape[1])
        while (again := self.met[users, items]).any():
            items[again] = torch.randint_like(users[again], self.met.shape[1])
        return items


# %% [markdown] name="about-metrics"
# ### Loss and metrics
#
# A model gives a user one score for each item. Unless it brings its own objective, it is trained on
# their cross-entropy. Of the $k$ best items, precision is the share that was held out, recall the
# share of the held-out ones that is there, and HR whether any is. NDCG weighs a hit at rank $r$ by
# $1 / \log_2(r + 1)$, against the best order possible. Each is a mean over the rankings, in
# percent. Equal scores are ranked at random.


# %% name="criterion"
def criterion(outputs, targets, decisions):
    if targets.ndim == 1:
        return F.cross_entropy(outputs, targets)
    return -outputs.masked_fill(targets < 0, -math.inf).log_softmax(dim=1)[targets == 1].mean()


# %% name="metrics" tags=["locked"]
def score(outputs, targets):
    order = torch.tensor(np.random.default_rng(0).permutation(targets.shape[1]), device=DEVICE)
    outputs, targets = outputs.float()[:, order], targets[:, order]
    best = outputs.masked_fill(targets < 0, -math.inf).topk(min(50, len(order))).indices
    hits, wanted = (targets.gather(1, best) == 1).float(), (targets == 1).sum(dim=1)
    gains = 1 / torch.arange(2, hits.shape[1] + 2, device=DEVICE).log2()
    scores = {}
    for k in (5, 10, 20, 50):
        found, ideal = hits[:, :k].sum(dim=1), gains.cumsum(0)[wanted.clamp(max=k) - 1]
        each = {"precision": found / k, "recall": found / wanted, "HR": found.clamp(max=1)}
        each["NDCG"] = hits[:, :k] @ gains[:k] / ideal
        scores |= {f"{name}@{k}": 100 * float(values.mean()) for name, values in each.items()}
    return scores


# %% name="leaks" tags=["audit"]
def shared_examples(decisions, seed):
    train, validation, test, _ = split_interactions(decisions, seed)
    return int((matrix_of(test) & matrix_of(np.concatenate([train, validation]))).sum())


def scramble_test(decisions, seed):
    test = split_interactions(decisions, seed)[2]
    raw.pairs[test, 1] = np.random.default_rng(0).permutation(raw.pairs[test, 1])
