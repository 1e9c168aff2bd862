# %% [markdown] name="about-evaluation"
# `evaluate` is the only caller of `test_data` that sees a trained model.

# %% name="evaluation" tags=["locked"]
import inspect


def times_for(function, inputs, rows):
    """The time stamps of some rows of a series, if the function has an argument `times`."""
    if not hasattr(inputs, "times"):
        return {}
    try:
        names = inspect.signature(getattr(function, "forward", function)).parameters
    except ValueError:  # compiled code has no signature
        return {}
    return {"times": inputs.times[rows]} if "times" in names else {}


@torch.no_grad()
def predict(model, inputs, decisions):
    model.eval()
    size = 1024 // decisions.get("micro_batches", 1) if "batch_size" in decisions else len(inputs)
    size, outputs = max(1, size), []
    for at, part in enumerate(inputs.split(size)):
        outputs.append(model(part, **times_for(model, inputs, slice(at * size, (at + 1) * size))))
    return torch.cat(outputs)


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
