"""A setting is taken only from words that say what this paper's main experiment did."""

# One wording a line reads better than a wrapped one.
# ruff: noqa: E501

import pytest

from repro_nb.core.paper import Claim
from repro_nb.core.variants import VARIANTS
from repro_nb.papers.document import Block, Cell, Document, Table
from repro_nb.papers.settings import read_settings

CLAIMS = [
    Claim(method=method, dataset=dataset, metric="accuracy", value=1, own=method == "Quill", table="Table 1")
    for method in ("Quill", "Slate")
    for dataset in ("Heath", "Fern")
]  # fmt: skip
LR, WD, PER_CLASS, ASIDE = "learning_rate", "weight_decay", "labels_per_class", "a side experiment"


def stated(text, *later, tables=()):
    """`later` are pairs of a heading and a paragraph, after the section with the main table."""
    blocks = [Block(words, section=title) for title, words in (("4 Experiments", text), *later)]
    main = Table([], "Table 1", "Accuracy.", section="4 Experiments")
    found = read_settings(Document(blocks=blocks, tables=[main, *tables]), CLAIMS, [])[0]
    found = [each for each in found if each.name not in VARIANTS]
    return {(s.name, s.value, *(x for x in s.applies_to if x != "4 Experiments")) for s in found}


def cases(table):
    return pytest.mark.parametrize(("text", "expected"), table.items())


@cases({
    "Earlier authors use a learning rate of 0.01, whereas we use 0.3 for all models.": {(LR, 0.3)},
    "While prior work sets the learning rate to 0.01, we set it to 0.3.": {(LR, 0.3)},
    "Writer et al. (2017) train with a learning rate of 0.01; ours is 0.3.": {(LR, 0.3)},
    "Writer and Scribe (2017) used a learning rate of 0.01. We raise it to 0.3.": {(LR, 0.3)},
    "Previous studies train for 200 epochs with a learning rate of 0.01, but we use 0.3.": {(LR, 0.3)},
    "The original paper used a learning rate of 0.01. Our learning rate is 0.3.": {(LR, 0.3)},
    "A learning rate of 0.01 is common in the literature, but we use 0.3.": {(LR, 0.3)},
    "A learning rate of 0.01 was used by Writer et al. (2017). Here we use 0.3.": {(LR, 0.3)},
    "In [4], the learning rate is 0.01. In contrast, we use 0.3.": {(LR, 0.3)},
    "Instead of the usual learning rate of 0.01, we use 0.3.": {(LR, 0.3)},
    "We use a learning rate of 0.3, whereas earlier work uses a learning rate of 0.01.": {(LR, 0.3)},
    "We use a learning rate of 0.3 (prior work uses a dropout of 0.5).": {(LR, 0.3)},
    "We use a learning rate of 0.3, not 0.01.": {(LR, 0.3)},
    "The learning rate is not 0.01 but 0.3.": {(LR, 0.3)},
    "We raise the learning rate from the 0.01 of prior work to 0.3.": {(LR, 0.3)},
    "Most papers train for 200 epochs; we train for 50.": {("epochs", 50)},
    "We train with SGD rather than Adam, at a learning rate of 0.3 and a momentum of 0.8.": {(LR, 0.3), ("optimizer", "sgd"), ("momentum", 0.8)},
    "Writer et al. use a batch size of 64. They also use a dropout of 0.5.": set(),
    "Unlike earlier studies, which use 20 labels per class, we use 5.": {(PER_CLASS, 5)},
    "Prior work trains on 20 labels per class. We use only five.": {(PER_CLASS, 5)},
    "Rather than the 20 labels per class used in previous work, we take 5.": {(PER_CLASS, 5)},
    "We use 5 labels per class instead of the usual 20 labels per class.": {(PER_CLASS, 5)},
    "We use 5 rather than 20 labels per class.": {(PER_CLASS, 5)},
    "Whereas others split the nodes 60/20/20, we use 10/10/80.": {("split", "1:1:8")},
    "Some authors split the nodes 60/20/20. We use the public split.": {("split", "public")},
    "Some authors split the nodes 60/20/20.": {("split", "unclear")},
    "We do not use the public split.": {("split", "unclear")},
    "While the usual benchmark provides 20 labels per class, we keep just 5.": {(PER_CLASS, 5)},
    "We depart from the common choice of 20 labels per class and use 5.": {(PER_CLASS, 5)},
    "The package sets a learning rate of 0.01, which we replace by 0.3.": {(LR, 0.3)},
    "In the literature the learning rate is usually 0.01. We prefer 0.3.": {(LR, 0.3)},
    "Prior work uses a dropout of 0.5 and a batch size of 64, but we use 0.2 and 8.": {("dropout", 0.2), ("batch_size", 8)},
    "Prior work uses a batch size of 64. We set K to 8.": set(),
    "Prior work uses a batch size of 64. The number of classes is 7.": set(),
    "Prior work uses a batch size of 64, yet we reach an accuracy of 81.": set(),
    "The learning rate is 0.01, but we use 0.3 for Fern.": {(LR, 0.01), (LR, 0.3, "Fern")},
    "Following prior work, we use a learning rate of 0.01.": {(LR, 0.01)},
    "As in Writer et al. (2017), the learning rate is 0.01.": {(LR, 0.01)},
    "As is common, the learning rate is 0.01.": {(LR, 0.01)},
    "Prior work uses a learning rate of 0.01, and we do the same.": {(LR, 0.01)},
    "Prior work uses a learning rate of 0.01, which we keep.": {(LR, 0.01)},
    "Writer et al. split the nodes 60/20/20. We follow them.": {("split", "6:2:2")},
    "We follow Writer et al., who use a learning rate of 0.01.": {(LR, 0.01)},
    "Unlike prior work, we use a learning rate of 0.3.": {(LR, 0.3)},
})  # fmt: skip
def test_other_peoples_settings_count_only_if_they_are_adopted(text, expected):
    assert stated(text) == expected


@cases({
    "In a separate study we use a learning rate of 0.47.": {(LR, 0.47, ASIDE)},
    "We also ran a small pilot experiment. The learning rate was 0.47.": {(LR, 0.47, ASIDE)},
    "To illustrate the dynamics, we set the learning rate to 0.47.": {(LR, 0.47, ASIDE)},
    "For Figure 2 we set the learning rate to 0.47.": {(LR, 0.47, ASIDE)},
    "For Table 2 alone, the learning rate is 0.47.": {(LR, 0.47, "Table 2")},
    "In an ablation, dropout is 0.9. In the main experiments dropout is 0.2.": {("dropout", 0.9, ASIDE), ("dropout", 0.2)},
    "We use Adam. As a sanity check we set dropout to 0.9. The batch size is 8.": {("optimizer", "adam"), ("dropout", 0.9, ASIDE), ("batch_size", 8)},
    "We use the public split. In an additional experiment we use 2 labels per class.": {("split", "public"), (PER_CLASS, 2, ASIDE)},
    "We use the public split. With 2 labels per class, accuracy drops sharply.": {("split", "public"), (PER_CLASS, 2, ASIDE)},
    "We chose a learning rate of 0.02 in preliminary experiments.": {(LR, 0.02)},
})  # fmt: skip
def test_a_side_experiment_keeps_its_settings(text, expected):
    assert stated(text) == expected


@pytest.mark.parametrize(
    ("title", "text", "scope"),
    [
        ("5 Pruning", "We set the learning rate to 0.47.", ("5 Pruning",)),
        ("5 Pruning", "In all experiments we set the learning rate to 0.47.", ()),
        ("5 Implementation", "We set the learning rate to 0.47.", ()),
        ("4.1 Networks", "We set the learning rate to 0.47.", ()),
    ],
)
def test_a_later_section_on_its_own_topic_keeps_its_settings(title, text, scope):
    assert stated("Table 1 has the results.", (title, text)) == {(LR, 0.47, *scope)}


@pytest.mark.parametrize("text", [
    "Every variant does better than training from scratch (71.5%).",
    "Compared with plain training (80.1%), our model gains four points.",
    "Fine-tuning beats standard training (64%).",
    "Both networks fit 100% of the training set.",
    "All models reach 99.8% accuracy on the training set.",
    "The network memorises 98% of the training examples.",
    "Quill classifies 97% of the training images correctly.",
    "Accuracy is 99% for the training set and 91% for the test set.",
    "We obtain 99% on the training set and 91% on the test set.",
    "The gains from pre-training are 2.2% and 1.1%.",
    "The training and test accuracies are 99% and 91%, respectively.",
    "Each filter has a kernel size of (4 r − 3), where r is the dilation.",
    "The kernel size is 2k + 1.",
    "We set the hidden size to 4 d.",
    "The hidden size is 2 · d for a width d.",
    "We set the learning rate to 1/√t.",
    "The learning rate is 0.1 / (1 + t).",
    "Our network has L + 2 hidden layers.",
    "Our kernel is three times as fast at a sequence length of 64K.",
    "At a batch size of 512, inference is 2x faster.",
    "We measure throughput with a batch size of 256.",
    "With a batch size of 1024 the model needs 11 GB.",
    "Training diverges with a learning rate of 0.9.",
    "The search settles at a learning rate of 0.47.",
    "Without dropout, accuracy drops by a point.",
    "We train with and without weight decay.",
    "We apply no weight decay to the biases.",
    "We do not tune the weight decay.",
    "For brevity we omit the weight decay.",
])  # fmt: skip
def test_results_formulas_and_speeds_are_no_settings(text):
    assert stated(text) == set()


@cases({
    "To save memory we use a batch size of 16.": {("batch_size", 16)},
    "For faster training, the batch size is set to 512.": {("batch_size", 512)},
    "We report accuracy with 10% of the nodes for training.": {("label_rate", 0.1)},
    "All models are trained without weight decay.": {(WD, 0)},
    "We use neither dropout nor weight decay.": {(WD, 0), ("dropout", 0)},
    "We do not apply any L2 regularisation.": {(WD, 0)},
    "No weight decay is used.": {(WD, 0)},
    "Weight decay is turned off.": {(WD, 0)},
    "Dropout is not used.": {("dropout", 0)},
    "We train without dropout or weight decay.": {(WD, 0), ("dropout", 0)},
    "We use a dropout of 0.5 and no weight decay.": {(WD, 0), ("dropout", 0.5)},
    "We use a dropout of 0.5 on Heath and no dropout on Fern.": {("dropout", 0.5, "Heath"), ("dropout", 0, "Fern")},
    "We use no dropout and a weight decay of 0.001.": {(WD, 0.001), ("dropout", 0)},
    "All models use a weight decay of 5 × 10⁻⁵.": {(WD, 5e-5)},
    "The learning rate is 10⁻³.": {(LR, 0.001)},
    "We use a rather high learning rate (i.e., 0.03).": {(LR, 0.03)},
    "We use a small batch size (namely 8) and strong dropout (0.7).": {("batch_size", 8), ("dropout", 0.7)},
    "We use a high learning rate, namely 0.03.": {(LR, 0.03)},
    "We use a high learning rate (that is, 0.03).": {(LR, 0.03)},
    "We use a little weight decay (here: 1e-5).": {(WD, 1e-5)},
    "Training lasts 25 epochs.": {("epochs", 25)},
})  # fmt: skip
def test_absences_powers_and_brackets(text, expected):
    assert stated(text) == expected


@pytest.mark.parametrize("text", [
    "The learning rate is 0.04 for all datasets except on Fern, where it is 0.002.",
    "We use a learning rate of 0.04, except for Fern, for which we use 0.002.",
    "The learning rate is 0.04 everywhere apart from Fern (0.002).",
    "We set the learning rate to 0.04 on all datasets but Fern, which needs 0.002.",
    "The learning rate is 0.04, with the exception of Fern, where the learning rate is 0.002.",
    "The learning rate is 0.04 (except on Fern, where it is 0.002).",
    "Except on Fern, where we use 0.002, the learning rate is 0.04.",
    "The learning rate is 0.04; on Fern we lower it to 0.002.",
    "The learning rate is 0.04, but Fern uses 0.002.",
    "The learning rate is 0.04. For Fern it is 0.002.",
    "The learning rate is 0.04. The only exception is Fern, where we use 0.002.",
    "The learning rate is 0.04 unless the dataset is Fern, in which case it is 0.002.",
    "The learning rate is 0.04; Fern is an exception, with 0.002.",
    "The learning rate is 0.04, except 0.002 for Fern.",
])  # fmt: skip
def test_an_exception_has_its_own_value(text):
    assert stated(text) == {(LR, 0.04), (LR, 0.002, "Fern")}


@cases({
    "We use a dropout of 0.5 on all datasets except Fern.": {("dropout", 0.5, "Heath")},
    "Except for Slate, all models use a dropout of 0.5.": {("dropout", 0.5, "Quill")},
    "We train for 90 epochs with a dropout of 0.5, except on Fern, where we use 0.2.": {("epochs", 90), ("dropout", 0.5), ("dropout", 0.2, "Fern")},
    "We set the learning rate lr = 0.04 for the other datasets except lr = 0.002 for Fern, and set the dropout to 0.3.": {(LR, 0.04), (LR, 0.002, "Fern"), ("dropout", 0.3)},
    "The learning rate is 0.04, except 0.002 for Fern, and the dropout is 0.3.": {(LR, 0.04), (LR, 0.002, "Fern"), ("dropout", 0.3)},
    "The learning rate is 0.04 (except 0.002 for Fern) and the dropout is 0.3.": {(LR, 0.04), (LR, 0.002, "Fern"), ("dropout", 0.3)},
    "The dropout is 0.3, and the learning rate is 0.04 except 0.002 for Fern.": {(LR, 0.04), (LR, 0.002, "Fern"), ("dropout", 0.3)},
    "The learning rate is 0.04, except for Fern, where we use a learning rate of 0.002 and a dropout of 0.3.": {(LR, 0.04), (LR, 0.002, "Fern"), ("dropout", 0.3, "Fern")},
    "We put L2 regularization on the weights, with coefficients of 2e-3 on all datasets except 1e-4 for Fern.": {(WD, 0.002), (WD, 0.0001, "Fern")},
    "We cut the Heath series 6:2:2 into training, validation and test parts, while the other datasets are cut 7:1:2.": {("split", "6:2:2", "Heath"), ("split", "7:1:2")},
    "Heath is split 6:2:2 and the remaining datasets 7:1:2.": {("split", "6:2:2", "Heath"), ("split", "7:1:2")},
    "We split Heath 6:2:2 and the others 7:1:2.": {("split", "6:2:2", "Heath"), ("split", "7:1:2")},
    "The Heath data are divided 6:2:2. All other datasets are divided 7:1:2.": {("split", "6:2:2", "Heath"), ("split", "7:1:2")},
    "We split all series 7:1:2, except Heath, which is split 6:2:2.": {("split", "6:2:2", "Heath"), ("split", "7:1:2")},
    "The split is 6:2:2 for Heath and 7:1:2 for the rest.": {("split", "6:2:2", "Heath"), ("split", "7:1:2")},
    "Heath uses a 6:2:2 split, whereas Fern uses a 7:1:2 split.": {("split", "6:2:2", "Heath"), ("split", "7:1:2", "Fern")},
})  # fmt: skip
def test_a_rule_leaves_out_its_exceptions(text, expected):
    assert stated(text) == expected


@pytest.mark.parametrize("text", [
    "We pre-train Quill for 15 epochs. After that all of Quill is tuned for 70 epochs.",
    "We pre-train for 15 epochs and then fine-tune for 70 epochs.",
    "First the head is trained for 15 epochs. Then we train everything for 70 epochs.",
    "We train the head for 15 epochs, followed by 70 epochs of full training.",
])  # fmt: skip
def test_the_last_stage_gives_the_setting(text):
    assert stated(text) == {("epochs", 15, "stage 1"), ("epochs", 70)}


@pytest.mark.parametrize("text", [
    "We train for at most 80 epochs and halt once the validation loss has stalled for 15 epochs.",
    "Training ends when the validation score stays flat for 15 epochs, and lasts at most 80 epochs.",
    "We train for up to 80 epochs, stopping after 15 epochs without progress.",
    "We train for 80 epochs or until the validation loss plateaus for 15 epochs.",
    "We stop after 15 stagnant epochs, and train for no more than 80 epochs.",
    "We train for 80 epochs, and training is cut short if 15 epochs bring no improvement.",
    "We wait 15 epochs for a better score before we stop, and train for 80 epochs at most.",
])  # fmt: skip
def test_patience_is_no_number_of_epochs(text):
    counts = {each for each in stated(text) if each[0] in ("epochs", "patience")}
    assert counts == {("epochs", 80), ("patience", 15)}


@pytest.mark.parametrize("remark", ["Both fit 100% of the training set.", "All reach 99% training accuracy."])  # fmt: skip
def test_a_score_in_a_caption_is_no_split(remark):
    blocks = [Block(f"Table 1: Accuracy. {remark}", kind="caption", section="4 Experiments")]
    assert read_settings(Document(blocks=blocks), CLAIMS, [])[0] == []


@pytest.mark.parametrize("text", [
    "The series is split into 12, 4 and 4 months for training, validation and testing.",
    "The train/val/test parts span 12/4/4 months.",
    "We train on the first 12 months, validate on the next 4 months and test on the last 4 months.",
    "We use twelve months for training, four for validation and four for testing.",
    "We use one year for training, four months for validation and four months for testing.",
    "We keep 4 months for testing, 4 months for validation and 12 months for training.",
    "We use a 12-4-4 month split.",
    "We evaluate on it, using 12 months for training, 4 for validation and 4 for testing.",
    "Models are tested after a split into 12/4/4 months of training, validation and test data.",
    "We train once, keeping 4 months for testing, 4 for validation and 12 months for training.",
    "We test on 4 months, validate on 4 months and train on 12 months, with no further testing.",
    "Training, validation and test sets span 12, 4 and 4 consecutive months.",
    "There are 12 training months, 4 validation months and 4 test months.",
    "I train on twelve months, validate on the next four and test on the four after that.",
    "We take 12 months of training data, then 4 of validation data, then 4 of test data.",
])  # fmt: skip
def test_months_are_no_ratio(text):
    assert stated(text) == {("split", "months 12:4:4")}


@cases({
    "We train on a random 80% of every listener's plays and test on the remaining 20%.": {("split", "8:2")},
    "Four fifths of the data, picked at random, make up the training set, and the last fifth the test set.": {("split", "8:2")},
    "We hold out 20% of each user's items at random as test data and train on the other 80%.": {("split", "8:2")},
    "The model learns from 85% of the links, is tuned on another 5% and is tested on the final 10%.": {("split", "85:5:10")},
    "A random 10% of edges form the test set and 5% the validation set, leaving 85% to train on.": {("split", "85:5:10")},
    "A quarter of the ratings is kept for evaluation, and models are fitted to the rest.": {("split", "75:25")},
    "Training takes 80% of the time, and testing takes 20% of the time.": set(),
    "Training accuracy is 60% and test accuracy is 40%.": set(),
})  # fmt: skip
def test_shares_that_add_up_are_a_split_in_any_words(text, expected):
    assert stated(text) == expected


@cases({
    "Accuracy is estimated by cross-validation with ten folds.": {("folds", 10)},
    "The corpus was divided into five equal folds.": {("folds", 5)},
    "The L2 penalty on the weights is switched off for every model.": {("weight_decay", 0)},
    "We hold out 10% of the training set for validation.": {("validation_share", 0.1)},
    "We use 15% training data as the validation set.": {("validation_share", 0.15)},
    "We take 20 nodes from every class for training, and 300 and 900 nodes for validation and test.": {(PER_CLASS, 20), ("validation_size", 300), ("test_size", 900)},
    "The look-back is 96 and the horizon is 12 for Heath and 24 for Fern.": {("lookback", 96)},
})  # fmt: skip
def test_a_size_belongs_to_its_own_part(text, expected):
    assert stated(text) == expected


def test_each_group_of_datasets_keeps_the_split_of_its_paragraph():
    other = ("4 Experiments", "Web pages make up Fern. We split the nodes 20/20/60.")
    found = stated("Papers make up Heath. We use the public split.", other)
    assert found == {("split", "public", "Heath"), ("split", "2:2:6", "Fern")}


def test_a_table_may_name_settings_as_code_does():
    rows = [
        ("Parameter", "Value"),
        ("n_layers", "18"),
        ("num_heads", "12"),
        ("context_len", "2048"),
    ]
    cells = [Cell(text, r, c) for r, row in enumerate(rows) for c, text in enumerate(row)]
    found = stated("", tables=[Table(cells, "Table 2", "Architecture.")])
    assert found == {("layers", 18), ("heads", 12), ("context_length", 2048)}


@cases({
    "We use filter widths of 2, 3 and 4 with 50 feature maps each and a dropout of 0.1.": {("widths", "2,3,4"), ("channels", 50), ("dropout", 0.1)},
    "We search over filter widths of 2, 3 and 4 for the filters.": set(),
    "The word vectors have a dimensionality of 200.": {("embedding_size", 200)},
    "We use layer sizes of 90 and 30 for the convolution and the dense layer, a dropout of 0.1 and a batch size of 8.": {("hidden_size", 90), ("embedding_size", 30), ("dropout", 0.1), ("batch_size", 8)},
    "We predict with a moving average of the weights with decay 0.99.": {("weight_averaging", 0.99)},
    "We use 4 basis matrices, left normalisation and a dropout of 0.1.": {("bases", 4), ("normalization", "left"), ("dropout", 0.1)},
    "We train a linear SVM with C = 0.5.": {("cost", 0.5)},
    "Counts get a smoothing parameter γ. We use γ = 2.": {("smoothing", 2)},
    "Here μ ∈ [0, 1] is the interpolation weight. We set μ = 0.4.": {("interpolation", 0.4)},
})  # fmt: skip
def test_settings_of_text_and_rating_models(text, expected):
    assert stated(text) == expected


def test_an_initialisation_may_be_given_by_citing_it():
    entry = "[1] X. Glorot and Y. Bengio. A study of how networks start. In Proceedings, 2010."
    found = stated("We initialise all weights as in [1].", ("References", entry))
    assert found == {("initialization", "glorot")}


def numbers(text):
    return {each for each in stated(text) if not isinstance(each[1], str | bool)}


@cases({
    "Quill has three layers and is trained for two hundred epochs.": {("layers", 3), ("epochs", 200)},
    "We allow a hundred and fifty epochs, giving up when twelve in a row bring no improvement.": {("epochs", 150), ("patience", 12)},
    "Training lasts a thousand epochs.": {("epochs", 1000)},
    "Our network has one hundred and twenty-eight hidden units.": {("hidden_size", 128)},
    "We use forty-eight layers.": {("layers", 48)},
})  # fmt: skip
def test_numbers_in_words_are_read_whole(text, expected):
    assert numbers(text) == expected


@cases({
    "A run is abandoned if 30 epochs go by without a better validation score, and none may exceed 400 epochs.": {("epochs", 400), ("patience", 30)},
    "Training ends after 300 epochs or after 25 epochs without progress, whichever comes first.": {("epochs", 300), ("patience", 25)},
    "The budget is 500 epochs, but a run stops as soon as its best validation loss is 40 epochs old.": {("epochs", 500), ("patience", 40)},
    "The learning rate is halved when the loss plateaus for 5 epochs. Training runs for 100 epochs.": {("epochs", 100)},
    "We stop 20 epochs after the last improvement, or at epoch 500 at the latest.": {("epochs", 500), ("patience", 20)},
    "Runs are stopped when the dev score has been stuck for 7 epochs, and in any case after 70 epochs.": {("epochs", 70), ("patience", 7)},
    "Networks are optimised for no more than 200 epochs, stopping sooner if validation F1 is flat for ten.": {("epochs", 200), ("patience", 10)},
    "The encoder stays frozen during the first 5 of the 50 training epochs.": {("epochs", 50)},
    "We evaluate every 5 epochs and train for 150 epochs.": {("epochs", 150)},
    "A 300-epoch schedule is adopted, of which 20 epochs are warm-up.": {("epochs", 300)},
    "The encoder is frozen for the first 3 epochs. The whole network is then trained for 45 epochs.": {("epochs", 45)},
    "- Epochs: 120. Early stopping: 10 epochs": {("epochs", 120), ("patience", 10)},
})  # fmt: skip
def test_a_count_of_epochs_is_read_by_its_clause(text, expected):
    assert numbers(text) == expected


@cases({
    "The learning rate is deliberately small — 0.0004 — and is halved every 6 epochs. We train for 36 epochs altogether.": {(LR, 0.0004), ("epochs", 36)},
    "- Layers: 24": {("layers", 24)},
    "We apply heavy dropout, 0.6 to be exact, before the classifier.": {("dropout", 0.6)},
    "The dropout rate, chosen on the validation set, is 0.3.": {("dropout", 0.3)},
    "For the learning rate we settled on 0.02.": {(LR, 0.02)},
    "Labels are available for just 5% of the nodes.": {("label_rate", 0.05)},
    "The kernel size is 2d + 1, where d is the depth.": set(),
    "The hidden size is 4 × d, with d the input dimension.": set(),
    "The kernel size is (2^j − 1) in block j.": set(),
})  # fmt: skip
def test_a_value_may_stand_apart_from_its_name(text, expected):
    assert numbers(text) == expected


@cases({
    "The learning rate, 0.01 in the original papers, is raised to 0.05 for all models here.": {(LR, 0.05)},
    "We increase the batch size from the default 32 to 256.": {("batch_size", 256)},
    "GPT-3 was trained with a batch size of 512. We use a batch size of 8.": {("batch_size", 8)},
    "We train with a context length of 2048. Nothing in the design prevents a context length of 1M.": {("context_length", 2048)},
    "Large language models typically use a batch size of 4096. Quill uses a batch size of 32.": {("batch_size", 32)},
    "An initial attempt with a learning rate of 1.0 was abandoned. The learning rate is 0.05.": {(LR, 0.05)},
})  # fmt: skip
def test_a_figure_beside_our_own_is_left_out(text, expected):
    assert numbers(text) == expected


@cases({
    "On all graphs but Fern the network has 2 layers; on Fern it has 6 layers.": {("layers", 2), ("layers", 6, "Fern")},
    "Apart from Fern, which needs a weight decay of 0.01, every graph is trained with a weight decay of 0.0005.": {(WD, 0.0005), (WD, 0.01, "Fern")},
    "Fern aside, we train for 40 epochs; Fern takes 90.": {("epochs", 40), ("epochs", 90, "Fern")},
    "With the exception of Fern, trained for 20 epochs, all datasets are trained for 100 epochs.": {("epochs", 100), ("epochs", 20, "Fern")},
    "Batch size is 128 (Fern: 32).": {("batch_size", 128), ("batch_size", 32, "Fern")},
    "We set the dropout to 0.4, except that Fern uses 0.7.": {("dropout", 0.4), ("dropout", 0.7, "Fern")},
    "All models use 2 layers, although Fern requires 4.": {("layers", 2), ("layers", 4, "Fern")},
})  # fmt: skip
def test_an_exception_may_open_or_close_the_sentence(text, expected):
    assert numbers(text) == expected
