# %% [markdown] name="about-protocol"
# ### Protocol
#
# The dataset has a training set and a test set, and no validation set. So `validation_share` of the
# training set is held out to make choices on, the same examples for every seed.

# %% include="parts/subset"


# %% name="protocol" tags=["locked"]
def as_tensors(inputs, labels, decisions):
    if decisions["shuffle_features"]:
        inputs = inputs[:, np.random.default_rng(0).permutation(inputs.shape[1])]
    inputs = torch.tensor(inputs, dtype=torch.float32, device=DEVICE)
    return inputs, torch.tensor(labels, dtype=torch.int64, device=DEVICE)


def training_rows(decisions, seed):
    return subset_of(np.arange(len(raw.train_labels)), raw.train_labels, decisions, seed)


def development_data(decisions, seed):
    order = np.random.default_rng(0).permutation(training_rows(decisions, seed))
    held, kept = np.split(order, [max(1, round(len(order) * decisions["validation_share"]))])
    return SimpleNamespace(
        train=as_tensors(raw.train_inputs[kept], raw.train_labels[kept], decisions),
        validation=as_tensors(raw.train_inputs[held], raw.train_labels[held], decisions),
        carved=True,
        features=raw.train_inputs.shape[1],
        classes=int(raw.train_labels.max()) + 1,
    )


def test_data(decisions, seed):
    return as_tensors(raw.test_inputs, raw.test_labels, decisions)


def describe(decisions, seed):
    return {
        "train_size": len(training_rows(decisions, seed)),
        "test_size": len(raw.test_labels),
        "features": raw.train_inputs.shape[1],
        "classes": int(raw.train_labels.max()) + 1,
    }


# %% name="sample"
first = pd.DataFrame(raw.train_inputs[:3, :8]).add_prefix("x").round(2)
first.assign(label=raw.train_labels[:3])

# %% include="parts/classes"

# %% include="parts/held_labels"
