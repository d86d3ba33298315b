"""Draws the warehouse: each article's stock against the orders that compete for it."""

from banco.envs.contract.picture import Chart, Mark, Row, Scene, bar


def picture(scene: Scene) -> list[Chart]:
    """Returns a chart for each article that the request's customers have ordered."""
    state, charts = scene.state, []
    orders = [order for order in state.rows("ordini") if "righe" in order]
    named = [order for order in orders if order["cliente"] in scene.params.values()] or orders
    for sku in dict.fromkeys(line["sku"] for order in named for line in order["righe"]):
        rows = []
        if article := state["articoli"].get(sku):
            marks = [Mark(article["scorta_minima"], "minimum")] if "scorta_minima" in article else []
            stock = article["giacenza"]
            rows.append(Row("in stock", bar(stock), marks, [str(stock)], ("articoli", sku)))
        for order in named:
            for units in (line["quantita"] for line in order["righe"] if line["sku"] == sku):
                notes = [str(units), scene.word("priorita", order["priorita"]), scene.word("stato", order["stato"])]
                rows.append(Row(f"{order['id']} {order['cliente']}", bar(units), (), notes, ("ordini", order["id"])))
        charts.append(Chart(sku, rows))
    return charts
