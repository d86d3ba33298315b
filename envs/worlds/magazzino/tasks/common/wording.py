"""Phrases that several prompts contain, each with its English gloss."""

HOW_TO_RESTOCK = (
    "dal fornitore con il prezzo unitario più basso, nella quantità che riporta la giacenza alla scorta minima "
    "(o il lotto minimo, se maggiore)."
)
HOW_TO_RESTOCK_GLOSS = (
    "from the supplier with the lowest unit price, ordering the quantity that brings stock back up to the minimum "
    "stock level (or the minimum lot, if that is larger)."
)
ANY_QUANTITY = "Dal lotto minimo in su va bene qualsiasi quantità."
ANY_QUANTITY_GLOSS = "Any quantity at or above the minimum lot can be ordered."
