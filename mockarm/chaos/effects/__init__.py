"""What a rule can do. A new effect is a subclass of `Effect` with a `tag`, listed here."""

from mockarm.chaos.effects.breaks import DropConnection, GoAway, ResetStream, Stall
from mockarm.chaos.effects.conflict import Conflict
from mockarm.chaos.effects.delay import Delay, SlowBody
from mockarm.chaos.effects.dependency import NotProvisioned
from mockarm.chaos.effects.error import Error
from mockarm.chaos.effects.fields import NullField, RecaseField, RemoveField, ReorderField, SetField
from mockarm.chaos.effects.gate import HoldAtGate, ReleaseGate
from mockarm.chaos.effects.headers import SetHeaders
from mockarm.chaos.effects.ids import RecaseIds
from mockarm.chaos.effects.operation import FailOperation, SlowOperation, StuckOperation
from mockarm.chaos.effects.paging import Paging
from mockarm.chaos.effects.respond import Respond
from mockarm.chaos.effects.stale import StaleRead
from mockarm.chaos.effects.throttle import Throttle
from mockarm.chaos.effects.token import ShortToken
from mockarm.chaos.effects.truncate import Truncate
from mockarm.chaos.effects.write import Write

AnyEffect = (
    (Error | Respond | SetHeaders | Throttle)
    | (Delay | SlowBody | ResetStream | GoAway | DropConnection | Stall | Truncate)
    | (RemoveField | NullField | SetField | RecaseField | ReorderField | RecaseIds | Paging | StaleRead)
    | (SlowOperation | StuckOperation | FailOperation | Conflict | NotProvisioned)
    | (Write | ShortToken | HoldAtGate | ReleaseGate)
)
