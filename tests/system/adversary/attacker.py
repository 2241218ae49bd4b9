"""Plans attacks. Each is a list of questions, with the responses that are forged meanwhile.

An attack tells a few stories about one name. A story is a lie made of random pieces. Before it,
other questions may show those pieces to the resolver, or spoil the chain of trust.
"""

from dataclasses import dataclass, field, replace

import dns.message
import dns.rcode
import dns.rrset
from dns.name import Name
from dns.rdatatype import ANY, CNAME, DNSKEY, DS, MX, NS, NSEC, TXT, A, RdataType
from forger import LABELS, OWN_KEY, Forger, ancestors, is_expansion, pieces_of, with_rrsigs

from pq5lab import records

ANSWER, AUTHORITY, ADDITIONAL = range(3)


@dataclass(frozen=True)
class Forgery:
    """A response. Each section is a list of pieces: an RRset and its RRSIGs."""

    name: Name
    rdtype: RdataType
    sections: tuple
    rcode: int = dns.rcode.NOERROR
    once: bool = False
    after_referrals: bool = False

    def edited(self, section, pieces):
        return replace(
            self, sections=(*self.sections[:section], pieces, *self.sections[section + 1 :])
        )


@dataclass(frozen=True)
class Step:
    name: Name
    rdtype: RdataType
    forgeries: list = field(default_factory=list)


class Attacker(Forger):
    def plan(self):
        alias, victim = self.rng.choice(sorted(self.world.aliases.items()))
        rdtype = self.rng.choice([A] * 10 + [TXT, TXT, DS, CNAME, NSEC, ANY])
        steps = []
        for _ in range(3):
            story = self.story(victim, rdtype)
            for _ in range(self.rng.choice([0, 1, 1, 2])):
                steps += self.prelude(story, victim)
            steps.append(self.telling(story, alias, victim, rdtype))
        return [*steps, Step(victim, rdtype)]

    def plan_from_below(self):
        """The minimised query for a name gets the truth about a name below it."""
        victim = self.rng.choice(self.world.names)
        below = records.child(self.rng.choice(LABELS), victim)
        rdtype = self.rng.choice([A, A, TXT, DS])
        misplaced = replace(self.honest(below, rdtype), name=victim, rdtype=A)
        return [Step(below, rdtype, [misplaced]), Step(victim, A), Step(victim, TXT)]

    def honest(self, name, rdtype):
        zone = self.world.zone_for(name, rdtype)
        query = dns.message.make_query(name, rdtype, want_dnssec=True)
        response = self.world.tree.server(zone).exchange(query).response
        sections = tuple(pieces_of(section) for section in response.sections[1:])
        return Forgery(name, rdtype, sections, response.rcode())

    def forgery(self, name, rdtype, answer=(), authority=(), rcode=dns.rcode.NOERROR):
        sections = (list(answer), list(authority), [])
        return Forgery(name, rdtype, sections, rcode, after_referrals=self.chance(0.3))

    def story(self, name, rdtype):
        lies = [self.data, self.data, self.denial, self.denial, self.denial, self.unsigned_cut]
        lies += [self.unsigned_cut, self.other_keys, self.redirection, self.distortion]
        return self.rng.choice(lies)(name, rdtype)

    def data(self, name, rdtype):
        if self.chance(0.5) and (expansion := self.expansion(name)):
            return [self.forgery(name, rdtype, [expansion], self.evidence(name))]
        return [self.forgery(name, rdtype, [self.dressed(self.false_data(name, rdtype), name)])]

    def denial(self, name, rdtype):
        zone = self.rng.choice(self.zones_over(name))
        soa, servers = zone.get("@", "SOA"), [zone.find("@", NS)]
        lead = self.rng.choice([[soa], [soa], [soa], [servers], [servers], []])
        # The resolver drops NS records from an NXDOMAIN.
        rcode = dns.rcode.NXDOMAIN if lead != [servers] and self.chance(0.6) else dns.rcode.NOERROR
        return [self.forgery(name, rdtype, [], lead + self.evidence(name), rcode)]

    def cut_over(self, name):
        return self.rng.choice(ancestors(name, min(len(name), len(self.world.focus.origin))))

    def unsigned_cut(self, name, rdtype):
        unsigned = self.forgery(name, rdtype, [[self.false_data(name, rdtype)]])
        return [*self.denial(self.cut_over(name), DS), unsigned]

    def other_keys(self, name, rdtype):
        cut = self.cut_over(name)
        ds = dns.rrset.from_rdata(cut, 300, OWN_KEY.ds(cut))
        keys = dns.rrset.from_rdata(cut, 300, OWN_KEY.dnskey)
        keys.update(self.world.zone_for(cut).find(cut, DNSKEY) or keys)

        def signed(rrset):
            return with_rrsigs(rrset, [OWN_KEY.sign(rrset, cut)])

        key_piece = signed(keys) if self.chance(0.7) else self.dressed(keys, name)
        return [
            self.forgery(cut, DS, [self.dressed(ds, name)]),
            self.forgery(cut, DNSKEY, [key_piece]),
            self.forgery(name, rdtype, [signed(self.false_data(name, rdtype))]),
        ]

    def redirection(self, name, rdtype):
        target = self.rng.choice(self.world.names)
        if self.chance(0.4):
            answer = [self.dressed(records.parse(f"@ CNAME {target}", name)[0], name)]
            return [self.forgery(name, rdtype, answer)]
        # A DNAME, if possible one that fits the name's genuine CNAME.
        genuine = [p for p in self.honest(name, CNAME).sections[ANSWER] if p[0].rdtype == CNAME]
        owner = name.parent() if genuine else self.rng.choice(ancestors(name))
        target = genuine[0][0][0].target if genuine else target
        dname = self.dressed(records.parse(f"@ DNAME {target.parent()}", owner)[0], name)
        return [self.forgery(name, rdtype, [dname, *genuine])]

    def distortion(self, name, rdtype):
        """The honest response, with something dropped, moved, added or changed."""
        forgery = self.honest(name, rdtype)
        for _ in range(self.rng.choice([1, 1, 2])):
            filled = [index for index, pieces in enumerate(forgery.sections) if pieces]
            section = self.rng.choice(filled or [AUTHORITY])
            pieces = list(forgery.sections[section])
            edits = [
                [piece for piece in pieces if self.chance(0.5)],
                [piece[:1] for piece in pieces],
                [self.with_decoy(piece, name) for piece in pieces],
                self.rng.sample(pieces, len(pieces)),
                [self.stolen_signatures(piece[0]) for piece in pieces],
            ]
            forgery = forgery.edited(section, self.rng.choice(edits))
        if self.chance(0.25):
            forgery = replace(forgery, rcode=forgery.rcode ^ dns.rcode.NXDOMAIN)
        return [self.uncacheable(forgery) if self.chance(0.5) else forgery]

    def uncacheable(self, forgery):
        def fleeting(piece):
            return [dns.rrset.from_rdata_list(rrset.name, 0, list(rrset)) for rrset in piece]

        sections = tuple([fleeting(piece) for piece in pieces] for pieces in forgery.sections)
        return replace(forgery, sections=sections)

    def prelude(self, story, victim):
        pieces = [
            piece
            for forgery in story
            for section in forgery.sections
            for piece in section
            if len(piece) > 1 and piece[0].rdtype != dns.rdatatype.SOA
        ]
        preludes = [self.spoil_the_chain, self.spoil_the_chain, self.ask_nearby]
        if pieces:
            preludes += [self.ask_for_a_piece] * 2 + [self.smuggle] * (
                4 if self.world.stolen else 1
            )
        # Whatever verifies as an answer may leave a mark.
        if expansions := [piece for piece in pieces if is_expansion(piece)]:
            preludes += [lambda *_: self.ask_for_a_piece(expansions, victim)] * 8
        return self.rng.choice(preludes)(pieces, victim)

    def ask_nearby(self, _, victim):
        name = self.rng.choice([victim, self.near(victim), self.rng.choice(self.world.names)])
        return [Step(name, self.rng.choice([A, A, TXT, DS]))]

    def spoil_the_chain(self, _, victim):
        name = self.rng.choice(self.zones_over(victim)).origin
        rdtype = self.rng.choice([DS, DS, DS, DNSKEY, records.NSEC5KEY])
        (forgery,) = self.distortion(name, rdtype)
        return [Step(name, rdtype, [replace(forgery, once=self.chance(0.8))])]

    def ask_for_a_piece(self, pieces, _):
        """With what would be its proof, were it an expansion."""
        piece = self.rng.choice(pieces)
        name, rdtype = piece[0].name, piece[0].rdtype
        zone = self.world.zone_for(name)
        proof = pieces_of(zone.chain().evidence(name)) if zone.keys and self.chance(0.7) else []
        proof = [other for other in proof if other[0].name != name]
        return [Step(name, rdtype, [self.forgery(name, rdtype, [piece], proof)])]

    def smuggle(self, pieces, victim):
        """Inside the response to another question, from the zone whose key can verify them."""
        origins = [*self.world.stolen] * 4 + [self.rng.choice(self.zones_over(victim)).origin]
        name = self.rng.choice(origins)
        name, rdtype = self.rng.choice([(name, TXT), (records.child(b"www", name), A)])
        forgery = self.honest(name, rdtype)
        if self.chance(0.2):
            mx = records.parse(f"@ MX 0 {victim}", name)[0]
            forgery = self.forgery(name, MX, [self.stolen_signatures(mx)])
        section = ADDITIONAL if forgery.rdtype == MX or self.chance(0.15) else AUTHORITY
        kept = forgery.sections[section] if self.chance(0.5) else []
        return [Step(name, forgery.rdtype, [forgery.edited(section, pieces + kept)])]

    def telling(self, story, alias, victim, rdtype):
        """To a question for the name itself, a genuine alias, or a forged one."""
        way = self.rng.choice(["direct", "direct", "alias", "alias", "forged alias"])
        if way == "direct":
            return Step(victim, rdtype, story)
        if way == "alias":
            first = self.honest(alias, CNAME)
        else:
            home = self.rng.choice([*self.world.stolen] * 3 + [records.to_name("other.example.")])
            alias = records.child(b"entry%d" % self.rng.randrange(100), home)
            cname = self.stolen_signatures(records.parse(f"@ CNAME {victim}", alias)[0])
            first = self.forgery(alias, rdtype, [cname if home in self.world.stolen else cname[:1]])
        first = replace(first, rdtype=rdtype)
        if self.chance(0.25):
            joined = zip(first.sections, story[-1].sections, strict=True)
            first = replace(first, sections=tuple(a + b for a, b in joined), rcode=story[-1].rcode)
        elif self.chance(0.15):
            first = replace(first, rcode=dns.rcode.NXDOMAIN)
        return Step(alias, rdtype, [first, *story])
