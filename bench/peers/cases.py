"""The work that is timed, one case a row of the table."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Synthetic:
    """Spectrum-like data; with 0 classes the target is a value."""

    rows: int
    cols: int
    classes: int
    missing: int = 0  # Cells, drawn at random.


@dataclass(frozen=True)
class Real:
    """NAME.csv, in FOLDSPAN_DATA or the project's data folder."""

    name: str
    target: str
    classify: bool = True
    group: str = ""
    ignore: str = ""


@dataclass(frozen=True)
class Predictions:
    """Fixed predictions of two classes."""

    rows: int


@dataclass(frozen=True)
class Method:
    """Models as foldspan spells them, and as the peers' scripts do."""

    specs: tuple[str, ...]
    name: str = ""
    peers: tuple[str, ...] = ()
    settings: dict[str, float] = field(default_factory=dict)
    random: bool = False  # Its scores then agree with a peer's only up to sampling noise.


@dataclass(frozen=True)
class Case:
    name: str
    title: str
    data: Synthetic | Real | Predictions
    method: Method
    plan: tuple[str, ...] = ("--folds", "10", "--repeats", "20")


def folds(count: int, repeats: int) -> tuple[str, ...]:
    return ("--folds", str(count), "--repeats", str(repeats))


def alone(name: str, title: str, data: Synthetic | Real | Predictions, plan: tuple[str, ...], *specs: str) -> Case:
    """A case without peers, long enough to show what a second thread gains."""
    return Case(f"threads-{name}", title, data, Method(specs), plan)


def ridge(alpha: float, scale: bool = False) -> Method:
    spec = f"{'scale | ' if scale else ''}ridge(alpha={alpha})"
    return Method((spec,), "ridge", ("sklearn", "onedal"), {"alpha": alpha, "scale": scale})


def pls(spec_name: str, components: int, scale: bool = False) -> Method:
    spec = f"{'scale | ' if scale else ''}{spec_name}(components={components})"
    return Method((spec,), "pls", ("sklearn", "numpy", "pls"), {"components": components, "scale": scale})


def after(step: str, method: Method) -> Method:
    return Method((f"{step} | {method.specs[0]}",), method.name, ("sklearn",), method.settings | {step: True})


FOREST = Method(("forest",), "forest", ("sklearn", "onedal", "ranger"), random=True)
BOOST = Method(("boost",), "boost", ("sklearn",), random=True)
NESTED = Method(("plsda(components=1..15)",), "nested", ("sklearn",), {"components": 15}, random=True)
MIXED = ("baseline", "ridge(alpha=1)", "plsda(components=10)", "forest")

WIDE = Synthetic(400, 2000, 4)
WIDE_VALUES = Synthetic(400, 2000, 0)
ONE_MISSING = Synthetic(400, 2000, 0, missing=1)
SOME_MISSING = Synthetic(400, 2000, 0, missing=8000)
TALL = Synthetic(20000, 200, 4)
TALL_VALUES = Synthetic(20000, 200, 0)
MIDDLE = Synthetic(3000, 100, 4)
OLIVE_OIL = Real("olive_oil_ftir", "origin", group="sample")
WINE = Real("wine_ftir", "variety", group="bottle")
MEAT = Real("fresh_meat_ftir", "meat", group="sample")
TECATOR = Real("tecator", "fat", classify=False, group="sample", ignore="grade")
SPAM = Real("spam", "type")
DIABETES = Real("diabetes", "progression", classify=False)
ONE_SPLIT = ("--holdout", "0.2", "--repeats", "1")

CASES = [
    Case("ridge-wide", "ridge, 400 x 2000", WIDE_VALUES, ridge(1)),
    Case("plsda-wide", "PLS-DA, 400 x 2000", WIDE, pls("plsda", 10)),
    Case("plsda-bootstrap", "PLS-DA, 400 x 2000, bootstrap", WIDE, pls("plsda", 10), ("--bootstrap", "1000")),
    Case("plsda-scaled", "scale, PLS-DA, 400 x 2000", WIDE, pls("plsda", 10, scale=True)),
    Case("ridge-scaled", "scale, ridge, 400 x 2000", WIDE_VALUES, ridge(1, scale=True)),
    Case("pls-one-missing", "PLS, 400 x 2000, one cell missing", ONE_MISSING, after("impute", pls("pls", 10))),
    Case("pls-some-missing", "PLS, 400 x 2000, 1% missing", SOME_MISSING, after("impute", pls("pls", 10))),
    Case("ridge-one-missing", "ridge, 400 x 2000, one cell missing", ONE_MISSING, after("impute", ridge(1))),
    Case("pls-msc", "msc, PLS, 400 x 2000", WIDE_VALUES, after("msc", pls("pls", 10))),
    Case("ridge-msc", "msc, ridge, 400 x 2000", WIDE_VALUES, after("msc", ridge(1))),
    Case("ridge-tall", "ridge, 20000 x 200", TALL_VALUES, ridge(1)),
    Case("plsda-tall", "PLS-DA, 20000 x 200", TALL, pls("plsda", 10)),
    Case("forest-wide", "forest, 400 x 2000", WIDE, FOREST),
    Case("forest-tall", "forest, 3000 x 100", MIDDLE, FOREST),
    Case("forest-spam", "forest, spam", SPAM, FOREST),
    Case("forest-diabetes", "forest, diabetes", DIABETES, FOREST),
    Case("nested-olive", "tuned PLS-DA, olive oil", OLIVE_OIL, NESTED),
    Case(
        "score-bootstrap",
        "bootstrap of 100,000 predictions",
        Predictions(100_000),
        Method((), "metrics", ("sklearn",)),
        ("--resamples", "2000"),
    ),
    Case("plsda-olive", "PLS-DA, olive oil", OLIVE_OIL, pls("plsda", 10)),
    Case("plsda-wine", "PLS-DA, wine", WINE, pls("plsda", 10)),
    Case("plsda-meat", "PLS-DA, meat", MEAT, pls("plsda", 10)),
    Case("pls-tecator", "PLS, tecator", TECATOR, pls("pls", 10)),
    Case("ridge-tecator", "ridge, tecator", TECATOR, ridge(0.001)),
    Case("forest-cancer", "forest, breast cancer", Real("breast_cancer", "diagnosis"), FOREST),
    Case("forest-digits", "forest, digits", Real("digits", "digit"), FOREST),
    Case("boost-diabetes", "boost, diabetes", DIABETES, BOOST),
    alone("ridge-wide", "ridge, 400 x 2000, 10-fold x 16000", WIDE_VALUES, folds(10, 16000), "ridge(alpha=1)"),
    alone("ridge-tall", "ridge, 20000 x 200, 10-fold x 50", TALL_VALUES, folds(10, 50), "ridge(alpha=1)"),
    alone("plsda-wide", "PLS-DA, 400 x 2000, 12000 replicates", WIDE, ("--bootstrap", "12000"), "plsda(components=10)"),
    alone("plsda-tall", "PLS-DA, 20000 x 200, 10-fold x 50", TALL, folds(10, 50), "plsda(components=10)"),
    alone("nested", "tuned PLS-DA, olive oil, 10-fold x 600", OLIVE_OIL, folds(10, 600), *NESTED.specs),
    alone("score", "100,000 predictions, 10000 replicates", Predictions(100_000), ("--resamples", "10000")),
    alone("mixed", "four models, 400 x 2000, 10-fold x 10", WIDE, folds(10, 10), *MIXED),
    alone("one-split", "forest of 2000 trees, 3000 x 100, one split", MIDDLE, ONE_SPLIT, "forest(trees=2000)"),
    alone("three-splits", "forest of 4000 trees, 400 x 2000, three splits", WIDE, folds(3, 1), "forest(trees=4000)"),
    alone("boost-wide", "boost of 400 trees, 400 x 2000, one split", WIDE_VALUES, ONE_SPLIT, "boost(trees=400)"),
    alone("boost-spam", "boost of 1000 trees, spam, one split", SPAM, ONE_SPLIT, "boost(trees=1000)"),
    alone("refit", "msc, tuned ridge, 20000 x 200, three splits", TALL_VALUES, folds(3, 1), "msc | ridge"),
]
