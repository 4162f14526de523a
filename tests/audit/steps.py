"""Steps that leak and their honest twins, written as people write them. Each table's response is `y`.

A leak takes a table and returns it changed. A twin returns one table, or a training and a test side.
"""

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.model_selection import KFold, train_test_split
from sklearn.preprocessing import TargetEncoder

GAPS = 0.15
SEED = 0  # A measurement may set another.


def as_float32(data):
    return data.astype(dict.fromkeys(data.select_dtypes("float64"), "float32"))


def sides_of(data):
    return train_test_split(data, random_state=SEED)


# Encoders take the table to learn from, and return what encodes a table's column `category`.


def by_groupby(data):
    means = data.groupby("category")["y"].mean()
    return lambda side: side["category"].map(means).astype(float).fillna(data["y"].mean())


def by_smoothed_groupby(data):
    totals = data.groupby("category")["y"].agg(["sum", "count"])
    means = (totals["sum"] + 10 * data["y"].mean()) / (totals["count"] + 10)
    return lambda side: side["category"].map(means).astype(float).fillna(data["y"].mean())


def scikit_encoder(data):
    return TargetEncoder(target_type="binary" if data["y"].nunique() == 2 else "continuous")


def by_scikit_learn(data):
    encoder = scikit_encoder(data).fit(data[["category"]], data["y"])
    return lambda side: encoder.transform(side[["category"]])[:, 0]


def by_category_encoders(data, **settings):
    import category_encoders

    encoder = category_encoders.TargetEncoder(cols=["category"], **settings).fit(data[["category"]], data["y"])
    return lambda side: encoder.transform(side[["category"]])["category"]


ENCODERS = {
    "groupby": by_groupby,
    "smoothed groupby": by_smoothed_groupby,
    "scikit-learn": by_scikit_learn,
    "category_encoders": by_category_encoders,
    "category_encoders, other settings": lambda data: by_category_encoders(data, min_samples_leaf=5, smoothing=4.0),
}


def encoded_on_all_rows(data, encoder):
    return data.assign(category=encoder(data)(data))


def encoded_on_training(data, encoder):
    train, test = sides_of(data)
    encode = encoder(train)
    return train.assign(category=encode(train)), test.assign(category=encode(test))


def encoded_out_of_fold(data, encoder):
    values = np.empty(len(data))
    for others, fold in KFold(5, shuffle=True, random_state=SEED).split(data):
        values[fold] = encoder(data.iloc[others])(data.iloc[fold])
    return data.assign(category=values)


# The gaps are made in the column `measure`.


def with_gaps(data):
    return data.assign(measure=data["measure"].mask(np.random.default_rng(SEED).random(len(data)) < GAPS))


def filled_by_class(data, statistic):
    data = with_gaps(data)
    return data.assign(measure=data["measure"].fillna(data.groupby("y")["measure"].transform(statistic)))


def filled_over_all_rows(data, statistic):
    data = with_gaps(data)
    return data.assign(measure=SimpleImputer(strategy=statistic).fit_transform(data[["measure"]])[:, 0])


def filled_from_training(data, statistic):
    """Even by class on the training side, so long as the test's classes play no part."""
    train, test = sides_of(with_gaps(data))
    by_class = train.groupby("y")["measure"].transform(statistic)
    overall = train["measure"].agg(statistic)
    return train.assign(measure=train["measure"].fillna(by_class)), test.fillna({"measure": overall})


def oversampled(data, sampler="SMOTE", **settings):
    from imblearn import over_sampling

    sampler = getattr(over_sampling, sampler)(random_state=SEED, **settings)
    X, y = sampler.fit_resample(data.drop(columns="y"), data["y"])
    return X.assign(y=y)


def oversampled_on_training(data):
    train, test = train_test_split(data, random_state=SEED, stratify=data["y"])
    return oversampled(train, k_neighbors=3), test


def interpolated(data):
    """A fifth of the rows of every predictor are lost, and drawn in again along the table's order."""
    lost = np.random.default_rng(SEED).random(len(data)) < 0.2
    predictors = data.drop(columns="y").astype(float)
    predictors[lost] = np.nan
    return predictors.interpolate(limit_direction="both").assign(y=data["y"])


WINDOWS = {
    "not shifted": lambda y: y.rolling(7).mean(),
    "centred": lambda y: y.rolling(5, center=True).mean(),
    "min_periods=1": lambda y: y.rolling(3, min_periods=1).mean(),
    "exponential": lambda y: y.ewm(span=5, adjust=False).mean(),
}


def with_window(data, window, shift=0):
    return data.assign(window=window(data["y"].shift(shift))).dropna(subset="window")


def with_window_by_series(data, window, shift=0):
    """The table is taken for a panel of series of 20 rows, and sorted by date as an export would be."""
    place = np.arange(len(data))
    dates = pd.Timestamp("2020") + pd.to_timedelta(place % 20, "D")
    data = data.assign(series=[f"s{n}" for n in place // 20], date=dates)
    data["window"] = data.groupby("series")["y"].transform(lambda y: window(y.shift(shift)))
    return data.dropna(subset="window").sort_values("date", kind="stable")


def with_noisy_copies(data):
    """Half of the rows again, with a noise of a hundredth of each measure's spread."""
    copies = data.sample(frac=0.5, random_state=SEED)
    for name, column in copies.drop(columns="y").select_dtypes("number").items():
        if column.nunique() >= 10:
            copies[name] = column + np.random.default_rng(len(name)).normal(0, column.std() / 100, len(column))
    return pd.concat([data, copies], ignore_index=True)


def transformed(data, transformer, learn_from=None):
    learn_from = data if learn_from is None else learn_from
    values = transformer.fit(learn_from.drop(columns="y")).transform(data.drop(columns="y"))
    return pd.DataFrame(values, index=data.index).add_prefix("v").assign(y=data["y"])


def transformed_on_training(data, transformer):
    train, test = sides_of(data)
    return transformed(train, transformer), transformed(test, transformer, learn_from=train)
