"""Keys that share a tag: a few must work, and many must not buy unbounded work."""

import itertools

import dns.rrset
from dns.rdtypes.ANY.RRSIG import RRSIG
from dns.rrset import RRset

from pq5lab import records
from pq5lab.check.cases.methods import BASE_SCHEME
from pq5lab.check.cases.scene import KSK, ZSK, Family, Scene
from pq5lab.check.model import BOGUS, SECURE, Trial
from pq5lab.signer import Key

FAMILY = Family("keytag")
_EACH_KEY, _BOUNDED = "RFC 4035 section 5.3.1", "RFC 4033 section 12"
_FLOOD = 64  # resolvers refuse RRsets of more than 100 records for other reasons


def _twins(scene: Scene, flags: int) -> list[Key]:
    """Two keys with one tag, in canonical order. A few hundred tries find them."""

    def search() -> list[Key]:
        seen: dict[int, Key] = {}
        while True:
            key = Key(scene.scheme, scene.ksk.number, flags)
            if (earlier := seen.setdefault(key.tag, key)) is not key:
                return sorted((earlier, key), key=lambda key: key.pair.public)

    return scene.site.shared(("twins", scene.scheme, flags), search)


@FAMILY.case("first-zsk-signs", _EACH_KEY, 0)
@FAMILY.case("second-zsk-signs", _EACH_KEY, 1)
def _zsks(scene: Scene, signing: int) -> Trial:
    twins = _twins(scene, ZSK)
    scene.serve(keys=[scene.ksk, twins[signing]]).publish(*twins)
    return scene.expect_throughout(SECURE)


@FAMILY.case("first-ksk-has-the-ds", "RFC 4034 section 8", 0)
@FAMILY.case("second-ksk-has-the-ds", "RFC 4034 section 8", 1)
def _ksks(scene: Scene, signing: int) -> Trial:
    twins = _twins(scene, KSK)
    scene.serve(keys=[twins[signing], scene.zsk]).publish(*twins)
    return scene.expect_throughout(SECURE)


@FAMILY.case("twin-of-the-ksk-signs", "RFC 4035 section 5.2", True)
@FAMILY.case("twin-replaces-the-ksk", "RFC 4035 section 5.2", False)
def _impostor(scene: Scene, both: bool) -> Trial:
    genuine, twin = _twins(scene, KSK)
    zone = scene.serve(keys=[twin, scene.zsk], ds=f"{scene.origin} DS {genuine.ds(scene.origin)}")
    zone.publish(*([genuine] if both else []))
    return scene.expect_throughout(BOGUS)


@FAMILY.case("unpublished-twin-signs", _EACH_KEY)
def _unpublished(scene: Scene) -> Trial:
    genuine, twin = _twins(scene, ZSK)
    scene.serve(keys=[scene.ksk, genuine])
    scene.sign_with("A", lambda rrset: [twin.sign(rrset, scene.origin)], "www")
    return scene.expect(BOGUS)


def _lookalikes(key: Key) -> RRset:
    """Swapping two 16-bit words of a key keeps its tag."""
    words = [key.pair.public[n : n + 2] for n in range(0, len(key.pair.public), 2)]
    keys = []
    for a, b in itertools.islice(itertools.combinations(range(len(words)), 2), _FLOOD):
        swapped = [*words[:a], words[b], *words[a + 1 : b], words[a], *words[b + 1 :]]
        keys.append(key.dnskey.replace(key=b"".join(swapped)))
    return dns.rrset.from_rdata_list(".", records.TTL, keys)


def _flood(scene: Scene, keys: bool, false_rrsigs: int, valid_last: bool) -> Trial:
    """A resolver that finds the valid pair has tried the others first: CVE-2023-50387."""
    zone, key = scene.serve(), scene.key(2, ZSK)
    zone.add([records.renamed(_lookalikes(key), zone.origin)] if keys else [])
    zone.publish(key)

    def sign(rrset: RRset) -> list[RRSIG]:
        valid = key.sign(rrset, zone.origin)
        # Earlier dates sort first, and are not the ones that were signed.
        junk = [valid.replace(inception=valid.inception - 1 - n) for n in range(false_rrsigs)]
        return [*junk, valid] if valid_last else junk  # type: ignore[list-item,return-value]

    scene.sign_with("A", sign, "www")
    return scene.expect_throughout(BOGUS, tolerated=[SECURE] if valid_last else [])


FAMILY.add_under(BASE_SCHEME, "flood", _BOUNDED, _flood, True, _FLOOD, False)
FAMILY.add_under(BASE_SCHEME, "flood-before-valid", _BOUNDED, _flood, True, _FLOOD, True)
FAMILY.add_under(BASE_SCHEME, "flood-of-keys-before-valid", _BOUNDED, _flood, True, 0, True)
FAMILY.add_under(BASE_SCHEME, "signatures-before-valid", _BOUNDED, _flood, False, _FLOOD, True)
