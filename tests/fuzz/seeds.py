"""Writes the first inputs of each fuzz target into the folder given."""

import bz2
import gzip
import io
import lzma
import sqlite3
import struct
import sys
import zipfile
from contextlib import closing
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
    "a\tpp\tb\tc\nb\tpp\tc\nc\tpp\ta\nd\n",
    "a b c d\nb c\nc\n",
    ",a,b,c\na,0,1,2\nb,1,0,0\nc,2,0,0\n",
    "3 3\n0 1\n1 2\n2 0\n",
    "1::1::5::978300760\n1::2::3::978302109\n",
    "userId,movieId,seen\n1,1,1\n1,2,0\nNA,2,1\n",
    "7,1385982020,a,is,b,2.5\n8,1385982020,b,is,0,1\n9,1385982040,0,has,a,1\n",
    'node,tags,v,on,zip\n0,x|y,"[1.5, 2]",13/01/2020,012\na,"[\'y\']",[0 -1],2020-01-02,7\n',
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

GEXF = b"""<?xml version="1.0" encoding="latin1"?><gexf><graph defaultedgetype="directed">
<attributes class="node"><attribute id="0" title="x" type="string"><default>1</default></attribute>
</attributes><nodes><node id="a"><attvalues><attvalue for="0" value="2"/></attvalues></node>
<node id="0"/></nodes><edges><edge source="a" target="0" weight="2"/></edges></graph></gexf>"""

GML = b"""graph [ directed 1 node [ id 1 label "a&#38;" x 1.5 v 1 v 2 graphics [ x 1 ] ]
node [ id 2 label "0" ] edge [ source 1 target 2 value 3 ] ]"""

PAJEK = b"""*Vertices 3 1\n1 "a" 0.1 0.2 box team red\n2 0\n3 1\n*Arcs :1 "r"\n1 2 2 c Blue
*Edgeslist\n1 2 3\n*Matrix\n0 1\n"""

JSONS = [
    b'{"nodes":[{"id":"a","x":[1,2]},{"id":0,"m":{"k":NaN}}],"links":[{"source":"a","target":0}]}',
    b'{"nodes":[{"id":0},{"id":1}],"adjacency":[[{"id":1,"weight":2}],[]],"directed":true}',
    b'{"elements":{"nodes":[{"data":{"id":"a"}}],"edges":[["a","b",2]]}}',
    b'{"source":"a","target":"b"}\n{"source":0,"target":1.0,"node":"a"}\n',
    b'{"source":{"0":"a","1":"b"},"target":{"0":"b","1":null}}',
    b'{"columns":["node","label"],"index":[0,1],"data":[["a",1],[0,["x","y"]]]}',
    b'{"a":{"b":{"weight":2}},"b":{"a":1},"0":{}}',
]

WORKBOOK = {
    "xl/workbook.xml": b'<workbook><sheets><sheet name="links" r:id="1"/></sheets></workbook>',
    "xl/_rels/workbook.xml.rels": b"""<R><R Id="1" Type="/worksheet" Target="a"/>
<R Type="/sharedStrings" Target="b"/><R Type="/styles" Target="/c"/></R>""",
    "xl/a": b"""<w><sheetData><row r="2"><c r="B2" t="s"><v>0</v></c><c t="inlineStr"><is><t>b</t>
</is></c><c s="1"><v>45000.5</v></c></row><row><c r="B3"><v>1</v></c><c t="b"><v>1</v></c>
<c s="1"><f/><v>2</v></c></row></sheetData></w>""",
    "xl/b": b"<sst><si><r><t>a</t></r></si></sst>",
    "c": b"""<s><numFmts><n numFmtId="164" formatCode="[h]yy"/></numFmts><cellXfs><x/>
<x numFmtId="164"/></cellXfs></s>""",
}


def npy(kind, shape, data):
    header = f"{{'descr': '{kind}', 'fortran_order': False, 'shape': {shape}, }}".encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + data


def numbers(*values):
    return npy("|i1", (len(values),), bytes(values))


def matrix(prefix):
    parts = {"shape": (3, 3), "data": (1, 2), "indices": (1, 2), "indptr": (0, 1, 2, 2)}
    return {prefix + key: numbers(*values) for key, values in parts.items()}


def packed(parts, extension=".npy"):
    return b"".join(f"@@{key}{extension}@@".encode() + value for key, value in parts.items())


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
    GEXF,
    GML,
    PAJEK,
    *JSONS,
    packed(WORKBOOK, ""),
    packed({"a.gml": GML, "README": b""}, ""),
    *(module.compress(GML) for module in (bz2, gzip, lzma)),
    b"\x28\xb5\x2f\xfd\x20\x07\x39\0\0[[0,1]]",  # Zstandard, as one raw block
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


def database():
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(
            "PRAGMA page_size = 512; CREATE TABLE t (source TEXT, target REFERENCES t, weight);"
            "INSERT INTO t VALUES ('a', 1, 0.5), ('a', x'00ff', NULL);"
        )
        return connection.serialize()


FORMATS += [database(), b'<urn:a> <urn:p> _:b .\n_:b <urn:p> "x"@en .\n']
TABLES = [
    "user_id,name,boss_id,label\n1,ann lee,,a\n2,bo,1.0,b\n3,cy,1.0,a\n",
    "order_id,user_id,date,time,paid\n7,1,2024-03-05,10:00,2.5\n8,2,2024-03-06,11:30,4\n",
    "order_id,line_no,item_id,name\n7,1,x,red cup\n7,2,y,pot\n8,1,x,cup\n",
    "user,tag,weight,note\n1,t,1,u\n2,t,2,v\n2,s,1,u\n",
]
SCHEMAS = [
    "",
    """
    [[nodes]]
    type = "user"
    file = "users.csv"
    id = "user_id"
    text = ["name"]
    label = "label"
    references = { boss_id = "user" }
    [[nodes]]
    type = "item"
    file = "lines.csv"
    id = ["order_id", "line_no"]
    text = ["name"]
    [[events]]
    type = "order"
    file = "orders.csv"
    id = "order_id"
    time = "date,time"
    references = { user_id = "user" }
    outcomes = ["paid"]
    [[events]]
    type = "line"
    file = "lines.csv"
    references = { order_id = "order", item_id = "item" }
    weight = "line_no"
    [[links]]
    file = "user_tag.csv"
    source = { type = "user", column = "user" }
    target = { type = "tag", column = 2 }
    where = { tag = ["t"], weight = [1, 2] }
    """,
    '[[links]]\nfile = "orders.csv"\nrelation_column = 5\ntime = "date"\ndirected = true\n',
    "[[links]]\nfile = é\n",
]


def in_each_role(samples):
    return [bytes([choice]) + sample for sample in samples for choice in (*range(8), 16, 41, 65)]


SEEDS = {
    "text": in_each_role([text.encode() for text in TEXTS])
    + [bytes([choice]) + text.encode() for text in EVENTS for choice in (128, 133, 135)],
    "formats": in_each_role(FORMATS),
    "schema": [
        "@@".join(["", schema, *TABLES[:count]]).encode()
        for schema in SCHEMAS
        for count in (1, 2, 4)
    ],
    "model": [b"\0", b"\1", b"\2", b"\3", b"\4", b"\1\00012345678", b"\0\00312345678"],
}

for target, seeds in SEEDS.items():
    folder = Path(sys.argv[1]) / target
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / f"seed-{number}").write_bytes(seed)
