"""What an engineer would write in place of `picket train` and `picket detect`: peer.py VERB KIND FILE."""
import pickle
import sys

import numpy
import pandas

WINDOW = 10


def fit_svm(rows):
    from sklearn.svm import OneClassSVM

    return OneClassSVM(nu=0.05, gamma=1 / rows.shape[1]).fit(rows)


def score_svm(svm, rows):
    return -svm.score_samples(rows)


def fit_hmm(rows):
    from hmmlearn.hmm import CategoricalHMM
    from sklearn.cluster import KMeans

    loads = KMeans(7, random_state=0).fit(rows)
    symbols = loads.labels_.reshape(-1, 1)
    starts = [CategoricalHMM(7, n_iter=50, random_state=seed, implementation="scaling").fit(symbols) for seed in range(4)]
    best = max(starts, key=lambda chain: chain.score(symbols))
    best.startprob_ = best.get_stationary_distribution()
    return loads, best


def score_hmm(model, rows):
    """Windows side by side: a tenth as many as Picket's, which slide."""
    loads, chain = model
    symbols = loads.predict(rows).reshape(-1, 1)
    scores = [-chain.score(symbols[at : at + WINDOW]) for at in range(0, len(rows), WINDOW)]
    return numpy.repeat(scores, WINDOW)[: len(rows)]


verb, kind, file = sys.argv[1:]
fit, score = {"one-class-svm": (fit_svm, score_svm), "symbolic-hmm": (fit_hmm, score_hmm)}[kind]
table = pandas.read_csv(file, index_col="time")
if verb == "train":
    mean, spread = table.mean(), table.std()
    rows = ((table - mean) / spread).to_numpy()
    model = fit(rows)
    with open(f"{kind}.pickle", "wb") as out:
        pickle.dump((mean, spread, model, score(model, rows).max()), out)
else:
    with open(f"{kind}.pickle", "rb") as saved:
        mean, spread, model, threshold = pickle.load(saved)
    scores = score(model, ((table - mean) / spread).to_numpy())
    pandas.DataFrame({"score": scores, "alarm": scores > threshold}, table.index).to_csv("peer-scores.csv")
