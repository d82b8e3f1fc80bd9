"""Exact steps, in legs short enough to show progress, hear Ctrl-C and notice divergence."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from time import perf_counter
from typing import Any

import jax
import numpy as np

from implicit_bias.descent.cost import seconds_per_step
from implicit_bias.descent.divergence import LARGEST, DivergedError, gradient_limit
from implicit_bias.descent.draws import Draws
from implicit_bias.descent.layouts import Columns
from implicit_bias.descent.loop import Leg, first_state, walk
from implicit_bias.descent.method import is_built_in, optimizer_of, schedule_of
from implicit_bias.descent.own import at_step
from implicit_bias.descent.schedules import factors, schedule_from
from implicit_bias.problem.objective import Objective
from implicit_bias.problem.rows import TwoClass
from implicit_bias.progress import bar
from implicit_bias.spec.descent import Descent

_LEG_SECONDS = 0.1
_LEG_ENTRIES = 2**16  # Of the iterates that one leg saves, and of its draws.


@contextmanager
def _jax_settings() -> Iterator[None]:
    """Doubles and NumPy's broadcasting, whatever the caller has chosen for their own code."""
    with (
        jax.enable_x64(True),
        jax.numpy_rank_promotion("allow"),
        jax.numpy_dtype_promotion("standard"),
    ):
        yield


class Stepper:
    """A descent in progress. With an array of step sizes it holds a run for each."""

    def __init__(
        self, objective: Objective, descent: Descent, step_size: Any, w0: np.ndarray
    ) -> None:
        self.t, self._given_step = 0, step_size
        self._step_size = np.asarray(1.0 if step_size is None else step_size, dtype=float)
        self.diverged = np.zeros(self._step_size.shape, dtype=bool)
        self._optimizer, self._schedule = optimizer_of(descent), schedule_from(schedule_of(descent))
        batch_size = self._batch_size = descent.batch_size
        self._draws = Draws(objective, descent)
        self._gradient_limit = LARGEST
        if self._optimizer.heavy_ball is not None:
            rows_per_step = batch_size or objective.total_weight
            self._gradient_limit = gradient_limit(objective, w0, rows_per_step)

        runs = self._step_size.size
        self.seconds_per_step = seconds_per_step(objective, batch_size, runs)
        steps = int(_LEG_SECONDS / self.seconds_per_step)
        if batch_size or self._schedule:
            steps = min(steps, _LEG_ENTRIES // min(batch_size or 1, 4), 2**20 // (batch_size or 1))
        self._leg_steps = max(steps, 1)  # At most. The pace follows the clock, and changes no bit.
        self._pace = min(self._leg_steps, 4096)
        self._leg_stops = int(np.clip(_LEG_ENTRIES // (runs * w0.size), 2, 2048))

        self._cpu = jax.devices("cpu")[0]  # Steps this small and serial gain nothing from a GPU.
        if batch_size:
            objective = replace(objective, sample_weight=None)  # The draws apply them.
        elif isinstance(objective.rows, TwoClass):
            objective = replace(objective, rows=Columns.of(objective.rows))
        with _jax_settings(), jax.default_device(self._cpu):
            if not is_built_in(descent):
                self._optimizer = at_step(self._optimizer, float(self._step_size))
            state = first_state(self._optimizer, self._step_size, np.asarray(w0, dtype=float))
            self._state = jax.device_put(jax.device_get(state), self._cpu)  # Drops weak types.
            self._objective = jax.device_put(objective, self._cpu)

    def jump(self, t: int, w: np.ndarray, move: np.ndarray) -> None:
        """Resume a full-batch heavy ball at w(t), which the last step changed by `move`."""
        memory = jax.tree.map(lambda _: -move / self._step_size, self._state.memory)
        state = self._state._replace(w=w, lost=np.zeros_like(w), memory=memory)
        with _jax_settings():
            self.t, self._state = int(t), jax.device_put(state, self._cpu)

    def advance(self, times: np.ndarray) -> np.ndarray:
        """The iterates at these counts of steps, which must be sorted and not before `t`.

        A single run that diverges raises. One of several is marked in `diverged`.
        """
        times = np.asarray(times, dtype=np.int64)
        if (np.diff(times, prepend=self.t) < 0).any():
            raise ValueError(f"times must be sorted and at least {self.t}")
        w = np.full((len(times), *self._state.w.shape), np.nan)
        total, done = int(times.max(initial=self.t)) - self.t, 0
        with _jax_settings(), bar(total=total, unit="step", unit_scale=True) as progress:
            while done < len(times) and not self.diverged.all():
                stops = times[done : done + self._leg_stops] - self.t
                reached = int(np.searchsorted(stops, self._pace, side="right"))
                stops = np.minimum(stops[: reached + 1], self._pace)
                w[done : done + reached] = self._walk(stops)[:reached]
                done += reached
                if not progress.n:
                    progress.unpause()  # The first leg may have waited for the compiler.
                progress.update(int(stops[-1]))
        if self.diverged.ndim == 0 and self.diverged:
            raise DivergedError(self._given_step)
        return w

    def _walk(self, stops: np.ndarray) -> np.ndarray:
        steps, started = int(stops[-1]), perf_counter()
        samples = scale = None
        if self._batch_size:
            samples = np.zeros((self._leg_steps, self._batch_size), dtype=np.uint32)
            samples[:steps] = self._draws.next(steps)
        if self._schedule:
            # The length is fixed, so that a schedule in JAX compiles once. The rest repeats.
            counts = self.t + np.minimum(np.arange(self._leg_steps), max(steps - 1, 0))
            scale = factors(self._schedule, counts)
        leg = Leg(np.resize(stops, self._leg_stops), np.int64(len(stops)), samples, scale)
        self._state, saved = walk(
            self._optimizer, self._objective, self._step_size, self._state, leg
        )
        self.t += steps
        sound = np.abs(np.asarray(self._state.w)) <= LARGEST
        sound &= np.asarray(self._state.peak) <= self._gradient_limit
        self.diverged |= ~sound.reshape(*self.diverged.shape, -1).all(axis=-1)
        if steps == self._pace:
            in_time = int(steps * _LEG_SECONDS / (perf_counter() - started))
            self._pace = min(max(in_time, 1), self._leg_steps)
        return np.asarray(saved)
