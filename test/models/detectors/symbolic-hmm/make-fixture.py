"""Writes hmmlearn.json beside this file. Needs numpy and hmmlearn."""
import json
from pathlib import Path

import numpy
from hmmlearn.hmm import CategoricalHMM

PSEUDO_COUNT = 0.02
ITERATIONS = 10
LENGTHS = [200, 1, 99]


def case(states, alphabet):
    random = numpy.random.default_rng(states)
    symbols = numpy.repeat(random.integers(alphabet, size=100), 3).reshape(-1, 1)
    prior = 1 + PSEUDO_COUNT
    model = CategoricalHMM(
        states, n_features=alphabet, transmat_prior=prior, emissionprob_prior=prior,
        n_iter=1, params="te", init_params="", implementation="scaling",
    )
    model.transmat_ = random.dirichlet(numpy.ones(states), states)
    model.emissionprob_ = random.dirichlet(numpy.ones(alphabet), states)

    def snapshot():
        model.startprob_ = numpy.ones(states) / states
        model.startprob_ = model.get_stationary_distribution()
        chain = {"transitions": model.transmat_.round(9).tolist(), "emissions": model.emissionprob_.round(9).tolist()}
        return {"chain": chain, "whole": model.score(symbols, LENGTHS), "window": model.score(symbols[:10])}

    first = last = snapshot()
    for _ in range(ITERATIONS):
        model.fit(symbols, LENGTHS)
        last = snapshot()
    digits = "".join(map(str, symbols.ravel()))
    return {"states": states, "digits": digits, "lengths": LENGTHS, "iterations": ITERATIONS, "first": first, "last": last}


Path(__file__).with_name("hmmlearn.json").write_text(json.dumps([case(3, 5), case(7, 7), case(8, 4)]) + "\n")
