# %% [markdown] name="about-protocol"
# ### Protocol
#
# The dataset has a training set and a test set, and no validation set. So `validation_share` of the
# training set is held out to make choices on. An image is one row of pixels between 0 and 1.
# `standard` scaling gives each pixel a mean of 0 and a variance of 1 over the training images.

# %% include="parts/shares"

# %% include="parts/subset"

# %% name="protocol" tags=["locked"]
from functools import lru_cache


def training_rows(decisions, seed):
    return subset_of(np.arange(len(raw.train_labels)), raw.train_labels, decisions, seed)


@lru_cache(maxsize=2)
def pixels(scaling, rows):
    """These training images, and the test images."""
    train, test = (
        torch.tensor(images, device=DEVICE).flatten(1) / 255
        for images in (raw.train_inputs[list(rows)], raw.test_inputs)
    )
    if scaling == "none":
        return train, test
    mean, deviation = train.mean(dim=0), train.std(dim=0, correction=0)
    deviation[deviation == 0] = 1
    return (train - mean) / deviation, (test - mean) / deviation


def development_data(decisions, seed):
    rows = training_rows(decisions, seed)
    images = pixels(decisions["scaling"], tuple(rows.tolist()))[0]
    labels = torch.tensor(raw.train_labels[rows], device=DEVICE)
    kept, held = hold_out(np.arange(len(labels)), decisions["validation_share"])
    return SimpleNamespace(
        train=(images[kept], labels[kept]),
        validation=(images[held], labels[held]),
        carved=True,
        shape=raw.train_inputs.shape[1:],
        features=images.shape[1],
        classes=int(raw.train_labels.max()) + 1,
    )


def test_data(decisions, seed):
    images = pixels(decisions["scaling"], tuple(training_rows(decisions, seed).tolist()))[1]
    return images, torch.tensor(raw.test_labels, device=DEVICE)


def describe(decisions, seed):
    sizes = {"train_size": len(training_rows(decisions, seed)), "test_size": len(raw.test_labels)}
    return sizes | {"features": raw.train_inputs[0].size, "classes": len(set(raw.train_labels))}


# %% name="sample"
for line in np.hstack(raw.train_inputs[:3])[::2]:
    print("".join(" .:#"[value // 64] for value in line))
print("Labels:", *raw.train_labels[:3])

# %% [markdown] name="about-estimator"
# `Estimator` fits one of scikit-learn's classifiers to the shuffled training set, on one CPU
# thread.


# %% name="estimator"
class Estimator(nn.Module):
    def __init__(self, classifier, data):
        from threadpoolctl import threadpool_limits

        super().__init__()
        threadpool_limits(1)
        if "random_state" in classifier.get_params():
            classifier.set_params(random_state=int(torch.randint(2**31, ())))
        order = torch.randperm(len(data.train[1]))
        self.classifier = classifier.fit(*(part.cpu()[order].numpy() for part in data.train))

    def forward(self, inputs):
        seen = self.classifier.classes_  # a small subset may lack a class
        scores = np.zeros((len(inputs), seen.max() + 1))
        scores[:, seen] = self.classifier.predict_proba(inputs.cpu().numpy())
        return inputs.new_tensor(scores)


# %% include="parts/classes"

# %% include="parts/held_labels"
