# %% include="units/table_features"

# %% include="units/node_lists"

# %% [markdown]
# One table lists the edges, which have no direction here. Another lists the nodes, with their
# features and classes; a node with an empty label is only a neighbour. Without features, each node
# has one of its own.


# %%
def graph_table(decision, usual, needed):
    names = files_named(decision) if given(decision) else table_names()
    if not given(decision) and (len(names) > 1 or decision == "node_file"):
        names = [name for name in names if re.search(usual, name.lower().rpartition("/")[2])]
    if len(names) > 1 or (needed and not names):
        raise OtherFiles(
            f"Which of {listing(table_names())} is the {decision.replace('_', ' ')}?"
            f" Say it with --set {decision}=NAME."
        )
    if not names:
        return None
    inferred[decision], table = names[0], read_table(names[0], pairs=decision == "edge_file")
    semicolons, table = table.attrs.get("semicolons"), pd.concat({names[0]: table})
    settle_decimal_mark(table.drop(columns=list_columns(table)), semicolons)
    return table


def described_nodes(nodes, classified):
    """Their features and labels, and the public split if a column gives it."""
    parts, nodes = parts_by_column(nodes, unused=True)
    labels, names = np.full(len(nodes), -1), []
    label = (
        class_column(nodes)
        if classified
        else column_for(nodes, "label_column", CLASS_NAMES, needed=False)
    )
    if classified:
        known = (tidy(nodes[label]) != "").to_numpy()
        labels[known], names = as_classes(nodes[label][known], parts[known])
        if not known.all():
            inferred["nodes without a label"] = f"{np.sum(~known)}, which are in no split"
    nodes = nodes.drop(columns=label or [])
    named = [
        c for kind in ("ignored", "categorical") for c in columns_named(nodes, f"{kind}_columns")
    ]
    lists = [name for name in list_columns(nodes) if name not in named]
    numbers, categories = features_of(nodes.drop(columns=lists))
    for name in numbers:
        refuse(numbers[name].isna().to_numpy(), nodes[name], "Fill it in, or leave the column out.")
    features = pd.concat(
        [numbers, pd.get_dummies(categories.astype(str)) if categories.size else None], axis=1
    )
    blocks = [sparse.csr_matrix(features.to_numpy(float))] if features.size else []
    blocks += [listed_features(nodes[name]) for name in lists]
    features = sparse.hstack(blocks) if blocks else sparse.identity(len(nodes))
    public = {f"public_{part}": rows_of(parts, part) for part in PARTS}
    return {"features": features, "labels": labels, "class_names": names, **public}


def load_data():
    classified = "labels_per_class" in decisions
    edges = graph_table("edge_file", "edge|link|cites", True)
    nodes = graph_table("node_file", "node|vert|content", classified)
    two = list(edges) if edges.shape[1] == 2 else []
    ends = [
        edges[
            column_for(
                edges, "source_column", "(source|src|from|head)(id|node)?|u|node1|id1", two[:1]
            )
        ],
        edges[
            column_for(
                edges,
                "destination_column",
                "(target|destination|dst|to|tail)(id|node)?|v|node2|id2",
                two[1:],
            )
        ],
    ]
    if nodes is None:
        ids = pd.Index(sorted({*as_ids(ends[0]), *as_ids(ends[1])}))
        described = {"features": sparse.identity(len(ids))}
    else:
        fitting = [c for c in nodes if as_ids(ends[0]).isin(tidy(nodes[c])).all()]
        column = column_for(nodes, "node_column", "(node|vertex)(id)?|id", fitting)
        ids = pd.Index(as_ids(nodes[column]))
        refuse(ids.duplicated(), nodes[column], "That node is listed twice. Remove one row.")
        described = described_nodes(nodes.drop(columns=column), classified)
        if classified and described["public_train"] is None:
            described |= masked_splits(ids)
            masked = np.zeros(len(ids), bool)
            for split in described.get("public_splits", []):
                masked[np.concatenate(split)] = True
            lacking = masked & (described["labels"] < 0)
            refuse(lacking, nodes[column], "A public split has that node. Fill in its label.")
    pairs = np.array([ids.get_indexer(as_ids(each)) for each in ends])
    for cells, places in zip(ends, pairs, strict=True):
        refuse(places < 0, cells, "The nodes' table has no such node. Add it there.")
    pairs = pairs[:, pairs[0] != pairs[1]]
    links = sparse.csr_matrix((np.ones(pairs.shape[1]), pairs), shape=(len(ids), len(ids)))
    described["features"] = sparse.csr_matrix(described["features"], dtype=np.float32)
    return SimpleNamespace(adjacency=(links + links.T > 0).astype(np.float32), **described)


raw = load_data()
inferred
