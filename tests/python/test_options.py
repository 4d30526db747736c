"""Each option of the library's table is a flag, a study key and a keyword, and means the same as all three."""

import json
import re
import subprocess
from pathlib import Path

import pytest

import foldspan
from foldspan import _native

COMMON = {"target": "y", "folds": 3, "repeats": 1, "name": "table", "accept": "restates,overlap"}
PLANS = {"bootstrap", "leave-one-out", "holdout", "forward", "splits", "test", "hold-out-by"}
MODELS = ["ridge(alpha=[0.1,30,300])", "baseline"]
# The first option of each is the one on trial; any others are what it needs.
SAMPLES = [
    {"target": "a"},
    {"targets": "a..b", "target": None},
    {"group": "batch"},
    {"time": "b", "forward": 3},
    {"features": "a"},
    {"ignore": "a"},
    {"categorical": "batch"},
    {"weights": "a"},
    {"covariates": "a"},
    {"by": "kind"},
    {"hold-out-by": "batch"},
    {"where": "kind=p"},
    {"task": "regression", "target": "batch"},
    {"positive": "p", "target": "kind"},
    {"labels": "labels.csv", "target": "z"},
    {"id": "none", "labels": "shuffled.csv", "target": "z"},
    {"test-labels": "labels.csv", "test": "table.csv", "labels": "labels.csv", "target": "z"},
    {"name": "other"},
    {"unit": "mg"},
    {"transpose": True, "file": "turned.csv"},
    {"sheet": "nowhere"},
    {"missing": "7"},
    {"not-missing": "NA", "file": "na.csv"},
    {"delimiter": ";"},
    {"decimal": ","},
    {"thousands": "."},
    {"encoding": "Windows-1252", "file": "latin.csv"},
    {"skip": 1},
    {"drop-lines": "3..5"},
    {"annotations": "2", "transpose": True, "file": "turned.csv"},
    {"files": "kind"},
    {"name-separator": "-", "group": "sample:1"},
    {"header": False},
    {"accept": "counters", "file": "counted.csv"},
    {"row-names": True, "file": "numbered.csv"},
    {"inner-folds": 2},
    {"rule": "one-se"},
    {"race": True},
    {"scan": "1"},
    {"scan-file": "sets.csv"},
    {"plugin": "absent.so"},
    {"folds": 4},
    {"repeats": 2},
    {"bootstrap": 5},
    {"leave-one-out": True},
    {"holdout": 0.3},
    {"forward": 3},
    {"gap": 2, "forward": 3},
    {"time-gap": 0.5, "forward": 3, "time": "b"},
    {"window": 8, "forward": 3},
    {"splits": "splits.csv"},
    {"test": "table.csv"},
    {"seed": 5},
    {"level": 0.8},
    {"interval": "corrected-t"},
    {"compare": "bayes"},
    {"control": "baseline"},
    {"metric": "mae"},
    {"only": "mae"},
    {"specificity": 0.8, "target": "kind"},
    {"resamples": 100, "test": "table.csv"},
    {"equivalence": 0.1, "compare": "bayes"},
    {"permutations": 2},
    {"train-scores": True},
    {"optimism": True, "bootstrap": 5},
    {"explain": True},
    {"learning-curve": True},
    {"prediction-interval": 0.7},
    {"method": "split", "prediction-interval": 0.7},
    {"predictions": "written"},
    {"save": "written"},
    {"guard-level": 2, "save": "written"},
    {"checkpoint": "written"},
    {"threads": 3},
    {"memory": "1K"},
    {"cpu-level": "none"},
]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [["sample", "batch", "kind", "a", "b", "y"]]
    rows += [
        [f"s{i // 2}-{i}", i % 8, "pqp"[i % 3], i * 7 % 11 + 0.5, i**1.5 % 9, i * 7 % 11 + i % 4 / 3] for i in range(48)
    ]
    text = "".join(",".join(map(str, row)) + "\n" for row in rows)
    Path("table.csv").write_text(text)
    Path("numbered.csv").write_text("".join(",".join(map(str, row[4:] + row[3:4])) + "\n" for row in rows))
    Path("counted.csv").write_text("".join(f"{i or 'No'},{line}\n" for i, line in enumerate(text.split())))
    Path("na.csv").write_text(text.replace(",q,", ",NA,"))
    Path("latin.csv").write_text(text.replace(",q,", ",é,"), encoding="cp1252")
    Path("turned.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in zip(*rows, strict=True)))
    labels = [f"{row[0]},{row[-1] * 2}\n" for row in rows[1:]]
    Path("labels.csv").write_text("sample,z\n" + "".join(labels))
    Path("shuffled.csv").write_text("sample,z\n" + "".join(reversed(labels)))
    Path("sets.csv").write_text("set,column\none,a\ntwo,b\n")
    roles = [f"0,{fold},{row},{'test' if row % 2 == fold else 'train'}\n" for fold in (0, 1) for row in range(48)]
    Path("splits.csv").write_text("repeat,fold,row,role\n" + "".join(roles))


def outcome_of(result):
    """What a user gets, less the remarks, which spell options each in their front end's way."""
    written = [path.rename(f"seen{len(list(Path().iterdir()))}") for path in Path().glob("written")]
    if result is None:
        return "refused"
    for own in [result, *result.get("results", [])]:
        del own["data"]["notices"], own["warnings"]
    for own in result.get("results", []):
        own.pop("run", None)
    return result | {"run": result["run"]["threads"], "written": len(written)}


def by_command(command, *words):
    try:
        return json.loads(command(*words, "--json", "-"))
    except subprocess.CalledProcessError as error:
        assert not re.search("unknown (option|key)|not expected", error.stderr)
        return None


def by_flags(command, options):
    words = [f"--model={spec}" for spec in MODELS]
    for name, value in options.items():
        switch = value is True and name not in ("header", "row-names")
        text = {True: "yes", False: "no"}[value] if isinstance(value, bool) else value
        words += [value] if name == "file" else [f"--{name}"] if switch else [f"--{name}={text}"]
    return outcome_of(by_command(command, "run", *words))


def by_study(command, options):
    lines = [f"{name} = {json.dumps(value)}" for name, value in {"model": MODELS, **options}.items()]
    at_top = [line for line in lines if line.startswith(("checkpoint", "threads", "memory", "cpu-level"))]
    Path("study.toml").write_text("\n".join([*at_top, "[[data]]", *(line for line in lines if line not in at_top)]))
    study = by_command(command, "study", "study.toml")
    return outcome_of(study and study["results"][0])


def by_keywords(options):
    reads = _native.Request(_native.Command.read).keywords
    given = {name.replace("-", "_"): value for name, value in options.items() if name != "file"}
    of_reading = {name: given.pop(name) for name in list(given) if name.replace("_", "-") in reads}
    try:
        data = foldspan.read(options["file"], **of_reading)
        return outcome_of(foldspan.evaluate(data, models=MODELS, **given).to_dict())
    except foldspan.Error:
        return outcome_of(None)


def completed(sample):
    common = {
        name: value for name, value in COMMON.items() if name not in ("folds", "repeats") or not PLANS & {*sample}
    }
    options = {"file": "table.csv", "threads": 1, **common, **sample}
    return {name: value for name, value in options.items() if value is not None}


def test_every_option_has_a_sample():
    without_result = {"dry-run", "shard"}
    assert {next(iter(sample)) for sample in SAMPLES} | without_result == set(
        _native.Request(_native.Command.run).keywords
    )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: next(iter(sample)))
def test_flag_study_key_and_keyword_agree(sample, command):
    expected = by_flags(command, completed(sample))
    has_problems = {"targets", "scan", "scan-file"} & {*sample}
    assert by_study(command, completed(sample)) == ("refused" if has_problems else expected)
    assert by_keywords(completed(sample)) == expected
    assert by_keywords(completed(dict(list(sample.items())[1:]))) != expected, "the option had no effect"


@pytest.mark.parametrize(
    "sample", [{"window": 0, "forward": 3}, {"folds": 1}, {"bootstrap": 5, "holdout": 0.2}, {"gap": 1}]
)
def test_all_three_refuse_alike(sample, command):
    options = completed(sample)
    assert by_flags(command, options) == by_study(command, options) == by_keywords(options) == "refused"
