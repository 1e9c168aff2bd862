import pytest
from support_claims import read


@pytest.mark.parametrize(
    ("header", "label", "cell", "marks"),
    [
        ("Cora", "GCN†", "81.5", ["†"]),
        ("Cora", "GCN^a [3]", "81.5", ["a"]),
        ("Cora", "GCN [3]^‡", "81.5", ["‡"]),
        ("Cora", "GCNᵇ", "81.5**", ["**", "b"]),
        ("Cora^§", "GCN", "81.5 ± 0.2^∗", ["*", "§"]),
        ("Cora Acc.†", "GCN", "81.5", ["†"]),
        ("Cora", "GCN", "81.5¹", ["1"]),
        ("Cora", "GCN", "81.5^a,c", ["a", "c"]),
        ("Cora", "GCN†‡", "†81.5", ["†", "‡"]),
        ("Cora", "◦ GCN", "81.5", ["◦"]),
        ("Cora", "■ GCN", "81.5", ["■"]),
        ("Cora", "△ GCN", "81.5", ["△"]),
        ("Cora", "♮ GCN", "81.5[^2]", ["2", "♮"]),
        ("Cora", "GCN ♥", "81.5", ["♥"]),
        ("Cora", "GCN", "8.15 × 10^1", []),
        ("Cora", "GCN", "81.5↑", []),
    ],
)
def test_marks_leave_the_names_and_stay_with_the_claim(header, label, cell, marks):
    claims, _ = read(f"Method|{header};{label}|{cell};GAT|83.0", "Accuracy.")
    first = claims[0]
    assert (first.method, first.dataset, first.value, first.marks) == ("GCN", "Cora", 81.5, marks)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (("81,0 ± 0,1", "84,15"), [81.0, 84.15]),
        (("0,384", "1,204"), [0.384, 1.204]),
        (("81,5%", "84.1%"), [81.5, 84.1]),
        (("1.204,5", "998,25"), [1204.5, 998.25]),
        (("3,500.5", "1,204"), [3500.5, 1204]),
        (("1,204", "3,500"), [1204, 3500]),
    ],
)
def test_the_table_tells_a_decimal_comma(cells, values):
    claims, _ = read("Method|Score;GCN|{};GAT|{}".format(*cells), "Results on Cora.")
    assert [claim.value for claim in claims] == values
