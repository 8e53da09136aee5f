"""What a function has for as long as its execution environment lives."""

import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

from lull.config import checked
from lull.domain.pacing import Capacity
from lull.domain.policy import Policy
from lull.domain.reach import Reach
from lull.platform import limits
from lull.platform.keyring import Keyring
from lull.platform.telemetry import Metrics
from lull.store import repositories
from lull.store.audit import Audit
from lull.store.queues import Queues
from lull.store.repositories import Layout, Store

if TYPE_CHECKING:
    from lull.render.renderer import Renderer

T = TypeVar("T")
R = TypeVar("R")


@cache
def load_policy(profile: str) -> Policy:
    return checked.load(path) if checked.exists(path := Path(profile)) else Policy.load(profile)


@dataclass(frozen=True)
class Context:
    env: Mapping[str, str]
    policy: Policy
    reach: Reach
    layout: Layout
    audit: Audit
    queues: Queues
    metrics: Metrics
    capacity: Capacity

    @classmethod
    def from_env(cls, env: Mapping[str, str] | None = None) -> Self:
        env = dict(os.environ if env is None else env)
        policy = load_policy(env["LULL_CONFIG"])
        return cls(
            env=env,
            policy=policy,
            reach=Reach.parse(env["LULL_REACH"]),
            layout=repositories.layout(env, policy, partial(_side_by_side, _threads(env))),
            audit=Audit.named(env["LULL_AUDIT_TABLE"]),
            queues=Queues(env),
            metrics=Metrics(env["LULL_STACK"]),
            capacity=Capacity(*map(int, env.get("LULL_CAPACITY", "").split())),
        )

    def store(self) -> Store:
        return Store(self.layout)

    @cached_property
    def renderer(self) -> "Renderer":
        from lull.render.renderer import Renderer

        return Renderer(self.policy)

    @cached_property
    def app_keys(self) -> Keyring:
        return Keyring(self.env, "LULL_APP_KEY")

    def map(self, work: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """Side by side, since the work is mostly waiting. `work` must not itself call this."""
        return _side_by_side(_threads(self.env), work, items)


def _threads(env: Mapping[str, str]) -> int:
    return int(env.get("LULL_THREADS", limits.AT_ONCE))


def _side_by_side(threads: int, work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    if threads == 1 or len(items) < 2:
        return [work(item) for item in items]
    futures = [_pool(threads).submit(work, item) for item in items]
    for future in futures:
        future.exception()  # Wait for all: a thread left running would be frozen mid-call with the function.
    return [future.result() for future in futures]


@cache
def _pool(threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads)
