"""The hasty player at the travel agency: it reads the prices and nothing else."""

from banco.envs.contract.tasks import Script
from banco.envs.worlds.viaggi.choosing import Choice, price


def book_cheapest(choice: Choice) -> Script:
    """Moves on to the next cheapest row when a ko says that one is sold out."""
    (found,) = yield [choice.search]
    for row in sorted(found[choice.table], key=price):
        results = yield choice.book(row)
        if not any("esaurito" in result.get("errore", "") for result in results):
            return
