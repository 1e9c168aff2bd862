# %% [markdown] name="about-evaluation"
# `evaluate` is the only caller of `test_data` that sees a trained model.

# %% name="evaluation" tags=["locked"]
@torch.no_grad()
def predict(model, inputs, decisions):
    model.eval()
    size = 1024 // decisions.get("micro_batches", 1) if "batch_size" in decisions else len(inputs)
    return torch.cat([model(part) for part in inputs.split(max(1, size))])


def evaluate(model, decisions, seed):
    inputs, targets = test_data(decisions, seed)
    outputs = predict(model, inputs, decisions)
    assert len(outputs) == len(targets), "every test example must get one prediction"
    if decisions.get("error_scale") == "original":
        outputs, targets = (in_original_units(each, decisions) for each in (outputs, targets))
    return score(outputs, targets)


def all_examples(data):
    """The same data, with the examples that were held out back in the training set."""
    if not data.carved:
        return data
    pairs = zip(data.train, getattr(data, "held_out", data.validation), strict=True)
    return SimpleNamespace(**{**vars(data), "train": tuple(map(torch.cat, pairs))})


data = development_data(decisions, seed)
pd.DataFrame([describe(decisions, seed)], index=[DATASET["name"]])
