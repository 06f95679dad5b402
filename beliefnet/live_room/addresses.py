"""The addresses at which others may reach this computer. Finding them sends nothing."""

import ipaddress
import socket

import psutil

EVERY_INTERFACE, LOOPBACK = "0.0.0.0", "127.0.0.1"
VIRTUAL = ("docker", "br-", "virbr", "vmnet", "vboxnet", "vethernet", "utun", "tun", "wg", "tailscale", "bridge")


def addresses(host: str) -> list[str]:
    """Return the likeliest first: a private address on real hardware, as a room's Wi-Fi gives."""
    if host != EVERY_INTERFACE:
        return [host]
    states, found = psutil.net_if_stats(), []
    for interface, entries in psutil.net_if_addrs().items():
        for entry in entries:
            if entry.family == socket.AF_INET and interface in states and states[interface].isup:
                address = ipaddress.ip_address(entry.address)
                unlikely = address.is_link_local, interface.lower().startswith(VIRTUAL), not address.is_private
                found += [] if address.is_loopback else [(unlikely, entry.address)]
    return [address for _, address in sorted(found)] or [LOOPBACK]
