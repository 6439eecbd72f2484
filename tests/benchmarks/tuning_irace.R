# Tunes with irace, asking its caller for each trial: see `peer` in tuning.py.
# Arguments: the seed, the budget, the number of instances, the test, and the texts of irace's
# three files: the parameters, the forbidden configurations and the baseline.
suppressMessages(library(irace))
given <- commandArgs(trailingOnly = TRUE)
parameters <- readParameters(text = given[5])
answers <- file("stdin", "r")
say <- function(...) {
  cat("\n@", ..., "\n")
  flush(stdout())
}
values <- function(configuration) sapply(configuration[parameters$names], as.character)
run <- function(experiment, scenario) {
  say(experiment$instance, experiment$seed, values(experiment$configuration))
  list(cost = as.numeric(readLines(answers, 1)))
}
scenario <- list(
  targetRunner = run, instances = seq_len(as.integer(given[3])), logFile = "",
  maxExperiments = as.integer(given[2]), seed = as.integer(given[1]), testType = given[4]
)
as_file <- function(text) {
  writeLines(text, path <- tempfile())
  path
}
if (nzchar(given[6])) scenario$forbiddenFile <- as_file(given[6])
if (nzchar(given[7])) scenario$configurationsFile <- as_file(given[7])
say("best", values(irace(scenario = scenario, parameters = parameters)[1, ]))
