# %% include="units/table_files"

# %% [markdown]
# Each row is one step, and each column but the time is a variable. The rows must be in time order,
# forwards or backwards. Where one variable is forecast, it is `target_column`.


# %%
def load_data():
    table, parts = read_parts()
    if len({*parts}) > 1:
        raise OtherFiles("A series is one file, which `split` cuts. Join the files, in time order.")
    dates = [name for name, cells in table.items() if is_date(cells)]
    usual = "date|time|datetime|timestamp|ds|t|step"
    stamps = None
    if time := column_for(table, "time_column", usual * (len(dates) != 1), dates, needed=False):
        readings = [np.diff(each) for each in as_times(table[time])]
        disorder = [min(sum(each <= 0), sum(each >= 0)) for each in readings]
        steps = readings[np.argmin(disorder)]
        forwards = np.median(steps) >= 0
        problem = "That is out of order, or a repeat. Sort the rows, or --set time_column=none."
        refuse(np.append(False, steps <= 0 if forwards else steps >= 0), table[time], problem)
        if time in dates:  # of two readings in order, the one with the evener steps
            ordered = (e for e, d in zip(as_dates(table[time]), disorder, strict=True) if not d)
            stamps = pd.DatetimeIndex(min(ordered, key=lambda each: each.diff().abs().max()))
            stamps = stamps if forwards else stamps[::-1]
        table = table if forwards else table.iloc[::-1]
    unused = {time, *dates, *columns_named(table, "ignored_columns")}
    unused |= {n for n, cells in table.items() if cells.nunique() < 2 and not is_numeric(cells)}
    names = [name for name in table if name not in unused and not is_identifier(table[name])]
    values, measured = {}, columns_named(table, "numeric_columns")
    for name in names:
        numbers = as_numbers(table[name], f"Correct it, or --set ignored_columns={name}.")
        refuse(np.isnan(numbers), table[name], "A series may have no gaps. Fill it in.")
        if np.ptp(numbers) == 0:
            raise ValueError(
                f"{name} never changes, so it has no scale. --set ignored_columns={name}."
            )
        steady = abs(np.sign(np.diff(numbers)).sum()) == len(numbers) - 1
        if not steady or name in measured or not is_numbered_date(table[name], numbers):
            values[name] = numbers
    if not (names := [*values]):
        raise OtherFiles(f"Of {listing(table)}, no column is a variable.")
    inferred["variables"] = listing(names)
    if decisions["variables"] != "all" and given("target_column") != "last":
        target = column_for(table[names], "target_column", "target|y|ot", names)
        names.append(names.pop(names.index(target)))
    values = np.column_stack([values[each] for each in names])
    return SimpleNamespace(values=values, names=names, dates=stamps)


raw = load_data()
inferred
