"""Graphs in the Geom-GCN layout: listed features, and a file of masks for each split."""

import numpy as np
import pytest
from support_tables import notebook, planned, read

from repro_nb.core.errors import ReproError

IDS = [3, 0, 5, 1, 4, 2]
VALUES = ["1,0,0,0", "0,1,0,1", "0,0,0,0", "1,1,1,0", "0,0,1,0", "0,0,0,0"]
PLACES = ["0", "3,1", "", "0,1,2,2", "2", ""]


def saved(place, features=VALUES, splits=11):
    rows = [f"{node}\t{listed}\t{node % 2}\n" for node, listed in zip(IDS, features, strict=True)]
    (place / "out1_node_feature_label.txt").write_text("node_id\tfeature\tlabel\n" + "".join(rows))
    (place / "out1_graph_edges.txt").write_text("node_id\tnode_id\n3\t0\n0\t5\n4\t2\n")
    for split in range(splits):
        parts = np.roll([0, 0, 0, 0, 1, 2], split)
        masks = {f"{name}_mask": parts == n for n, name in enumerate(("train", "val", "test"))}
        np.savez(place / f"ponds_split_0.6_0.2_{split}.npz", **masks)
    return place


@pytest.mark.parametrize("features", [VALUES, PLACES])
def test_features_are_listed_as_values_or_as_places(tmp_path, features):
    raw = read(saved(tmp_path, features), "GCN")
    assert [",".join(map(str, row)) for row in raw.features.toarray().astype(int)] == VALUES
    assert raw.labels.tolist() == [node % 2 for node in IDS]
    assert raw.adjacency[0].indices.tolist() == [1]


@pytest.mark.parametrize("splits", [1, 11])
def test_the_seeds_take_the_masks_in_turn_and_by_id(tmp_path, splits):
    names = notebook(saved(tmp_path, splits=splits), "GCN")
    assert names["decisions"]["split"] == "public"
    tested = [names["split_nodes"](names["decisions"], seed)[2] for seed in range(splits)]
    assert [IDS[row] for (row,) in tested] == [(5 + seed) % 6 for seed in range(splits)]


@pytest.mark.parametrize(("cell", "cause"), [("0,0,1", "list 4 values"), ("0,x,0,0", "no list")])
def test_a_damaged_list_is_named(tmp_path, cell, cause):
    with pytest.raises(ReproError, match=f"row 7 .*{cause}"):
        planned(saved(tmp_path, [*VALUES[:-1], cell]), "GCN")


def test_masks_of_another_graph_are_refused(tmp_path):
    np.savez(saved(tmp_path) / "ponds_split_0.6_0.2_3.npz", train_mask=np.ones(9))
    with pytest.raises(ReproError, match="no train mask of 6"):
        planned(tmp_path, "GCN")


def test_a_node_of_a_public_split_needs_its_label(tmp_path):
    nodes = saved(tmp_path) / "out1_node_feature_label.txt"
    nodes.write_text(nodes.read_text().replace("0,1,0,1\t0", "0,1,0,1\t"))
    with pytest.raises(ReproError, match=r"row 3 .*Fill in its label"):
        planned(tmp_path, "GCN")
