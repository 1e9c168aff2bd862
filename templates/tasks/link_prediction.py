# %% [markdown] name="about-protocol"
# ### Protocol
#
# Each seed divides the edges by `split`, and gives each part pairs of nodes that have no edge: one
# for a training edge, and `test_negatives` for a validation or test edge. A model sees every node's
# features, and the graph of the training edges alone. With `component = "largest"`, the graph is
# its largest connected component.

# %% include="parts/shares"

# %% name="graph" tags=["locked"]
from functools import cache

from scipy import sparse
from scipy.sparse.csgraph import connected_components


@cache
def nodes_in(component):
    """The nodes that are used. A model knows each by its place here."""
    if component == "all":
        return np.arange(raw.adjacency.shape[0])
    _, found = connected_components(raw.adjacency)
    return np.flatnonzero(found == np.bincount(found).argmax())


def graph_of(decisions):
    nodes = nodes_in(decisions["component"])
    return raw.adjacency[nodes][:, nodes].sorted_indices()


# %% name="protocol" tags=["locked"]
def unlinked_pairs(graph, count, generator):
    """At least `count` different ones, in random order."""
    drawn = np.unique(np.sort(generator.integers(graph.shape[0], size=(4 * count, 2))), axis=0)
    linked = np.asarray(graph[drawn[:, 0], drawn[:, 1]]).ravel() > 0
    others = generator.permutation(drawn[~linked & (drawn[:, 0] != drawn[:, 1])])
    if len(others) < count:
        raise ValueError(f"the graph is too small or too dense to draw {count} unlinked pairs")
    return others


def split_pairs(decisions, seed):
    """For training, validation and test: the pairs of nodes, and 1 for those that are linked."""
    generator, graph = np.random.default_rng(seed), graph_of(decisions)
    edges, more = np.column_stack(sparse.triu(graph, 1).nonzero()), decisions["test_negatives"] - 1
    held = len(edges) - len(cut(edges, decisions["split"])[0])
    others, start = unlinked_pairs(graph, len(edges) + more * held, generator), len(edges)
    parts = []
    for rows in cut(generator.permutation(len(edges)), decisions["split"]):
        if not len(rows):
            raise ValueError(f"the split {decisions['split']} leaves a part without edges")
        end = start + more * len(rows) * bool(parts)
        pairs, start = np.vstack([edges[rows], others[rows], others[start:end]]), end
        order = generator.permutation(len(pairs))  # so that a pair's place tells nothing
        parts.append((pairs[order], order < len(rows)))
    return parts


def as_tensors(pairs, linked):
    return torch.tensor(pairs, device=DEVICE).long(), torch.tensor(linked, device=DEVICE).float()


def development_data(decisions, seed):
    (pairs, linked), validation, _ = split_pairs(decisions, seed)
    nodes = nodes_in(decisions["component"])
    edges = sparse.csr_matrix((np.ones(linked.sum()), pairs[linked].T), shape=(len(nodes),) * 2)
    features = raw.features[nodes]
    if decisions["feature_normalization"] == "row":
        features = sparse.diags(1 / np.ravel(abs(features).sum(axis=1)).clip(1e-12)) @ features
    return SimpleNamespace(
        train=as_tensors(pairs, linked),
        validation=as_tensors(*validation),
        carved=False,
        features=features,
        adjacency=edges + edges.T,
    )


def test_data(decisions, seed):
    return as_tensors(*split_pairs(decisions, seed)[2])


def describe(decisions, seed):
    edges = [int(linked.sum()) for _, linked in split_pairs(decisions, seed)]
    sizes = dict(zip(("training_edges", "validation_edges", "test_edges"), edges, strict=True))
    counts = {"nodes": raw.features.shape[0], "nodes_used": len(nodes_in(decisions["component"]))}
    return {**counts, "features": raw.features.shape[1], **sizes}


# %% include="parts/sparse"

# %% [markdown] name="about-metrics"
# ### Loss and metrics
#
# A model gives each pair the log-odds of an edge. AUC is the chance that an edge outranks an
# unlinked pair. AP is the mean precision at the rank of each edge. Both are percentages.


# %% name="criterion"
def criterion(outputs, targets, decisions):
    return F.binary_cross_entropy_with_logits(outputs, targets)


# %% name="metrics" tags=["locked"]
def score(outputs, targets):
    edges, others = outputs[targets == 1].sort().values, outputs[targets == 0].sort().values
    below, not_above = (torch.searchsorted(others, edges, side=s) for s in ("left", "right"))
    found = len(edges) - torch.searchsorted(edges, edges)
    precision = found / (found + len(others) - below)
    area = (below + not_above).float().mean() / 2 / len(others)  # a tie counts half
    return {"AUC": 100 * float(area), "AP": 100 * float(precision.mean())}


# %% name="leaks" tags=["audit"]
def shared_examples(decisions, seed):
    *seen, test = ({*map(tuple, pairs)} for pairs, _ in split_pairs(decisions, seed))
    return len(test & set.union(*seen))


def scramble_test(decisions, seed):
    global split_pairs
    parts = split_pairs(decisions, seed)
    pairs, linked = parts[2][0], np.random.default_rng(0).permutation(parts[2][1])
    parts[2], graph = (pairs, linked), raw.adjacency.tolil()
    if decisions.get("component") == "largest":
        pairs = nodes_in("largest")[pairs]
    graph[pairs[:, 0], pairs[:, 1]] = graph[pairs[:, 1], pairs[:, 0]] = linked
    raw.adjacency = graph.tocsr()

    def split_pairs(decisions, seed):  # the split depends on the edges: hold it still
        return parts
