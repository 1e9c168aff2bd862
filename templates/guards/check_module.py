# %% [markdown] name="about-check-module"
# ## Checking the method
#
# The sanity check above has shown that the loss reaches every weight. Trained on sixteen examples
# alone, the model must also lower that loss by a quarter. A method with a loop of its own must give
# a finite result on validation data.


# %% name="check-module"
def fits_tiny_batch(rate):
    torch.manual_seed(seed)
    model = build_model(decisions, data).to(DEVICE)
    if hasattr(model, "learn") or not any(each.requires_grad for each in model.parameters()):
        return True  # it does not learn from examples
    few = torch.randperm(len(data.train[1]))[:16].to(DEVICE)
    inputs, targets = (part.index_select(0, few) for part in data.train)
    times = {}
    if hasattr(data.train[0], "times"):
        times = times_for(getattr(model, "objective", model), data.train[0], few)
    optimizer = torch.optim.Adam(model.parameters(), lr=rate)

    def loss_now():
        with torch.no_grad(), torch.random.fork_rng():
            torch.manual_seed(seed)
            return float(loss_of(model.eval(), inputs, targets, decisions, **times))

    start = loss_now()
    for step in range(1, 301):
        model.train()
        optimizer.zero_grad()
        loss_of(model, inputs, targets, decisions, **times).backward()
        optimizer.step()
        if step % 10 == 0 and loss_now() < start - abs(start) / 4:
            return True
    return False


if "train_model" in globals():
    assert math.isfinite(fit(decisions, seed)[1]["validation"]), "its result is not finite"
    report("check", "The method meets its interface, passes its check, and trains.")
else:
    assert any(map(fits_tiny_batch, (1e-2, 1e-1, 1e-3))), "the model cannot fit sixteen examples"
    report("check", "The method meets its interface, passes its check, and fits a tiny batch.")
