# %% include="units/table_files"

# %% [markdown]
# Every other column is a feature: a number, or else a category. Ids, dates, free text and a word
# that never changes are left out, unless `numeric_columns` or `categorical_columns` names them.


# %%
BLANK = ["", "?", "na", "n/a", "#n/a", "nan", "null"]  # a category may well be called "none"
ID_WORDS = (
    "(ear)?tag|code|ref|reference|barcode|serial|accession|identifier|mrn|subject|participant"
    "|patient|respondent|sample|specimen|record"
)
COUNT_WORDS = "no|nr|num|number|#"  # of an account, but also of cells


def is_numbered_id(cells, numbers):
    """Whole numbers that do not repeat. Unless its name says so, a likely id is asked about.

    Measurements as close together as ids are would repeat by chance, and those far apart need not.
    """
    known = numbers[~np.isnan(numbers)]
    count, distinct = len(known), len(np.unique(known))
    if count < 2 or distinct <= 0.9 * count or (known % 1).any() or known.min() < 0:
        return False
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cells.name).lower()
    *before, last = re.findall(r"[^\W_]+|[#/]", name) or [""]
    last = "" if {"per", "/"} & {*before} or {"of", "in", "by"} & {*before[-1:]} else last
    repeats_by_chance = count * (count - 1) / 2 / (np.ptp(known) + 1)
    crowded = distinct == count and repeats_by_chance > 12
    one_width = distinct == count and len(f"{known.min():.0f}") == len(f"{known.max():.0f}")
    counts = re.fullmatch(COUNT_WORDS, last)
    if re.fullmatch(ID_WORDS, last) or (counts and (crowded or one_width)):
        return True
    if not is_numbered_date(cells, numbers) and (counts or crowded):
        raise Question(
            f"{cells.name} has {distinct:,} different whole numbers in {count:,} rows. If it is an"
            f" id, --set ignored_columns={cells.name}. If not, --set numeric_columns={cells.name}."
        )
    return False


def features_of(table):
    """The numbers, with NaN where one is missing, and the categories, each by a number."""
    table = table.drop(columns=columns_named(table, "ignored_columns"))
    forced, measured = (columns_named(table, f"{k}_columns") for k in ("categorical", "numeric"))
    numbers, categories, unused, questions = {}, {}, [], []
    for name, cells in table.items():
        remedy = f"Correct it, or --set categorical_columns or ignored_columns to {name}."
        if name in forced:
            categories[name] = as_names(cells)[0]
        elif name in measured:
            numbers[name] = as_numbers(cells)
        elif is_identifier(cells) or is_date(cells):
            unused.append(name)
        elif not isinstance(cells.dtype, pd.CategoricalDtype) and is_numeric(cells):
            try:
                values = as_numbers(cells, remedy)
                if is_numbered_id(cells, values) or is_numbered_date(cells, values):
                    unused.append(name)
                else:
                    numbers[name] = values
            except Question as question:
                questions.append(str(question))
        elif not 1 < len((found := as_names(cells))[1]) <= max(20, len(cells) / 2):
            unused.append(name)
        elif re.fullmatch("(remark|comment|note)s?", plain_name(name)):
            questions.append(
                f"Is {name} a feature? If so, --set categorical_columns={name}. If not,"
                f" --set ignored_columns={name}."
            )
        else:
            categories[name] = found[0]
    if questions:
        several = " One --set takes several columns, with commas between." * (len(questions) > 1)
        raise Question(" ".join(questions) + several)
    inferred.update({"numbers": listing(numbers)} if numbers else {})
    inferred.update({"categories": listing(categories)} if categories else {})
    inferred.update({"left out as ids, dates or remarks": listing(unused)} if unused else {})
    rows = range(len(table))
    return pd.DataFrame(numbers, rows, dtype=float), pd.DataFrame(categories, rows, dtype=int)


def rows_with_label(cells, parts):
    missing = lacks_label(cells)
    for part in np.unique(parts):
        if missing[parts == part].all():
            other = "label_column=NAME" if missing.all() else f"{part}_file=NAME, or none"
            raise ValueError(f"No {part} row has a {cells.name}. Name another with --set {other}.")
    if not given("unlabelled_rows"):
        remedy = "Fill it in, or leave out the rows with no target: --set unlabelled_rows=drop."
        refuse(missing, cells, remedy, Question)
    inferred.update({"unlabelled_rows": f"{missing.sum():,}, left out"} if missing.any() else {})
    return ~missing


def label_of(table, parts, find):
    """Its column, and the rows that have it. A question on it brings those on the features."""
    label = []
    try:
        label = find(table)
        return label, rows_with_label(table[label], parts)
    except Question as question:
        try:
            features_of(table.drop(columns=label))
        except Question as more:
            raise Question(f"{question} {more}") from None
        except ValueError:  # it may be about the label, and is raised again if it is not
            pass
        raise


def labelled_rows(table, parts, label, kept, labels, class_names):
    """Roles come from all rows: with gaps, a column that counts them would pass for a feature."""
    features = features_of(table.drop(columns=label, errors="ignore"))
    numbers, categories = (each[kept].reset_index(drop=True) for each in features)
    table, parts = table[kept], parts[kept]
    if not numbers.shape[1] + categories.shape[1]:
        raise OtherFiles(f"Of {listing(table)}, no column is left as a feature.")
    for name, cells in (*numbers.items(), *categories.items()):
        values = cells.nunique(dropna=False)
        if class_names and values == len(class_names) == len({*zip(cells, labels, strict=True)}):
            raise ValueError(f"{name} is {label} in other words. --set ignored_columns={name}.")
    blanks = numbers.isna()
    for name in categories:
        blanks[name] = tidy(table[name]).str.lower().isin(BLANK).to_numpy()
    inferred["rows"] = f"{len(table):,}"
    if blanks.any(axis=None):
        where = listing(blanks.columns[blanks.any()])
        inferred["rows with blanks"] = f"{blanks.any(axis=1).sum():,}, in {where}"
    return SimpleNamespace(
        blanks=blanks,
        unlabelled=int((~kept).sum()),
        numbers=numbers,
        categories=categories,
        labels=labels,
        class_names=class_names,
        public_validation=rows_of(parts, "validation"),
        public_test=rows_of(parts, "test"),
    )
