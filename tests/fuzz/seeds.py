"""Writes the first inputs of each fuzz target into the folder given."""

import io
import struct
import sys
import zipfile
from pathlib import Path

TEXTS = [
    'source,target,weight\r\na,b,1.5\r\n"b ""x""",2,"1,234.5"\n',
    "\ufeffsep=;\nTitle;;\n;Source;Target;Weight\n0;a;b;1,5\n1;b;0;1.234\n",
    "# FromNodeId\tToNodeId\n0\t1\n#x\t2\n",
    "0 1 {'weight': 2}\n1 2 {}\n",
    '"x" "team"\n"0" 1 "red"\n"a" NA "blue"\n',
    "node,attribute,value\n0,x,1\nnew,team,red\n",
    "node,x,team,flag\nnew,-2,red,TRUE\na,,Zo\u00eb and more words,0\n",
    "node,label\n0,train\n1,test\n1.0,val\n",
    "0\t1\t0\tone\na\t0\t1\ttwo\n",
    "%%MatrixMarket matrix coordinate real symmetric\n%x\n3 3 2\n2 1 1.5\n3 1 -2\n",
    "%%MatrixMarket matrix array integer general\n2 2\n0\n1\n1\n0\n",
]

EVENTS = [
    "source,target,time\n0,1,2024-03-05T14:30:00.5+01:00\n1,0,5 Mar 2024 2:30 pm UTC\n",
    "0;a;05/03/2024\na;1;13/03/24 14:30\n",
    "0 1 1709640000.25 2\n1 new 1709640000000 1\n",
    "0,1,20240305\n1,1,20240306\n",
]

GRAPHML = b"""<graphml><key id="w" for="edge" attr.name="weight"><default>2</default></key>
<key id="l" for="node" attr.name="label"/><graph><node id="a"><data key="l">x</data>
<graph><node id="0"/></graph></node><edge source="a" target="0"><data key="w">3</data></edge>
</graph></graphml>"""


def npy(kind, shape, data):
    header = f"{{'descr': '{kind}', 'fortran_order': False, 'shape': {shape}, }}".encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + data


def numbers(*values):
    return npy("|i1", (len(values),), bytes(values))


def matrix(prefix):
    parts = {"shape": (3, 3), "data": (1, 2), "indices": (1, 2), "indptr": (0, 1, 2, 2)}
    return {prefix + key: numbers(*values) for key, values in parts.items()}


def packed(arrays):
    return b"".join(b"@@" + key.encode() + b"@@" + value for key, value in arrays.items())


def zipped(arrays):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for key, value in arrays.items():
            archive.writestr(zipfile.ZipInfo(key + ".npy"), value)
    return file.getvalue()


NAMES = npy("<U1", (3,), "abc".encode("utf-32-le"))
NAMED = dict.fromkeys(("node_names", "attr_names", "class_names"), NAMES)
FORMATS = [
    GRAPHML,
    NAMES,
    npy("<i4", (2, 3), struct.pack("<6i", 0, 1, 2, 1, 2, 0)),
    npy(">f2", (4, 4), struct.pack(">16e", *range(16))),
    packed(matrix("") | {"format": npy("|S3", (), b"csr")}),
    packed(
        matrix("") | {"format": npy("|S3", (), b"coo"), "row": numbers(0, 1), "col": numbers(1, 2)}
    ),
    packed(matrix("adj_") | matrix("attr_") | NAMED | {"labels": numbers(0, 1, 2)}),
    zipped({"source": numbers(0, 1, 2), "target": NAMES}),
]


def in_each_role(samples):
    return [bytes([choice]) + sample for sample in samples for choice in (*range(8), 16, 41, 65)]


SEEDS = {
    "text": in_each_role([text.encode() for text in TEXTS])
    + [bytes([choice]) + text.encode() for text in EVENTS for choice in (128, 133, 135)],
    "formats": in_each_role(FORMATS),
    "model": [b"\0", b"\1", b"12345678\3\0"],
}

for target, seeds in SEEDS.items():
    folder = Path(sys.argv[1]) / target
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / f"seed-{number}").write_bytes(seed)
