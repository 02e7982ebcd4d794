#!/usr/bin/env python3
"""Checks an Askgot evidence pack's files, signature and chain, with nothing but Python 3.9 or later.

    python3 verify.py PACK.zip --key KEY [--checkpoint FILE]... [--witness KEY]...

It follows docs/format.md and docs/packs.md. Exit codes: 0 intact, 1 not intact, 2 bad usage.
"""

from __future__ import annotations

import argparse
import base64
import hashlib
import json
import os
import re
import struct
import sys
import time
import zipfile
import zlib
from array import array
from bisect import bisect_left, bisect_right
from typing import Any

RECORDS = "data/records.jsonl"
CAUTIONS = "data/cautions.txt"
WHAT_IF = "This is a what-if: it was not judged by the policy in force."
MOST_BYTES = 32 << 20
CONTROL = {"key", "policy", "token", "restore", "erasure"}
LINE = re.compile(
    rb'\{"header":(\{.*?\}),"hash":"([0-9a-f]{64})"(?:,"author_salt":"([0-9a-f]{32})","author":(.*?))?'
    rb'(?:,"body_salt":"([0-9a-f]{32})","body":(.*))?\}\n'
)
NODE = re.compile(rb'\{"node":"([0-9a-f]{64})","height":(\d\d?)\}\n')
AUTHOR, BODY, WITHHELD = 1, 2, 4
# A checkpoint that an outsider saw, what to call it, and what it shows of its records.
Seen = tuple[str, str, str]


class Failed(Exception):
    pass


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Failed(otherwise)


def sha256(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


# Ed25519 (RFC 8032), on affine points. It checks only, so speed and side channels do not matter.
P = 2**255 - 19
ORDER = 2**252 + 27742317777372353535851937790883648493
D = -121665 * pow(121666, -1, P) % P
Point = tuple[int, int]


def add(a: Point, b: Point) -> Point:
    both = D * a[0] * b[0] * a[1] * b[1] % P
    x, y = a[0] * b[1] + b[0] * a[1], a[1] * b[1] + a[0] * b[0]
    return x * pow(1 + both, -1, P) % P, y * pow(1 - both, -1, P) % P


def times(count: int, point: Point) -> Point:
    total = (0, 1)
    for bit in bin(count)[2:]:
        total = add(total, total)
        total = add(total, point) if bit == "1" else total
    return total


def point_of(encoded: bytes) -> Point | None:
    odd, y = divmod(int.from_bytes(encoded, "little"), 2**255)
    square = (y * y - 1) * pow(D * y * y + 1, -1, P) % P
    root = pow(square, (P + 3) // 8, P)
    for x in (root, root * pow(2, (P - 1) // 4, P) % P):
        if x * x % P == square and y < P and times(8, (x, y)) != (0, 1):
            return (x if x % 2 == odd else P - x), y
    return None


def is_signature(public: bytes, message: bytes, signature: bytes) -> bool:
    base, key, nonce = point_of(b"\x58" + b"\x66" * 31), point_of(public), point_of(signature[:32])
    answer = int.from_bytes(signature[32:], "little")
    challenge = int.from_bytes(hashlib.sha512(signature[:32] + public + message).digest(), "little") % ORDER
    if not (base and key and nonce and len(signature) == 64 and answer < ORDER):
        return False
    return times(answer, base) == add(nonce, times(challenge, key))


def line_by(note: str, key: str) -> bytes | None:
    """What follows the key's id in the note's line that claims to be by it."""
    name, _, encoded = key.split("+", 2)
    key_id = sha256(name.encode() + b"\n" + base64.b64decode(encoded))[:4]
    for line in note.rpartition("\n\n")[2].split("\n")[:-1]:
        signature = base64.b64decode(line.split(" ")[-1])
        if signature[:4] == key_id and line == f"\u2014 {name} {base64.b64encode(signature).decode()}":
            return signature[4:]
    return None


def is_signed(key: str, message: str, signature: bytes | None) -> bool:
    return is_signature(base64.b64decode(key.split("+", 2)[2])[1:], message.encode(), signature or b"")


def signed_text(note: str, key: str, what: str) -> str:
    """The text of a note that this verifier key has signed."""
    text = note.rpartition("\n\n")[0] + "\n"
    require(is_signed(key, text, line_by(note, key)), f"{what} is not signed by the ledger's key")
    return text


def seen_from_outside(description: Any, earlier: list[str], witnesses: list[str]) -> list[Seen]:
    seen = [(note, "your checkpoint", "are unchanged since your checkpoint") for note in earlier]
    for key in witnesses:
        name, offered = key.split("+")[0], [it["checkpoint"] for it in description.get("cosignatures", [])]
        cosigned = [(note, line) for note in offered + earlier if (line := line_by(note, key))]
        require(cosigned, f"no checkpoint has a cosignature by the witness {name}, under the key that you gave")
        for note, line in cosigned:
            seconds, text = int.from_bytes(line[:8], "big"), note.rpartition("\n\n")[0]
            is_true = is_signed(key, f"cosignature/v1\ntime {seconds}\n{text}\n", line[8:])
            require(is_true, f"a cosignature by the witness {name} is forged")
            when = time.strftime("%Y-%m-%d %H:%M:%S UTC", time.gmtime(seconds))
            proof = f"are beyond the operators' reach: the witness {name} saw them at {when}"
            seen.append((note, f"the checkpoint that {name} cosigned", proof))
    return seen


class Tree:
    def __init__(self) -> None:
        self.size = 0
        self.peaks: list[bytes] = []

    def push(self, node: bytes, height: int = 0) -> None:
        self.size += 1 << height
        for _ in range((self.size & -self.size).bit_length() - 1 - height):
            node = sha256(b"\1" + self.peaks.pop() + node)
        self.peaks.append(node)

    def checkpoint(self, key: str) -> str:
        root = self.peaks[-1]
        for left in reversed(self.peaks[:-1]):
            root = sha256(b"\1" + left + root)
        return f"{key.split('+')[0]}\n{self.size}\n{base64.b64encode(root).decode()}\n"


def has_stray_bytes(path: str, archive: zipfile.ZipFile) -> bool:
    """Whether the file holds more than the zip's entries and its directory (APPNOTE 4.3.6)."""
    with open(path, "rb") as file:

        def read(at: int, count: int) -> bytes:
            file.seek(at)
            return file.read(count).ljust(count, b"\0")

        entries = sorted(archive.infolist(), key=lambda entry: entry.header_offset)
        starts = [entry.header_offset for entry in entries] + [archive.start_dir]
        for entry, following in zip(entries, starts[1:]):
            header = 30 + sum(struct.unpack("<2H", read(entry.header_offset + 26, 4)))
            descriptor = (12, 16, 20, 24) if entry.flag_bits & 8 else (0,)
            if following - entry.header_offset - header - entry.compress_size not in descriptor:
                return True
        at = archive.start_dir
        for _ in entries:
            at += 46 + sum(struct.unpack("<3H", read(at + 28, 6)))
        if read(at, 4) == b"PK\6\6":
            at += 56 + 20
        return starts[0] != 0 or read(at, 4) != b"PK\5\6" or at + 22 != os.path.getsize(path)


class Pack:
    def __init__(self, path: str) -> None:
        self.zip = zipfile.ZipFile(path)
        self.files: dict[str, zipfile.ZipInfo] = {}
        entries, room = self.zip.infolist(), 200 * os.path.getsize(path) + (1 << 30)
        seen: set[str] = set()
        for entry in entries:
            name = entry.orig_filename
            top, *parts = name.removesuffix("/").split("/")
            is_plain = all(part not in ("", ".", "..") and not re.search(r"[\\:\0]", part) for part in [top, *parts])
            is_link = entry.external_attr >> 28 == 0o12
            is_inside = top == entries[0].filename.split("/")[0] and (parts or entry.is_dir())
            require(is_plain and is_inside and not is_link, f"{name} lies outside the pack's folder")
            within, room = "/".join(parts), room - entry.file_size
            require(room >= 0 and (entry.file_size <= MOST_BYTES or within == RECORDS), f"{name} has an absurd size")
            require(within not in seen, f"{name} is in the zip twice")
            require(not (entry.is_dir() and entry.file_size), f"{name} is a folder with content of its own")
            seen.add(within)
            if not entry.is_dir():
                self.files[within] = entry
        require(
            not has_stray_bytes(path, self.zip),
            "the zip is damaged: something stands before, between or after its files",
        )

    def entry(self, path: str) -> zipfile.ZipInfo:
        require(path in self.files, f"{path} is missing")
        return self.files[path]

    def text(self, path: str) -> str:
        return self.zip.read(self.entry(path)).decode()

    def digest(self, path: str) -> str:
        digest = hashlib.sha256()
        with self.zip.open(self.entry(path)) as file:
            while chunk := file.read(1 << 20):
                digest.update(chunk)
        return digest.hexdigest()


def check_files(pack: Pack) -> None:
    unlisted = set(pack.files) - {"tagmanifest-sha256.txt", "signature.txt"}
    # Each manifest is read only once the one before it has vouched for it.
    for manifest in ("tagmanifest-sha256.txt", "manifest-sha256.txt"):
        require(manifest not in unlisted, f"{manifest} is not signed")
        for line in pack.text(manifest).splitlines():
            digest, path = line.split("  ", 1)
            require(pack.digest(path) == digest, f"{path} was changed after it was listed")
            unlisted.discard(path)
    require(not unlisted, f"{min(unlisted, default='')} was added: no manifest lists it")


def check_signature(pack: Pack, description: Any, trusted: str) -> str:
    """Gives the key in force."""
    keys = [named["key"] for named in description["keys"]]
    require(trusted in keys, "the pack was not signed by the key that was given, nor by a successor of it")
    for old, named in zip(keys, description["keys"][1:]):
        text = signed_text(named["endorsement"], old, "a change of key")
        require(text.startswith("askgot next key\n") and text.endswith(f"\n{named['key']}\n"), "a key is not endorsed")
    note, origin = pack.text("signature.txt"), keys[-1].split("+")[0]
    expected = f"askgot pack\n{origin}\n{pack.digest('tagmanifest-sha256.txt')}\n"
    is_exact = signed_text(note, keys[-1], "signature.txt") == expected and note.count("\n") == 5 and note[-1] == "\n"
    require(is_exact, "signature.txt is not the signature of these manifests")
    return str(keys[-1])


def is_included(header: Any, parameters: Any) -> bool:
    source, namespace = header.get("source", ""), header.get("namespace", "")
    sources, namespaces = parameters.get("sources") or [source], parameters.get("namespaces") or [namespace]
    bears_on_all = not namespace and (header.get("group") == "apiextensions.k8s.io" or header["type"] == "heartbeat")
    return not source or header["type"] in CONTROL or source in sources and (namespace in namespaces or bears_on_all)


def may_hold(header: Any, parameters: Any) -> bool:
    """Whether a compact pack may hold content that is not in its scope: that of its namespaces themselves."""
    is_namespace = "group" not in header and (header.get("plural") == "namespaces" or header.get("kind") == "Namespace")
    own = {**header, "namespace": header.get("name", "")}
    return is_namespace and "namespace" not in header and is_included(own, parameters)


class Chain:
    def __init__(self, description: Any) -> None:
        self.parameters, self.compact = description["parameters"], description.get("compact")
        self.tree = Tree()
        self.before: str | None = "0" * 64
        self.recorded_at = self.last_earlier = ""
        self.keys: list[str] = []
        # For each record that is here, in order: its seq, what it lacks, and what was erased of it.
        self.seqs, self.absent, self.erased = array("Q"), bytearray(), bytearray()

    def take_node(self, node: bytes, height: int) -> None:
        fits = self.tree.size > 0 and self.tree.size % (1 << height) == 0
        require(fits, f"a node stands in the place of record {self.tree.size + 1}, and does not fit there")
        self.tree.push(node, height)
        self.before = None
        require(self.tree.size + 1 < self.compact["first_seq"], "a node stands for records that the pack must have")

    def take_record(self, line: bytes) -> None:
        seq, cut = self.tree.size + 1, LINE.fullmatch(line)
        if not cut:
            raise Failed(f"record {seq} cannot be read")
        header, leaf = json.loads(cut[1]), sha256(b"\0" + cut[1])
        require(header["v"] == 1 and header["seq"] == seq, f"record {seq} is missing or out of place")
        require(leaf.hex() == cut[2].decode(), f"record {seq} does not match its hash")
        require(self.before in (None, header["prev"]), f"record {seq} does not follow the record before it")
        require(header["recorded_at"] >= self.recorded_at, f"record {seq} was recorded before the one before it")
        self.before, self.recorded_at, lacks = leaf.hex(), header["recorded_at"], 0
        if self.compact and seq < self.compact["first_seq"]:
            self.last_earlier = self.recorded_at
        for bit, part, salt, content in ((AUTHOR, "author", cut[3], cut[4]), (BODY, "body", cut[5], cut[6])):
            is_true = not salt or sha256(bytes.fromhex(salt.decode()) + content).hex() == header[f"{part}_hash"]
            require(is_true, f"the {part} of record {seq} is not the one that its header commits to")
            lacks |= 0 if salt else bit
        lacks = self.unless_withheld(header, lacks)
        is_whole = lacks in (0, WITHHELD) or header["type"] not in CONTROL
        require(is_whole, f"record {seq} lacks content that can never be erased")
        if header["type"] == "key":
            self.take_key(seq, json.loads(cut[6]))
        elif header["type"] == "erasure":
            self.take_erasure(json.loads(cut[6] or dict(self.compact["stand_ins"]).get(seq, "{}")))
        require(self.keys, "the first record does not name the ledger's key")
        self.seqs.append(seq)
        self.absent.append(lacks)
        self.erased.append(0)
        self.tree.push(leaf)

    def unless_withheld(self, header: Any, lacks: int) -> int:
        is_empty, parameters = lacks == AUTHOR | BODY, self.parameters
        if is_included(header, parameters):
            is_scoped = parameters.get("sources") or parameters.get("namespaces")
            may_withhold = self.compact and is_scoped and "source" not in header and header["type"] != "key"
            return WITHHELD if is_empty and may_withhold else lacks
        is_allowed = is_empty or self.compact and may_hold(header, parameters)
        require(is_allowed, f"record {header['seq']} is outside the pack's scope, yet its content is there")
        return WITHHELD if is_empty else lacks

    def take_key(self, seq: int, body: Any) -> None:
        if self.keys:
            handover = f"askgot next key\n{self.tree.checkpoint(body['key'])}{body['key']}\n"
            is_endorsed = signed_text(body["endorsement"], self.keys[-1], f"record {seq}") == handover
            require(is_endorsed, f"record {seq} brings in a key that was not endorsed on these records")
        self.keys.append(body["key"])

    def take_erasure(self, body: Any) -> None:
        for bit, part in ((AUTHOR, "authors"), (BODY, "bodies")):
            for first, last in body.get(part, []):
                for place in range(bisect_left(self.seqs, first), bisect_right(self.seqs, last)):
                    self.erased[place] |= bit

    def extent(self) -> list[str]:
        """What a compact pack proves, and what it leaves open."""
        if not self.compact:
            return []
        first, left_out = self.compact["first_seq"], self.tree.size - len(self.seqs)
        return [
            "Complete for the period: every record that was recorded since it began has its header here."
            if self.last_earlier < self.parameters["from"]
            else f"Not proven: that no record before {first} is dated in the period.",
            f"Not proven: that none of the {left_out} records which it leaves to an earlier pack bears on the tables.",
        ]


def check_chain(pack: Pack, description: Any, signer: str, seen: list[Seen]) -> list[str]:
    chain = Chain(description)
    tree, keys = chain.tree, chain.keys
    unmatched: dict[int, list[Seen]] = {}
    for it in seen:
        unmatched.setdefault(int(it[0].split("\n")[1]), []).append(it)
    anchor, proven = max(unmatched, default=0), []
    with pack.zip.open(pack.entry(RECORDS)) as file:
        while line := file.readline(MOST_BYTES):
            if chain.compact and (node := NODE.fullmatch(line)):
                chain.take_node(bytes.fromhex(node[1].decode()), int(node[2]))
            else:
                chain.take_record(line)
            for note, what, proof in unmatched.pop(tree.size, []):
                is_same = signed_text(note, keys[-1], what) == tree.checkpoint(keys[-1])
                require(is_same, f"the first {tree.size} records are not those of {what}: history was rewritten")
                proven.append(f"Records 1 to {tree.size} {proof}.")
    require(keys == [named["key"] for named in description["keys"]], "the records name other keys than pack.json")
    is_whole = signed_text(pack.text("data/checkpoint.txt"), signer, "the checkpoint") == tree.checkpoint(signer)
    require(is_whole, "the records are not those that the checkpoint signs")
    is_within = not chain.compact or chain.compact["first_seq"] <= tree.size + 1
    require(is_within, "the pack says that its period begins after its checkpoint")
    require(0 not in unmatched, "your checkpoint signs no records")
    require(
        anchor <= tree.size,
        f"your checkpoint is newer than the pack: it signs {anchor} records, and the pack has {tree.size}. "
        "Use one from before the pack was made, or ask for a new pack. "
        "If you had it before the pack was made, the ledger was rolled back",
    )
    require(not unmatched, "your checkpoint ends among the records that this pack leaves to an earlier one")
    for seq, lacks, lost in zip(chain.seqs, chain.absent, chain.erased):
        require(lacks in (lost, WITHHELD), f"record {seq} lacks content that was not erased, or has some that was")
    erased = len(chain.erased) - chain.erased.count(0)
    return [
        f"OK: the files are as signed, and the {len(chain.seqs)} records are unbroken, with none in scope withheld.",
        f"The last was recorded at {chain.recorded_at}. Records whose content was erased: {erased}.",
        *proven,
        f"Not proven: that the key's holder did not rewrite what came after record {anchor}."
        if seen
        else "Not proven: that the key's holder did not rewrite history. Give an earlier --checkpoint, or a --witness.",
        *chain.extent(),
    ]


def check(path: str, trusted: str, earlier: list[str], witnesses: list[str]) -> list[str]:
    pack = Pack(path)
    check_files(pack)
    description = json.loads(pack.text("data/pack.json"))
    require(description["format"] == (2 if "compact" in description else 1), "the pack has a newer format than this script knows")
    signer = check_signature(pack, description, trusted)
    seen = seen_from_outside(description, earlier, witnesses)
    if description["tables_only"]:
        require(not seen, "the pack holds no records, so nothing shows that it extends your checkpoint. Give only the key to check its signature")
        lines = ["OK (a weaker verdict): the files are as signed. The pack holds no records, so nothing else is proven."]
    else:
        lines = check_chain(pack, description, signer, seen)
    # Packs of 0.1.0 state no cautions.
    cautions = pack.text(CAUTIONS).splitlines() if CAUTIONS in pack.files else []
    is_what_if = any(description["parameters"].get(name) is not None for name in ("policy", "stuck_after"))
    if is_what_if and WHAT_IF not in cautions:
        cautions.insert(0, WHAT_IF)
    lines += [f"Note: {caution}" for caution in cautions]
    limits = [f"{name} {json.dumps(value)}" for name, value in description["parameters"].items() if value]
    return [
        *lines,
        f"Parameters: {'; '.join(limits)}.",
        "Not checked: that the tables, notes, cover and sample follow from the records. Only `askgot verify` does.",
    ]


def saved_text(path: str) -> str:
    """Reads a file also as Windows saves it."""
    with open(path, "rb") as file:
        data = file.read()
    text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    return "\n".join(line.strip() for line in text.strip().splitlines())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pack")
    parser.add_argument("--key", required=True, help="the verifier key, as text or as a file")
    parser.add_argument("--checkpoint", action="append", default=[], help="an earlier checkpoint that the pack must extend")
    parser.add_argument("--witness", action="append", default=[], help="the key of a witness that must have cosigned")
    given = parser.parse_args()
    if os.path.isdir(given.pack):
        parser.error(f"{given.pack} is a folder; give the zip, as you received it")
    try:
        os.stat(given.pack)
        key, *witnesses = (saved_text(it) if os.path.isfile(it) else it.strip() for it in [given.key, *given.witness])
        earlier = [saved_text(path) + "\n" for path in given.checkpoint]
    except (OSError, ValueError) as error:
        parser.error(str(error))
    if not re.fullmatch(r"[^\s+]+\+[0-9a-f]{8}\+A\S{43}", key):
        parser.error("--key is neither a verifier key, NAME+ID+BASE64, nor a file that holds one")
    if not all(re.fullmatch(r"[^\s+]+\+[0-9a-f]{8}\+B\S{43}", it) for it in witnesses):
        parser.error("--witness is neither a witness's key, NAME+ID+BASE64, nor a file that holds one")
    for path, note in zip(given.checkpoint, earlier):
        if not re.match(r"\S+\n\d+\n", note):
            parser.error(f"{path} is not a checkpoint")
    try:
        code, lines = 0, check(given.pack, key, earlier, witnesses)
    except Failed as why:
        code, lines = 1, [f"FAILED: {why}."]
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError) as why:
        code, lines = 1, [f"FAILED: the zip is damaged, or is no zip: {why}."]
    except (ValueError, LookupError, TypeError, AttributeError) as why:
        code, lines = 1, [f"FAILED: the pack is not as the format requires: {why!r}."]
    for line in lines:
        print("".join(c if " " <= c <= "~" else ascii(c)[1:-1] for c in line))
    return code


if __name__ == "__main__":
    sys.exit(main())
