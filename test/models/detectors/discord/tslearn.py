# Writes tslearn.json: the nearest window of a series to each query, by tslearn's DTW.
import json, pathlib, numpy as np
from tslearn.metrics import cdist_dtw

random = np.random.default_rng(1)
series = random.normal(size=120).cumsum().round(2)
cases = []
for window, band in [(8, 1), (12, 3), (24, 2), (31, 10)]:
    query = random.normal(size=window).cumsum().round(2)
    windows = np.lib.stride_tricks.sliding_window_view(series, window)[:, :, None].copy()
    distances = cdist_dtw(query[None, :, None], windows, global_constraint='sakoe_chiba', sakoe_chiba_radius=band)[0]
    cases.append({'query': query.tolist(), 'band': band, 'start': int(distances.argmin()), 'distance': distances.min()})
pathlib.Path(__file__).with_suffix('.json').write_text(json.dumps({'series': series.tolist(), 'cases': cases}))
