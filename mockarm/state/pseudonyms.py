"""Stand-ins for words, GUIDs and public addresses: the same for the same, whatever its case, and never for another.

They are drawn in order of appearance, and not derived from what they replace, so guessing cannot reveal the original.
"""

from __future__ import annotations

import re
import string
from ipaddress import IPv4Address, IPv6Address, ip_address
from itertools import count, zip_longest
from random import Random

from mockarm.arm.engine import GUID
from mockarm.arm.guids import Guids
from mockarm.arm.locations import LOCATIONS
from mockarm.settings import DEFAULT_SUBSCRIPTION, DEFAULT_TENANT

_AZURES_OWN = (
    "gatewaysubnet azurefirewallsubnet azurefirewallmanagementsubnet azurebastionsubnet routeserversubnet default "
    "defaultroutetable noneroutetable networkwatcher networkwatcherrg privatelink cloudapp trafficmanager azure "
    "microsoft windows core internal addr arpa ip6 in com net org http https"
)
_PLATFORM_ADDRESS = ip_address("168.63.129.16")
_SHORTEST_IDENTIFYING_NUMBER = 6
"""Digits. Ports, priorities and counts have fewer."""
_LAYOUTS = {4: (16, 8, range(11 << 8, 100 << 8)), 6: (32, 32, range(0x2400 << 16, 0x2C00 << 16))}
"""The bits that move, the bits after them that are shuffled, and blocks to move to in which every address is public."""
_WORD = re.compile(r"[^\W_]+")
_TOKEN = re.compile(
    rf"(?P<guid>{GUID.pattern})"
    r"|(?P<address>(?:\d{1,3}\.){3}\d{1,3}(?!\d)|(?:[0-9a-fA-F]{0,4}:){2,7}[0-9a-fA-F]{0,4}(?![\w.]))"
    r"(?P<length>/\d{1,3})?"
    r"|(?P<phone>(?:\+\d[\d ().-]{6,20}\d|\d{3}[ ).-]{1,2}\d{3}[ .-]\d{4})(?![^\W_]))"
    r"|[^\W_]+"
)


class Pseudonyms:
    def __init__(self) -> None:
        self._random, self._guid = Random(0), Guids(0)
        self._words = {word: word for word in (*_AZURES_OWN.split(), *LOCATIONS)}
        self._guids = {guid: guid for guid in (DEFAULT_SUBSCRIPTION, DEFAULT_TENANT)}
        self._networks: dict[tuple[int, int], int] = {}
        self._taken: set[object] = set(self._words)

    def text(self, text: str) -> str:
        return _TOKEN.sub(self._token, text)

    def _token(self, found: re.Match[str]) -> str:
        if guid := found["guid"]:
            new = self._guids.get(guid.lower()) or self._guids.setdefault(guid.lower(), self._guid())
            return new if guid == guid.lower() else new.upper()
        if found["address"]:
            try:
                return self._address(ip_address(found["address"]), found["length"] or "") or found[0]
            except ValueError:
                return _WORD.sub(self._word, found[0])
        if phone := found["phone"]:
            return _WORD.sub(lambda digits: self._word(digits, keep_small=False), phone)
        return self._word(found)

    def _word(self, found: re.Match[str], keep_small: bool = True) -> str:
        """Of the same length and pattern, so that names stay valid."""
        word, folded = found[0], found[0].lower()
        if keep_small and word.isdigit() and len(word) < _SHORTEST_IDENTIFYING_NUMBER:
            return word
        if folded not in self._words:
            alphabets = [string.digits if letter.isdigit() else string.ascii_lowercase for letter in folded]
            for attempt in count():  # there are few short words, so after many tries it grows
                new = "".join(map(self._random.choice, alphabets + [string.ascii_lowercase] * (attempt // 50)))
                if new != folded and new not in self._taken:
                    break
            self._words[folded] = new
            self._taken.add(new)
        pairs = zip_longest(self._words[folded], word, fillvalue="")
        return "".join(letter.upper() if original.isupper() else letter for letter, original in pairs)

    def _address(self, address: IPv4Address | IPv6Address, length: str) -> str | None:
        """Whole /16s (for IPv6, /32s) trade places, and are shuffled inside, so that prefixes keep their members."""
        moved, shuffled, spare = _LAYOUTS[address.version]
        bits = address.max_prefixlen
        prefix = min(int(length[1:] or bits), bits)
        if not address.is_global or address.is_multicast or address == _PLATFORM_ADDRESS or prefix < moved:
            return None
        network = bits, int(address) >> (bits - moved)
        while network not in self._networks:
            top = self._random.choice(spare)
            # Only a list of much of the internet could use them all up, and then some are shared.
            if (top not in self._taken or len(self._networks) > len(spare) // 2) and top != network[1]:
                self._taken.add(top)
                self._networks[network] = (top ^ network[1]) << shuffled | self._random.getrandbits(shuffled)
        flips = self._networks[network] << (bits - moved - shuffled)
        flips = flips >> (bits - prefix) << (bits - prefix)  # a prefix stays aligned
        return f"{type(address)(int(address) ^ flips)}{length}"
