"""Does SNV or MSC suit PLS-DA better on the Tecator spectra, and can an SVM or LightGBM beat either?"""

from lightgbm import LGBMClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import foldspan

data = foldspan.read("data/tecator.csv", target="grade", group="sample", ignore="fat")
models = {
    "snv": "snv | plsda",
    "msc": "msc | plsda",
    "svm": make_pipeline(StandardScaler(), SVC(C=1000)),
    "lightgbm": LGBMClassifier(verbose=-1),
}
print(foldspan.evaluate(data, models=models, folds=5, repeats=4))
