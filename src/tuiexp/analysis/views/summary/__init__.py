"""The summary view: each point's mean, quantiles and shape."""

from dataclasses import replace

from tuiexp.analysis.declaration import ALONG, ALPHA, COMMON, FACTOR, View, ViewOption

_STATISTIC = ViewOption(
    "statistic",
    "text",
    "What to estimate: mean, median, a percentile such as p99, mode, variance, sd, skewness or "
    "kurtosis.",
    "mean",
)
_RESAMPLING = ViewOption(
    "resampling", "choice", "Get the interval by resampling.", choices=("bootstrap", "jackknife")
)
_ALONG = replace(ALONG, default=lambda selection: selection.along(*selection.pool()))
VIEW = View(
    "summary",
    "Means, medians and their intervals.",
    (*COMMON, FACTOR, _ALONG, ALPHA, _STATISTIC, _RESAMPLING),
)
