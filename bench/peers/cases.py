"""The work that is timed, one case a row of the table."""

from dataclasses import dataclass, field, replace
from typing import Any


@dataclass(frozen=True)
class Synthetic:
    """Spectrum-like data; with 0 classes the target is a value."""

    rows: int
    cols: int
    classes: int
    missing: int = 0  # Cells, drawn at random.


@dataclass(frozen=True)
class Real:
    """NAME.csv, or a name with its own suffix, in FOLDSPAN_DATA or the project's data folder."""

    name: str
    target: str
    classify: bool = True
    group: str = ""
    ignore: str = ""
    features: str = ""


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
    settings: dict[str, Any] = field(default_factory=dict)
    random: bool = False  # Its scores then agree with a peer's only up to sampling noise.
    steps: tuple[str, ...] = ()  # For the peers; the specs have them too.
    grid: dict[str, list[float]] = field(default_factory=dict)  # By scikit-learn's names.
    plugin: str = ""  # A file beside the program.

    def job(self) -> dict[str, Any]:
        return {"method": self.name, "steps": self.steps, "grid": self.grid, **self.settings}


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


def model(name: str, **settings: float) -> Method:
    spec = f"{name}({','.join(f'{key}={value}' for key, value in settings.items())})"
    return Method((spec,), name, ("sklearn",), settings)


def after(steps: str, method: Method, **settings: str) -> Method:
    return replace(
        method,
        specs=(f"{steps} | {method.specs[0]}",),
        peers=("sklearn",),
        settings=method.settings | settings,
        steps=tuple(steps.split(" | ")),
    )


def scaled(method: Method) -> Method:
    """Every peer can scale."""
    return replace(after("scale", method), peers=method.peers, settings=method.settings | {"scale": True})


def ridge(alpha: float) -> Method:
    return replace(model("ridge", alpha=alpha), peers=("sklearn", "onedal"))


def pls(name: str, components: int) -> Method:
    settings = {"components": components, "scale": False}
    return Method((f"{name}(components={components})",), "pls", ("sklearn", "numpy", "pls"), settings)


def tuned(method: Method, spec: str, **grid: list[float]) -> Method:
    return replace(method, specs=(spec,), peers=("sklearn",), random=True, grid=grid)


def with_steps(suffix: str, rows: int, cols: int, pca_solver: str) -> list[Case]:
    """The steps that learn, before PLS and ridge."""
    whole, one, some = (Synthetic(rows, cols, 0, missing) for missing in (0, 1, rows * cols // 100))
    size = f"{rows} x {cols}"
    pca = after("pca(components=10)", ridge(1), pca_solver=pca_solver)
    return [
        Case(f"pls-one-missing{suffix}", f"PLS, {size}, one cell missing", one, after("impute", PLS)),
        Case(f"pls-some-missing{suffix}", f"PLS, {size}, 1% missing", some, after("impute", PLS)),
        Case(f"ridge-one-missing{suffix}", f"ridge, {size}, one cell missing", one, after("impute", ridge(1))),
        Case(f"pls-msc{suffix}", f"msc, PLS, {size}", whole, after("msc", PLS)),
        Case(f"ridge-msc{suffix}", f"msc, ridge, {size}", whole, after("msc", ridge(1))),
        Case(f"ridge-pca{suffix}", f"pca, ridge, {size}", whole, pca),
        Case(f"pls-select{suffix}", f"select, PLS, {size}", whole, after("select(k=100)", PLS)),
    ]


FOREST = Method(("forest",), "forest", ("sklearn", "onedal", "ranger"), random=True)
BOOST = Method(("boost",), "boost", ("sklearn",), random=True)
PLS = pls("pls", 10)
NESTED = tuned(pls("plsda", 15), "plsda(components=1..15)", n_components=[*range(1, 16)])
TUNED_PLS = replace(NESTED, specs=("pls(components=1..15)",))
SVM = model("svm", c=1, gamma=0.05)
COSTS, GAMMAS = [0.1, 1, 10, 100, 1000], [0.0005, 0.002, 0.01, 0.05, 0.2]
TUNED_SVM = tuned(SVM, f"svm(c={COSTS},gamma={GAMMAS})", C=COSTS, gamma=GAMMAS)
ENET = Method(("enet",), "enet", ("glmnet",), random=True)
PLAIN_RIDGE = replace(model("ridge", alpha=1), specs=("plain_ridge(alpha=1)",), plugin="plain_ridge.so")
# Bare ridge's grid, for tecator's trace of about 5000.
BARE_RIDGE = Method(("ridge",), "ridgecv", ("sklearn",), {"alphas": [5e4 / 10**i for i in range(13)]}, random=True)
MIXED = ("baseline", "ridge(alpha=1)", "plsda(components=10)", "forest")

WIDE = Synthetic(400, 2000, 4)
WIDE_VALUES = Synthetic(400, 2000, 0)
TALL = Synthetic(20000, 200, 4)
TALL_VALUES = Synthetic(20000, 200, 0)
MIDDLE = Synthetic(3000, 100, 4)
OLIVE_OIL = Real("olive_oil_ftir", "origin", group="sample")
WINE = Real("wine_ftir", "variety", group="bottle")
MEAT = Real("fresh_meat_ftir", "meat", group="sample")
TECATOR = Real("tecator", "fat", classify=False, group="sample", ignore="grade")
GASTRIC = Real("../files/GastricCancer_NMR.xlsx", "Class", features="M1..M149")
SPAM = Real("spam", "type")
DIABETES = Real("diabetes", "progression", classify=False)
ONE_SPLIT = ("--holdout", "0.2", "--repeats", "1")

CASES = [
    Case("ridge-wide", "ridge, 400 x 2000", WIDE_VALUES, ridge(1)),
    Case("plsda-wide", "PLS-DA, 400 x 2000", WIDE, pls("plsda", 10)),
    Case("plsda-bootstrap", "PLS-DA, 400 x 2000, bootstrap", WIDE, pls("plsda", 10), ("--bootstrap", "1000")),
    Case("plsda-scaled", "scale, PLS-DA, 400 x 2000", WIDE, scaled(pls("plsda", 10))),
    Case("ridge-scaled", "scale, ridge, 400 x 2000", WIDE_VALUES, scaled(ridge(1))),
    *with_steps("", 400, 2000, "arpack"),
    Case(
        "pls-typical",
        "msc, savgol, tuned PLS, 400 x 2000",
        WIDE_VALUES,
        after("msc | savgol(deriv=1)", TUNED_PLS),
        folds(10, 2),
    ),
    Case(
        "plsda-typical",
        "impute, scale, tuned PLS-DA, 400 x 2000",
        Synthetic(400, 2000, 4, 8000),
        after("impute | scale", NESTED),
        folds(10, 5),
    ),
    Case("svm", "SVM, 400 x 2000", WIDE, SVM),
    Case("svm-tuned", "SVM tuned over 5 x 5, 400 x 2000", WIDE, TUNED_SVM, folds(10, 1)),
    Case("logistic", "logistic, 400 x 2000", WIDE, model("logistic", c=1)),
    Case("knn", "kNN, 400 x 2000", WIDE, model("knn", k=5)),
    Case("lda", "LDA, 400 x 2000", WIDE, model("lda", shrinkage=0.1)),
    Case("enet-wide", "tuned elastic net, 400 x 2000", WIDE_VALUES, ENET, folds(10, 1)),
    Case("enet-tall", "tuned elastic net, 20000 x 200", TALL_VALUES, ENET, folds(10, 1)),
    Case("ridge-plain-wide", "plain ridge fit, 400 x 2000", WIDE_VALUES, PLAIN_RIDGE, folds(10, 5)),
    Case("ridge-plain-tall", "plain ridge fit, 20000 x 200", TALL_VALUES, PLAIN_RIDGE, folds(10, 2)),
    Case(
        "pca-square",
        "pca, ridge, 3000 x 3000, one split",
        Synthetic(3000, 3000, 0),
        after("pca(components=5)", ridge(1), pca_solver="arpack"),
        ONE_SPLIT,
    ),
    *with_steps("-tall", 20000, 200, "covariance_eigh"),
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
    Case("ridge-bare", "tuned ridge, tecator", TECATOR, BARE_RIDGE),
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
    alone("inner-folds", "pqn, tuned ridge, 20000 x 200, three splits", TALL_VALUES, folds(3, 1), "pqn | ridge"),
]
