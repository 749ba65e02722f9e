import pytest

from mockarm.runner import goroutines

OWN = "github.com/hashicorp/terraform-provider-azurerm/internal"
PREFIXES = [
    "",
    "2027-01-02T07:05:15.557Z [DEBUG] plugin.terraform-provider-azurerm_v1.35.0: ",
    "2027-01-02T07:05:16.274Z [DEBUG] provider.terraform-provider-azurerm_v2.65.0: ",
]
PANIC = f"""
panic: runtime error: index out of range [1] with length 1

goroutine 52 [running]:
panic({{0x1, 0x2}})
\t/go/src/runtime/panic.go:785 +0x132
example.test/helpers/auth.ParseClaims({{0xc000, 0x6}})
\t/build/vendor/example.test/helpers/auth/claims.go:35 +0x1a5
{OWN}/clients.(*Account).Load(0xc001)
\t/build/internal/clients/auth.go:29 +0x6b
"""


def waiter(mutex, key_length, function, line):
    return f"""
goroutine 9 gp=0xc0001 m=nil [sync.Mutex.Lock, 2 minutes]:
sync.runtime_SemacquireMutex({mutex}, 0x0, 0x1)
\t/go/src/runtime/sema.go:71 +0x47
{OWN}/locks.(*mutexKV).Lock(0xc0005, {{0xc0011, {key_length}}})
\t/build/internal/locks/mutexkv.go:20 +0x14a
{OWN}/locks.ByName(...)
\t/build/internal/locks/lock.go:13
{OWN}/services/network.{function}(0xc0012, 0x0)
\t/build/internal/services/network/{function}.go:{line} +0x552
"""


def logged(text, prefix):
    return "".join(f"{prefix}{line}\n" for line in text.splitlines())


@pytest.mark.parametrize("prefix", PREFIXES)
@pytest.mark.parametrize("lengths", [("0x8", "0xa"), ("0x0?", "0x0?")])
def test_a_dump_shows_who_waits_for_which_lock(prefix, lengths):
    taken = [f'{event} "{name}"' for name in ("vnet.hub", "subnet.app", "nsg.free") for event in ("Locking", "Locked")]
    events = "\n".join([*taken, 'Locking "vnet.hub"', 'Locking "vnet.hub"', 'Locking "subnet.app"'])
    dump = waiter("0xa4", lengths[0], "nsg", 82) * 2 + waiter("0xb4", lengths[1], "nat", 79)
    log = logged(f"{events}\n{dump}", prefix)
    assert list(goroutines.lock_lines(goroutines.goroutines(log), log)) == [
        "the lock subnet.app is held, and awaited by",
        "  1 at nat.go:79 in nat",
        "the lock vnet.hub is held, and awaited by",
        "  2 at nsg.go:82 in nsg",
    ]


def test_a_lock_that_the_log_does_not_name_is_given_by_its_address():
    dump = waiter("0xa4", "0x8", "nsg", 82)
    assert next(goroutines.lock_lines(goroutines.goroutines(dump), dump)).startswith("the mutex at 0xa4")


@pytest.mark.parametrize("prefix", PREFIXES)
def test_a_panic_is_traced_to_the_library_and_to_the_provider(prefix):
    panic = goroutines.find_panic(logged(PANIC, prefix))
    assert panic.message == "panic: runtime error: index out of range [1] with length 1"
    assert (str(panic.top), str(panic.site)) == ("claims.go:35 in ParseClaims", "auth.go:29 in (*Account).Load")


def test_the_word_panic_without_a_trace_is_no_crash():
    assert goroutines.find_panic("panic: only a line that a script printed\n") is None
