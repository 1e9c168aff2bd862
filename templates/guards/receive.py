# %% [markdown] name="about-receive"
# This kernel has neither the dataset nor the paper's number. It reads what was dealt to it.


# %% name="receive"
class TensorUnpacker(pickle.Unpickler):
    def persistent_load(self, packed):
        import torch

        flat, shape, steps, device, times = packed
        tensor = torch.tensor(flat, device=device).as_strided(shape, steps)
        if times is not None:
            tensor.times = times
        return tensor


def read_pack(name):
    with Path(DEALT_FOLDER, name).open("rb") as file:
        return TensorUnpacker(file).load()


def development_data(decisions, seed):
    key = json.dumps([seed, *(decisions[name] for name in DEALT["names"])])
    return read_pack(DEALT["pack"] or DEALT["development"][key])


def describe(decisions, seed):
    return DEALT["statistics"]


DEALT_FOLDER = os.environ["REPRO_NB_DATA"]
DEALT = {**json.loads(Path(DEALT_FOLDER, "index.json").read_text()), "pack": None}
DATASET, seed = {"name": DEALT["name"]}, JOB["seeds"][0]
