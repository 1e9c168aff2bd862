"""A table as people save it gives the clean table's rows, or a message that names the cause."""

import gzip
import io

import numpy as np
import pandas as pd
import pytest
from support_tables import planned, read

from repro_nb.core.errors import ReproError
from repro_nb.plan import readers

ROWS = 24
TABLE = pd.DataFrame(
    {
        "id": np.arange(ROWS) + 101,
        "income": 1000.25 + 50 * np.arange(ROWS),
        "city": ["Köln", "New York", "Oslo"] * 8,
        "label": ["no", "yes"] * 12,
    }
)
CSV = TABLE.to_csv(index=False, lineterminator="\n")
GERMAN = TABLE.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n")
ARFF = "@relation a\n" + "".join(f"@attribute '{name}' string\n" for name in TABLE) + "@DATA\n"


def saved(place, **files):
    for name, content in files.items():
        content = content.encode() if isinstance(content, str) else content
        (place / name.replace("_", ".")).write_bytes(content)
    return place


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a_csv", CSV.encode("utf-8-sig")),
        ("a_csv", ("sep=;\r\n" + GERMAN.replace(";1", ";1.")).encode("cp1252")),
        ("a_txt", ("Survey\t\t\t\n\n" + CSV.replace(",", "\t") + "\t\t\t\n").encode("utf-16")),
        ("a_csv", CSV.replace("113,", "id,income,city,label\n113,").replace("yes", " Yes.", 3)),
        ("a_csv_gz", gzip.compress(TABLE.to_csv().encode())),
        ("a_csv", TABLE.assign(Remarks="checked", start_date=45292 + TABLE.index).to_csv()),
        ("a_csv", CSV.replace("Oslo", "O'Hara", 3).replace("Oslo", "O’Hara")),
        ("a_jsonl", TABLE.to_json(orient="records", lines=True)),
        ("a_parquet", TABLE.to_parquet()),
        ("a_arff", ARFF + CSV.partition("\n")[2].replace("New York", "'New York'")),
    ],
    ids=["mark", "german", "title", "untidy", "gzip", "extra", "curly", "json", "parquet", "arff"],
)
def test_every_form_gives_the_same_rows(tmp_path, name, content):
    raw = read(saved(tmp_path, **{name: content}), "RF")
    assert raw.numbers.to_dict("list") == {"income": TABLE.income.tolist()}
    assert raw.categories.to_dict("list") == {"city": [0, 1, 2] * 8}
    assert (raw.labels.tolist(), raw.class_names) == ([0, 1] * 12, ["no", "yes"])


@pytest.mark.parametrize(
    ("content", "given", "message"),
    [
        (
            CSV,
            {"label_column": "churn"},
            "names churn, and the columns are id, income, city, label",
        ),
        (CSV.replace("label", "left"), {}, "Which is the label column.*--set label_column="),
        (CSV.replace("1050.25", "#DIV/0!"), {}, "row 3 of a.csv, income is '#DIV/0!'"),
        (CSV.replace(",no\n", ",\n", 1), {}, "row 2 of a.csv, label is empty"),
        (CSV.replace(",no\n", ",\n", 3), {}, r"empty.* 3 rows have this fault: 2, 4, 6\.$"),
        (CSV.replace("1050.25", "1,050.25"), {}, "row 3 has over 4 cells"),
        (CSV + "Total,37806,,yes\n", {}, "Row 26 of a.csv sums up"),
        (CSV.replace("label\n", "label\nno.,EUR,name,class\n"), {}, "row 2 of a.csv"),
        (GERMAN.replace(",25", "").replace(";1", ";1,"), {}, "'1,000'.*decimal_mark"),
        (TABLE.assign(code=[0, 1] * 12).to_csv(), {}, "code is label in other words"),
        (CSV, {"label_column": "income"}, "24 different values in 24 rows"),
        (TABLE.assign(joined=45292 + TABLE.index).to_csv(), {}, "45292 would be 2024-01-01"),
        (TABLE.assign(Notes=["seen", "", ""] * 8).to_csv(), {}, "Is Notes a feature"),
        (CSV, {"task": "ranking"}, "task cannot be 'ranking'"),
    ],
)
def test_a_doubt_is_asked_about_at_once(tmp_path, content, given, message):
    with pytest.raises(ReproError, match=message):
        planned(saved(tmp_path, a_csv=content), "RF", **given)


def test_a_number_that_looks_like_a_date_is_kept_when_that_is_said(tmp_path):
    saved(tmp_path, a_csv=TABLE.assign(pay=45292 + TABLE.index).to_csv())
    assert read(tmp_path, "RF", numeric_columns="pay").numbers.pay[1] == 45293


TAGS = np.random.default_rng(0).permutation(9000)[:ROWS] + 1000


@pytest.mark.parametrize(
    ("name", "values", "is_feature"),
    [
        ("Ear tag", TAGS, False),
        ("sampleNo", TAGS, False),
        ("Participant", TAGS * 7, False),
        ("Account number", TAGS + 10**7, False),
        ("Population", TAGS * 70, True),
        ("Reads per sample", TAGS, True),
        ("Number of cells", TAGS, True),
        ("Lactation number", TAGS % 5, True),
        ("Sample", TAGS / 7, True),
    ],
)
def test_whole_numbers_that_never_repeat_are_ids_by_their_name(tmp_path, name, values, is_feature):
    raw = read(saved(tmp_path, a_csv=TABLE.assign(**{name: values}).to_csv()), "RF")
    assert (name in raw.numbers) == is_feature


@pytest.mark.parametrize(
    ("name", "values"), [("Animal", range(560, 500, -1)), ("Cell number", None)]
)
def test_numbers_that_may_be_ids_are_asked_about(tmp_path, name, values):
    table = pd.DataFrame({name: values or np.arange(2, 62) ** 2, "label": ["no", "yes"] * 30})
    with pytest.raises(ReproError, match=f"{name} has 60 different.*numeric_columns={name}"):
        planned(saved(tmp_path, a_csv=table.to_csv(index=False)), "RF")


def test_a_workbook_is_to_be_saved_as_csv(tmp_path):
    with pytest.raises(ReproError, match=r"a\.xlsx is a workbook\. Save its sheet as CSV"):
        planned(saved(tmp_path, a_xlsx=b"PK"), "RF")


def test_the_order_of_the_columns_chooses_no_target(tmp_path):
    series = pd.DataFrame({"Load": np.sin(range(ROWS)), "wind": np.cos(range(ROWS))})
    saved(tmp_path, a_csv=series.to_csv(index=False))
    with pytest.raises(ReproError, match="Which is the target column"):
        planned(tmp_path, "DLinear", "MSE", {"variables": "last"})
    named = read(tmp_path, "DLinear", "MSE", variables="last", target_column="Load")
    saved(tmp_path, a_csv=series.rename(columns={"Load": "OT"}).to_csv(index=False))
    usual = read(tmp_path, "DLinear", "MSE", variables="last")
    for raw in (named, usual):
        assert raw.values[:, -1] == pytest.approx(series.Load)


def test_a_file_with_no_header_keeps_its_first_row(tmp_path):
    saved(tmp_path, a_data=TABLE[["income", "label"]].to_csv(index=False, header=False))
    assert planned(tmp_path, "RF").decisions["label_column"].value == "2"
    raw = read(tmp_path, "RF", column_names="pay,stays", positive_label="No")
    assert (raw.numbers.pay[0], raw.labels[0], raw.class_names) == (1000.25, 1, ["yes", "no"])


def test_files_and_a_column_can_give_the_parts(tmp_path):
    parts = {"train": TABLE[:16], "dev": TABLE[16:20], "test": TABLE[20:].iloc[:, ::-1]}
    saved(tmp_path, **{f"{name}_csv": rows.to_csv(index=False) for name, rows in parts.items()})
    (apart := tmp_path.parent / f"{tmp_path.name}.csv").write_text(
        TABLE.assign(split=["train"] * 16 + ["val"] * 4 + ["test"] * 4).to_csv(), "utf-8"
    )
    for raw in (read(tmp_path, "RF"), read(apart, "RF")):
        assert (raw.public_validation[0], raw.public_test[0]) == (16, 20)
        assert raw.numbers.income.tolist() == TABLE.income.tolist()
    saved(tmp_path, test_csv=TABLE[20:].assign(label=-1).to_csv(index=False))
    with pytest.raises(ReproError, match="its labels are withheld"):
        planned(tmp_path, "RF")
    (tmp_path / "test.csv").unlink()
    with pytest.raises(ReproError, match="There is no test file"):
        planned(tmp_path, "RF")
    assert read(tmp_path, "RF", test_file="dev.csv").public_test.tolist() == [16, 17, 18, 19]


def test_two_tables_are_not_joined_unasked(tmp_path):
    saved(tmp_path, red_csv=CSV, white_csv=TABLE[:12].to_csv())
    with pytest.raises(ReproError, match=r"Which of red\.csv, white\.csv is the data"):
        planned(tmp_path, "RF")
    assert len(read(tmp_path, "RF", train_file="white.csv").labels) == 12


def test_the_files_and_the_method_choose_the_task(tmp_path):
    def task(table, method, **given):
        return planned(saved(tmp_path, a_csv=table.to_csv()), method, **given).task.name

    texts = TABLE[["label"]].assign(note=[f"one of {n} rather long notes" for n in range(ROWS)])
    assert task(TABLE, "SVM") == task(TABLE, "NewNet") == "tabular classification"
    assert task(texts, "SVM") == "text classification"
    assert task(TABLE, "SVM", task="general") == "general"
    assert task(TABLE.rename(columns={"label": "left"}), "NewNet") == "general"
    with pytest.raises(ReproError, match="tabular_classification or text_classification"):
        task(texts.join(TABLE.income), "SVM")
    assert task(texts.join(TABLE.income), "SVM", text_column="note") == "text classification"


def test_the_start_of_a_large_file_chooses_the_task_and_no_column(tmp_path, monkeypatch):
    monkeypatch.setattr(readers, "MOST_BYTES", 100)
    plan = planned(saved(tmp_path, a_csv=CSV), "Logistic regression")
    assert (plan.task.name, plan.decisions["label_column"].value) == (
        "tabular classification",
        "auto",
    )


def test_a_pair_of_texts_stays_a_pair_and_withheld_labels_are_no_class(tmp_path):
    pairs = pd.DataFrame({"a": "it is", "b": ["so", "not"] * 3, "label": [1, 0] * 3})
    parts = {"train": pairs, "validation": pairs, "test": pairs.assign(label=-1)}
    saved(tmp_path, **{f"{name}_parquet": rows.to_parquet() for name, rows in parts.items()})
    raw = read(tmp_path, "MNB", text_column="a,b")
    assert (raw.texts[1], raw.text_pairs[1]) == ("it is not", ("it is", "not"))
    assert (raw.class_names, raw.public_test, raw.public_validation[0]) == (["0", "1"], None, 6)


def test_a_series_is_in_time_order_and_has_no_gaps(tmp_path):
    days = pd.date_range("2024-01-01", periods=ROWS).strftime("%d.%m.%Y")
    series = TABLE[["income"]].assign(day=days)
    saved(tmp_path, a_csv=series[::-1].to_csv(index=False))
    raw = read(tmp_path, "DLinear", "MSE")
    assert raw.values[:, 0].tolist() == TABLE.income.tolist()
    assert raw.dates.strftime("%d.%m.%Y").tolist() == days.tolist()
    saved(tmp_path, a_csv=series.iloc[[0, 2, 1, *range(3, ROWS)]].to_csv(index=False))
    with pytest.raises(ReproError, match=r"row 4 of a\.csv, day is '02\.01\.2024'. That is out of"):
        planned(tmp_path, "DLinear", "MSE")


def test_interactions_are_numbered_and_a_repeat_or_an_unclear_date_is_asked_about(tmp_path):
    saved(tmp_path, ratings_dat="7::10::5::30\n7::9::3::10\n2::10::4::20\n7::10::1::40\n")
    names = {"column_names": "user,item,rating,time"}
    with pytest.raises(ReproError, match=r"row 4 of ratings\.dat.*repeated_pairs"):
        planned(tmp_path, "BiasedMF", "RMSE", **names)
    raw = read(tmp_path, "BiasedMF", "RMSE", **names, repeated_pairs="last")
    assert (raw.pairs.tolist(), raw.ratings.tolist()) == ([[1, 0], [0, 1], [1, 1]], [3, 4, 1])
    assert len(read(tmp_path, "SASRec", "HR@10", **names).pairs) == 4
    saved(tmp_path, ratings_dat="user,item,date\na,x,01/02/2024\na,y,02/01/2024\n")
    with pytest.raises(ReproError, match="The day or the month may come first"):
        planned(tmp_path, "SASRec", "HR@10")


def test_a_graph_is_joined_by_its_nodes_ids(tmp_path):
    nodes = "node,size,label,split\nc,1,u,train\na,2,v,train\nb,3,,\nd,4,u,test\ne,5,v,val\n"
    raw = read(saved(tmp_path, nodes_csv=nodes, edges_csv="from,to\na,c\nc,a\nb,b\nb,d\n"), "GCN")
    assert np.argwhere(raw.adjacency.toarray()).tolist() == [[0, 1], [1, 0], [2, 3], [3, 2]]
    assert (raw.labels.tolist(), raw.public_test.tolist()) == ([0, 1, -1, 0, 1], [3])
    saved(tmp_path, edges_csv="from,to\na,c\nb,z\n")
    with pytest.raises(ReproError, match=r"row 3 of edges\.csv, to is 'z'"):
        planned(tmp_path, "GCN")


def test_images_come_from_folders_or_from_a_parquet_file(tmp_path):
    from PIL import Image

    rows = []
    for name, shade in [("train/cat", 10), ("train/dog", 200), ("test/dog", 190)]:
        Image.new("RGB", (6, 4), (shade, 0, 0)).save(content := io.BytesIO(), "png")
        (tmp_path / "folders" / name).mkdir(parents=True)
        (tmp_path / "folders" / name / "1.png").write_bytes(content.getvalue())
        rows.append({"image": {"bytes": content.getvalue()}, "label": int("dog" in name)})
    (tmp_path / "hub").mkdir()
    pd.DataFrame(rows[:2]).to_parquet(tmp_path / "hub" / "train-00000-of-00001.parquet")
    pd.DataFrame(rows[2:]).to_parquet(tmp_path / "hub" / "test-00000-of-00001.parquet")
    for place in ("folders", "hub"):
        raw = read(tmp_path / place, "k-NN", image_size=2)
        assert raw.train_inputs[:, 0, 0].tolist() == [[10, 0, 0], [200, 0, 0]]
        assert (raw.test_inputs.shape, raw.test_labels.tolist()) == ((1, 2, 2, 3), [1])


def test_a_quotation_mark_that_is_left_open_joins_no_rows(tmp_path):
    texts = [f"a plain text with the number {n}" for n in range(ROWS)]
    texts[3], texts[9] = '"it opens a quotation', 'it is 5" wide'
    rows = [f"{text}\t{label}" for text, label in zip(texts, TABLE.label, strict=True)]
    raw = read(saved(tmp_path, a_tsv="\n".join(["text\tlabel", *rows, ""])), "MNB")
    assert list(raw.texts) == texts


def test_a_benchmarks_shards_are_one_part_and_two_sets_are_not(tmp_path):
    shards = {f"test-0000{n}-of-00002_parquet": TABLE.to_parquet() for n in (0, 1)}
    saved(tmp_path, **shards, train_parquet=TABLE.to_parquet())
    raw = read(tmp_path, "gpt2", harness_task="arc_easy")
    assert {part: len(files) for part, files in raw.parts.items()} == {"train": 1, "test": 2}
    saved(tmp_path, **{"hard-test_parquet": TABLE.to_parquet()})
    with pytest.raises(ReproError, match="are both test files"):
        planned(tmp_path, "gpt2", harness_task="arc_easy")
