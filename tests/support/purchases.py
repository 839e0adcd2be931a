"""A small shop whose customers each keep to one aisle."""

import csv
import random
from datetime import datetime, timedelta

AISLES = ["teacup", "lantern", "garland", "doormat", "apron", "candle"]
COLOURS = ["red", "blue", "pink", "ivory", "green"]
CUSTOMERS, PRODUCTS = 360, 180
TIMED = ["--bipartite", "--directed", "--time", "bought"]
NAMED = ["--attributes", "products.csv", "--name-column", "title", "--text", "title"]


def aisle(node):
    return AISLES[int(node[1:]) % len(AISLES)]


def title(product):
    return f"{COLOURS[int(product[1:]) % 5]} {aisle(product)} of size {int(product[1:]) // 30}"


def purchases(days):
    """Customer, product and time, 100 a day. Products with near numbers sell together."""
    draw, rows = random.Random(0), []
    for k in range(100 * days):
        customer = draw.randrange(CUSTOMERS)
        near = (customer + len(AISLES) * round(draw.gauss(0, 5))) % PRODUCTS
        product = near if draw.random() < 0.95 else draw.randrange(PRODUCTS)
        time = datetime(2024, 1, 1) + timedelta(seconds=864 * k)
        rows.append((f"c{customer}", f"p{product}", str(time)))
    return rows


def write_shop(folder, days=40):
    tables = {
        "purchases": [("customer", "product", "bought"), *purchases(days)],
        "products": [("node", "title"), *((f"p{k}", title(f"p{k}")) for k in range(PRODUCTS))],
    }
    for name, rows in tables.items():
        with open(folder / f"{name}.csv", "w", newline="") as file:
            csv.writer(file).writerows(rows)
    return folder
