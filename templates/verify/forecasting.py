# %% include="verify/calling"


# %% name="adapter"
class Adapted(torch.nn.Module):
    """It is given no dates in its authors' encoding, and no target. `absent` stands in."""

    def __init__(self, model, decisions):
        super().__init__()
        self.model, self.decisions, self.absent = model, decisions, 0

    def returned(self, x):  # (batch, variables, lookback)
        batch, variables, lookback = x.shape
        horizon, known = self.decisions["horizon"], self.decisions.get("label_len", 0)
        future = x.new_zeros(batch, variables, horizon)
        decoder = torch.cat([x[..., max(0, lookback - known) :], future], dim=2)
        given = {"past": x, "decoder": decoder, "future": future + self.absent}
        if INPUT_FORM == "steps_first":
            given = {name: each.transpose(1, 2).contiguous() for name, each in given.items()}
        given["dates"] = x.new_full((batch, lookback, 4), self.absent)
        given["decoder_dates"] = x.new_full((batch, decoder.shape[2], 4), self.absent)
        given["position"] = x.new_full((batch,), self.absent).long()
        return tensors_of(mined_call(self.model, given, self.decisions))

    def forward(self, x):
        outputs = self.returned(x)[0]
        outputs = outputs.transpose(1, 2) if INPUT_FORM == "steps_first" else outputs
        return outputs[..., -self.decisions["horizon"] :]


def build_model(decisions, data):
    sizes = {name: decisions[name] for name in ("lookback", "horizon")}
    model = mined_model(decisions, {**sizes, "variables": data.train[0].shape[1]})
    return Adapted(model, decisions)


# %% include="verify/learns"


# %% name="check"
def check_unit(defaults, fills_slot):
    """it forecasts each window apart from the others, and learns to continue sine waves. That does
    not show that it is the paper's method."""
    torch.manual_seed(0)
    decisions = {"lookback": 48, "horizon": 12, **defaults}
    lookback, horizon = decisions["lookback"], decisions["horizon"]
    steps = torch.arange(lookback + horizon) * torch.pi / 12
    waves = torch.sin(steps + 6 * torch.rand(8, 3, 1)).to(MINED_DEVICE)
    inputs, targets = waves[..., :lookback], waves[..., lookback:]
    model = build_model(decisions, SimpleNamespace(train=(inputs, targets))).to(MINED_DEVICE)
    criterion = torch.nn.functional.mse_loss
    assert model(inputs).shape == targets.shape, f"it gives the shape {model(inputs).shape}"
    if fills_slot:
        outputs, *others = model.returned(inputs)
        # Its error against the absent target is the notebook's own loss.
        others = [e for e in others if e.numel() > 1 or not e.isclose(outputs.square().mean())]
        assert_complete(model, inputs, targets, criterion, others)
    assert_learns(model, inputs, targets, criterion)
    if fills_slot:  # only now, since weights may start at zero
        with torch.no_grad():
            for weight in model.parameters():
                weight += torch.randn_like(weight) / 100
            outputs, model.absent = outputs_of(model, inputs), 1
            assert torch.allclose(outputs_of(model, inputs), outputs), (
                "it reads dates, positions or targets, which the notebook does not give"
            )
