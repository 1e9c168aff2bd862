# %% [markdown] name="about-fit"
# ### One run
#
# A method trains itself in `train_model`, which returns a function from inputs to predictions. Or
# it only defines `build_model`, and borrows the notebook's loop.
#
# `fit` is given no test labels. Where the validation examples were carved from the training set,
# `refit` trains again on all of it, for as many epochs as validation chose.

# %% name="predictor"
class Predictor(nn.Module):
    """What `train_model` returned, in the form that `predict` takes."""

    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, inputs, times=None):
        if times is not None:
            inputs.times = times
        outputs = self.function(inputs, **times_for(self.function, inputs, slice(None)))
        return torch.as_tensor(outputs, device=inputs.device)


# %% name="fit"
import random


def fit(decisions, seed, refit=False, watch=lambda row: False):
    data = development_data(decisions, seed)

    def new_model(data, first_run=None):
        for seeded in (random.seed, np.random.seed, torch.manual_seed):
            seeded(seed)
        if "train_model" in globals():
            return Predictor(train_model(dict(decisions), data, seed)), {}
        model = build_model(decisions, data).to(DEVICE)
        return model, shared_loop(model, data, decisions, watch, first_run)

    model, run = new_model(data)
    if "validation" not in run:
        inputs, targets = data.validation
        run["validation"] = score(predict(model, inputs, decisions), targets)[METRIC]
    if refit and data.carved:
        model, second_run = new_model(all_examples(data), run)
        run |= second_run
    return model, {"seed": seed, "history": [], **run}
