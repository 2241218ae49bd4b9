"""A zone's operator, who takes random lawful steps of RFC 6781, 5011 and 8078.

A step is a generator. It changes the zone, and yields the seconds that it must then wait.
docs/security.md lists the steps that are left out because the downgrade rule refuses them.
"""

from dataclasses import dataclass

import dns.rdatatype
import dns.rrset

from pq5lab.signer import Key, Nsec, Nsec3, Zone
from pq5lab.signer.keys import DAY
from support.clock import FOR_YEARS

POST_QUANTUM = "mldsa44"
CLASSICAL = ["ecdsap256sha256", "ed25519"]
TTLS = [30, 300, 3600, 20000, DAY]
KSK, ZSK, REVOKE = 257, 256, 128
HOLD_DOWN = 30 * DAY


@dataclass
class Suite:
    """The keys of one algorithm, which may be one key. Split keys have two algorithms."""

    ksk: Key
    zsk: Key

    @property
    def keys(self):
        return [self.ksk] if self.ksk is self.zsk else [self.ksk, self.zsk]

    @property
    def scheme(self):
        return self.ksk.scheme.name

    @property
    def is_split(self):
        return self.ksk.number != self.zsk.number


class OperatedZone(Zone):
    key_signers = data_signers = ()

    def signed(self, rrset, keys=None, validity=None):
        if keys is None:
            keys = self.key_signers if rrset.rdtype == dns.rdatatype.DNSKEY else self.data_signers
        return super().signed(rrset, keys, FOR_YEARS)


class Operator:
    """Of a zone that its parent's DS set vouches for."""

    def __init__(self, random, tree, origin, text, may_split):
        self.random, self.tree, self.may_split = random, tree, may_split
        self.key_ttl, self.ds_ttl, ttl = (random.choice(TTLS) for _ in range(3))
        self.data_ttl = ttl  # the longest in the zone, the DS sets of children included
        self.zone = tree.add(OperatedZone(origin, text, [], self.new_denial(), ttl))
        self.digests = {}
        self.suites = self.new_suites()
        self.published = [key for suite in self.suites for key in suite.keys]
        self.key_signers = [suite.ksk for suite in self.suites]
        self.data_signers = [suite.zsk for suite in self.suites]
        self.vouched = list(self.key_signers)
        self.step = "start"

    def __str__(self):
        def names(keys):
            return " ".join(f"{k.number}/{k.dnskey.flags}/{k.tag}" for k in keys)

        return (
            f"{self.zone.origin} {self.step}: vouched [{names(self.vouched)}] TTL {self.ds_ttl}, "
            f"keys [{names(self.published)}] by [{names(self.key_signers)}] TTL {self.key_ttl}, "
            f"data by [{names(self.data_signers)}] TTL {self.data_ttl}"
        )

    def new_denial(self):
        return self.random.choice([Nsec, Nsec3])()

    def new_suite(self, scheme):
        ksk = Key(scheme)
        return Suite(ksk, self.random.choice([ksk, Key(scheme, flags=ZSK)]))

    def new_suites(self):
        classical = self.random.choice(CLASSICAL)
        if self.may_split and self.random.random() < 0.2:
            return [Suite(Key(POST_QUANTUM), Key(classical, flags=ZSK))]
        schemes = self.random.choice([[classical], [POST_QUANTUM], [classical, POST_QUANTUM]])
        return [self.new_suite(scheme) for scheme in schemes]

    def ds(self):
        digests = self.digests  # by algorithm: harden-algo-downgrade sees only the best digest
        for key in self.vouched:
            digests.setdefault(key.number, self.random.choice([[2], [2], [4], [2, 4]]))
        rdatas = [k.ds(self.zone.origin, kind) for k in self.vouched for kind in digests[k.number]]
        return [dns.rrset.from_rdata(self.zone.origin, self.ds_ttl, *rdatas)] if rdatas else []

    def serve(self):
        zone = self.zone
        with zone.lock:
            zone.key_signers, zone.data_signers = list(self.key_signers), list(self.data_signers)
            zone.keys = zone.data_signers
            zone.remove("@", "DNSKEY")
            zone.add(
                dns.rrset.from_rdata(zone.origin, self.key_ttl, k.dnskey) for k in self.published
            )
        self.update_parent()

    def update_parent(self):
        self.tree.delegate(self.zone.origin, self.tree.server(self.zone).endpoint, self.ds())

    def steps(self, count):
        for _ in range(count):
            step = self.random.choice(self.possible_steps())
            self.step = step.__name__
            yield from step()

    def possible_steps(self):
        if not self.suites:
            return [self.start_signing]
        steps = [self.roll_ksk, self.stand_by, self.change_denial, self.change_key_ttl]
        steps += self.steps_with_the_parent()
        first = self.suites[0]
        if any(suite.ksk is not suite.zsk for suite in self.suites):
            steps.append(self.roll_zsk)
        if len(self.suites) > 1:
            return steps + [self.remove_algorithm] * 4
        if self.may_split and first.scheme == POST_QUANTUM:
            steps += [self.split_or_join] * 2
        return steps if first.is_split else steps + [self.add_algorithm, self.swap_algorithm] * 2

    def steps_with_the_parent(self):
        return [self.stop_signing, self.roll_ksk_by_double_ds]

    def vouch(self, new=(), old=()):
        """The new keys are published and sign. Afterwards the old ones need not be."""
        self.vouched = [key for key in self.vouched if key not in old] + list(new)
        yield self.ds_ttl

    def withdraw(self, *keys):
        self.published = [key for key in self.published if key not in keys]
        self.key_signers = [key for key in self.key_signers if key not in keys]

    def roll_zsk(self):
        """RFC 6781 section 4.1.1, by pre-publication or by double signatures."""
        suite = self.random.choice([s for s in self.suites if s.ksk is not s.zsk])
        old, suite.zsk = suite.zsk, Key(suite.zsk.scheme.name, flags=ZSK)
        self.published.append(suite.zsk)
        if self.random.random() < 0.5:
            yield self.key_ttl
            self.data_signers[self.data_signers.index(old)] = suite.zsk
            yield self.data_ttl
        else:
            self.data_signers.append(suite.zsk)
            yield max(self.key_ttl, self.data_ttl)
            self.data_signers.remove(old)
        self.withdraw(old)
        yield max(self.key_ttl, self.data_ttl)

    def roll_ksk(self):
        """Sections 4.1.2 and 4.1.3, by double signatures."""
        suite = self.random.choice(self.suites)
        old, suite.ksk = suite.ksk, Key(suite.scheme)
        self.published.append(suite.ksk)
        self.key_signers.append(suite.ksk)
        if old is suite.zsk:
            suite.zsk = suite.ksk
            self.data_signers.append(suite.ksk)
            yield self.data_ttl
        yield self.key_ttl
        yield from self.vouch([suite.ksk], [old])
        self.withdraw(old)
        self.data_signers = [key for key in self.data_signers if key is not old]
        yield max(self.key_ttl, self.data_ttl)

    def roll_ksk_by_double_ds(self):
        suite = self.random.choice(self.suites)
        old, new = suite.ksk, Key(suite.scheme)
        yield from self.vouch([new])
        if old is suite.zsk:  # it stays a stand-by, as in section 4.2.4
            yield from self.vouch(old=[new])
            return
        suite.ksk = new
        self.withdraw(old)
        self.published.append(new)
        self.key_signers.append(new)
        yield self.key_ttl
        yield from self.vouch(old=[old])

    def introduce(self, suite):
        """Section 4.1.4: the signatures first, or all at once."""
        self.data_signers.append(suite.zsk)
        if self.published and self.random.random() < 0.5:
            yield self.data_ttl
        self.published += suite.keys
        self.key_signers.append(suite.ksk)
        self.suites.append(suite)
        yield max(self.key_ttl, self.data_ttl)

    def retire(self, suite):
        self.suites.remove(suite)
        self.withdraw(*suite.keys)
        if self.random.random() < 0.5:
            yield self.key_ttl
        self.data_signers.remove(suite.zsk)
        yield self.key_ttl

    def other_suite(self):
        others = [name for name in (*CLASSICAL, POST_QUANTUM) if name != self.suites[0].scheme]
        return self.new_suite(self.random.choice([*others, others[-1]]))

    def add_algorithm(self):
        suite = self.other_suite()
        yield from self.introduce(suite)
        yield from self.vouch([suite.ksk])

    def remove_algorithm(self):
        suite = self.random.choice(self.suites)
        yield from self.vouch(old=[suite.ksk])
        yield from self.retire(suite)

    def swap_algorithm(self):
        old, new = self.suites[0], self.other_suite()
        yield from self.introduce(new)
        yield from self.vouch([new.ksk], [old.ksk])
        yield from self.retire(old)

    def split_or_join(self):
        """The ZSK alone changes its algorithm, with the signatures first in and last out."""
        (suite,) = self.suites
        old = suite.zsk
        suite.zsk = Key(POST_QUANTUM if suite.is_split else CLASSICAL[0], flags=ZSK)
        self.data_signers.append(suite.zsk)
        yield self.data_ttl
        self.published.append(suite.zsk)
        yield self.key_ttl
        if old is not suite.ksk:
            self.withdraw(old)
        yield self.key_ttl
        self.data_signers.remove(old)
        yield self.data_ttl

    def stand_by(self):
        """A post-quantum KSK that signs nothing comes and goes."""
        key = Key(POST_QUANTUM)
        self.published.append(key)
        yield from self.until_learned()
        self.withdraw(key)
        yield self.key_ttl

    def until_learned(self):
        yield self.key_ttl

    def change_denial(self):
        self.zone.denial = self.new_denial()
        yield self.data_ttl

    def change_key_ttl(self):
        old, self.key_ttl = self.key_ttl, self.random.choice(TTLS)
        yield old

    def stop_signing(self):
        """RFC 8078 section 4."""
        yield from self.vouch(old=self.vouched)
        self.suites, self.published, self.key_signers, self.data_signers = [], [], [], []
        yield max(self.key_ttl, self.data_ttl)

    def start_signing(self):
        for suite in self.new_suites():
            yield from self.introduce(suite)
        yield from self.vouch(self.key_signers)


class TrackedOperator(Operator):
    """Of a zone without a DS set, whose keys the resolvers follow by RFC 5011."""

    def update_parent(self):
        pass

    def steps_with_the_parent(self):
        return [self.roll_to_a_stand_by, self.stand_by]

    def until_learned(self):
        yield from (self.key_ttl, self.key_ttl, self.key_ttl, HOLD_DOWN, self.key_ttl)

    def vouch(self, new=(), old=()):
        if new:
            yield from self.until_learned()
        self.vouched = [key for key in self.vouched if key not in old] + list(new)
        for key in old:
            yield from self.revoke(key)

    def revoke(self, key):
        revoked = Key(key.scheme.name, flags=KSK | REVOKE, pair=key.pair)
        self.withdraw(key)
        self.published.append(revoked)
        self.key_signers.append(revoked)
        yield from (self.key_ttl, self.key_ttl)
        self.withdraw(revoked)

    def roll_to_a_stand_by(self):
        """RFC 5011 section 6.3: the new key first signs when the old one is revoked."""
        suite = self.random.choice(self.suites)
        if suite.ksk is suite.zsk:
            return
        old, suite.ksk = suite.ksk, Key(suite.scheme)
        self.published.append(suite.ksk)
        yield from self.vouch([suite.ksk])
        self.key_signers.append(suite.ksk)
        yield from self.vouch(old=[old])
