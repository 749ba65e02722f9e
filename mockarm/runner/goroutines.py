"""Reading a provider's Go stack traces: who waits for which lock in a dump, and where a panic began."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

PROVIDER = "terraform-provider-"
_LOG_PREFIX = re.compile(r"^\S+(?: \S+)? \[[A-Z]+\] +(?:plugin|provider)\.[^\s:]+(?:: ?|$)", re.MULTILINE)
_HEADING = re.compile(r"^goroutine \d+ (?:\S+ ){0,3}\[([^\],]*).*\]:$", re.MULTILINE)
_FRAME = re.compile(r"^(\S+)\(([^()\n]*)\)\n\s+(\S.*):(\d+)(?: .*)?$", re.MULTILINE)
_LOCK_EVENT = re.compile(r'\b(Locking|Locked) "([^"\n]+)"')
_PANIC = re.compile(r"^(?:panic|fatal error): .*", re.MULTILINE)
_REGISTERS = re.compile(r"(?:^|: )(?:rip|pc) +0x", re.MULTILINE)
_SLEEPS = ("time.Sleep", "WaitForState", "DelayForBackoff", "DelayWithRetryAfter", "PollUntilDone")


class Frame(NamedTuple):
    function: str
    arguments: str
    file: str
    line: str

    @property
    def is_providers_own(self) -> bool:
        return PROVIDER in self.function and "/vendor/" not in self.function and "/locks." not in self.function

    def __str__(self) -> str:
        return f"{self.file.rpartition('/')[2]}:{self.line} in {self.function.rpartition('/')[2].partition('.')[2]}"


@dataclass(frozen=True)
class Goroutine:
    state: str
    frames: Sequence[Frame]
    """Innermost first."""

    @property
    def site(self) -> Frame | None:
        """The innermost line of the provider's own code."""
        return next((frame for frame in self.frames if frame.is_providers_own), None)

    @property
    def mutex(self) -> str | None:
        """The address of the one that it waits for."""
        waits = (frame for frame in self.frames if "runtime_Semacquire" in frame.function and "Mutex" in frame.function)
        return next((frame.arguments.partition(",")[0].rstrip("?") for frame in waits), None)

    @property
    def key_length(self) -> int | None:
        """The length of the lock's name. A trace shows no text, only the pointer and length of each."""
        for frame in self.frames:
            if frame.function.lower().endswith("mutexkv).lock") and (last := re.search(r"(0x\w+)}?$", frame.arguments)):
                return int(last[1], 16)
        return None

    @property
    def is_asleep(self) -> bool:
        return bool(self.site) and any(sleep in frame.function for frame in self.frames for sleep in _SLEEPS)


class Panic(NamedTuple):
    message: str
    top: Frame
    """The innermost frame outside Go's runtime, which may be a library's."""
    site: Frame | None


def goroutines(text: str) -> list[Goroutine]:
    """From a bare trace, or from one that Terraform has written into its log."""
    _, *parts = _HEADING.split(_bare(text))
    return [
        Goroutine(state, [Frame(*found) for found in _FRAME.findall(trace.partition("\n\n")[0])])
        for state, trace in zip(parts[::2], parts[1::2], strict=True)
    ]


def finished_dumps(log: str) -> int:
    """Go ends a dump with the registers."""
    return len(_REGISTERS.findall(log))


def find_panic(output: str) -> Panic | None:
    text = _bare(output)
    for message in _PANIC.finditer(text):
        for goroutine in goroutines(text[message.end() :])[:1]:
            if top := next((f for f in goroutine.frames if not re.match(r"runtime\.|panic$", f.function)), None):
                return Panic(message[0], top, goroutine.site)
    return None


def lock_lines(dump: Sequence[Goroutine], log: str) -> Iterator[str]:
    """For each lock that is waited for, its name and the source lines at which goroutines wait."""
    queues: dict[str, list[Goroutine]] = defaultdict(list)
    for goroutine in dump:
        if goroutine.mutex and goroutine.site:
            queues[goroutine.mutex].append(goroutine)
    wanted = _wanted_locks(log)
    for name, queue in sorted(((_name(queue, wanted), queue) for queue in queues.values()), key=lambda pair: pair[0]):
        yield f"{name} is held, and awaited by"
        for site, count in Counter(str(goroutine.site) for goroutine in queue).most_common():
            yield f"  {count} at {site}"


def _wanted_locks(log: str) -> Counter[str]:
    """The provider logs each name before and after it takes that lock: the difference is how many still wait."""
    waiting: Counter[str] = Counter()
    for event, name in _LOCK_EVENT.findall(log):
        waiting[name] += 1 if event == "Locking" else -1
    return +waiting


def _name(queue: Sequence[Goroutine], wanted: Counter[str]) -> str:
    """The dump has addresses and the log has names: they are paired by the name's length and the queue's."""
    fitting = [name for name in wanted if queue[0].key_length in (None, len(name.encode()))]
    exact = [name for name in fitting if wanted[name] == len(queue)]
    return f"the lock {' or '.join(exact or fitting)}" if fitting else f"the mutex at {queue[0].mutex}"


def _bare(text: str) -> str:
    return _LOG_PREFIX.sub("", text.replace("\r\n", "\n"))
