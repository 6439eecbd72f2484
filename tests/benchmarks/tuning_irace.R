# Tunes with irace, asking its caller for each trial: see `peer` in tuning.py.
# Arguments: the seed, the budget, the number of instances, the test, and the texts of irace's
# three files: the parameters, the forbidden configurations and the baseline. A time limit may
# follow: irace then caps trials and tunes for PAR10, and the budget is in seconds.
suppressMessages(library(irace))
given <- commandArgs(trailingOnly = TRUE)
parameters <- readParameters(text = given[5])
capping <- length(given) > 7
answers <- file("stdin", "r")
say <- function(...) {
  cat("\n@", ..., "\n")
  flush(stdout())
}
values <- function(configuration) sapply(configuration[parameters$names], as.character)
run <- function(experiment, scenario) {
  bound <- if (capping) experiment$bound else "NA"
  say(experiment$instance, experiment$seed, bound, values(experiment$configuration))
  cost <- as.numeric(readLines(answers, 1))
  if (capping) list(cost = cost, time = cost) else list(cost = cost)
}
scenario <- list(
  targetRunner = run, instances = seq_len(as.integer(given[3])), logFile = "",
  maxExperiments = as.integer(given[2]), seed = as.integer(given[1]), testType = given[4]
)
if (capping) {
  timed <- list(
    capping = TRUE, boundMax = as.numeric(given[8]), boundPar = 10, boundDigits = 3,
    maxTime = as.numeric(given[2]), maxExperiments = 0, deterministic = TRUE
  )
  scenario <- modifyList(scenario, timed)
}
as_file <- function(text) {
  writeLines(text, path <- tempfile())
  path
}
if (nzchar(given[6])) scenario$forbiddenFile <- as_file(given[6])
if (nzchar(given[7])) scenario$configurationsFile <- as_file(given[7])
say("best", values(irace(scenario = scenario, parameters = parameters)[1, ]))
