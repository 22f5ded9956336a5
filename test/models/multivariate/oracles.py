"""Writes oracles.json: python oracles.py > oracles.json, then format it with Biome."""
import json

import numpy as np
import statsmodels.api as sm
from sklearn.svm import OneClassSVM

random = np.random.default_rng(1)
points = (random.normal(size=(80, 1)) * [1, 0.8, -0.6] + 0.2 * random.normal(size=(80, 3))).round(3)
probes = np.array([[0, 0, 0], [1, 0.8, -0.6], [1, -1, 0], [4, 3, 2]])

covariance = np.cov(points.T)
variances, axes = np.linalg.eigh(covariance)
along = probes @ axes
leading = np.linalg.eigh(np.cov(points[-24:].T))[1][:, -1]

x, y = points[:, 0], points[:, 1] + 3 * (np.arange(80) % 10 == 0)
huber = sm.RLM(y, sm.add_constant(x), M=sm.robust.norms.HuberT()).fit()
tukey = sm.RLM(y, sm.add_constant(x), M=sm.robust.norms.TukeyBiweight()).fit(start_params=huber.params)

svm = OneClassSVM(nu=0.11, gamma=0.4, tol=1e-7).fit(points)

print(json.dumps({
    "points": points.tolist(),
    "probes": probes.tolist(),
    "t2": (along[:, -1] ** 2 / variances[-1]).tolist(),
    "q": (along[:, :-1] ** 2).sum(axis=1).tolist(),
    "firstGivenOthers": (probes[:, 1:] @ np.linalg.solve(covariance[1:, 1:], covariance[1:, 0])).tolist(),
    "leadingOfLast24": (leading * np.sign(leading[0])).tolist(),
    "line": {"intercept": tukey.params[0], "slope": tukey.params[1], "scale": tukey.scale},
    "svm": {"rho": svm.offset_[0], "sums": svm.score_samples(probes).tolist()},
}))
