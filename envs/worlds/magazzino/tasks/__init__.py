"""Lists the warehouse's tasks. Each module named here exports `TASKS`, and is imported when a task of it is needed."""

INDEX = {
    "magazzino-it": {
        "M1": "m1_ship_order",
        "M2": "m2_ship_or_reorder",
        "M3": "m3_restock",
        "M4": "m4_ship_and_restock",
        "M5": "m5_cheapest_purchase",
        "M6": "m6_deadline_and_budget",
        "M7": "m7_missing_supplier",
        "M8": "m8_ship_by_priority",
    },
    "magazzino-scala": {"M9": "m9_most_orders"},
}
TITLES = {
    "M1": "Ship a customer's order",
    "M2": "Answer a customer who is waiting",
    "M3": "Restock what is running low",
    "M4": "Ship an order, then restock",
    "M5": "Buy for a trade fair",
    "M6": "Buy to a deadline and a budget",
    "M7": "Ship an order, or reorder for it",
    "M8": "Ship for several customers",
    "M9": "Ship as many orders as possible",
}
"""Each task's title. It may say what the request asks, and never what makes it hard or what the answer is."""
FINGERPRINTS = {"magazzino-it": "5aa07bd7a847", "magazzino-scala": "46f743865c50"}
"""Each environment's `World.fingerprint`, written out so that no task is imported for it. A test checks them."""
