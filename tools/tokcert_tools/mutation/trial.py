"""Putting one mutant through the default run at `exact`, in a fork of this process."""

import gc
import inspect
import os
import resource
import signal
import sys
import time
import warnings
from collections import defaultdict
from contextlib import suppress
from types import CodeType, ModuleType

from coverage import Coverage

import tokcert_reference
from tokcert.console.errors import InputError
from tokcert.console.progress import progress
from tokcert.judging.plan import Selection, Task, plan
from tokcert.judging.results import Results
from tokcert.judging.runner import Runner
from tokcert.protocol.session import Limits, RunStopped, Session
from tokcert.suite.suite import Suite
from tokcert_generator.faults.in_process import InProcess
from tokcert_tools.mutation.mutants import Mutant
from tokcert_tools.mutation.reach import Place, Reach

KILLED, TIMED_OUT, SURVIVED, NOT_REACHED = "killed", "timed out", "survived", "not reached"

_MEMORY = 3 << 30
# On one model, a mutant has this many CPU seconds, and so many times what the original took.
_GRACE, _SLOWDOWN = 2, 5


class Trial:
    def __init__(self, suite: Suite, selection: Selection) -> None:
        self._suite, self._selection = suite, selection
        # Bulk cases would take minutes for each mutant, so the score is that of the others.
        self._tasks = {
            task.model.key: Task(task.model, batches)
            for task in plan(suite, selection)
            if (batches := [batch for batch in task.batches if not batch.group.is_bulk])
        }
        self._modules = _reference_modules()
        self._paths = {name: str(module.__file__) for name, module in self._modules.items()}
        self.sources = reference_sources()
        self._code = {name: self._compile(name, source) for name, source in self.sources.items()}
        self._passes: dict[str, int] = {}
        self.seconds: dict[str, float] = {}
        self._reach = Reach(self.sources, self._run_original())

    def models_for(self, mutant: Mutant) -> list[str]:
        """The quickest first."""
        keys = self._reach.models(mutant.module, mutant.line)
        return sorted(keys, key=self.seconds.__getitem__)

    def verdict(self, mutant: Mutant) -> str:
        keys = self.models_for(mutant)
        if not keys:
            return NOT_REACHED
        code = self._compile(mutant.module, mutant.apply(self.sources[mutant.module]))
        if (child := os.fork()) == 0:
            has_survived = False
            try:
                has_survived = self._survives(mutant, code, keys)
            finally:
                os._exit(0 if has_survived else 1)
        ending = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        return {0: SURVIVED, -signal.SIGPROF: TIMED_OUT}.get(ending, KILLED)

    def _survives(self, mutant: Mutant, code: CodeType, keys: list[str]) -> bool:
        warnings.simplefilter("ignore")
        gc.freeze()
        gc.set_threshold(200_000)
        with suppress(ValueError):  # macOS has no such limit
            resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
        signal.setitimer(signal.ITIMER_PROF, _GRACE)
        # Later modules may hold what they imported from the mutated one, so they run again too.
        names = list(self._modules)
        for name in names[names.index(mutant.module) :]:
            exec(code if name == mutant.module else self._code[name], vars(self._modules[name]))
        for key in keys:
            signal.setitimer(signal.ITIMER_PROF, _GRACE + _SLOWDOWN * self.seconds[key])
            results = self._run(self._tasks[key])
            if results.failures or _passed(results) < self._passes[key]:
                return False
        return True

    def _run_original(self) -> dict[Place, set[str]]:
        """Times each model, and gives the models on which each line runs."""
        tracer = Coverage(data_file=None, config_file=False, include=list(self._paths.values()))
        with progress("Tracing models", len(self._tasks)) as advance, tracer.collect():
            for key, task in self._tasks.items():
                tracer.switch_context(key)
                start = time.process_time()
                results = self._run(task)
                self.seconds[key] = time.process_time() - start
                self._passes[key] = _passed(results)
                if results.failures:
                    raise InputError(
                        f"The reference fails {results.failures[0].batch.slot.case} on {key} with "
                        "no mutation. `tokcert run reference --level exact` shows why."
                    )
                advance(1)
        ran = defaultdict(set)
        for name, path in self._paths.items():
            for line, keys in tracer.get_data().contexts_by_lineno(os.path.realpath(path)).items():
                ran[name, line] = set(keys) & self._tasks.keys()
        return ran

    def _run(self, task: Task) -> Results:
        """As far as the first failure."""
        limits, results = Limits(), Results()
        session = Session(InProcess, limits)
        runner = Runner(self._suite, session.start(), self._selection)
        runner.stops_at = lambda failure: True
        with suppress(RunStopped):
            runner.run_task(task, session, results)
        return results

    def _compile(self, module: str, source: str) -> CodeType:
        return compile(source, self._paths[module], "exec", dont_inherit=True)


def reference_sources() -> dict[str, str]:
    return {name: inspect.getsource(module) for name, module in _reference_modules().items()}


def _reference_modules() -> dict[str, ModuleType]:
    """Each comes after those that it imports, as `sys.modules` has them."""
    prefix = f"{tokcert_reference.__name__}."
    return {
        name.removeprefix(prefix): module
        for name, module in sys.modules.items()
        if name.startswith(prefix)
    }


def _passed(results: Results) -> int:
    return sum(counts["passed"] for counts in results.counts.values())
