"""What a server sees of the resolver's UDP queries, and the sockets that they come from."""

import os
import re
import socket
from pathlib import Path

import dns.message

from pq5lab.programs import process
from support import LabTestCase

COUNT = 200


class UpstreamSockets(LabTestCase):
    def setUp(self):
        super().setUp()
        self.silent = self.enterContext(socket.socket(type=socket.SOCK_DGRAM))
        self.silent.settimeout(process.PATIENCE)
        endpoint = self.lab.endpoint()
        self.silent.bind(endpoint)
        self.unbound = self.start_unbound(f'stub-zone:\nname: "silent."\nstub-addr: {endpoint}\n')

    def ids_and_ports(self):
        seen = []
        with socket.socket(type=socket.SOCK_DGRAM) as client:
            for number in range(COUNT):
                query = dns.message.make_query(f"n{number}.silent.", "A")
                client.sendto(query.to_wire(), self.unbound.endpoint)
                wire, (_, port) = self.silent.recvfrom(512)
                seen.append((int.from_bytes(wire[:2]), port))
        return zip(*seen, strict=True)

    def test_every_bit_of_ids_and_ports_varies(self):
        for numbers in self.ids_and_ports():
            self.assertGreater(len(set(numbers)), 0.9 * COUNT)
            for bit in range(16):
                share = sum(number >> bit & 1 for number in numbers) / COUNT
                self.assertAlmostEqual(share, 0.5, delta=0.3)

    def test_no_udp_socket_blocks(self):
        self.ids_and_ports()
        home = Path(f"/proc/{self.unbound.process.pid}")
        inodes = {line.split()[9] for line in (home / "net/udp").read_text().splitlines()[1:]}
        modes = []
        for descriptor in (home / "fdinfo").iterdir():
            try:
                fields = dict(re.findall(r"(\w+):\s+(\d+)", descriptor.read_text()))
            except FileNotFoundError:  # its query has timed out
                continue
            if fields["ino"] in inodes:
                modes.append(int(fields["flags"], 8) & os.O_NONBLOCK)
        self.assertEqual(set(modes), {os.O_NONBLOCK})
