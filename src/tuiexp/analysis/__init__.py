"""From trials to answers: a table, a plot description and one sentence."""
