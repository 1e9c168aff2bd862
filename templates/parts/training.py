# %% [markdown] name="about-optimizer"
# ## Training
#
# Weight decay adds $\frac{\lambda}{2} \lVert W \rVert^2$ to the loss, except under AdamW, which
# shrinks the weights directly. A schedule multiplies the learning rate once an epoch; `halve`
# starts after the second one.

# %% name="optimizer"
SCHEDULES = {
    "constant": lambda epoch, epochs: 1.0,
    "cosine": lambda epoch, epochs: (1 + math.cos(math.pi * epoch / epochs)) / 2,
    "halve": lambda epoch, epochs: 0.5 ** max(0, epoch - 1),
    "linear": lambda epoch, epochs: 1 - epoch / epochs,
}


def make_optimizer(model, decisions):
    layers = [own for part in model.modules() if (own := list(part.parameters(recurse=False)))]
    decayed = 1 if decisions["weight_decay_scope"] == "first_layer" else len(layers)
    groups = [
        {"params": [each for layer in part for each in layer], "weight_decay": decay}
        for part, decay in ((layers[:decayed], decisions["weight_decay"]), (layers[decayed:], 0.0))
        if part
    ]
    real = not any(weight.is_complex() for weight in model.parameters())
    fused = (real and DEVICE.type == "cpu") or None  # a GPU's default is fast already
    kind, options = {
        "adadelta": (torch.optim.Adadelta, {"foreach": True}),
        "adam": (torch.optim.Adam, {"fused": fused}),
        "adamw": (torch.optim.AdamW, {"fused": fused}),
        "rmsprop": (torch.optim.RMSprop, {"momentum": decisions["momentum"]}),
        "sgd": (torch.optim.SGD, {"momentum": decisions["momentum"]}),
    }[decisions["optimizer"]]
    return kind(groups, lr=decisions["learning_rate"], **options)


# %% [markdown] name="about-epoch"
# An epoch is one pass over the shuffled examples. A batch too large for memory is cut into
# `micro_batches` whose gradients add up to the same step. A model whose loss depends on more than
# its outputs brings its own `objective`.


# %% name="epoch"
def loss_of(model, inputs, targets, decisions, **times):
    if hasattr(model, "objective"):
        return model.objective(inputs, targets, **times)
    return criterion(model(inputs, **times), targets, decisions)


def loss_on(rows, model, inputs, targets, decisions):
    times = times_for(getattr(model, "objective", model), inputs, rows)
    examples = inputs.index_select(0, rows), targets.index_select(0, rows)
    return loss_of(model, *examples, decisions, **times)


def train_epoch(model, optimizer, inputs, targets, decisions):
    model.train()
    total = 0.0
    order = torch.randperm(len(targets)).to(DEVICE)
    for batch in order.split(decisions.get("batch_size", len(order))):
        optimizer.zero_grad()
        for part in batch.chunk(decisions.get("micro_batches", 1)):
            loss = loss_on(part, model, inputs, targets, decisions) * len(part)
            (loss / len(batch)).backward()
            total += loss.detach()
        optimizer.step()
    return float(total) / len(targets)


def validate(model, inputs, targets, decisions):
    outputs = predict(model, inputs, decisions)
    loss = float(criterion(outputs, targets, decisions))
    return {"validation_loss": loss, "validation": score(outputs, targets)[METRIC]}


# %% [markdown] name="about-train"
# After each epoch the model is scored on validation data. `early_stopping` keeps the weights of the
# best epoch, and `patience` ends training after that many epochs without a new best. When `stop_on`
# is `both`, the loss or the metric can prolong training, and the best epoch must be best in both.


# %% name="train"
def train(model, examples, validation, decisions, epochs, watch):
    """Returns one row for each epoch, and the row whose weights the model ends with."""
    optimizer = make_optimizer(model, decisions)
    history, best, weights, lowest, improved = [], None, None, math.inf, 0
    for epoch in range(epochs):
        factor = SCHEDULES[decisions["schedule"]](epoch, decisions["epochs"])
        for group in optimizer.param_groups:
            group["lr"] = decisions["learning_rate"] * factor
        loss = train_epoch(model, optimizer, *examples, decisions)
        history.append(row := {"epoch": epoch + 1, "train_loss": loss})
        if validation:
            row.update(validate(model, *validation, decisions))
            costs = {"loss": row["validation_loss"], "metric": -SIGN * row["validation"]}
            cost = np.array([costs[on] for on in costs if decisions["stop_on"] in (on, "both")])
            if (cost < lowest).any():
                if (cost <= lowest).all():
                    best, weights = row, copy.deepcopy(model.state_dict())
                lowest, improved = np.fmin(cost, lowest), row["epoch"]
        stalled = best and 0 < decisions["patience"] <= row["epoch"] - improved
        if watch(row) or stalled or not math.isfinite(loss):
            break
    if best and decisions["early_stopping"]:
        model.load_state_dict(weights)
        return history, best
    return history, history[-1]


# %% name="loop"
def shared_loop(model, data, decisions, watch, first_run):
    """With a `first_run`, there are no validation examples left: it has chosen the epochs."""
    if not list(model.parameters()):
        return {}
    if first_run:
        history, _ = train(model, data.train, None, decisions, first_run["epoch"], watch)
        return {"refit_history": history}
    untrained = validate(model, *data.validation, decisions)
    history, kept = train(model, data.train, data.validation, decisions, decisions["epochs"], watch)
    return {"untrained": untrained, "history": history, **kept}


# %% include="parts/fit"

# %% [markdown] name="about-sanity"
# ### Sanity check
#
# Before the long run: on eight examples the model gives one output each, and the loss reaches every
# weight.

# %% name="sanity" tags=["locked"]
if seeds and "train_model" not in globals():
    torch.manual_seed(seed)
    probe = build_model(decisions, data).to(DEVICE)
    inputs, targets = (part[:8] for part in data.train)
    outputs = probe(inputs, **times_for(probe, data.train[0], slice(8)))
    assert len(outputs) == len(targets), f"8 examples gave outputs of shape {tuple(outputs.shape)}"
    if weights := dict(probe.named_parameters()):
        times = times_for(getattr(probe, "objective", probe), data.train[0], slice(8))
        loss_of(probe, inputs, targets, decisions, **times).backward()
        unreached = [name for name, w in weights.items() if w.requires_grad and w.grad is None]
        assert not unreached, f"the loss does not depend on {unreached}"
        make_optimizer(probe, decisions).step()
    print(f"{sum(part.numel() for part in weights.values()):,} weights")
