"""Prints SimOpt's and AlgBench's CPU seconds for a trivial trial. It runs in their environment."""

import json
import time

from algbench import Benchmark
from mrg32k3a.mrg32k3a import MRG32k3a
from simopt.base import Objective, RepResult, Solution
from simopt.models.example import ExampleProblem


class OneDraw(ExampleProblem):
    def before_replicate(self, rng_list):
        self.rng = rng_list[0]

    def replicate(self, _x):
        return RepResult(objectives=[Objective(stochastic=self.rng.random())])


def simopt(trials):
    problem = OneDraw()
    solution = Solution((1.0, 1.0), problem)
    solution.attach_rngs([MRG32k3a()])
    return per_trial(lambda: problem.simulate(solution, trials), trials)


def algbench(trials):
    def trial(number):
        return {"value": number}

    benchmark = Benchmark("algbench")
    benchmark.run(trial, -1)  # the first also describes the machine
    return per_trial(lambda: [benchmark.run(trial, number) for number in range(trials)], trials)


def per_trial(work, trials):
    start = time.process_time()
    work()
    return (time.process_time() - start) / trials


print(json.dumps({"SimOpt": min(simopt(20_000) for _ in range(3)), "AlgBench": algbench(300)}))
