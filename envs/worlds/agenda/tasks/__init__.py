"""Lists the appointment book's tasks. Each module named here exports `TASKS`, and is imported only when needed."""

INDEX = {
    "agenda-it": {
        "G1": "g1_first_slot",
        "G2": "g2_afternoon_slot",
        "G3": "g3_last_slot",
        "G4": "g4_move",
        "G5": "g5_cancel_and_replace",
        "G6": "g6_first_free_morning",
        "G7": "g7_full_morning",
        "G8": "g8_lunch_break",
    },
    "agenda-scala": {"G9": "g9_therapist_away"},
}
TITLES = {
    "G1": "Book a day's first free time",
    "G2": "Book an afternoon appointment",
    "G3": "Book a day's last free time",
    "G4": "Move an appointment",
    "G5": "Cancel one patient, book another",
    "G6": "Book the earliest morning",
    "G7": "Book on a given morning",
    "G8": "Book a patient who names a time",
    "G9": "Rebook the therapist's day off",
}
"""Each task's title. It may say what the request asks, and never what makes it hard or what the answer is."""
FINGERPRINTS = {"agenda-it": "02598a55e8cd", "agenda-scala": "c2f28ac5cb5e"}
"""Each environment's `World.fingerprint`, written out so that no task is imported for it. A test checks them."""
