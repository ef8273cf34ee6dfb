"""A suite of three cases, and a port for it with chosen lapses: runs that take no time."""

import json
import sys
from pathlib import Path

from running import tokcert

from tokcert.storage.canonical import dump, sha256, stamp

EDGES = [0x41, 0x5A, 0x378, 0x379, 0x4E00, 0x9FFF, 0x1F600, 0x10FFFF]
MODELS = {"one@vocab_txt": "bert", "two@vocab_txt": "gpt2"}
_CHARACTERS = [
    [0, "Lu", "1.1", "Latin", 0],
    [0x378, "Cn", "", "Unknown", 3],
    [0x37A, "Lo", "1.1", "Han", 1],
    [0x1F600, "So", "6.1", "Common", 1],
    [0x1F700, "Cn", "", "Unknown", 3],
]


class Toy:
    def __init__(self, folder):
        self.folder, self.oracles = folder, folder / "oracles"
        self.known, self.lapses = folder / "known.toml", folder / "lapses.json"
        self.adapter = [sys.executable, "-S", str(Path(__file__).with_name("toy_adapter.py"))]
        self.adapter.append(str(self.lapses))
        self.write_suite()

    def write_suite(self, first=("a", "b"), tokens=("x", "y", "z")):
        groups = []
        for model, profile in MODELS.items():
            for case, texts in ("toy/first", first), ("toy/second", ["c", "long"]):
                inputs = [{"text": t, "ids": [1], "robustness": t == "long"} for t in texts]
                groups.append({"case": case, "model": model, "op": "encode", "inputs": inputs})
            if profile == "bert":
                sweep = {"op": "sweep", "context": "a{}b", "answers": "sweep.json"}
                groups.append({"case": "toy/sweep", "model": model} | sweep)
        files = {
            "oracle.json": dump({"groups": groups}),
            "sweep.json": dump({"runs": [[0, 0x110000, [1]]], "core": []}),
            "unicode.json": dump({"runs": _CHARACTERS, "edges": EDGES}),
            "vocab.txt": "\n".join(tokens),
        }
        cases = {}
        for group in groups:
            case = {"rules": [group["case"].replace("toy/", "0001.")], "models": []}
            case = cases.setdefault(group["case"], case | {"level": "core", "broad": False})
            case["models"].append(group["model"])
        model = {"format": "vocab_txt", "path": "vocab.txt", "options": {}, "oracle": "oracle.json"}
        manifest = stamp("manifest") | {
            "version": "1",
            "upstream": {"toy": "1"},
            "profiles": ["bert", "bert-robustness", "gpt2", "gpt2-robustness"],
            "rules": {case["rules"][0]: {"text": "Any text is y."} for case in cases.values()},
            "cases": cases,
            "models": {k: model | {"name": k[:3], "profile": p} for k, p in MODELS.items()},
            "files": {name: sha256(content) for name, content in files.items()},
        }
        self.oracles.mkdir(exist_ok=True)
        for name, content in (files | {"manifest.json": dump(manifest)}).items():
            (self.oracles / name).write_bytes(content.encode())

    def run(self, *options, **lapses):
        self.lapses.write_text(json.dumps(lapses))
        path = self.folder / "report.json"
        path.unlink(missing_ok=True)
        outcome = tokcert(
            "run", "--oracles", self.oracles, "--json", path, *options, "--", *self.adapter
        )
        outcome.report = json.loads(path.read_text()) if path.exists() else None
        return outcome

    def gated(self, *options, **lapses):
        return self.run("--known-failures", self.known, *options, **lapses)

    def update(self, *options, **lapses):
        outcome = self.gated("--update-known-failures", *options, **lapses)
        assert (outcome.code, outcome.report["problems"]) == (0, []), outcome
        return outcome
