from tuiexp.api.analysis import Analysis as Analysis
from tuiexp.api.importing import import_results as import_results
from tuiexp.api.race.script import RaceResults as RaceResults
from tuiexp.api.race.script import race as race
from tuiexp.api.results import Results as Results
from tuiexp.api.results import load as load
from tuiexp.api.results import run as run
from tuiexp.api.trying import try_design as try_design
from tuiexp.errors import InputError as InputError
from tuiexp.errors import RunError as RunError

__version__: str
