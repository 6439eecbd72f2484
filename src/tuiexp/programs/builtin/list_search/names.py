"""The names of the rules and of the costs, in the order in which the kernels number them."""

RULES = ("mtf", "transpose", "count", "static")
COSTS = ("request_cost", "sampled_cost", "list_cost")
