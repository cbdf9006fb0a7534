"""The names and the path under which browsers reach the server, directly or through a tunnel or a proxy."""

import re
import socket
from collections.abc import Iterable
from typing import Any

import psutil
from tornado.httputil import HTTPMessageDelegate, HTTPServerRequest
from tornado.routing import Router
from tornado.web import Application, RedirectHandler

from workbench.utils.errors import WorkbenchError

LOOPBACK, EVERY_INTERFACE = "127.0.0.1", "0.0.0.0"
THIS_COMPUTER = ("localhost", LOOPBACK)
HOST = re.compile(r"(?P<name>[a-z0-9_]([a-z0-9_.-]*[a-z0-9])?)(:(?P<port>[1-9][0-9]{0,4}))?")
UNSPOKEN_PORTS = ("80", "443")  # a browser leaves them out
PREFIX = re.compile(r"(/[A-Za-z0-9_@%~-][A-Za-z0-9_@%~.-]*)*")


def checked_host(text: str) -> str:
    """Return a host as a browser names it in a request.

    Parameters
    ----------
    text : str
        A name or an IPv4 address, with or without a port, such as ``localhost:8080``.

    Returns
    -------
    str
        In lower case, and without a port that browsers leave out.
    """
    found = HOST.fullmatch(text.strip().lower())
    if not found or int(found["port"] or 0) > 65535:
        raise WorkbenchError(
            f"--host takes a name as it is in the browser, such as localhost:8080 or lab.example.org, not {text!r}. "
            "Leave out http://, and give any path as --prefix."
        )
    if found["name"] == EVERY_INTERFACE:
        raise WorkbenchError("--host names the address in the browser. To listen on every interface, use --share.")
    return found["name"] if found["port"] in UNSPOKEN_PORTS else found[0]


def checked_prefix(text: str) -> str:
    """Return the path under which a proxy shows the server.

    Parameters
    ----------
    text : str
        Such as ``/elk/``, with or without its outer slashes.

    Returns
    -------
    str
        Such as ``/elk``, or empty if there is none.
    """
    prefix = f"/{text.strip('/')}".removesuffix("/")
    if not PREFIX.fullmatch(prefix):
        raise WorkbenchError(f"--prefix takes a path as it is in the browser, such as /elk, not {text!r}.")
    return prefix


def without_port(host: str) -> str:
    """Return a host's name alone."""
    return host.partition(":")[0]


def any_is_public(hosts: Iterable[str]) -> bool:
    """Tell whether people at other computers could use one of these hosts."""
    return any(without_port(host) not in THIS_COMPUTER for host in hosts)


def network_addresses() -> list[str]:
    """Return this computer's IPv4 addresses on the networks that it has joined."""
    up = [name for name, state in psutil.net_if_stats().items() if state.isup]
    found = [one.address for name in up for one in psutil.net_if_addrs().get(name, []) if one.family == socket.AF_INET]
    return [address for address in found if not address.startswith(("127.", "169.254."))]


class PrefixRouter(Router):
    """Makes requests alike, whether or not the proxy has taken the prefix off.

    The `path`, which finds a handler, lacks the prefix. The `uri`, from which the login makes redirects, has it.
    """

    def __init__(self, application: Application, prefix: str) -> None:
        self._application, self._prefix = application, prefix

    def find_handler(self, request: HTTPServerRequest, **options: Any) -> HTTPMessageDelegate:
        """Give the handler for a request, as Tornado asks of a router."""
        if request.path == self._prefix:  # the page's addresses are relative, so its own must end in a slash
            target = {"url": f"{self._prefix}/", "permanent": False}
            return self._application.get_handler_delegate(request, RedirectHandler, target)
        if request.path.startswith(f"{self._prefix}/"):
            request.path = request.path.removeprefix(self._prefix)
        else:
            request.uri = f"{self._prefix}{request.uri}"
        return self._application.find_handler(request, **options)
