"""Built-in models give what the command line gives."""

import pickle
import re
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import foldspan


def flags_of(keywords):
    pairs = [(f"--{name.replace('_', '-')}", value) for name, value in keywords.items()]
    return [word for flag, value in pairs for word in ([flag] if value is True else [flag, value])]


@pytest.mark.parametrize(
    "keywords",
    [
        {"folds": 5, "repeats": 2, "permutations": 3, "train_scores": True, "seed": 7, "metric": "mae"},
        {"folds": 5, "repeats": "auto"},
        {"bootstrap": 30, "level": 0.9, "rule": "one-se", "inner_folds": 3},
        {"holdout": 0.3, "repeats": 3, "prediction_interval": 0.8, "method": "split"},
        {"forward": 3, "gap": 2, "window": 60},
        {"leave_one_out": True, "control": "baseline"},
        {"interval": "conservative-z"},
        {"repeats": 2, "explain": True, "learning_curve": True, "resamples": 200, "memory": "1G", "threads": 3},
        {"test": "data/tecator.csv", "bootstrap": 5, "accept": "overlap"},
    ],
)
def test_the_json_is_the_command_lines(keywords, command, numbers):
    columns = {"target": "fat", "group": "sample", "ignore": "grade"}
    specs = ["snv | pls(components=1..6)", "baseline"]
    result = foldspan.evaluate(foldspan.read("data/tecator.csv", **columns), models=specs, **keywords)
    flags = [*flags_of(columns | keywords), "--model", specs[0], "--model", specs[1], "--json", "-"]
    assert numbers(result) == numbers(command("run", "data/tecator.csv", *flags))


@pytest.fixture
def mixed(meat, spectra):
    """A spectrum beside a category. Both have missing values."""
    frame = spectra.iloc[:, :40].set_axis([str(nm) for nm in [*range(850, 890, 2), *range(1000, 1040, 2)]], axis=1)
    frame["site"] = np.resize(["north", "south", None, "west", "south", "north", "west"], len(frame))
    frame.iloc[3, 5] = np.nan
    return frame


def test_a_frame_keeps_its_axis_categories_and_gaps(meat, mixed, command, numbers, tmp_path):
    mixed.assign(grade=meat.grade, sample=meat["sample"]).to_csv(tmp_path / "mixed.csv", index=False)
    spec = "savgol(deriv=1) | plsda(components=3)"
    keywords = {"repeats": 2, "accept": "extras"}
    ours = numbers(foldspan.evaluate(mixed, meat.grade, spec, groups=meat["sample"], name="mixed", **keywords))
    flags = flags_of({"target": "grade", "group": "sample", "model": spec, "json": "-", **keywords})
    theirs = numbers(command("run", tmp_path / "mixed.csv", *flags))
    assert any("from 850 to 1038, and pass 4" in notice for notice in ours["data"].pop("notices"))
    del theirs["data"]["notices"]
    assert ours == theirs


def test_a_saved_model_serves_frames_files_and_the_command_line(meat, mixed, command, tmp_path):
    keywords = {"groups": meat["sample"], "accept": "extras", "save": tmp_path / "model.json"}
    model = foldspan.fit(mixed, meat.fat, "ridge(alpha=0.01)", **keywords)
    new = mixed.iloc[:9, ::-1]
    new.to_csv(tmp_path / "new.csv", index=False)
    printed = command("predict", tmp_path / "model.json", "--new", tmp_path / "new.csv")
    expected = [float(line.split(",")[1]) for line in printed.splitlines()[1:]]
    for one in (model, foldspan.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))):
        for rows in (new, tmp_path / "new.csv", new.rename(columns={"850": 850.0})):
            assert one.predict(rows).tolist() == expected
    table = model.predict_table(new)
    assert table.flag[3] == "missing-values" and (table.low < table.high).all()
    assert list(model.predict_table(new, groups=list("aabbbcccc")).index) == list("abc")
    assert len(model.coefficients()) == 1 + 40 + 4
    with pytest.raises(foldspan.Error, match="lacks 1 feature column .* 852"):
        model.predict(new.drop(columns="852"))
    with pytest.raises(foldspan.Error, match="lacks 1 feature column .* site"):
        model.predict(new.rename(columns={"site": "place"}))
    with pytest.warns(foldspan.FoldspanWarning, match="east"):
        model.predict(new.assign(site="east"))


@pytest.mark.parametrize("labels", [[-1, 10], [False, True], ["02", "1"]])
def test_classes_keep_their_type_and_odd_rows_are_flagged(labels, meat, spectra, tmp_path):
    y = np.array(labels)[(meat.fat > 20).astype(int)]
    foldspan.fit(spectra.to_numpy(), y, "plsda(components=10)").save(tmp_path / "model.json")
    model = foldspan.load(tmp_path / "model.json")
    assert np.mean(model.predict(spectra.to_numpy()) == y) > 0.9
    with pytest.warns(foldspan.FoldspanWarning, match="unlike"):
        assert model.predict_table(np.eye(100)[:1]).flag[0] == "unlike-training"
    assert model.predict(np.full((1, 100), np.nan))[0] is None


def test_the_leader_is_saved_and_the_predictions_score_alike(meat, spectra, tmp_path):
    paths = {"save": tmp_path / "model.json", "predictions": tmp_path / "all.csv"}
    result = foldspan.evaluate(spectra, meat.fat, {"NA": "pls(components=8)", "=none": "baseline"}, repeats=2, **paths)
    assert "NA" in repr(foldspan.load(paths["save"]))
    frame = pd.read_csv(paths["predictions"], keep_default_na=False, float_precision="round_trip").replace("NA", "one")
    assert foldspan.score(frame).summary().rmse[0] == result.summary().rmse[0]
    assert result.summary().model.tolist() == ["NA", "=none"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["all.csv", "model.json"]


def test_score_and_compare_by_arithmetic():
    scored = foldspan.score({"truth": [1.5, 2.5, 3.5, 4.5], "prediction": [1.5, 2.5, 3.5, 6.5]}).summary()
    assert (scored.rmse[0], scored.mae[0]) == (1, 0.5)
    errors = pd.DataFrame({"a": np.arange(6) + 0.1, "b": np.arange(6) * 1.1 + 0.5}, index=list("uvwxyz"))
    compared = foldspan.compare(errors, lower_is_better=True).to_dict()
    assert compared["comparisons"][0]["p"] == 2 / 2**6


def test_results_compare_pickle_and_show(meat, spectra, tmp_path):
    results = [
        foldspan.evaluate(spectra[k::3], meat.fat[k::3], {"<b>": "pls", "b": "baseline"}, repeats=2, name=str(k))
        for k in range(3)
    ]
    results[0].to_json(tmp_path / "first.json")
    assert len(foldspan.compare([tmp_path / "first.json", *results[1:]]).to_dict()["across"]["data_sets"]) == 3
    assert pickle.loads(pickle.dumps(results[0])).to_dict() == results[0].to_dict()
    assert "&amp;lt;b&amp;gt;" in results[0]._repr_html_() and "<b>" not in results[0]._repr_html_()
    assert all(len(results[0].table(name)) for name in results[0].table_names)


def data_of(X, y):
    return foldspan._data.data_of(foldspan._native.Request(foldspan._native.Command.run), X, y)


@pytest.mark.parametrize("dtype", ["float32", "int8", "uint16"])
def test_a_compact_array_is_borrowed_and_gives_the_result_of_doubles(dtype, meat, spectra, numbers):
    matrix = np.ascontiguousarray(spectra.to_numpy() * 20, dtype)
    results = [
        foldspan.evaluate(X, meat.fat, ["pls", "forest(trees=3)"], repeats=1) for X in (matrix, matrix.astype(float))
    ]
    assert numbers(results[0]) == numbers(results[1])
    data = data_of(matrix, meat.fat)
    matrix[0, 0] = 1
    assert data.features[0, 0] == 1


def test_a_memory_map_is_used_in_place_and_gives_no_number_once_it_changes(meat, spectra, numbers, tmp_path):
    np.save(tmp_path / "x.npy", np.ascontiguousarray(spectra, "float32"))
    matrix = np.load(tmp_path / "x.npy", mmap_mode="r")
    results = [foldspan.evaluate(X, meat.fat, "pls", repeats=1) for X in (matrix, np.array(matrix))]
    assert numbers(results[0]) == numbers(results[1])

    def meddler(*_):
        with (tmp_path / "x.npy").open("r+b") as file:
            file.seek(1000)
            file.write(bytes(4))
        return 0.0

    with pytest.raises(foldspan.Error, match=r"x\.npy changed"):
        foldspan.evaluate(matrix, meat.fat, "pls", repeats=1, metrics={"meddler": meddler})


def test_a_frame_gets_the_checks_of_a_file(meat, spectra, tmp_path):
    frame = spectra.iloc[:, :3].assign(copy=2 * meat.fat, number=np.arange(len(meat)))
    frame.assign(fat=meat.fat).to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(foldspan.Error, match="'copy' restates"):
        foldspan.evaluate(frame, meat.fat, "baseline")
    with pytest.raises(foldspan.Error, match="'copy' restates"):
        foldspan.read(tmp_path / "t.csv", target="fat")
    assert foldspan.evaluate(frame, meat.fat, "baseline", ignore="copy").to_dict()["data"]["features"] == 3


def test_c_ordered_doubles_are_borrowed_and_other_layouts_agree(meat, spectra, numbers):
    matrix = np.ascontiguousarray(spectra.to_numpy())
    assert np.shares_memory(data_of(matrix, meat.fat).features, matrix)
    forms = [matrix, np.asfortranarray(matrix), matrix.tolist(), matrix.astype(">f8"), pd.DataFrame(matrix)]
    results = [numbers(foldspan.evaluate(form, meat.fat, "ridge(alpha=1)", repeats=1)) for form in forms]
    assert all(result == results[0] for result in results)


def test_dates_order_forward_splits(meat, spectra):
    days = pd.Series(pd.date_range("2020-01-01", periods=len(meat))[::-1])
    by_date = foldspan.evaluate(spectra, meat.fat, "baseline", time=days, forward=3, time_gap=timedelta(days=5))
    by_number = foldspan.evaluate(spectra, meat.fat, "baseline", time=-np.arange(len(meat)), forward=3, time_gap=5)
    assert by_date.summary().equals(by_number.summary())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"html": "report.html"}, "Call to_html"),
        ({"fold": 3}, "no keyword fold here. Did you mean folds?"),
        ({"folds": -1}, "folds takes a whole number"),
        ({"folds": 3, "bootstrap": 9}, "folds and bootstrap are different plans"),
        ({"models": "plsda"}, "task='classification'"),
        ({"interval": "conservative-z", "folds": 5}, "holdout=0.1"),
        ({"groups": [1, 2]}, "215 rows but there are 2 group labels"),
        ({"y": [1.5, None] + [2.5] * 213}, "y is missing in row 1"),
        ({"X": np.zeros(215)}, "X has 1 dimension"),
        ({"X": pd.DataFrame({"id": [f"s{row}" for row in range(215)]})}, "'id', which looks like an id"),
        ({"splits": [([0, 1], [215])]}, "from 0 to 214"),
        ({"predictions": "no/such/folder.csv"}, "its folder exists"),
    ],
)
def test_errors_name_keywords(change, message, meat, spectra):
    with pytest.raises((TypeError, foldspan.Error, OSError), match=re.escape(message)) as raised:
        foldspan.evaluate(**{"X": spectra, "y": meat.fat} | change)
    assert "--" not in str(raised.value) and "::" not in str(raised.value)


def test_warnings_point_at_the_caller_and_progress_reaches_the_total(meat, spectra):
    steps = []
    with pytest.warns(foldspan.FoldspanWarning, match="not a confidence") as caught:
        foldspan.evaluate(spectra, meat.fat, "baseline", interval="spread", progress=lambda *step: steps.append(step))
    assert caught[0].filename == __file__
    assert steps[-1] == (100, 100)


def test_arrays_need_neither_pandas_nor_scikit_learn():
    script = """import sys, numpy, foldspan
rows = numpy.random.default_rng(0).normal(size=(30, 4))
print(foldspan.evaluate(rows, rows.sum(1), "ridge"), foldspan.fit(rows, rows.sum(1), "pls").predict(rows))
assert not {"pandas", "sklearn"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


def test_the_manual_and_the_example_run(tmp_path):
    (tmp_path / "data").symlink_to(Path("data").resolve())
    with (tmp_path / "fields.csv").open("w") as fields:
        subprocess.run(["awk", "-v", "fields=200", "-f", "data/make_fields.awk"], stdout=fields, check=True)
    manual = "".join(page.read_text() for page in sorted(Path("docs").glob("*.md")))
    blocks = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    script = "\n".join([*blocks, Path("docs/examples/compare_families.py").read_text()])
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "failed" not in done.stderr, done.stderr
    assert "lightgbm" in done.stdout and "Mean ranks" in (tmp_path / "ranking.html").read_text()


def test_files_of_one_name_stay_different_models(tmp_path):
    paths = [tmp_path / folder / "held_out.csv" for folder in "ab"]
    for path, last in zip(paths, (3, 6), strict=True):
        path.parent.mkdir()
        path.write_text(f"truth,prediction\n1.5,1.5\n2.5,2.5\n3,{last}\n")
    models = foldspan.score(paths, name="both", task="regression").to_dict()["models"]
    assert [(model["name"], model["metrics"]["mae"]["estimate"]) for model in models] == [
        (str(paths[0]), 0),
        (str(paths[1]), 1),
    ]


def test_where_takes_a_dict():
    def read(where):
        return foldspan.read("data/tecator.csv", target="fat", group="sample", where=where)

    assert foldspan.evaluate(read({"grade": "fatty"}), models="baseline").to_dict()["data"]["rows"] == 77
    assert len(read("grade=fatty").target) == 77
    with pytest.raises(foldspan.Error, match="where"):
        read("fatty")


def test_text_that_may_be_an_id_stops_and_a_category_does_not():
    rows = np.random.default_rng(0).normal(size=(30, 2))
    frame = pd.DataFrame(rows, columns=["a", "b"]).assign(bottle=[f"b{row // 3}" for row in range(30)])

    with pytest.raises(foldspan.Error, match="'bottle' has 10 values in 30 rows"):
        foldspan.evaluate(frame, rows.sum(1), "baseline")
    result = foldspan.evaluate(frame.astype({"bottle": "category"}), rows.sum(1), "baseline")
    assert result.to_dict()["data"]["features"] == 2 + 10


FAULTS = Path(__file__).parents[1] / "inputs" / "faults"


def test_frames_and_arrays_get_the_checks_of_files():
    table = pd.read_csv(FAULTS / "replicates.csv")
    X, y = table.drop(columns="class"), table["class"]
    from_file = foldspan.evaluate(foldspan.read(FAULTS / "replicates.csv", target="class"), models="knn(k=1)")
    from_frame = foldspan.evaluate(X, y, "knn(k=1)").to_dict()
    assert from_frame["data"]["groups"] == 30
    assert from_frame["models"][0]["metrics"] == from_file.to_dict()["models"][0]["metrics"]

    array = X.drop(columns="sample").to_numpy()
    with pytest.raises(foldspan.Error, match="accept"):
        foldspan.evaluate(array, y, "knn(k=1)")
    for way in ({"groups": "none"}, {"accept": "twins"}):
        leaky = foldspan.evaluate(array, y, "knn(k=1)", **way).to_dict()
        assert leaky["models"][0]["metrics"]["accuracy"]["estimate"] == 1


def test_no_output_replaces_the_file_that_was_read(tmp_path):
    path = tmp_path / "site.csv"
    path.write_bytes((FAULTS / "site.csv").read_bytes())
    with pytest.raises(foldspan.Error, match="would replace the input"):
        foldspan.evaluate(foldspan.read(path, target="y"), models="ridge", predictions=path)
    assert path.read_bytes() == (FAULTS / "site.csv").read_bytes()


def test_a_new_category_is_infinitely_far_and_saving_rows_says_so(tmp_path):
    model = foldspan.fit(foldspan.read(FAULTS / "site.csv", target="y"), model="knn(k=3)")
    assert list(model.predict_table(pd.read_csv(FAULTS / "site_new.csv"))["distance"] > 1) == [False, False, True]
    with pytest.warns(foldspan.FoldspanWarning, match="rows of the training data"):
        model.save(tmp_path / "model.json")


def test_figures_are_the_command_line_s(tmp_path):
    data = foldspan.read("data/tecator.csv", target="fat", group="sample", ignore="grade")
    result = foldspan.evaluate(data, models="pls(components=5)", repeats=4, explain=True)
    paths = result.to_figures(tmp_path / "python", axis="Channel", signal="Absorbance")
    result.to_json(tmp_path / "result.json")
    flags = ["--figures", tmp_path / "flags", "--axis", "Channel", "--signal", "Absorbance"]
    subprocess.run([sys.executable, "-m", "foldspan", "report", tmp_path / "result.json", *flags], check=True)
    texts = [path.read_text() for path in paths]
    assert texts == [path.read_text() for path in sorted((tmp_path / "flags").iterdir())]
    assert any(">Channel<" in text and ">Absorbance<" in text for text in texts)
