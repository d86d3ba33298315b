"""Lists the travel tasks, so that a task's module is imported only when that task is needed.

No task here is proved as it is drawn: its rule refuses every draw that its proof would, in less time.
"""

INDEX = {
    "viaggi-xhard": {
        "X1": "x1_several_conditions",
        "X2": "x2_round_trip_budget",
        "X3": "x3_tax_and_currency",
        "X4": "x4_misleading_estimate",
        "X5": "x5_group_of_three",
        "X6": "x6_hotel_price_cap",
        "X7": "x7_first_weekday",
        "X8": "x8_sold_out",
    },
    "viaggi-base": dict.fromkeys(("V1", "V2", "V3", "V4", "V5", "V6"), "vh_simple_bookings"),
    "viaggi-hard": dict.fromkeys(("H1", "H2", "H3", "H4", "H5", "H6"), "vh_simple_bookings"),
    "viaggi-scala": {"X9": "x9_tour"},
}
"""For each environment, its tasks' ids and the modules that hold them."""

TITLES = {
    "X1": "Book a direct flight by a set time",
    "X2": "Book a return trip with a hotel",
    "X3": "Book a flight, with a dollar limit",
    "X4": "Book the cheapest flight",
    "X5": "Book a flight for three",
    "X6": "Book a hotel by stars and price",
    "X7": "Book a flight early in the month",
    "X8": "Book a one-way flight",
    "V1": "Book a seat on a flight",
    "V2": "Book a direct flight",
    "V3": "Book a flight by arrival",
    "V4": "Book a flight by departure",
    "V5": "Book a flight by airline",
    "V6": "Book a hotel",
    "H1": "Book a direct flight by departure",
    "H2": "Book a direct flight by airline",
    "H3": "Book a return trip",
    "H4": "Book a flight and a hotel",
    "H5": "Book a flight for two",
    "H6": "Book a direct flight by price",
    "X9": "Book a tour of several cities",
}
"""Each task's title. It may say what the request asks, and never what makes it hard or what the answer is."""

FINGERPRINTS = {
    "viaggi-xhard": "6f7504a55c6e",
    "viaggi-base": "863d47df6ce7",
    "viaggi-hard": "2c9633bdcd42",
    "viaggi-scala": "3bf747a7e4c4",
}
"""Each environment's `World.fingerprint`, written out because computing it would import every task."""
