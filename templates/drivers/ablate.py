# %% [markdown] name="about-ablate"
# ## Ablation
#
# Each recovered decision goes back to its default in turn, on the first seeds of the last look.


# %% name="ablate"
def test_without(chosen, seed):
    try:
        model, _ = fit(chosen, seed, refit=True, watch=watcher(f"without {name}"))
        return {"result": evaluate(model, chosen, seed)[METRIC]}
    except ValueError:  # the default cannot be applied to this dataset
        return {"result": None}


for name, default in JOB["defaults"].items():
    jobs = [({**decisions, name: default}, each) for each in JOB["seeds"]]
    values = Measurements.results(test_without, jobs)
    report("ablation", f"{name} = {default!r}: {values}", name=name, values=values)
