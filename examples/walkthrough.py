"""From DataFrames to answers, on a generated graph whose truth is known.

Run it as `python walkthrough.py FOLDER`. It needs pandas and scikit-learn.
"""

import sys
from pathlib import Path

import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import graphkeel as gk

folder = Path(sys.argv[1] if len(sys.argv) > 1 else "out")

# A graph with communities, a few labels, and some links that are false.
gk.write_dataset("planted", folder, nodes=600, links=4000, noise=0.1)
links = pd.read_csv(folder / "edges.csv")
words = pd.read_csv(folder / "features.csv")
labels = pd.read_csv(folder / "labels.csv")

# Tables are joined by id. describe() shows what was read, merged and dropped.
graph = gk.Graph(links, attributes=words, labels=labels)
print(graph.describe())

model = gk.fit(graph, dim=32, seed=0)
print(model.describe())
print(model.nodes[:3], model.embeddings.shape)

# Answers are DataFrames whose ids have the type of yours, so they merge with your tables.
print(model.predict_links(node=0, top=3, explain=True))
print(model.similar(0, top=3))
print(model.predict_labels().head(3))

suspects = model.audit(top=50)
false_links = pd.read_csv(folder / "false_links.csv")
known = {frozenset(pair) for pair in zip(false_links.source, false_links.target, strict=True)}
found = sum(frozenset(pair) in known for pair in zip(suspects.source, suspects.target, strict=True))
print(f"{found} of the 50 least trusted links are false; by chance it would be 5.")

# A node that arrives later needs no training. This one has the words of node 0.
newcomer = words[words.node == 0].assign(node=600)
print(model.predict_links(node=600, top=3, new_attributes=newcomer))

# The folder is the one that the command reads: try `graphkeel audit FOLDER/model`.
model.save(folder / "model")
model.report().save(folder / "report.html")

# How good is it? evaluate() hides part of the graph and compares with untrained baselines.
print(gk.evaluate(graph, tasks=["links", "labels"], seeds=2, dim=32))

# As a step of a pipeline, the samples are node ids. The graph has no labels here, so that the
# vectors have not seen those of the test folds.
steps = make_pipeline(gk.Embedder(gk.Graph(links, words), dim=32), LogisticRegression())
print("Accuracy by fold:", cross_val_score(steps, labels.node, labels.label, cv=2))
