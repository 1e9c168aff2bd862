# %% [markdown] name="about-check-method"
# ## Checking the method
#
# Trained on a few examples, it must score better than its own predictions do when shuffled.
# A metric of the outputs alone, such as a cost, has no chance level: it need only vary with them.


# %% name="check-method"
def beats_chance(model, inputs, targets):
    outputs = predict_rows(model, inputs)
    orders = (np.random.default_rng(each).permutation(len(outputs)) for each in range(5))
    chance = [SIGN * float(score(outputs[order], targets)) for order in orders]
    own = SIGN * float(score(outputs, targets))
    if np.allclose(chance, own, rtol=1e-6, atol=0):
        alike = outputs[np.zeros(len(outputs), int)]
        return not np.isclose(SIGN * float(score(alike, targets)), own, rtol=1e-6, atol=0)
    return own > max(chance)


def learns_from(size):
    part, held = hold_out(data, decisions)
    few = np.sort(np.random.default_rng(0).permutation(count_rows(part.train[0]))[:size])
    part = SimpleNamespace(**{**vars(part), "train": take_rows(part.train, few)})
    model = train_seeded(decisions, part, seed)
    return beats_chance(model, *part.train) or beats_chance(model, *held)


def learns():
    try:
        if learns_from(200):
            return True
    except Exception:  # some methods need all the rows; a real fault shows again below
        pass
    return learns_from(None)


if "has_nothing_to_choose_on" in globals() and has_nothing_to_choose_on(data):
    predict_rows(train_seeded(decisions, data, seed), data.train[0])
    report("check", "The method meets its interface, and passes its check.")
else:
    assert learns(), "the method does no better than chance, even on its own rows"
    report("check", "The method meets its interface, passes its check, and learns.")
