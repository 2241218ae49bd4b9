"""SK-DNSSEC as docs/sk-dnssec.md has it, sharing no code with pq5's, and a chain to test."""

import hmac
import os
import signal
import time
import unittest
import unittest.mock
from dataclasses import dataclass

import dns.edns
import dns.message
import dns.name
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from pq5lab.programs import sk, zonetools
from pq5lab.programs.authorities import Pq5Serve
from support import LabTestCase
from support.middlebox import Middlebox, Trip

OPTION = 65231
VERSION = b"\1"
_CLOCK_REALTIME_COARSE = 5


def _now():
    """The second as C's time() has it, which can be a tick behind Python's."""
    return int(time.clock_gettime(_CLOCK_REALTIME_COARSE))


def fields(path):
    return dict(line.split(": ") for line in path.read_text().splitlines())


def option_of(message):
    return next((o.to_wire() for o in message.options if o.otype == OPTION), None)


def without_option(wire):
    message = dns.message.from_wire(wire)
    message.use_edns(ednsflags=message.ednsflags, payload=1232)
    return message


def _split_name(data):
    name, size = dns.name.from_wire(data, 0)
    return name, data[size:]


def _question(message):
    (asked,) = message.question
    return (
        asked.name.canonicalize().to_wire() + asked.rdtype.to_bytes(2) + asked.rdclass.to_bytes(2)
    )


@dataclass
class Credential:
    zone: dns.name.Name
    ticket: bytes
    key: bytes

    @classmethod
    def under(cls, master_file, ticket, zone=None):
        master = fields(master_file)
        name = dns.name.from_text(zone or master["Zone"])
        key = hmac.digest(bytes.fromhex(master["Secret"]), name.to_wire() + ticket, "sha256")
        return cls(name, ticket, key)

    @classmethod
    def issue(cls, master_file, seconds=600, zone=None):
        key_id, expiry = int(fields(master_file)["Key-id"]), _now() + seconds
        return cls.under(
            master_file, key_id.to_bytes(4) + expiry.to_bytes(4) + os.urandom(16), zone
        )

    @classmethod
    def shown_in(cls, query, master_file):
        return cls.under(master_file, _split_name(option_of(query)[1:])[1][:24])

    @property
    def expiry(self):
        return int.from_bytes(self.ticket[4:8])

    def _subkey(self, use):
        return hmac.digest(self.key, f"pq5-sk-1 {use}".encode(), "sha256")

    def _head(self):
        return VERSION + self.zone.to_wire() + self.ticket

    def _reply_mac(self, query, wire):
        end = 12 + len(_question(query)) - 4
        covered = option_of(query)[-32:] + wire[2:12] + wire[12:end].lower() + wire[end:-32]
        return hmac.digest(self._subkey("reply"), covered, "sha256")

    def query(self, name, rdtype="A", payload=1232):
        query = dns.message.make_query(name, rdtype, flags=0)
        value = self._head() + os.urandom(16)
        value += hmac.digest(self._subkey("query"), value + _question(query), "sha256")
        query.use_edns(payload=payload, options=[dns.edns.GenericOption(OPTION, value)])
        return query

    def seal(self, query, response, grant=None):
        value = VERSION
        if grant:
            iv = os.urandom(12)
            value = grant._head() + iv
            value += AESGCM(self._subkey("wrap")).encrypt(iv, grant.key, grant._head())
        response.use_edns(options=[dns.edns.GenericOption(OPTION, value + bytes(32))])
        wire = response.to_wire(max_size=65535)
        return wire[:-32] + self._reply_mac(query, wire)

    def authenticates(self, query, reply):
        return reply.wire[-32:] == self._reply_mac(query, reply.wire)

    def grant_in(self, reply):
        value = option_of(reply.message)[:-32]
        if value == VERSION:
            return None
        zone, rest = _split_name(value[1:])
        key = AESGCM(self._subkey("wrap")).decrypt(rest[24:36], rest[36:], value[:-60])
        return Credential(zone, rest[:24], key)


class Level:
    """A zone on its own pq5-serve, behind a middlebox. `keys` is the server's key folder."""

    def __init__(self, lab, origin, body="", children=(), options=(), keyed=True, signing=None):
        self.origin, self.keys, self.at = origin, lab.folder("keys"), lab.endpoint()
        self.master = sk.master_key(self.keys, origin) if keyed else None
        lines = ["*.any A 192.0.2.1", "www A 192.0.2.1", body]
        for child in children:
            lines += [
                f"{child.origin} NS ns.{child.origin}",
                f"ns.{child.origin} A {child.at.host}",
            ]
            if child.master:
                self.share(child.master)
        text = zonetools.zone_text(origin, self.at, "\n".join(lines))
        zonefile, self.ds = self.keys / "zone", ""
        zonefile.write_text(text)
        if signing:
            signed = signing.sign(self.keys, origin, text)
            zonefile, self.ds = signed.file, signed.ds
        keys = ["--sk-key-dir", self.keys] if keyed else []
        self.server = Pq5Serve(lab, ["-j", "1", *keys, *options, zonefile])
        self.box = Middlebox(lab, self.server.endpoint, self.at)
        self._serial = 0

    def share(self, master):
        (self.keys / master.name).write_text(master.read_text())

    def reload(self):
        before = self.server.log().count("reloaded")
        self.server.process.signal(signal.SIGHUP)
        self.server.process.wait_for_log("reloaded", before + 1)

    def fresh_name(self):
        self._serial += 1
        return f"n{self._serial}.any.{self.origin}"


@unittest.skipUnless(sk.is_built(), "this build lacks --enable-sk-dnssec")
class SkTestCase(LabTestCase):
    def resolver(self, top, options="", ticket=None):
        """One that holds a ticket for `top`, which the root now delegates."""
        self.tree.delegate(top.origin, top.at, top.ds)
        anchor = sk.resolver_option(top.origin, ticket or sk.ticket(top.master))
        unbound = self.start_unbound(anchor + options)
        self.addCleanup(unbound.stop)
        return unbound

    def tamper(self, level, rule):
        """`rule` gives the reply to each UDP query, for the rest of the test."""
        level.box.rule = lambda trip: trip.send(rule(trip))
        self.addCleanup(setattr, level.box, "rule", Trip.relay)

    def replacing_every_reply(self, level, rule):
        """A context in which `rule` answers over TCP too, in the server's stead."""
        fetch = Trip.fetch
        return unittest.mock.patch.object(
            Trip, "fetch", lambda trip: (rule if trip.box is level.box else fetch)(trip)
        )

    def assertResolves(self, unbound, name):
        reply = unbound.ask(name)
        self.assertInsecure(reply)
        self.assertEqual(reply.answers(), ["192.0.2.1"])

    def assertDropped(self, unbound, name, reason):
        reply = unbound.ask(name)
        self.assertEqual(reply.rcode, "SERVFAIL", reply)
        self.assertRegex(reply.reason, f"SK-DNSSEC for .*{reason}")
